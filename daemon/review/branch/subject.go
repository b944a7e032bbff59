package branch

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"

	"agentd/daemon/place"
	"agentd/daemon/session"
	"agentd/daemon/system/fspath"
	"agentd/daemon/system/git"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/worker"
	"agentd/daemon/workspace"
	"agentd/providers"
	"agentd/store"
)

// Subjects joins sessions to their checkouts, and makes their turns share those checkouts' leases.
type Subjects struct {
	Log       *slog.Logger
	Workspace *workspace.Service
	Sessions  *session.Manager
	Changed   worker.Topic[Place] // after agentd has changed a checkout
}

// Place names a checkout.
type Place struct{ ProjectID, Worktree string }

// NewSubjects must be called before the sessions are recovered.
func NewSubjects(log *slog.Logger, w *workspace.Service, sessions *session.Manager) *Subjects {
	s := &Subjects{Log: log, Workspace: w, Sessions: sessions}
	w.AddTenant(workspace.Tenant{Idle: s.requireNoTurn, Evict: s.stopIdle})
	return s
}

// Subject is a session with its checkout.
type Subject struct {
	wire.Session
	Checkout workspace.Checkout
}

func (s *Subjects) inProject(ctx context.Context, id string) (wire.Session, error) {
	sess, err := s.Sessions.Get(ctx, id)
	if err == nil && sess.ProjectID == "" {
		err = problem.NoProject.New("session %s works in %s, which is in no project; start a session in a git repository", id, sess.Cwd)
	}
	return sess, err
}

// Open returns a session with its checkout.
func (s *Subjects) Open(ctx context.Context, id string) (Subject, error) {
	sess, err := s.inProject(ctx, id)
	if err != nil {
		return Subject{}, err
	}
	c, err := s.Workspace.CheckoutAt(ctx, sess.ProjectID, sess.Worktree)
	if err == nil {
		c.Refresh(ctx)
	}
	return Subject{Session: sess, Checkout: c}, s.offerFolder(err, sess)
}

// offerFolder adds the remedy to a refusal that says that a session's worktree is gone.
func (s *Subjects) offerFolder(err error, sess wire.Session) error {
	switch {
	case err == nil, fspath.Exists(sess.Worktree):
		return err
	case s.Workspace.Manages(sess.Worktree):
		return problem.FolderMissing.Offer(err, problem.Remake(sess.ID))
	}
	return problem.FolderMissing.Offer(err, problem.ChooseFolder(sess.ID))
}

// Owned is a Subject whose checkout nobody else is using.
type Owned struct {
	Subject
	Lease workspace.Lease
}

// Exclusively runs change while it holds the lease of the session's worktree.
func Exclusively[T any](ctx context.Context, s *Subjects, id string, change func(Owned) (T, error)) (result T, err error) {
	sess, lease, err := s.Own(ctx, id)
	if err != nil {
		return result, err
	}
	defer s.Touch(sess.ProjectID, sess.Worktree)
	defer lease.Release()
	result, err = change(Owned{Subject{sess, lease.Checkout}, lease})
	return result, git.Explain(err)
}

// Own returns a session with the lease of its worktree.
func (s *Subjects) Own(ctx context.Context, id string) (sess wire.Session, lease workspace.Lease, err error) {
	if sess, err = s.inProject(ctx, id); err == nil {
		lease, err = s.Workspace.Own(ctx, sess.ProjectID, sess.Worktree)
	}
	if err != nil {
		return sess, lease, s.offerFolder(err, sess)
	}
	if sess, err = s.Sessions.Get(ctx, id); err != nil { // again: it may have waited long
		lease.Release()
	}
	return sess, lease, err
}

// StartSetup starts the set-up of a new worktree that no turn is about to run in. What holds it back is noted in the conversation.
func (s *Subjects) StartSetup(ctx context.Context, sub Subject) {
	if _, err := s.Workspace.Prepare(ctx, sub.Checkout); err != nil {
		s.Note(ctx, sub.ID, providers.CodeUntrusted, "The worktree is not set up: "+err.Error()+".")
	}
}

// Touch says that a checkout has changed.
func (s *Subjects) Touch(projectID, worktree string) { s.Changed.Publish(Place{projectID, worktree}) }

// requireNoTurn refuses while any session is at work in a worktree. Otherwise their last checkpoints are taken when it returns.
func (s *Subjects) requireNoTurn(ctx context.Context, projectID, worktree string) error {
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
			err = session.Busy(sess).With(map[string]string{"session_id": sess.ID})
		}
	}
	return err
}

func (s *Subjects) stopIdle(ctx context.Context, projectID, worktree string) error {
	sessions, err := s.sessionsIn(ctx, projectID, worktree)
	for _, sess := range sessions {
		if sess.Status == wire.SessionIdle {
			_, stopErr := s.Sessions.Stop(ctx, sess.ID)
			err = errors.Join(err, stopErr)
		}
	}
	return err
}

func (s *Subjects) sessionsIn(ctx context.Context, projectID, worktree string) ([]wire.Session, error) {
	sessions, err := s.Sessions.List(ctx, store.SessionFilter{ProjectID: projectID, Archived: new(false)})
	return slices.DeleteFunc(sessions, func(other wire.Session) bool { return other.Worktree != worktree }), err
}

// Note records in a conversation what has happened, so a failure to do so undoes nothing.
func (s *Subjects) Note(ctx context.Context, id, code, text string) {
	s.Add(ctx, id, providers.Entry{Type: providers.System, Code: code, Content: text})
}

// NotePlace tells the newest session of a worktree what has happened in its place.
func (s *Subjects) NotePlace(note place.Note) {
	ctx := context.Background()
	if sessions, _ := s.sessionsIn(ctx, note.ProjectID, note.WorkTree); len(sessions) > 0 {
		s.Note(ctx, sessions[0].ID, note.Code, note.Text)
	}
}

// NoteRefusal tells a worktree's session of a host that its sandbox refused: the one at work, or else the one that last was.
func (s *Subjects) NoteRefusal(ctx context.Context, projectID, worktree string, e providers.Entry) error {
	sessions, err := s.sessionsIn(ctx, projectID, worktree)
	if err != nil || len(sessions) == 0 {
		return err
	}
	at := slices.IndexFunc(sessions, func(other wire.Session) bool { return other.Status == wire.SessionRunning })
	return s.Sessions.Edit(ctx, sessions[max(at, 0)].ID, func(d session.Draft) error {
		d.AddRefusal(e)
		return nil
	})
}

// Add is Note for any entry.
func (s *Subjects) Add(ctx context.Context, id string, e providers.Entry) {
	if err := s.Sessions.Note(context.WithoutCancel(ctx), id, e); err != nil {
		s.Log.WarnContext(ctx, "cannot add an entry", "session", id, "code", e.Code, "error", err)
	}
}

// CommitMessage is the one that was given, or else the session's title.
func (sub Subject) CommitMessage(given string) string {
	return cmp.Or(strings.TrimSpace(given), strings.TrimSpace(sub.Title), "Work on "+sub.Checkout.Name())
}
