// Package review takes a session's work from its worktree to its base.
//
// It records the files before and after every turn, so that any turn can be shown or taken back;
// it watches for work that would not merge, without delaying a turn; and it merges. What it refuses,
// it refuses whole: a conflict or a failed check changes nothing, and a rewind can be undone.
package review

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"

	"agentd/daemon/agents"
	"agentd/daemon/session"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/worker"
	"agentd/daemon/workspace"
	"agentd/patch"
	"agentd/providers"
	"agentd/store"
)

// Codes of the entries that this package adds to conversations.
const (
	CodeSetup        = "setup"         // the worktree's set-up and its output
	CodeSetupFailed  = "setup_failed"  // it can be run again
	CodeNoCheckpoint = "no_checkpoint" // this turn's files cannot be rewound
	CodeFilesRewound = "files_rewound"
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
	heldBack sync.Map // the worktrees of which a session has said that their set-up waits for trust
	radar    *radar
}

// New returns a service that is to be a hook of every turn. Call it before the sessions are recovered.
func New(o Options) *Service {
	s := &Service{Options: o}
	s.radar = newRadar(s)
	o.Sessions.AddLaunchHook(s.beforeLaunch)
	o.Sessions.AddLaunchHook(s.confineGit)
	o.Workspace.AddTenant(workspace.Tenant{Idle: s.requireNoTurn, Evict: s.stopIdle})
	return s
}

// HandleEvent keeps the radar up to date, and deletes the checkpoints of conversations that are gone.
func (s *Service) HandleEvent(ctx context.Context, e session.Event) error {
	switch e.Kind {
	case session.Deleted:
		return s.DeleteCheckpoints(ctx, e.SessionID)
	case session.Restarted:
		return s.deleteCheckpoints(ctx, e.SessionID, true)
	case session.TurnEnded, session.Archived:
		sess, err := s.Sessions.Get(ctx, e.SessionID)
		if err == nil && sess.ProjectID != "" {
			s.radar.touch(sess.ProjectID, sess.Worktree)
		}
		return err
	}
	return nil
}

// subject is a session with its checkout.
type subject struct {
	wire.Session
	checkout workspace.Checkout
}

func (s *Service) inProject(ctx context.Context, id string) (wire.Session, error) {
	sess, err := s.Sessions.Get(ctx, id)
	if err == nil && sess.ProjectID == "" {
		err = problem.NoProject.New("session %s works in %s, which is in no project; start a session in a git repository", id, sess.Cwd)
	}
	return sess, err
}

func (s *Service) subject(ctx context.Context, id string) (subject, error) {
	sess, err := s.inProject(ctx, id)
	if err != nil {
		return subject{}, err
	}
	c, err := s.Workspace.CheckoutAt(ctx, sess.ProjectID, sess.Worktree)
	return subject{sess, c}, err
}

// owned is a subject whose checkout nobody else is using.
type owned struct {
	subject
	lease workspace.Lease
}

// exclusively runs change while it holds the lease of the session's worktree.
func exclusively[T any](ctx context.Context, s *Service, id string, change func(owned) (T, error)) (result T, err error) {
	sess, lease, err := s.Own(ctx, id)
	if err != nil {
		return result, err
	}
	defer s.Touch(sess.ProjectID, sess.Worktree)
	defer lease.Release()
	result, err = change(owned{subject{sess, lease.Checkout}, lease})
	return result, workspace.Explain(err)
}

// Own returns a session with the lease of its worktree.
func (s *Service) Own(ctx context.Context, id string) (sess wire.Session, lease workspace.Lease, err error) {
	if sess, err = s.inProject(ctx, id); err == nil {
		lease, err = s.Workspace.Own(ctx, sess.ProjectID, sess.Worktree)
	}
	if err != nil {
		return sess, lease, err
	}
	if sess, err = s.Sessions.Get(ctx, id); err != nil { // again: it may have waited long
		lease.Release()
	}
	return sess, lease, err
}

// Touch tells the radar that a checkout has changed.
func (s *Service) Touch(projectID, worktree string) { s.radar.touch(projectID, worktree) }

// requireNoTurn refuses while any session is at work in a worktree. Otherwise their last checkpoints are taken when it returns.
func (s *Service) requireNoTurn(ctx context.Context, projectID, worktree string) error {
	sessions, err := s.sessionsIn(ctx, projectID, worktree)
	for _, sess := range sessions {
		if err == nil && sess.Own() && !sess.Status.Busy() {
			// This also passes through the session's loop, so a message that it has just taken shows in its status.
			if err = s.Sessions.AwaitHooks(ctx, sess.ID); err == nil {
				sess, err = s.Sessions.Get(ctx, sess.ID)
			}
		}
		if problem.Is(err, problem.UnknownSession) {
			err = nil
		} else if err == nil && sess.Status.Busy() {
			err = problem.SessionBusy.New("session %s is %s in %s; interrupt it, or wait for its turn to end", sess.ID, sess.Status, worktree).
				With(map[string]string{"session_id": sess.ID})
		}
	}
	return err
}

func (s *Service) stopIdle(ctx context.Context, projectID, worktree string) error {
	sessions, err := s.sessionsIn(ctx, projectID, worktree)
	for _, sess := range sessions {
		if sess.Status == wire.SessionIdle {
			_, stopErr := s.Sessions.Stop(ctx, sess.ID)
			err = errors.Join(err, stopErr)
		}
	}
	return err
}

func (s *Service) sessionsIn(ctx context.Context, projectID, worktree string) ([]wire.Session, error) {
	sessions, err := s.Sessions.List(ctx, store.SessionFilter{ProjectID: projectID, Archived: new(false)})
	return slices.DeleteFunc(sessions, func(other wire.Session) bool { return other.Worktree != worktree }), err
}

// note records in a conversation what has happened, so a failure to do so undoes nothing.
func (s *Service) note(ctx context.Context, id, code, text string) {
	s.add(ctx, id, providers.Entry{Type: providers.System, Code: code, Content: text})
}

func (s *Service) add(ctx context.Context, id string, e providers.Entry) {
	if err := s.Sessions.Note(context.WithoutCancel(ctx), id, e); err != nil {
		s.Log.WarnContext(ctx, "cannot add an entry", "session", id, "code", e.Code, "error", err)
	}
}
