package cli

import (
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"agentd/daemon/cli/app"
	"agentd/daemon/cli/client/remote"
	"agentd/daemon/cli/machine"
	"agentd/daemon/cli/render"
	"agentd/daemon/version"
)

const hostFlag = "host"

// remoteCommands act on a machine's own processes and files, so with --host they run over there.
// Any other command runs here, and only its requests travel.
var remoteCommands = []string{"start", "stop", "restart", "service", "doctor", "backup", "uninstall", "version", "takeover"}

// applyHost runs before every command, and does what --host asks for.
func applyHost(a *app.App, cmd *cobra.Command, args []string) error {
	words := strings.Fields(cmd.CommandPath())[1:]
	if !cmd.Flags().Changed(hostFlag) || len(words) == 0 || words[0] == "help" || words[0] == "completion" {
		return nil
	}
	host, err := remote.ParseHost(a.Host)
	if err != nil {
		return app.Usagef("%v", err)
	}
	switch {
	case words[0] == "demo", words[0] == "start" && cmd.Flags().Changed("open"):
		return app.Usagef("this would open a browser on %s; use `agentd --host %[1]s open`", host)
	case words[0] == "start":
		return runOnHost(a, host, slices.Concat(words, changedFlags(cmd), []string{"--detach"}))
	case slices.Contains(remoteCommands, words[0]):
		return runOnHost(a, host, slices.Concat(words, changedFlags(cmd), []string{"--"}, args))
	}
	if a.Link, err = remote.Connect(cmd.Context(), host, words[0] != "status", os.Stderr); err != nil {
		return runError{err}
	}
	if hello := a.Link.Hello; !machine.SameBuild(hello.Version, hello.Commit) {
		a.Notes.Linef("%s %s runs agentd %s (%s), and this is %s (%s); if something fails, install the same on both and restart.",
			render.Yellow("warning:"), host, hello.Version, hello.Commit, version.Version, version.Commit)
	}
	return nil
}

func changedFlags(cmd *cobra.Command) (words []string) {
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if flag.Name != hostFlag {
			words = append(words, "--"+flag.Name+"="+flag.Value.String())
		}
	})
	return words
}

// runOnHost runs the command there in place of here, so it never returns nil.
func runOnHost(a *app.App, host remote.Host, args []string) error {
	terminal := []string{"-T"}
	if render.IsTerminal(a.Stdin) && a.Out.TTY != nil {
		terminal = []string{"-t", "-o", "LogLevel=ERROR"} // without "Connection closed"
	}
	cmd := host.Command(terminal, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = a.Stdin, os.Stdout, os.Stderr
	if err := host.Explain(cmd.Run()); err != nil {
		return runError{err}
	}
	return app.ExitError(cmd.ProcessState.ExitCode())
}
