// Package cli is agentd's command line. It has no rules of its own: every command calls the API.
//
// Results go to stdout, as one JSON document with --json, and everything else to stderr. Exit 0
// is success, 1 a failure and 2 wrong usage. Text that came from an agent, a repository or a user
// is printed without its terminal control sequences.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"agentd/daemon/cli/client"
	"agentd/daemon/cli/client/remote"
	"agentd/daemon/config"
)

// Exit codes.
const (
	exitOK      = 0
	exitFailure = 1
	exitUsage   = 2
)

// app is what all commands share.
type app struct {
	stdin  *os.File
	out    *printer // results
	notes  *printer // progress, hints and errors
	daemon *client.Client
	link   *remote.Link // set with --host

	browserEnv []string // the user's environment, if this process has given it up

	json bool   // --json
	dir  string // -C
	host string // --host
}

// Main runs the command that args name, without the program's own name, and returns its exit code.
func Main(args []string) int {
	a := &app{stdin: os.Stdin, out: newPrinter(os.Stdout), notes: newPrinter(os.Stderr)}
	a.daemon = client.New(a.dial)
	root := a.rootCommand()
	root.SetArgs(args)
	cmd, err := root.ExecuteContextC(context.Background())
	if a.link != nil {
		a.link.Close()
	}
	return a.report(cmd, errors.Join(err, a.out.err))
}

// dial reaches the daemon that the commands are meant for.
func (a *app) dial(ctx context.Context) (net.Conn, error) {
	if a.link != nil {
		return a.link.Dial(ctx, remote.Private)
	} else if a.host != "" {
		return nil, client.ErrNoDaemon // a shell asks for completions, which are not worth a log-in
	}
	paths, err := config.Locate()
	if err != nil {
		return nil, err
	}
	if err := config.CheckOwner(filepath.Dir(paths.Socket)); errors.Is(err, fs.ErrNotExist) {
		return nil, client.ErrNoDaemon
	} else if err != nil {
		return nil, err
	}
	return client.Unix(paths.Socket)(ctx)
}

// Commands returns the tree of commands, to describe it. They cannot be run.
func Commands() *cobra.Command { return new(app).rootCommand() }

func (a *app) rootCommand() *cobra.Command {
	cobra.EnableCommandSorting = false // the list in commands.go is in order of use
	root := &cobra.Command{
		Use:   "agentd",
		Short: "Run coding agents side by side in git worktrees, and lose nothing",
		Long: `agentd runs coding agents side by side in git worktrees, and keeps every conversation.

SESSION is a session's id, a unique prefix of one, or a branch of the current repository.`,
		Example: `  agentd demo
  agentd run -b fix-login --agent claude "The login test is flaky. Find out why, and fix it."
  agentd ls
  agentd open`,
		PersistentPreRunE: a.reachHost,
		SilenceErrors:     true,
		SilenceUsage:      true,
	}
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print the result as JSON")
	root.PersistentFlags().StringVarP(&a.dir, "directory", "C", "", "act as if started in `DIR`")
	root.PersistentFlags().StringVar(&a.host, hostFlag, "", "use the agentd on `[USER@]BOX`, through ssh")
	_ = root.MarkPersistentFlagDirname("directory") // fails only for a flag that is not there

	for _, group := range a.commandGroups() {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title + ":"})
		for _, cmd := range group.commands {
			cmd.GroupID = group.title
			root.AddCommand(cmd)
		}
	}
	root.InitDefaultCompletionCmd()
	sortErrors(root)
	return root
}

// usageError is a command line that can never work.
type usageError struct{ error }

// usagef makes the command exit 2, with a pointer to its help.
func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// runError is an error from a command that was used rightly. Any other comes from cobra's own checks.
type runError struct{ error }

func (e runError) Unwrap() error { return e.error }

// exitError ends a command that has said all there is to say.
type exitError int

func (c exitError) Error() string { return fmt.Sprintf("exit status %d", int(c)) }

// sortErrors marks the errors that commands return, and makes a mistyped subcommand one of usage.
func sortErrors(cmd *cobra.Command) {
	if run := cmd.RunE; run != nil {
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			if err := run(cmd, args); err != nil {
				return runError{err}
			}
			return nil
		}
	} else if cmd.HasSubCommands() {
		cmd.Args, cmd.RunE = cobra.ArbitraryArgs, helpOrUnknown
	}
	if check := cmd.Args; check != nil {
		cmd.Args = func(cmd *cobra.Command, args []string) error {
			if check(cmd, args) != nil {
				return miscounted(cmd, args)
			}
			return nil
		}
	}
	for _, sub := range cmd.Commands() {
		sortErrors(sub)
	}
}

// miscounted names what is missing by its word in the command's usage, where cobra would only count.
func miscounted(cmd *cobra.Command, args []string) error {
	if words := strings.Fields(cmd.Use)[1:]; len(args) < len(words) {
		return usagef("%s is missing", strings.TrimSuffix(words[len(args)], "..."))
	}
	return usagef("%q is one argument too many; put text that has spaces in quotes", args[len(args)-1])
}

func helpOrUnknown(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return cmd.Help()
	}
	cmd.SuggestionsMinimumDistance = 2
	if near := cmd.SuggestionsFor(args[0]); len(near) > 0 {
		return usagef("unknown command %q; did you mean %s?", args[0], strings.Join(near, " or "))
	}
	return usagef("unknown command %q", args[0])
}

func (a *app) report(cmd *cobra.Command, err error) int {
	if err == nil {
		return exitOK
	}
	if code, ok := errors.AsType[exitError](err); ok {
		return int(code)
	}
	a.notes.Linef("%s %s", red("agentd:"), err)
	_, ran := errors.AsType[runError](err)
	if _, misused := errors.AsType[usageError](err); a.out.err == nil && (misused || !ran) {
		a.notes.Linef("Usage: %s\nSee `%s --help`.", cmd.UseLine(), cmd.CommandPath())
		return exitUsage
	}
	return exitFailure
}
