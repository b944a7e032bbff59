// Package remote reaches the daemon of another machine through the user's own OpenSSH.
//
// One ssh process runs `agentd relay` there, and every connection is a stream inside its
// stdin and stdout. So it takes one log-in and no forwarding rights, and the local port
// stays ours while ssh is down. A link that has dropped is made again when it is next used.
package remote

import (
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"unicode"
)

// Host is what ssh takes as a destination: [USER@]BOX, or a name from its config.
type Host string

// ParseHost refuses what ssh would read as anything but a destination.
func ParseHost(text string) (Host, error) {
	odd := func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }
	if text == "" || strings.HasPrefix(text, "-") || strings.ContainsFunc(text, odd) {
		return "", fmt.Errorf("%q is not a host; write [USER@]BOX as you would for ssh, and put ports and keys in ~/.ssh/config", text)
	}
	return Host(text), nil
}

// launcher finds agentd where it is usually installed, which a shell that is not interactive seldom has on its PATH.
const launcher = `PATH="$PATH:$HOME/.local/bin:/usr/local/bin:/opt/homebrew/bin"; exec agentd "$@"`

// Command prepares ssh to run agentd with args on the host. The options are ssh's own.
func (h Host) Command(options []string, args ...string) *exec.Cmd {
	words := []string{"sh", "-c", quote(launcher), "agentd"}
	for _, arg := range args {
		words = append(words, quote(arg))
	}
	// As scp does, leave out what the user's config means for interactive log-ins.
	cmd := exec.Command("ssh", "-o", "ClearAllForwardings=yes", "-o", "RemoteCommand=none", "-o", "PermitLocalCommand=no")
	cmd.Args = append(append(cmd.Args, options...), "--", string(h), strings.Join(words, " "))
	return cmd
}

// quote makes one word for the remote shell.
func quote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }

// Exit codes of ssh and of a shell.
const (
	exitNotFound  = 127
	exitSSHFailed = 255
)

// Explain says why a Command could not run agentd at all. It returns nil if agentd did run.
func (h Host) Explain(err error) error {
	exit, ran := errors.AsType[*exec.ExitError](err)
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return errors.New("--host needs ssh, which is not on PATH; install OpenSSH")
	case !ran:
		return err
	case exit.ExitCode() == exitSSHFailed:
		return fmt.Errorf("cannot connect to %s; check that `ssh %[1]s` works", h)
	case exit.ExitCode() == exitNotFound:
		return fmt.Errorf("agentd is not installed on %s; put it in ~/.local/bin there, or on the PATH that ssh gives a command", h)
	}
	return nil
}
