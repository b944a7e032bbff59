package cli

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/signal"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"agentd/daemon/cli/client"
	"agentd/daemon/cli/client/remote"
	"agentd/daemon/config"
	"agentd/daemon/version"
)

const hostFlag = "host"

// machineCommands act on a machine's own processes and files, so with --host they run over there.
// Any other command runs here, and only its requests travel.
var machineCommands = []string{"start", "stop", "restart", "service", "doctor", "backup", "uninstall", "version", "takeover"}

// reachHost runs before every command, and does what --host asks for.
func (a *app) reachHost(cmd *cobra.Command, args []string) error {
	words := strings.Fields(cmd.CommandPath())[1:]
	if !cmd.Flags().Changed(hostFlag) || len(words) == 0 || words[0] == "help" || words[0] == "completion" {
		return nil
	}
	host, err := remote.ParseHost(a.host)
	if err != nil {
		return usageError{err}
	}
	switch {
	case words[0] == "demo", words[0] == "start" && cmd.Flags().Changed("open"):
		return usagef("this would open a browser on %s; use `agentd --host %[1]s open`", host)
	case words[0] == "start":
		return a.runOnHost(host, slices.Concat(words, changedFlags(cmd), []string{"--detach"}))
	case slices.Contains(machineCommands, words[0]):
		return a.runOnHost(host, slices.Concat(words, changedFlags(cmd), []string{"--"}, args))
	}
	if a.link, err = remote.Connect(cmd.Context(), host, words[0] != "status", os.Stderr); err != nil {
		return runError{err}
	}
	if hello := a.link.Hello; !sameBuild(hello.Version, hello.Commit) {
		a.notes.Linef("%s %s runs agentd %s (%s), and this is %s (%s); if something fails, install the same on both and restart.",
			yellow("warning:"), host, hello.Version, hello.Commit, version.Version, version.Commit)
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
func (a *app) runOnHost(host remote.Host, args []string) error {
	terminal := []string{"-T"}
	if isTerminal(a.stdin) && a.out.tty != nil {
		terminal = []string{"-t", "-o", "LogLevel=ERROR"} // without "Connection closed"
	}
	cmd := host.Command(terminal, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = a.stdin, os.Stdout, os.Stderr
	if err := host.Explain(cmd.Run()); err != nil {
		return runError{err}
	}
	return exitError(cmd.ProcessState.ExitCode())
}

// onHost resolves a path on the other machine against -C, and that against the home there.
func (a *app) onHost(name string) string {
	resolved := a.link.Hello.Dir
	for _, part := range []string{a.dir, name} {
		switch {
		case part == "~" || strings.HasPrefix(part, "~/"):
			resolved = path.Join(a.link.Hello.Dir, part[1:])
		case path.IsAbs(part):
			resolved = path.Clean(part)
		default:
			resolved = path.Join(resolved, part)
		}
	}
	return resolved
}

// forward offers a page of the host's dashboard on a local port, until it is interrupted.
func (a *app) forward(ctx context.Context, page string, flags openFlags) error {
	paths, err := config.Locate()
	if err != nil {
		return err
	}
	host, port := a.link.Host, int(flags.port)
	if port == 0 {
		port = host.Port()
	}
	page = fmt.Sprintf("http://127.0.0.1:%d%s", port, page)
	forward, err := remote.Listen(host, port, filepath.Join(paths.Home, "forwards"))
	if errors.Is(err, remote.ErrForwarded) {
		return a.offerLink(ctx, page, flags)
	} else if err != nil {
		return err
	}
	defer forward.Close()
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	if err := a.offerLink(ctx, page, flags); err != nil {
		return err
	}
	a.notes.Linef("%s", dim(fmt.Sprintf("Forwarding to %s until Ctrl-C, which leaves the agents at work.", host)))

	var mu sync.Mutex
	down := false
	return forward.Serve(ctx, a.link, func(err error) {
		mu.Lock()
		defer mu.Unlock()
		if err != nil && !down {
			a.notes.Linef("%s %s", yellow("warning:"), err)
		} else if err == nil && down {
			a.notes.Linef("Connected to %s again.", host)
		}
		down = err != nil
	})
}

// relayCommand is what --host runs on the other machine.
func (a *app) relayCommand() *cobra.Command {
	var start bool
	cmd := &cobra.Command{
		Use:     "relay",
		Short:   "Serve --host over stdin and stdout",
		Example: "  ssh box agentd relay",
		Hidden:  true,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx := cmd.Context()
			if start {
				if err := a.ensureDaemon(ctx); err != nil {
					return err
				}
			}
			dir, err := os.UserHomeDir()
			if err != nil {
				return err
			}
			hello := remote.Hello{Version: version.Version, Commit: version.Commit, Dir: dir}
			if info, err := a.daemonInfo(ctx); err == nil {
				hello.Version, hello.Commit = info.Version, info.Commit // it is the daemon that answers
			}
			return remote.Relay(ctx, a.stdin, os.Stdout, hello, a.dialDoor)
		},
	}
	cmd.Flags().BoolVar(&start, "start", false, "start the daemon if need be")
	return cmd
}

func (a *app) dialDoor(ctx context.Context, door remote.Door) (net.Conn, error) {
	if door == remote.Private {
		return a.dial(ctx)
	}
	// Asked each time, so that a token never goes to whoever took the port of a daemon that has stopped.
	info, err := a.daemonInfo(ctx)
	if err != nil {
		return nil, client.ErrNoDaemon
	}
	return new(net.Dialer).DialContext(ctx, "tcp", strings.TrimPrefix(info.URL, "http://"))
}
