package team

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"agentd/daemon/cli/app"
	"agentd/daemon/cli/client"
	"agentd/daemon/cli/render"
	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
)

const queuePoll = time.Second

func queueWaitCommand(a *app.App) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "wait",
		Short: "Wait until the queue has come to rest",
		Long: `Wait until nothing is starting, working, checking, landing or about to be retried, and show the queue.
Exits 1 if a task has failed, has not landed, needs you, or is still pending.`,
		Example: "  agentd queue start --land-into night && agentd queue wait && git push origin night",
	}
	timeout := cmd.Flags().Duration("timeout", 0, "give up after this `DURATION`, such as 90s or 8h")
	return a.OnProject(cmd, func(ctx context.Context, p wire.Project, _ []string) error {
		if *timeout > 0 {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeoutCause(ctx, *timeout, errors.New("the queue is still at work after "+timeout.String()))
			defer cancel()
		}
		q, err := awaitRest(ctx, a, p)
		if err == nil {
			err = a.Print(q, func() { printQueue(a, q) })
		}
		if err != nil || len(q.Tasks) == 0 {
			return err
		}
		return fmt.Errorf("the queue has come to rest with %s left%s", render.Plural(len(q.Tasks), "task"), needingUser(q))
	})
}

func needingUser(q wire.Queue) string {
	var ids []string
	for _, t := range q.Tasks {
		if t.Need != "" {
			ids = append(ids, t.TaskID)
		}
	}
	if len(ids) == 0 {
		return ""
	}
	return "; `agentd report` says what to do about " + strings.Join(ids, ", ")
}

func awaitRest(ctx context.Context, a *app.App, p wire.Project) (wire.Queue, error) {
	for {
		q, err := client.Persist(ctx, a.Daemon, route.GetQueue, route.On(p.ID))
		if ctx.Err() == nil && (err != nil || q.Resting) {
			return q, err
		}
		select {
		case <-time.After(queuePoll):
		case <-ctx.Done():
			return q, context.Cause(ctx)
		}
	}
}
