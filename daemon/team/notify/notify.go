// Package notify tells the user's command or webhook when a session waits, fails or finishes.
//
// Each hook follows the stored events at its own pace, so one that is slow or dead delays only its
// own next notification, and a crash drops none, though it may repeat one. What an agent or a user
// wrote reaches a hook as data alone: in JSON, or in a variable.
package notify

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"

	"agentd/daemon/config"
	"agentd/daemon/session"
	"agentd/daemon/system/process"
	"agentd/daemon/wire/problem"
	"agentd/daemon/workspace"
	"agentd/store"
)

// Service sends notifications.
type Service struct {
	Config    config.Notify
	Log       *slog.Logger
	Store     *store.Store
	Workspace *workspace.Service
	Sessions  *session.Manager
	URL       string                   // of the dashboard
	Env       process.Env              // of the command
	Alert     func(id, message string) // an empty message ends it
}

// Run sends notifications until ctx ends.
func (s *Service) Run(ctx context.Context) (err error) {
	var group sync.WaitGroup
	defer group.Wait()
	for _, h := range []hook{
		{name: "command", configured: len(s.Config.Command) > 0, deliver: s.runCommand},
		{name: "webhook", configured: s.Config.Webhook != "", deliver: s.callWebhook},
	} {
		follower := "notify-" + h.name
		if !h.configured { // or else events would be kept for it for ever
			err = errors.Join(err, s.Store.Write(ctx, func(tx *store.Tx) error { return tx.DeleteFollower(follower) }))
			continue
		}
		h.Service, h.failures = s, map[string]int{}
		group.Go(func() { s.Sessions.Follow(ctx, follower, h.handle) })
	}
	if err != nil {
		s.Log.Warn("cannot forget a hook that is no longer configured", "error", err)
	}
	return nil
}

// hook is one way to tell the user.
type hook struct {
	*Service
	name       string
	configured bool
	deliver    func(context.Context, Notification) error

	failures map[string]int // by session: the error entry that was last told of, until its turn ends
}

func (h hook) handle(ctx context.Context, e session.Event) error {
	n, err := h.describe(ctx, e)
	if problem.Code(err) != "" {
		return nil // the conversation is gone
	} else if err != nil || n.Event == "" || !h.Config.Wants(n.Event) {
		return err
	}
	var trouble string
	if err = h.deliver(ctx, n); ctx.Err() != nil {
		return err
	} else if err != nil {
		trouble = fmt.Sprintf("The notify %s failed, so a notification was lost: %v. Check [notify] in config.toml.", h.name, err)
	}
	h.Alert("notify-"+h.name, trouble)
	return err
}
