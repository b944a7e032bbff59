package workspace

import (
	"context"
	"errors"
	"path/filepath"
	"strings"

	"github.com/google/uuid"

	"agentd/daemon/system/fspath"
	"agentd/daemon/system/git"
	"agentd/daemon/system/process"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/store"
	"agentd/xslices"
)

// Project is a repository, with what only this package needs to know of it.
type Project struct {
	wire.Project
	commonDir       string
	trustedCommands string
	env             process.Env // of its commands
	homeEnv         process.Env
}

// Env is the environment of what agentd itself runs for the project, such as git and gh. It has the forges' tokens, so it is for no agent or command.
func (p Project) Env() process.Env { return p.homeEnv }

func (s *Service) projectOf(row store.Project) Project {
	own := s.variables(row.Path)
	return Project{
		Project: wire.Project{
			ID: row.ID, Name: row.Name, Path: row.Path, Trusted: row.Trusted, TrustAsked: row.TrustAsked, Network: row.Network,
			CreatedAt: row.CreatedAt,
		},
		commonDir: row.CommonDir, trustedCommands: row.TrustedCommands,
		env: s.opts.Env.With(own), homeEnv: s.opts.Env.With(s.opts.Tokens, own),
	}
}

func (p Project) bare() bool { return p.Path == p.commonDir }

// workTree is the main checkout, of which a bare repository has none.
func (p Project) workTree() string {
	if p.bare() {
		return ""
	}
	return p.Path
}

// open returns the repository, as seen from the main checkout.
func (p Project) open(ctx context.Context) (*git.Repo, error) {
	if !fspath.Exists(p.commonDir) {
		return nil, p.gone()
	}
	return git.Open(ctx, git.Folders{WorkTree: p.workTree(), GitDir: p.commonDir, CommonDir: p.commonDir}, p.Trusted, p.homeEnv)
}

func (p Project) gone() error {
	return problem.FolderMissing.New("the repository at %s is gone; put it back, or say where it is now with `agentd project move %[1]q NEW`", p.Path)
}

// AddProject returns the project that holds path, and whether it is new.
func (s *Service) AddProject(ctx context.Context, path string) (p Project, added bool, err error) {
	at, err := Locate(ctx, path)
	if err != nil {
		return p, false, err
	}
	return s.AddLocated(ctx, at)
}

// AddLocated is AddProject for a path that has been located already.
func (s *Service) AddLocated(ctx context.Context, at Location) (p Project, added bool, err error) {
	if err := s.requireNotMoved(ctx, at); err != nil {
		return p, false, err
	}
	p, err = s.changeProject(ctx, func(tx *store.Tx) (store.Project, error) {
		row, err := tx.ProjectOf(at.repo.CommonDir)
		if errors.Is(err, store.ErrNotFound) {
			row = store.Project{ID: uuid.NewString(), CommonDir: at.repo.CommonDir, Removed: true, CreatedAt: store.Now()}
		} else if err != nil {
			return row, err
		}
		// A git folder that lies apart from its checkout does not say where that is.
		if row.Path == "" || at.ProjectPath != row.CommonDir {
			row.Path, row.Name = at.ProjectPath, nameOf(at.ProjectPath)
		}
		added, row.Removed = row.Removed, false
		return row, nil
	})
	if added && err == nil {
		s.Added.Publish(p.ID)
	}
	return p, added, err
}

func nameOf(path string) string {
	if name := filepath.Base(path); name == ".git" || name == ".bare" {
		path = filepath.Dir(path)
	}
	return strings.TrimSuffix(filepath.Base(path), ".git")
}

