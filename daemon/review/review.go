// Package review takes a session's work from its worktree to its base.
//
// It prepares a worktree for each turn, shows its changes, updates and pushes it. The packages below it
// take the checkpoints, watch for conflicts and land the work. What is refused, is refused whole.
package review

import (
	"context"
	"log/slog"
	"sync"

	"agentd/daemon/agents"
	"agentd/daemon/review/branch"
	"agentd/daemon/review/checkpoint"
	"agentd/daemon/review/radar"
	"agentd/daemon/session"
	"agentd/daemon/worker"
	"agentd/daemon/workspace"
	"agentd/patch"
	"agentd/store"
)

// Codes of the entries that this package adds to conversations.
const (
	CodeSetup        = "setup"         // the worktree's set-up and its output
	CodeSetupFailed  = "setup_failed"  // it can be run again
	CodeNoCheckpoint = "no_checkpoint" // this turn's files cannot be rewound
	CodeNotFetched   = "not_fetched"   // the commits of a turn are still in its place
	CodeUpdated      = "updated"
	CodePushed       = "pushed"
)

// Options is what a Service is built from.
type Options struct {
	Log       *slog.Logger
	Store     *store.Store
	Feed      *patch.Feed
	Workers   *worker.Group
	Agents    *agents.Roster
	Workspace *workspace.Service
	Sessions  *session.Manager
}

// Service is safe for concurrent use.
type Service struct {
	Options
	Subjects    *branch.Subjects
	Checkpoints *checkpoint.Service
	Radar       *radar.Radar

	heldBack sync.Map // the worktrees of which a session has said that their set-up waits for trust
}

// New returns a service that is to be a hook of every turn. Call it before the sessions are recovered.
func New(o Options) *Service {
	s := &Service{Options: o, Subjects: branch.NewSubjects(o.Log, o.Workspace, o.Sessions)}
	s.Checkpoints = &checkpoint.Service{Log: o.Log, Store: o.Store, Workspace: o.Workspace, Sessions: o.Sessions, Subjects: s.Subjects}
	s.Radar = radar.New(radar.Options{Log: o.Log, Store: o.Store, Feed: o.Feed, Workers: o.Workers, Workspace: o.Workspace, Sessions: o.Sessions})
	s.Subjects.Changed.Subscribe(func(at branch.Place) { s.Radar.Touch(at.ProjectID, at.Worktree) })
	o.Sessions.AddLaunchHook(s.beforeLaunch)
	return s
}

// HandleEvent keeps the radar up to date, and deletes the checkpoints of conversations that are gone.
func (s *Service) HandleEvent(ctx context.Context, e session.Event) error {
	switch e.Kind {
	case session.Deleted:
		return s.Checkpoints.Delete(ctx, e.SessionID)
	case session.Restarted:
		return s.Checkpoints.DeleteEnded(ctx, e.SessionID)
	case session.TurnEnded, session.Archived:
		sess, err := s.Sessions.Get(ctx, e.SessionID)
		if err == nil && sess.ProjectID != "" {
			s.Subjects.Touch(sess.ProjectID, sess.Worktree)
		}
		return err
	}
	return nil
}
