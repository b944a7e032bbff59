package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"agentd/daemon/cli/client"
	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
)

func (a *app) messageCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "message", Short: "List, edit and withdraw messages that have not reached the agent"}
	cmd.AddCommand(a.messageListCommand(), a.messageEditCommand(), a.messageWithdrawCommand())
	return cmd
}

func (a *app) messageListCommand() *cobra.Command {
	return a.onSession(&cobra.Command{
		Use:     "ls SESSION",
		Short:   "List the messages that are queued or have failed",
		Example: `  agentd message ls fix-login`,
	}, func(cmd *cobra.Command, s wire.Session, _ []string) error {
		messages, err := client.List(cmd.Context(), a.daemon, route.ListMessages, route.On(s.ID))
		if err != nil {
			return err
		}
		return a.print(wire.ListOf(messages), func() {
			var rows [][]any
			for _, message := range messages {
				rows = append(rows, []any{shortID(message.ID), message.State, dim(ago(message.CreatedAt)), cut(oneLine(message.Content), toolLineSize)})
				if message.Error != "" {
					rows = append(rows, []any{"", "", "", red(message.Error)})
				}
			}
			a.list([]string{"ID", "STATE", "WRITTEN", "TEXT"}, rows, "No messages are waiting.")
		})
	})
}

func (a *app) messageEditCommand() *cobra.Command {
	return a.onSession(&cobra.Command{
		Use:   "edit SESSION MESSAGE [TEXT]",
		Short: "Change a waiting message; a failed one is queued again",
		Example: `  agentd message edit fix-login 4be1 "Add the test first"
  agentd message edit fix-login 4be1      # try a failed one again, unchanged`,
		Args: cobra.MinimumNArgs(2),
	}, func(cmd *cobra.Command, s wire.Session, args []string) error {
		message, err := a.waitingMessage(cmd.Context(), s, args[0])
		if err != nil {
			return err
		}
		edit := route.MessageEdit{ID: s.ID, MessageID: message.ID}
		if len(args) > 1 {
			edit.Body.Content = new("")
			if *edit.Body.Content, err = a.readText(args[1:]); err != nil {
				return err
			}
		}
		message, err = client.Call(cmd.Context(), a.daemon, route.EditMessage, edit)
		if err != nil {
			return err
		}
		return a.printMessage(message)
	})
}

func (a *app) messageWithdrawCommand() *cobra.Command {
	return a.onSession(&cobra.Command{
		Use:     "withdraw SESSION MESSAGE",
		Aliases: []string{"rm"},
		Short:   "Take a waiting message back",
		Example: `  agentd message withdraw fix-login 4be1`,
		Args:    cobra.ExactArgs(2),
	}, func(cmd *cobra.Command, s wire.Session, args []string) error {
		message, err := a.waitingMessage(cmd.Context(), s, args[0])
		if err != nil {
			return err
		}
		if _, err := client.Call(cmd.Context(), a.daemon, route.WithdrawMessage, route.MessagePath{ID: s.ID, MessageID: message.ID}); err != nil {
			return err
		}
		message.State = wire.MessageWithdrawn
		return a.printMessage(message)
	})
}

// waitingMessage finds a message by its id or a unique prefix of it.
func (a *app) waitingMessage(ctx context.Context, s wire.Session, prefix string) (wire.Message, error) {
	messages, err := client.List(ctx, a.daemon, route.ListMessages, route.On(s.ID))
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
			prefix, plural(len(found), "waiting message"), shortID(s.ID))
	}
	return found[0], nil
}

func (a *app) printMessage(m wire.Message) error {
	verb := "is"
	if m.State == wire.MessageFailed {
		verb = "has"
	}
	return a.print(m, func() { a.out.Linef("Message %s %s %s.", shortID(m.ID), verb, m.State) })
}
