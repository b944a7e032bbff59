package talk

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"agentd/daemon/cli/app"
	"agentd/daemon/cli/watch"
	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
)

func sendCommand(a *app.App) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "send SESSION TEXT",
		Short: "Send a message to a session",
		Long:  `Send a message. It waits for the running turn, and wakes a dormant session. TEXT "-" is read from stdin.`,
		Example: `  agentd send fix-login "Now add a test for it"
  agentd send fix-login --steer "Leave the schema alone"
  go test ./... 2>&1 | agentd send fix-login --wait -`,
		Annotations: app.TakesText,
	}
	steer := cmd.Flags().Bool("steer", false, "join the running turn instead of waiting for it")
	wait := cmd.Flags().BoolP("wait", "w", false, "show the conversation until this message's turn ends, as run does")
	images := cmd.Flags().StringArray("image", nil, "attach the image in `FILE` (repeatable)")
	id := cmd.Flags().String("id", "", "give the message this `ID`, so that repeating the command sends nothing twice")
	return a.OnSession(cmd, func(ctx context.Context, s wire.Session, words []string) error {
		message, err := a.ReadMessage(words, *images)
		if err != nil {
			return err
		}
		message.ID, message.Steer = *id, *steer
		sent, err := a.SendMessage(ctx, s.ID, message)
		if err != nil {
			return err
		}
		if *wait {
			return watch.FollowMessage(ctx, a, s, sent, false)
		}
		if err := a.Print(sent, func() { a.PrintMessage(sent) }); err != nil {
			return err
		}
		if sent.State == wire.MessageFailed {
			return errors.New(sent.Error)
		}
		return nil
	})
}

func interruptCommand(a *app.App) *cobra.Command {
	return a.OnSession(&cobra.Command{
		Use:     "interrupt SESSION",
		Short:   "End the running turn",
		Example: `  agentd interrupt fix-login`,
	}, func(ctx context.Context, s wire.Session, _ []string) error {
		done := "Interrupted %s."
		if !s.Status.Busy() {
			done = "Nothing is running in %s."
		}
		return app.Act(ctx, a, route.InterruptSession, route.On(s.ID), done)
	})
}
