package team

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"agentd/daemon/cli/app"
	"agentd/daemon/cli/render"
	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
)

var (
	noteKinds  = []string{"decision", "blocker", "idea", "finding", "progress", "question", "request", "deployment"}
	severities = []string{"low", "medium", "high", "critical"}
)

func noteCommand(a *app.App) *cobra.Command {
	return app.Group(&cobra.Command{
		Use:   "note",
		Short: "Leave, read and answer notes on a project's board",
		Long:  "Notes belong to the current repository. NOTE is an id such as n7, and a TEXT of \"-\" is read from stdin.",
	},
		noteAddCommand(a),
		noteListCommand(a),
		noteShowCommand(a),
		noteResolveCommand(a),
		noteSetCommand(a),
		a.OnDelete(&cobra.Command{Use: "rm NOTE", Short: "Delete a note", Example: "  agentd note rm n7"}, route.DeleteNote, "Deleted %s."),
	)
}

func noteAddCommand(a *app.App) *cobra.Command {
	var add wire.NewNote
	cmd := &cobra.Command{
		Use:   "add KIND TEXT",
		Short: "Add a note",
		Long:  "Add a note. KIND is one of " + strings.Join(noteKinds, ", ") + ".",
		Example: `  agentd note add decision "Money is stored in cents"
  agentd note add question "Why was the retry removed?" --for Hazel`,
		Annotations: app.TakesText,
		ValidArgs:   noteKinds,
	}
	app.ChoiceFlag(cmd, &add.Severity, "severity", "its `SEVERITY`", severities...)
	cmd.Flags().StringVar(&add.File, "file", "", "the `PATH` that it is about")
	cmd.Flags().StringVar(&add.ForWorker, "for", "", "tell only this `WORKER`, by id or persona")
	return a.OnProject(cmd, func(ctx context.Context, p wire.Project, args []string) error {
		add.Kind, add.Content = wire.NoteKind(args[0]), strings.Join(args[1:], " ")
		if err := a.ReadStdinFor(&add.Content); err != nil {
			return err
		}
		return app.Show(ctx, a, route.AddNote, route.OnWith(p.ID, add), func(n wire.Note) { a.Out.Linef("Added the %s %s.", n.Kind, render.Cyan(n.ID)) })
	})
}

func noteListCommand(a *app.App) *cobra.Command {
	query := route.NoteQuery{Status: wire.NoteOpen}
	cmd := &cobra.Command{Use: "ls", Short: "List the open notes, oldest first", Example: "  agentd note ls --kind question"}
	app.ChoiceFlag(cmd, &query.Kind, "kind", "only those of this `KIND`", noteKinds...)
	all := cmd.Flags().BoolP("all", "a", false, "also the resolved ones")
	return a.OnProject(cmd, func(ctx context.Context, p wire.Project, _ []string) error {
		query.ID = p.ID
		if *all {
			query.Status = ""
		}
		head := []string{"ID", "KIND", "STATUS", "BY", "ADDED", "TEXT"}
		table := app.Table(a, head, "No notes. `agentd note add KIND TEXT` adds one.", func(n wire.Note) []any {
			return []any{render.Cyan(n.ID), n.Kind, cmp.Or(n.State, n.Status), n.Author.Name, render.Ago(n.CreatedAt), n.Content}
		})
		return app.ShowList(ctx, a, route.ListNotes, query, table)
	})
}

func noteShowCommand(a *app.App) *cobra.Command {
	cmd := &cobra.Command{Use: "show NOTE", Short: "Show all of a note", Example: "  agentd note show n7"}
	return a.OnDaemon(cmd, func(ctx context.Context, args []string) error {
		return app.Show(ctx, a, route.GetNote, route.On(args[0]), func(n wire.Note) {
			a.PrintFields("status", cmp.Or(n.State, n.Status), "severity", n.Severity, "file", n.File, "for", nameOf(n.For),
				"added", render.Ago(n.CreatedAt)+" by "+n.Author.Name, "resolved by", nameOf(n.ResolvedBy))
			a.PrintSection("The "+string(n.Kind), n.Content)
			a.PrintSection("Answer", n.Answer)
		})
	})
}

func noteResolveCommand(a *app.App) *cobra.Command {
	cmd := &cobra.Command{
		Use:         "resolve NOTE [TEXT]",
		Short:       "Resolve a note, or answer a question",
		Example:     `  agentd note resolve n7 "Use the staging database"`,
		Annotations: app.TakesText,
	}
	return a.OnDaemon(cmd, func(ctx context.Context, args []string) error {
		change := wire.NoteChange{Status: new(wire.NoteResolved)}
		if len(args) > 1 {
			change.Answer = new(strings.Join(args[1:], " "))
		}
		return changeNote(ctx, a, args[0], change)
	})
}

func noteSetCommand(a *app.App) *cobra.Command {
	var to wire.Note
	cmd := &cobra.Command{
		Use:     "set NOTE",
		Short:   "Edit or reopen a note, or take a deployment a step further",
		Example: "  agentd note set n7 --status open\n  agentd note set n9 --state validating",
	}
	cmd.Flags().StringVar(&to.Content, "text", "", "its new `TEXT`")
	cmd.Flags().StringVar(&to.File, "file", "", "the `PATH` that it is about")
	app.ChoiceFlag(cmd, &to.Severity, "severity", "its `SEVERITY`", severities...)
	app.ChoiceFlag(cmd, &to.Status, "status", "its `STATUS`", wire.NoteOpen, wire.NoteResolved)
	app.ChoiceFlag(cmd, &to.State, "state", "a deployment's next `STATE`", "validating", "ready", "deploying", "deployed", "failed")
	expected := expectFlag(cmd)
	return a.OnDaemon(cmd, func(ctx context.Context, args []string) error {
		change := wire.NoteChange{
			Content: app.Given(cmd, "text", to.Content), File: app.Given(cmd, "file", to.File), Severity: app.Given(cmd, "severity", to.Severity),
			Status: app.Given(cmd, "status", to.Status), State: app.Given(cmd, "state", to.State),
		}
		if change == (wire.NoteChange{}) {
			return app.Usagef("give a flag that says what to change")
		}
		change.ExpectedVersion = expected()
		return changeNote(ctx, a, args[0], change)
	})
}

func changeNote(ctx context.Context, a *app.App, id string, change wire.NoteChange) error {
	if err := a.ReadStdinFor(change.Content, change.Answer); err != nil {
		return err
	}
	return app.Show(ctx, a, route.UpdateNote, route.OnWith(id, change), func(n wire.Note) {
		a.Out.Linef("The %s %s is %s.", n.Kind, render.Cyan(n.ID), cmp.Or(n.State, n.Status))
	})
}
