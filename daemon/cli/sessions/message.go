package sessions

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"agentd/daemon/cli/app"
	"agentd/daemon/cli/client"
	"agentd/daemon/cli/render"
	"agentd/daemon/wire"
	"agentd/daemon/wire/quote"
	"agentd/daemon/wire/route"
)

func messageCommand(a *app.App) *cobra.Command {
	return app.Group(&cobra.Command{Use: "message", Short: "List, edit and withdraw messages that have not reached the agent"},
		messageListCommand(a), messageEditCommand(a), messageWithdrawCommand(a))
}

func messageListCommand(a *app.App) *cobra.Command {
	return a.OnSession(&cobra.Command{
		Use:     "ls SESSION",
		Short:   "List the messages that are queued or have failed",
		Example: `  agentd message ls fix-login`,
	}, func(ctx context.Context, s wire.Session, _ []string) error {
		return app.ShowList(ctx, a, route.ListMessages, route.On(s.ID), func(messages []wire.Message) {
			var rows [][]any
			for _, message := range messages {
				rows = append(rows, []any{render.ShortID(message.ID), message.State, render.Dim(render.Ago(message.CreatedAt)), render.Cut(quote.Line(message.Content), render.ToolLineSize)})
				if message.Error != "" {
					rows = append(rows, []any{"", "", "", render.Red(message.Error)})
				}
			}
			a.List([]string{"ID", "STATE", "WRITTEN", "TEXT"}, rows, "No messages are waiting.")
		})
	})
}

func messageEditCommand(a *app.App) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "edit SESSION MESSAGE [TEXT]",
		Short: "Change a waiting message; a failed one is queued again",
		Example: `  agentd message edit fix-login 4be1 "Add the test first"
  agentd message edit fix-login 4be1      # try a failed one again, unchanged`,
		Annotations: app.TakesText,
	}
	hold := cmd.Flags().Bool("hold", false, "keep it from being sent until the next edit")
	return a.OnSession(cmd, func(ctx context.Context, s wire.Session, args []string) error {
		message, err := waitingMessage(ctx, a, s, args[0])
		if err != nil {
			return err
		}
		edit := route.MessageEdit{ID: s.ID, MessageID: message.ID, Body: wire.MessageChange{Held: app.Given(cmd, "hold", *hold)}}
		if len(args) > 1 {
			edit.Body.Content = new("")
			if *edit.Body.Content, err = a.ReadText(args[1:]); err != nil {
				return err
			}
		}
		return app.Show(ctx, a, route.EditMessage, edit, a.PrintMessage)
	})
}

func messageWithdrawCommand(a *app.App) *cobra.Command {
	return a.OnSession(&cobra.Command{
		Use:     "withdraw SESSION MESSAGE",
		Aliases: []string{"rm"},
		Short:   "Take a waiting message back",
		Example: `  agentd message withdraw fix-login 4be1`,
	}, func(ctx context.Context, s wire.Session, args []string) error {
		message, err := waitingMessage(ctx, a, s, args[0])
		if err != nil {
			return err
		}
		return app.Show(ctx, a, route.WithdrawMessage, route.Withdrawal{ID: s.ID, MessageID: message.ID}, a.PrintMessage)
	})
}

// waitingMessage finds a message by its id or a unique prefix of it.
func waitingMessage(ctx context.Context, a *app.App, s wire.Session, prefix string) (wire.Message, error) {
	messages, err := client.List(ctx, a.Daemon, route.ListMessages, route.On(s.ID))
	if err != nil {
		return wire.Message{}, err
	}
	var found []wire.Message
	for _, message := range messages {
		if message.ID == prefix {
			found = []wire.Message{message}
			break
		} else if prefix != "" && strings.HasPrefix(message.ID, prefix) {
			found = append(found, message)
		}
	}
	if len(found) != 1 {
		return wire.Message{}, fmt.Errorf("%q names %s; `agentd message ls %s --json` gives their ids",
			prefix, render.Plural(len(found), "waiting message"), render.ShortID(s.ID))
	}
	return found[0], nil
}
