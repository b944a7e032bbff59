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

var (
	noteKinds  = []string{"decision", "blocker", "idea", "finding", "progress", "question", "request", "deployment"}
	severities = []string{"low", "medium", "high", "critical"}
)

func (a *app) noteCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "note",
		Short: "Leave, read and answer notes on a project's board",
		Long:  "Notes belong to the current repository. NOTE is an id such as n7, and a TEXT of \"-\" is read from stdin.",
	}
	cmd.AddCommand(
		a.noteAddCommand(),
		a.noteListCommand(),
		a.noteShowCommand(),
		a.noteResolveCommand(),
		a.noteSetCommand(),
		a.deleteCommand(&cobra.Command{Use: "rm NOTE", Short: "Delete a note", Example: "  agentd note rm n7"}, route.DeleteNote, "Deleted %s."),
	)
	return cmd
}

func (a *app) noteAddCommand() *cobra.Command {
	var add wire.NewNote
	cmd := &cobra.Command{
		Use:   "add KIND TEXT",
		Short: "Add a note",
		Long:  "Add a note. KIND is one of " + strings.Join(noteKinds, ", ") + ".",
		Example: `  agentd note add decision "Money is stored in cents"
  agentd note add question "Why was the retry removed?" --for Hazel`,
		Args:      cobra.MinimumNArgs(2),
		ValidArgs: noteKinds,
	}
	choiceFlag(cmd, &add.Severity, "severity", "its `SEVERITY`", severities...)
	cmd.Flags().StringVar(&add.File, "file", "", "the `PATH` that it is about")
	cmd.Flags().StringVar(&add.ForWorker, "for", "", "tell only this `WORKER`, by id or persona")
	return a.onProject(cmd, func(ctx context.Context, p project, args []string) error {
		add.Kind, add.Content = wire.NoteKind(args[0]), strings.Join(args[1:], " ")
		if err := a.readStdinFor(&add.Content); err != nil {
			return err
		}
		n, err := client.Call(ctx, a.daemon, route.AddNote, route.OnWith(p.ID, add))
		if err != nil {
			return err
		}
		return a.print(n, func() { a.out.Linef("Added the %s %s.", n.Kind, cyan(n.ID)) })
	})
}

func (a *app) noteListCommand() *cobra.Command {
	var kind string
	cmd := &cobra.Command{Use: "ls", Short: "List the open notes, oldest first", Example: "  agentd note ls --kind question"}
	choiceFlag(cmd, &kind, "kind", "only those of this `KIND`", noteKinds...)
	all := cmd.Flags().BoolP("all", "a", false, "also the resolved ones")
	return a.onProject(cmd, func(ctx context.Context, p project, _ []string) error {
		status := wire.NoteOpen
		if *all {
			status = ""
		}
		notes, err := client.List(ctx, a.daemon, route.ListNotes, route.NoteQuery{ID: p.ID, Kind: wire.NoteKind(kind), Status: status})
		if err != nil {
			return err
		}
		return a.print(wire.ListOf(notes), func() {
			var rows [][]any
			for _, n := range notes {
				rows = append(rows, []any{cyan(n.ID), n.Kind, cmp.Or(n.State, n.Status), n.Author.Name, ago(n.CreatedAt), n.Content})
			}
			a.list([]string{"ID", "KIND", "STATUS", "BY", "ADDED", "TEXT"}, rows, "No notes. `agentd note add KIND TEXT` adds one.")
		})
	})
}

func (a *app) noteShowCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "show NOTE", Short: "Show all of a note", Example: "  agentd note show n7", Args: cobra.ExactArgs(1)}
	return a.onDaemon(cmd, func(ctx context.Context, args []string) error {
		n, err := client.Call(ctx, a.daemon, route.GetNote, route.On(args[0]))
		if err != nil {
			return err
		}
		return a.print(n, func() {
			a.printFields("status", cmp.Or(n.State, n.Status), "severity", n.Severity, "file", n.File, "for", nameOf(n.For),
				"added", ago(n.CreatedAt)+" by "+n.Author.Name, "resolved by", nameOf(n.ResolvedBy))
			a.printSection("The "+string(n.Kind), n.Content)
			a.printSection("Answer", n.Answer)
		})
	})
}

func (a *app) noteResolveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "resolve NOTE [TEXT]",
		Short:   "Resolve a note, or answer a question",
		Example: `  agentd note resolve n7 "Use the staging database"`,
		Args:    cobra.MinimumNArgs(1),
	}
	return a.onDaemon(cmd, func(ctx context.Context, args []string) error {
		change := wire.NoteChange{Status: new(wire.NoteResolved)}
		if len(args) > 1 {
			change.Answer = new(strings.Join(args[1:], " "))
		}
		return a.changeNote(ctx, args[0], change)
	})
}

func (a *app) noteSetCommand() *cobra.Command {
	var to wire.Note
	cmd := &cobra.Command{
		Use:     "set NOTE",
		Short:   "Edit or reopen a note, or take a deployment a step further",
		Example: "  agentd note set n7 --status open\n  agentd note set n9 --state validating",
		Args:    cobra.ExactArgs(1),
	}
	cmd.Flags().StringVar(&to.Content, "text", "", "its new `TEXT`")
	cmd.Flags().StringVar(&to.File, "file", "", "the `PATH` that it is about")
	choiceFlag(cmd, &to.Severity, "severity", "its `SEVERITY`", severities...)
	choiceFlag(cmd, &to.Status, "status", "its `STATUS`", wire.NoteOpen, wire.NoteResolved)
	choiceFlag(cmd, &to.State, "state", "a deployment's next `STATE`", "validating", "ready", "deploying", "deployed", "failed")
	return a.onDaemon(cmd, func(ctx context.Context, args []string) error {
		change := wire.NoteChange{
			Content: given(cmd, "text", to.Content), File: given(cmd, "file", to.File), Severity: given(cmd, "severity", to.Severity),
			Status: given(cmd, "status", to.Status), State: given(cmd, "state", to.State),
		}
		if change == (wire.NoteChange{}) {
			return usagef("give a flag that says what to change")
		}
		return a.changeNote(ctx, args[0], change)
	})
}

func (a *app) changeNote(ctx context.Context, id string, change wire.NoteChange) error {
	if err := a.readStdinFor(change.Content, change.Answer); err != nil {
		return err
	}
	n, err := client.Call(ctx, a.daemon, route.UpdateNote, route.OnWith(id, change))
	if err != nil {
		return err
	}
	return a.print(n, func() { a.out.Linef("The %s %s is %s.", n.Kind, cyan(n.ID), cmp.Or(n.State, n.Status)) })
}
