// Package cli is agentd's command line. It has no rules of its own: the commands, in a package for each
// group of the help, call the API. Only package machine reaches into the daemon.
//
// Results go to stdout, as one JSON document with --json, and everything else to stderr. Exit 0
// is success, 1 a failure and 2 wrong usage. Text that came from an agent, a repository or a user
// is printed without its terminal control sequences.
package cli

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"strings"

	"github.com/spf13/cobra"

	"agentd/daemon/cli/app"
	"agentd/daemon/cli/client"
	"agentd/daemon/cli/history"
	"agentd/daemon/cli/machine"
	"agentd/daemon/cli/render"
	"agentd/daemon/cli/review"
	"agentd/daemon/cli/sessions"
	"agentd/daemon/cli/talk"
	"agentd/daemon/cli/team"
	"agentd/daemon/config"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
)

// Main runs the command that args name, without the program's own name, and returns its exit code.
func Main(args []string) int {
	config.UseLocalRule()
	a := app.New()
	a.EnsureDaemon = func(ctx context.Context) error { return machine.EnsureDaemon(ctx, a) }
	a.AgentEnv = func(ctx context.Context, s wire.Session) ([]string, error) {
		return machine.AgentEnvironment(ctx, a, s)
	}
	root := rootCommand(a)
	root.SetArgs(args)
	cmd, err := root.ExecuteContextC(context.Background())
	if a.Link != nil {
		a.Link.Close()
	}
	return report(a, cmd, errors.Join(err, a.Out.Err))
}

// Commands returns the tree of commands, to describe it. They cannot be run.
func Commands() *cobra.Command { return rootCommand(new(app.App)) }

func rootCommand(a *app.App) *cobra.Command {
	cobra.EnableCommandSorting = false // each group's list is in order of use
	root := &cobra.Command{
		Use:   "agentd",
		Short: "Run coding agents side by side in git worktrees, and lose nothing",
		Long: `agentd runs coding agents side by side in git worktrees, and keeps every conversation.

SESSION is a session's id, a unique prefix of one, a branch of the current repository, or a task's id.`,
		Example: `  agentd demo
  agentd run -b fix-login --agent claude "The login test is flaky. Find out why, and fix it."
  agentd ls
  agentd open`,
		PersistentPreRunE: func(cmd *cobra.Command, args []string) error { return applyHost(a, cmd, args) },
		SilenceErrors:     true,
		SilenceUsage:      true,
	}
	root.PersistentFlags().BoolVar(&a.JSON, "json", false, "print the result as JSON")
	root.PersistentFlags().StringVarP(&a.Dir, "directory", "C", "", "act as if started in `DIR`")
	root.PersistentFlags().StringVar(&a.Host, hostFlag, "", "use the agentd on `[USER@]BOX`, through ssh")
	_ = root.MarkPersistentFlagDirname("directory") // fails only for a flag that is not there

	addGroup(root, "Talk to agents", talk.Commands(a))
	addGroup(root, "Review and merge", review.Commands(a))
	addGroup(root, "History and cost", history.Commands(a))
	addGroup(root, "Work as a team", team.Commands(a))
	addGroup(root, "Sessions and projects", sessions.Commands(a))
	addGroup(root, "The daemon", machine.Commands(a))
	root.InitDefaultCompletionCmd()
	sortErrors(root)
	return root
}

// addGroup lists commands under a heading of the help and the manual.
func addGroup(root *cobra.Command, title string, commands []*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
	for _, cmd := range commands {
		cmd.GroupID = title
		root.AddCommand(cmd)
	}
}

// runError is an error from a command that was used rightly. Any other comes from cobra's own checks.
type runError struct{ error }

func (e runError) Unwrap() error { return e.error }

// sortErrors marks the errors that commands return, and makes a mistyped subcommand one of usage.
func sortErrors(cmd *cobra.Command) {
	if run := cmd.RunE; run != nil {
		cmd.Args = checkArgs
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			if err := run(cmd, args); err != nil {
				return runError{err}
			}
			return nil
		}
	} else {
		cmd.Args, cmd.RunE = cobra.ArbitraryArgs, helpOrUnknown
	}
	for _, sub := range cmd.Commands() {
		sortErrors(sub)
	}
}

// checkArgs holds a command to its usage line, in which [WORD] may be left out and WORD... may be repeated.
func checkArgs(cmd *cobra.Command, args []string) error {
	words := strings.Fields(cmd.Use)[1:]
	switch {
	case len(args) < len(words) && !strings.HasPrefix(words[len(args)], "["):
		return app.Usagef("%s is missing", strings.TrimSuffix(words[len(args)], "..."))
	case len(args) > len(words) && !strings.Contains(cmd.Use, "...") && !maps.Equal(cmd.Annotations, app.TakesText):
		return app.Usagef("%q is one argument too many; put text that has spaces in quotes", args[len(args)-1])
	}
	return nil
}

func helpOrUnknown(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return cmd.Help()
	}
	cmd.SuggestionsMinimumDistance = 2
	if near := cmd.SuggestionsFor(args[0]); len(near) > 0 {
		return app.Usagef("unknown command %q; did you mean %s?", args[0], strings.Join(near, " or "))
	}
	return app.Usagef("unknown command %q", args[0])
}

func report(a *app.App, cmd *cobra.Command, err error) int {
	if err == nil {
		return app.ExitOK
	}
	if code, ok := errors.AsType[app.ExitError](err); ok {
		return int(code)
	}
	a.Notes.Linef("%s %s", render.Red("agentd:"), err)
	_, ran := errors.AsType[runError](err)
	_, misused := errors.AsType[app.UsageError](err)
	misused = a.Out.Err == nil && (misused || !ran)
	if a.JSON && !a.Out.Used { // otherwise the result says what went wrong
		_ = a.Out.JSON(problemOf(err, misused)) // the error has been told
	}
	if misused {
		a.Notes.Linef("Usage: %s\nSee `%s --help`.", cmd.UseLine(), cmd.CommandPath())
		return app.ExitUsage
	}
	return app.ExitFailure
}

// problemOf gives a failure of the command's own the form of the daemon's refusals.
func problemOf(err error, misused bool) *problem.Problem {
	refusal, refused := errors.AsType[*problem.Error](err)
	switch {
	case refused:
	case misused:
		refusal = &problem.Error{Status: http.StatusBadRequest, Code: "wrong_usage"}
	case client.Transient(err):
		refusal = &problem.Error{Status: http.StatusServiceUnavailable, Code: "no_daemon"}
	default:
		refusal = &problem.Error{Status: http.StatusInternalServerError, Code: "command_failed"}
	}
	document := refusal.Document()
	document.Detail = err.Error()
	return document
}
