package app

import (
	"context"

	"agentd/daemon/cli/client"
	"agentd/daemon/cli/render"
	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
	"agentd/xslices"
)

// Print gives a command's result: value with --json, and otherwise whatever human prints.
func (a *App) Print(value any, human func()) error {
	if a.JSON {
		return a.Out.JSON(value)
	}
	human()
	return nil
}

// Show calls a route, and gives its answer as the command's result.
func Show[In, Out any](ctx context.Context, a *App, to route.Route[In, Out], in In, human func(Out)) error {
	answer, err := client.Call(ctx, a.Daemon, to, in)
	if err != nil {
		return err
	}
	return a.Print(answer, func() { human(answer) })
}

// ShowList is Show for a route that answers with a list.
func ShowList[In, T any](ctx context.Context, a *App, to route.Route[In, wire.List[T]], in In, human func([]T)) error {
	return Show(ctx, a, to, in, func(list wire.List[T]) { human(list.Items) })
}

// List prints a table, or on stderr why there is none.
func (a *App) List(head []string, rows [][]any, whenEmpty string) {
	if len(rows) == 0 {
		a.Notes.Linef("%s", whenEmpty)
		return
	}
	a.Out.Table(head, rows)
}

// Table returns what prints a list as a table, with a row for each item.
func Table[T any](a *App, head []string, whenEmpty string, row func(T) []any) func([]T) {
	return func(items []T) { a.List(head, xslices.Map(items, row), whenEmpty) }
}

// PrintFields prints name and value pairs, without those whose value is empty.
func (a *App) PrintFields(pairs ...string) {
	var rows [][]any
	for i := 0; i+1 < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			rows = append(rows, []any{render.Dim(pairs[i]), pairs[i+1]})
		}
	}
	a.Out.Table(nil, rows)
}

// PrintSection prints a text of any length under a heading, unless it is empty.
func (a *App) PrintSection(heading, text string) {
	if text != "" {
		a.Out.Linef("\n%s\n%s", render.Bold(heading), text)
	}
}

// Warn prints each warning on stderr.
func (a *App) Warn(warnings ...string) {
	for _, warning := range warnings {
		a.Notes.Linef("%s %s", render.Yellow("warning:"), warning)
	}
}

// PrintMessage says what state a message is in.
func (a *App) PrintMessage(m wire.Message) {
	verb := "is"
	if m.State == wire.MessageFailed {
		verb = "has"
	}
	a.Out.Linef("Message %s %s %s.", render.ShortID(m.ID), verb, m.State)
}
