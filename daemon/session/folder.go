package session

import (
	"context"
	"path/filepath"

	"agentd/daemon/session/run"
	"agentd/daemon/system/fspath"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/workspace"
	"agentd/store"
)

// checkoutOf returns where a session's next turn runs. A worktree that is gone is made again from its branch.
func (m *Manager) checkoutOf(ctx context.Context, s wire.Session) (checkout workspace.Checkout, err error) {
	checkout = workspace.Checkout{Path: s.Cwd, Branch: s.Branch}
	if s.ProjectID != "" {
		checkout, err = m.Workspace.CheckoutAt(ctx, s.ProjectID, s.Worktree)
		if problem.Is(err, problem.FolderMissing) && !fspath.IsFolder(s.Worktree) {
			checkout, err = m.remake(ctx, s)
			return checkout, problem.FolderMissing.Offer(err, problem.ChooseFolder(s.ID))
		} else if err != nil {
			return checkout, err
		}
		if s.Place != wire.Host && !checkout.Placed() {
			return checkout, problem.PlaceDiffers.New("the session worked in the place %s, and its worktree is now on the host; "+
				"to go on there unconfined, use `agentd run -b %s --place host`", s.Place, s.Branch)
		}
	}
	if !fspath.IsFolder(s.Cwd) {
		return checkout, problem.FolderMissing.New("the folder %s is gone; put it back", s.Cwd).Offer(problem.ChooseFolder(s.ID))
	}
	return checkout, nil
}

// EnsureFolder makes a session's worktree again if it is gone, as its next turn would.
func (m *Manager) EnsureFolder(ctx context.Context, id string) error {
	s, err := m.Get(ctx, id)
	if err == nil {
		_, err = m.checkoutOf(ctx, s)
	}
	return err
}

func (m *Manager) remake(ctx context.Context, s wire.Session) (workspace.Checkout, error) {
	if err := m.Workspace.Share(ctx, s.Worktree, func() {}); err != nil { // its removal may be under way
		return workspace.Checkout{}, err
	}
	checkout, err := m.Workspace.Remake(ctx, s.ProjectID, s.Branch, s.Worktree, s.Place)
	if err != nil {
		return checkout, err
	}
	dir, _ := filepath.Rel(s.Worktree, s.Cwd)
	cwd, err := workingFolder(checkout.Project, checkout, dir)
	if err != nil {
		cwd = checkout.Path // the sub-folder went with the uncommitted work
	}
	// If that is another place, the change closes this gate and opens a new one.
	return checkout, m.do(ctx, s.ID, func(a *actor) error {
		if a.run != nil && a.run.Stopping == "" {
			a.stop(run.Replaced) // it sits in the folder that is gone
		}
		a.entries.Note(CodeSettings, "The worktree was gone, so it was made again from the branch "+s.Branch+".")
		next := a.rec.Session
		next.Worktree, next.Cwd = checkout.Path, cwd
		return a.update(next)
	})
}

// giveFolder moves a session whose folder is gone to another, and into that one's project.
func (m *Manager) giveFolder(ctx context.Context, id, folder string) error {
	s, err := m.Get(ctx, id)
	if err != nil {
		return err
	}
	if !filepath.IsAbs(folder) || !fspath.IsFolder(folder) {
		return problem.InvalidDir.New("%.200q is no folder; give the whole path of one that exists", folder)
	}
	folder = fspath.Real(folder)
	if folder != s.Cwd && fspath.IsFolder(s.Cwd) {
		return problem.InvalidDir.New("the session's folder, %s, is still there; to go on elsewhere, use `agentd session fork`", s.Cwd)
	}
	var project workspace.Project
	at, err := workspace.Locate(ctx, folder)
	if err == nil {
		project, _, err = m.Workspace.AddProject(ctx, folder)
	}
	if err != nil && !problem.Is(err, problem.NotARepository) {
		return err
	}
	return m.do(ctx, id, func(a *actor) error {
		a.entries.Note(CodeSettings, "Changed the folder to "+folder+".")
		next := a.rec.Session
		next.ProjectID, next.Branch, next.Worktree, next.Cwd = project.ID, at.Branch, at.Worktree, folder
		next.Place = m.Workspace.PlaceAt(ctx, at.Worktree)
		return a.update(next)
	})
}

// MoveProject has a project and its sessions follow their repository to path.
func (m *Manager) MoveProject(ctx context.Context, projectID, path string) (wire.MovedProject, error) {
	return m.Workspace.MoveProject(ctx, projectID, path, func(ctx context.Context, move workspace.Move) error {
		if err := m.relocate(ctx, projectID, projectID, move); err != nil || move.TwinID == "" {
			return err
		}
		return m.relocate(ctx, move.TwinID, projectID, move)
	})
}

func (m *Manager) relocate(ctx context.Context, from, to string, move workspace.Move) error {
	sessions, err := m.List(ctx, store.SessionFilter{ProjectID: from})
	if err != nil {
		return err
	}
	for _, s := range sessions {
		err := m.Edit(ctx, s.ID, func(d Draft) error {
			if err := d.StopIdleProcess(); err != nil { // an idle process was told the old paths
				return err
			}
			d.Session.Worktree, d.Session.Cwd = move.Path(d.Session.Worktree), move.Path(d.Session.Cwd)
			if from != to {
				d.JoinProject(to, d.Session.Worktree)
			}
			return nil
		})
		if err != nil && !problem.Is(err, problem.UnknownSession) {
			return err
		}
	}
	return nil
}