// changeProject stores and publishes the row that change returns.
func (s *Service) changeProject(ctx context.Context, change func(*store.Tx) (store.Project, error)) (Project, error) {
	s.publishing.Lock()
	defer s.publishing.Unlock()
	var row store.Project
	err := s.db.WriteSync(ctx, func(tx *store.Tx) (err error) {
		if row, err = change(tx); err != nil {
			return err
		}
		return tx.PutProject(row)
	})
	switch {
	case err != nil:
		return Project{}, err
	case row.Removed:
		wire.Projects.Remove(s.feed, row.ID)
	default:
		wire.Projects.Put(s.feed, s.projectOf(row).Project)
	}
	s.Changed.Publish(row.ID)
	return s.projectOf(row), nil
}

func projectRow(tx *store.Tx, id string) (store.Project, error) {
	row, err := tx.Project(id)
	if errors.Is(err, store.ErrNotFound) {
		return row, problem.UnknownProject.New("no project has the id %q; `agentd project ls` lists them", id)
	} else if err == nil && row.Removed {
		return row, problem.UnknownProject.New("the project at %s was removed; `agentd project add` there brings it back", row.Path)
	}
	return row, err
}

// Project returns one project, or the problem unknown_project.
func (s *Service) Project(ctx context.Context, id string) (Project, error) {
	row, err := store.Get(ctx, s.db, func(tx *store.Tx) (store.Project, error) {
		if s.opts.SeesRemoved {
			return tx.Project(id)
		}
		return projectRow(tx, id)
	})
	return s.projectOf(row), err
}

// Projects lists them all, oldest first.
func (s *Service) Projects(ctx context.Context) ([]Project, error) {
	rows, err := store.Get(ctx, s.db, (*store.Tx).Projects)
	return xslices.Map(rows, s.projectOf), err
}

// UpdateProject changes a project's settings.
func (s *Service) UpdateProject(ctx context.Context, id string, change wire.ProjectChange) (Project, error) {
	p, err := s.Project(ctx, id)
	if err != nil {
		return p, err
	}
	// A file that cannot be read gives no commands to trust; Commands reports it.
	commands, _ := s.commandsOf(p)
	if change.Fingerprint != "" && change.Fingerprint != commands.Fingerprint {
		return p, problem.CommandsChanged.New("%s has changed since you saw it; read it again before you trust it", commandsFile)
	}
	return s.changeProject(ctx, func(tx *store.Tx) (store.Project, error) {
		row, err := projectRow(tx, id)
		if change.Trusted != nil {
			row.Trusted, row.TrustAsked, row.TrustedCommands = *change.Trusted, true, commands.Fingerprint
		}
		if change.Network != nil {
			row.Network = *change.Network
		}
		return row, err
	})
}

// RemoveProject forgets a project, its trust and its grants. Its files, worktrees and conversations all stay.
func (s *Service) RemoveProject(ctx context.Context, id string) error {
	_, err := s.changeProject(ctx, func(tx *store.Tx) (store.Project, error) {
		row, err := projectRow(tx, id)
		if err != nil {
			return row, err
		}
		if err := requireRest(tx, id, row.Name); err != nil {
			return row, err
		}
		row.Removed, row.Trusted, row.TrustAsked, row.Network = true, false, false, false
		return row, tx.DeleteGrants(id)
	})
	if err == nil {
		s.Runs.Stop(func(run wire.CommandRun) bool { return run.ProjectID == id })
	}
	return err
}

func requireRest(tx *store.Tx, id, name string) error {
	busy, err := tx.BusySessionCount(id)
	if busy > 0 {
		return problem.ProjectBusy.New("%s has sessions at work (%d); wait for them, or stop them with `agentd session stop`", name, busy)
	}
	return err
}

// ListProjects is Projects as clients see them.
func (s *Service) ListProjects(ctx context.Context) ([]wire.Project, error) {
	projects, err := s.Projects(ctx)
	return xslices.Map(projects, func(p Project) wire.Project { return p.Project }), err
}

// Repo opens a project's repository, for work that belongs to no one checkout.
func (s *Service) Repo(ctx context.Context, projectID string) (*git.Repo, error) {
	p, err := s.Project(ctx, projectID)
	if err != nil {
		return nil, err
	}
	repo, err := p.open(ctx)
	return repo, git.Explain(err)
}
