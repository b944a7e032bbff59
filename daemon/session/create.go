package session

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"

	"agentd/daemon/session/view"
	"agentd/daemon/system/fspath"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/workspace"
	"agentd/providers"
	"agentd/store"
)

func settingsOf(r wire.OpenRequest) wire.SessionChange {
	return wire.SessionChange{Agent: ifSet(r.Agent), Model: ifSet(r.Model), Effort: ifSet(r.Effort), Mode: ifSet(r.Mode), Title: ifSet(r.Title)}
}

func ifSet[T ~string](value T) *T {
	if value == "" {
		return nil
	}
	return &value
}

// Open returns the branch's current session with the given settings applied, or creates one.
func (m *Manager) Open(ctx context.Context, r wire.OpenRequest) (s wire.Session, created bool, err error) {
	change := settingsOf(r)
	change.Agent = &r.Agent
	fresh, refusal := m.applyChange(wire.Session{ProjectID: r.ProjectID, Source: wire.FromAgentd, Mode: providers.EditMode, Ephemeral: r.Ephemeral}, change)
	if refusal != nil && !m.mayContinue(ctx, r) {
		return s, false, refusal // before a worktree is made
	}
	fresh, checkout, err := m.placeSession(ctx, fresh, r)
	if err != nil {
		return s, false, err
	}

	m.creating.Lock()
	defer m.creating.Unlock()
	current, err := m.current(ctx, r, checkout)
	switch {
	case err != nil:
		return s, false, err
	case current != nil:
		s, err = m.change(ctx, current.ID, func(a *actor) error { return a.continueIn(checkout, fresh.Cwd, r) })
		return s, false, err
	case refusal != nil:
		return s, false, refusal
	}
	if err := m.checkSettings(fresh); err != nil {
		return s, false, errors.Join(err, m.Workspace.Discard(context.WithoutCancel(ctx), checkout))
	}
	s, err = m.create(ctx, fresh, func(a *actor) error {
		a.noteUnlistedModel()
		return nil
	})
	return s, true, err
}

// placeSession gives a new session the worktree and folder that r asks for, and leaves no worktree if it cannot.
func (m *Manager) placeSession(ctx context.Context, s wire.Session, r wire.OpenRequest) (_ wire.Session, checkout workspace.Checkout, err error) {
	if r.Dir != "" && !filepath.IsLocal(r.Dir) {
		return s, checkout, problem.InvalidDir.New("dir %q leaves the worktree; give a path relative to its top, such as services/api", r.Dir)
	}
	project, err := m.Workspace.Project(ctx, s.ProjectID)
	if err != nil {
		return s, checkout, err
	}
	if checkout, err = m.Workspace.CheckoutIn(ctx, project.ID, r.Branch, r.Base, r.Place); err != nil {
		return s, checkout, err
	}
	s.Branch, s.Worktree, s.Place = checkout.Branch, checkout.Path, checkout.Place
	if s.Cwd, err = workingFolder(project, checkout, r.Dir); err != nil {
		err = errors.Join(err, m.Workspace.Discard(context.WithoutCancel(ctx), checkout))
	}
	return s, checkout, err
}

// mayContinue reports whether a request could be for a session that exists, whatever the default agent is like.
func (m *Manager) mayContinue(ctx context.Context, r wire.OpenRequest) bool {
	if r.Agent != "" || r.New || r.Ephemeral {
		return false
	}
	found, err := m.List(ctx, store.SessionFilter{ProjectID: r.ProjectID, Branch: r.Branch, Limit: 1})
	return err == nil && len(found) > 0
}

// current finds the newest session that agentd began on a checkout's branch, or returns nil.
func (m *Manager) current(ctx context.Context, r wire.OpenRequest, checkout workspace.Checkout) (current *wire.Session, err error) {
	if r.New || r.Ephemeral {
		return current, nil
	}
	candidates, err := m.List(ctx, store.SessionFilter{ProjectID: r.ProjectID, Branch: checkout.Branch, Source: wire.FromAgentd, Archived: new(false)})
	for _, s := range candidates {
		if view.Continuable(s) && s.Branch == checkout.Branch {
			return &s, nil
		}
	}
	return current, err
}

func (a *actor) continueIn(checkout workspace.Checkout, cwd string, r wire.OpenRequest) error {
	next, err := a.mgr.applyChange(a.rec.Session, settingsOf(r))
	if err != nil {
		return err
	}
	if r.Dir != "" || a.rec.Worktree != checkout.Path {
		next.Worktree, next.Cwd = checkout.Path, cwd
	}
	next.Place = checkout.Place
	return a.update(next)
}

// workingFolder finds a sub-folder in a checkout. One that only the main checkout has, because
// git tracks nothing in it yet, is made.
func workingFolder(project workspace.Project, checkout workspace.Checkout, dir string) (string, error) {
	folder := filepath.Join(checkout.Path, dir)
	if !fspath.IsFolder(folder) && fspath.IsFolder(filepath.Join(project.Path, dir)) {
		root, err := os.OpenRoot(checkout.Path)
		if err == nil {
			defer root.Close()
			err = root.MkdirAll(dir, 0o755)
		}
		if err != nil {
			return "", problem.InvalidDir.New("cannot make the folder %q in %s: %v; give another", dir, checkout.Path, err)
		}
	}
	if !fspath.IsFolder(folder) {
		return "", problem.InvalidDir.New("%s has no folder %q; give one that exists, relative to the top", cmp.Or(checkout.Branch, checkout.Path), dir)
	}
	return folder, nil
}

func (m *Manager) create(ctx context.Context, s wire.Session, fill func(*actor) error) (wire.Session, error) {
	id, err := m.Import(ctx, s, func(d Draft) error {
		d.actor.batch.Sync = true
		return fill(d.actor)
	})
	if err != nil {
		return wire.Session{}, err
	}
	return m.Get(ctx, id)
}
