package talk

import (
	"errors"

	"github.com/spf13/cobra"

	"agentd/daemon/cli/app"
	"agentd/daemon/cli/watch"
	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
)

func sendCommand(a *app.App) *cobra.Command {
	var (
		id          string
		images      []string
		steer, wait bool
	)
	cmd := a.OnSession(&cobra.Command{
		Use:   "send SESSION TEXT",
		Short: "Send a message to a session",
		Long:  `Send a message. It waits for the running turn, and wakes a dormant session. TEXT "-" is read from stdin.`,
		Example: `  agentd send fix-login "Now add a test for it"
  agentd send fix-login --steer "Leave the schema alone"
  go test ./... 2>&1 | agentd send fix-login --wait -`,
		Args: cobra.MinimumNArgs(2),
	}, func(cmd *cobra.Command, s wire.Session, words []string) error {
		message, err := a.ReadMessage(words, images)
		if err != nil {
			return err
		}
		message.ID, message.Steer = id, steer
		sent, err := a.SendMessage(cmd.Context(), s.ID, message)
		if err != nil {
			return err
		}
		if wait {
			return watch.FollowMessage(cmd.Context(), a, s, sent, false)
		}
		if err := a.PrintMessage(sent); err != nil {
			return err
		}
		if sent.State == wire.MessageFailed {
			return errors.New(sent.Error)
		}
		return nil
	})
	cmd.Flags().BoolVar(&steer, "steer", false, "join the running turn instead of waiting for it")
	cmd.Flags().BoolVarP(&wait, "wait", "w", false, "show the conversation until this message's turn ends, as run does")
	cmd.Flags().StringArrayVar(&images, "image", nil, "attach the image in `FILE` (repeatable)")
	cmd.Flags().StringVar(&id, "id", "", "give the message this `ID`, so that repeating the command sends nothing twice")
	return cmd
}

func interruptCommand(a *app.App) *cobra.Command {
	return a.OnSession(&cobra.Command{
		Use:     "interrupt SESSION",
		Short:   "End the running turn",
		Example: `  agentd interrupt fix-login`,
	}, func(cmd *cobra.Command, s wire.Session, _ []string) error {
		done := "Interrupted %s."
		if !s.Status.Busy() {
			done = "Nothing is running in %s."
		}
		return app.Act(cmd.Context(), a, route.InterruptSession, route.On(s.ID), done)
	})
}
