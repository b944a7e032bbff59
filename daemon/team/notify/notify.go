// Package notify tells the user's command or webhook when a session waits, fails or finishes, and when a queue comes to rest.
//
// Each hook follows the stored events at its own pace, so one that is slow or dead delays only its
// own next notification, and a crash drops none, though it may repeat one. What an agent or a user
// wrote reaches a hook as data alone: in JSON, in a variable, or escaped for the service that shows it.
package notify

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"agentd/daemon/config"
	"agentd/daemon/session"
	"agentd/daemon/session/view"
	"agentd/daemon/system/process"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/worker"
	"agentd/daemon/workspace"
	"agentd/providers"
	"agentd/store"
)

// Sessions is what this package needs of a session.Manager.
type Sessions interface {
	Get(ctx context.Context, id string) (wire.Session, error)
	ReadEntry(ctx context.Context, id string, index int) (e providers.Entry, err error)
	LastTurn(ctx context.Context, id string, index int) (view.TurnResult, error)
	Follow(name string, handle func(context.Context, session.Event) error)
}

// Workspace is what this package needs of a workspace.Service.
type Workspace interface {
	Project(ctx context.Context, id string) (workspace.Project, error)
}

// retryFor is the age up to which a notification is still worth sending, once the network is back.
const retryFor = 12 * time.Hour

// Service sends notifications.
type Service struct {
	Config    config.Notify
	Log       *slog.Logger
	Store     *store.Store
	Workers   *worker.Group
	Workspace Workspace
	Sessions  Sessions
	Report    func(ctx context.Context, projectID string, since time.Time) (wire.Report, error)
	URL       string      // of the dashboard
	Env       process.Env // of the command

	reports map[string]worker.Job // by the kind of intent that a hook's unsent reports are
}

// Subscribe has each configured hook follow the sessions' events.
func (s *Service) Subscribe() {
	s.reports = map[string]worker.Job{}
	for _, h := range []hook{
		{name: "command", configured: len(s.Config.Command) > 0, deliver: s.runCommand},
		{name: "webhook", configured: s.Config.Webhook != "", deliver: s.callWebhook},
	} {
		h.Service, h.sending, h.failures = s, new(sync.Mutex), map[string]int{}
		follower := "notify-" + h.name
		reports := worker.NewJob(s.Workers, follower+"-reports", h.sendReports)
		if reports.Wake(); h.wantsReports() {
			s.reports[h.reportIntent()] = reports
		}
		if h.configured {
			s.Sessions.Follow(follower, h.handle)
			continue
		}
		// If it once was configured, events would be kept for it for ever.
		worker.NewJob(s.Workers, follower, func(ctx context.Context) error {
			return s.Store.Write(ctx, func(tx *store.Tx) error { return tx.DeleteFollower(follower) })
		}).Wake()
	}
}

// hook is one way to tell the user.
type hook struct {
	*Service
	name       string
	configured bool
	deliver    func(context.Context, Notification) error

	sending  *sync.Mutex    // a hook gets one notification at a time
	failures map[string]int // by session: the error entry that was last told of, until its turn ends
}

func (h hook) handle(ctx context.Context, e session.Event) error {
	n, err := h.describe(ctx, e)
	if err != nil || n.Event == "" || !h.Config.Wants(n.Event) {
		return problem.Ignore(err) // the conversation is gone
	}
	return h.send(ctx, n)
}

func (h hook) send(ctx context.Context, n Notification) error {
	h.sending.Lock()
	defer h.sending.Unlock()
	var alert string
	err := h.deliver(ctx, n)
	_, passing := errors.AsType[passingError](err)
	switch {
	case ctx.Err() != nil, passing && time.Since(n.Time) < retryFor:
		return err // the event stays unseen, and is tried again
	case err != nil:
		alert = fmt.Sprintf("The notify %s failed, so a notification was lost: %v. Check [notify] in config.toml.", h.name, err)
		h.Log.Warn("a notification was lost", "hook", h.name, "session", n.SessionID, "error", err)
	}
	h.Workers.Alert("notify-"+h.name, alert)
	return nil // a dead hook must not build up stale notifications
}
