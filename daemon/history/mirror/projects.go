package mirror

import (
	"context"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"

	"agentd/daemon/session"
	"agentd/daemon/system/fspath"
	"agentd/daemon/system/git"
	"agentd/daemon/wire/problem"
	"agentd/daemon/worker"
	"agentd/daemon/workspace"
	"agentd/store"
)

// location is the project and checkout that hold a folder. Both are empty if it is in no project.
type location struct {
	projectID, worktree string
	round               int64 // of assignProjects, when it was looked up
}

// locator remembers what git said about checkouts, since thousands of conversations share a few.
type locator struct {
	job   worker.Job   // runs assignProjects
	round atomic.Int64 // counts its runs

	mu       sync.Mutex
	projects map[string]string // the main checkout, by the top of a linked one
}

// mainCheckout asks git only about a checkout that is not its own main one.
func (h *locator) mainCheckout(ctx context.Context, top string) string {
	if fspath.IsFolder(filepath.Join(top, ".git")) {
		return top
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if _, known := h.projects[top]; !known {
		at, _ := workspace.Locate(ctx, top) // what git cannot use is in no project
		h.projects[top] = at.ProjectPath
	}
	return h.projects[top]
}

// checkoutTop returns the top of the checkout that holds a folder, which may be gone, or "".
func checkoutTop(folder string) string {
	if !filepath.IsAbs(folder) {
		return ""
	}
	folder = fspath.Real(folder)
	if around, placed := git.PlacedAround(folder); placed {
		return around.WorkTree
	}
	for ; folder != "/"; folder = filepath.Dir(folder) {
		if _, err := os.Lstat(filepath.Join(folder, ".git")); err == nil {
			return folder
		}
	}
	return ""
}

// locate adds no project: a user has talked to agents in far more repositories than they work on.
func (m *Service) locate(ctx context.Context, folder string) location {
	at := location{round: m.locator.round.Load()}
	projects, _ := m.Workspace.Projects(ctx) // assignProjects makes up for a failure
	if len(projects) == 0 {
		return at
	}
	if top := checkoutTop(folder); top != "" {
		main := m.locator.mainCheckout(ctx, top)
		for _, project := range projects {
			if project.Path == main {
				at.projectID, at.worktree = project.ID, top
			}
		}
	}
	return at
}

// ProjectAdded has mirrored sessions moved into the project that holds their folder.
func (m *Service) ProjectAdded(string) {
	if m.Enabled {
		m.locator.job.Wake()
	}
}

func (m *Service) assignProjects(ctx context.Context) error {
	m.locator.round.Add(1)
	unassigned, err := store.Get(ctx, m.Store, (*store.Tx).UnassignedSessions)
	byFolder := map[string]location{}
	for _, s := range unassigned {
		at, known := byFolder[s.Cwd]
		if !known {
			at = m.locate(ctx, s.Cwd)
			byFolder[s.Cwd] = at
		}
		if at.projectID != "" {
			if err := m.assignProject(ctx, s.ID, at); err != nil && !problem.Is(err, problem.UnknownSession) {
				return err
			}
		}
	}
	return err
}

func (m *Service) assignProject(ctx context.Context, id string, at location) error {
	return m.Sessions.Edit(ctx, id, func(d session.Draft) error {
		if d.Session.ProjectID == "" {
			d.JoinProject(at.projectID, at.worktree)
		}
		return nil
	})
}
