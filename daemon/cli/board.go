package cli

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"agentd/daemon/cli/client"
	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
)

// onProject completes a command that works on the current repository's project, which it adds if it is new.
func (a *app) onProject(cmd *cobra.Command, run func(ctx context.Context, p project, args []string) error) *cobra.Command {
	return a.onDaemon(cmd, func(ctx context.Context, args []string) error {
		p, err := a.project(ctx)
		if err != nil {
			return err
		}
		return run(ctx, p, args)
	})
}

// onDaemon completes a command that starts the daemon if need be, and by default takes no arguments.
func (a *app) onDaemon(cmd *cobra.Command, run func(ctx context.Context, args []string) error) *cobra.Command {
	if cmd.Args == nil {
		cmd.Args = cobra.NoArgs
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := a.ensureDaemon(cmd.Context()); err != nil {
			return err
		}
		return run(cmd.Context(), args)
	}
	return cmd
}

// given returns value if its flag is on the command line, and otherwise nil.
func given[T any](cmd *cobra.Command, flag string, value T) *T {
	if !cmd.Flags().Changed(flag) {
		return nil
	}
	return &value
}

// orZero is the reverse of given.
func orZero[T any](given *T) (value T) {
	if given != nil {
		value = *given
	}
	return value
}

// readStdinFor replaces each text that is "-" with what stdin holds.
func (a *app) readStdinFor(texts ...*string) (err error) {
	read := false
	for _, text := range texts {
		if text == nil || *text != "-" {
			continue
		}
		if read {
			return usagef(`only one text can be "-", since there is one stdin`)
		}
		if *text, err = a.readText([]string{"-"}); err != nil {
			return err
		}
		*text, read = strings.TrimRight(*text, "\r\n"), true
	}
	return nil
}

// printFields prints name and value pairs, without those whose value is empty.
func (a *app) printFields(pairs ...string) {
	var rows [][]any
	for i := 0; i+1 < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			rows = append(rows, []any{dim(pairs[i]), pairs[i+1]})
		}
	}
	a.out.Table(nil, rows)
}

// printSection prints a text of any length under a heading, unless it is empty.
func (a *app) printSection(heading, text string) {
	if text != "" {
		a.out.Linef("\n%s\n%s", bold(heading), text)
	}
}

func (a *app) boardCommand() *cobra.Command {
	var to wire.Board
	cmd := &cobra.Command{
		Use:   "board",
		Short: "Show or set a project's goal, standing instructions and team settings",
		Long: `Show the current repository's goal, standing instructions and team settings, after changing those that
flags name. Every agent is given the goal and the instructions when it starts. A TEXT of "-" is read from stdin.`,
		Example: `  agentd board --goal "Ship the new checkout by March"
  agentd board --instructions - < TEAM.md
  agentd board --validation=false`,
	}
	flags := cmd.Flags()
	flags.StringVar(&to.Goal, "goal", "", "what the project is for, as `TEXT`")
	flags.StringVar(&to.Instructions, "instructions", "", "the `TEXT` that every agent is to follow")
	flags.StringVar(&to.FallbackActivity, "fallback-activity", "", "what a worker does when there is no task, as `TEXT`")
	flags.BoolVar(&to.Validation, "validation", false, "hold finished tasks in review until you or another agent accept them")
	flags.BoolVar(&to.CapturePage, "capture-page", false, "keep the dev server's page with each handoff")
	flags.BoolVar(&to.MergeContext, "merge-context", false, "have an agent merge each handoff's old and new key context")
	return a.onProject(cmd, func(ctx context.Context, p project, _ []string) error {
		change := wire.BoardChange{
			Goal: given(cmd, "goal", to.Goal), Instructions: given(cmd, "instructions", to.Instructions),
			FallbackActivity: given(cmd, "fallback-activity", to.FallbackActivity), Validation: given(cmd, "validation", to.Validation),
			CapturePage: given(cmd, "capture-page", to.CapturePage), MergeContext: given(cmd, "merge-context", to.MergeContext),
		}
		if err := a.readStdinFor(change.Goal, change.Instructions, change.FallbackActivity); err != nil {
			return err
		}
		s, err := client.Call(ctx, a.daemon, route.GetBoard, route.On(p.ID))
		if err == nil && change != (wire.BoardChange{}) {
			s, err = client.Call(ctx, a.daemon, route.UpdateBoard, route.OnWith(p.ID, change))
		}
		if err != nil {
			return err
		}
		return a.print(s, func() {
			a.printFields("project", p.Name, "validation", yesNo(s.Validation), "capture page", yesNo(s.CapturePage), "merge context", yesNo(s.MergeContext))
			a.printSection("Goal", cmp.Or(s.Goal, "None yet; set one with --goal."))
			a.printSection("Instructions", s.Instructions)
			a.printSection("Fallback activity", s.FallbackActivity)
		})
	})
}

// deleteCommand completes a command that deletes what its one argument names.
func (a *app) deleteCommand(cmd *cobra.Command, remove route.Route[route.ID, route.None], done string) *cobra.Command {
	cmd.Args = cobra.ExactArgs(1)
	return a.onDaemon(cmd, func(ctx context.Context, args []string) error {
		if _, err := client.Call(ctx, a.daemon, remove, route.On(args[0])); err != nil {
			return err
		}
		return a.print(map[string]string{"id": args[0]}, func() { a.out.Linef(done, args[0]) })
	})
}
