package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"agentd/daemon/config"
	"agentd/daemon/system/fspath"
	"agentd/daemon/system/git"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/store"
)

// checkpointRefs has a folder of refs for each session. No clone takes them along.
const checkpointRefs = OwnRefs + "checkpoints/"

// Move is a repository's change of place.
type Move struct {
	TwinID   string // a second project that was added at the new place, and is joined to the first; or ""
	from, to string
}

// Path returns where a path is now. One that lay outside what was moved stays as it is.
func (m Move) Path(old string) string {
	// A repository may have been moved into a folder that has its old name.
	if !fspath.Within(m.from, old) || fspath.Within(m.from, m.to) && fspath.Within(m.to, old) {
		return old
	}
	return m.to + strings.TrimPrefix(old, m.from)
}

// moveBetween widens a move to the folders above that went with it, which may hold the user's worktrees.
func moveBetween(from, to string) Move {
	for filepath.Base(from) == filepath.Base(to) && from != to && !fspath.Exists(filepath.Dir(from)) {
		from, to = filepath.Dir(from), filepath.Dir(to)
	}
	return Move{from: from, to: to}
}

// MoveProject points a project at the place where its repository is now, and moves no file. It calls follow
// for the paths that others keep. The project's own row changes last, so a move that was cut short can be made again.
func (s *Service) MoveProject(ctx context.Context, id, path string, follow func(context.Context, Move) error) (_ wire.MovedProject, err error) {
	defer func() { err = git.Explain(err) }()
	ctx = context.WithoutCancel(ctx)
	at, err := Locate(ctx, path)
	if err != nil {
		return wire.MovedProject{}, err
	}
	unlock, err := s.making.Lock(ctx, id)
	if err != nil {
		return wire.MovedProject{}, err
	}
	defer unlock()
	p, err := s.Project(ctx, id)
	if err != nil || p.Path == at.ProjectPath && p.commonDir == at.repo.CommonDir {
		return wire.MovedProject{Project: p.Project, Warnings: []string{}}, err
	}
	move, err := s.planMove(ctx, p, at)
	if err != nil {
		return wire.MovedProject{}, err
	}
	s.Runs.Stop(func(run wire.CommandRun) bool { return run.ProjectID == id || run.ProjectID == move.TwinID })
	if err := at.repo.Relink(ctx, move.Path); err != nil {
		return wire.MovedProject{}, err
	}
	if err := follow(ctx, move); err != nil {
		return wire.MovedProject{}, err
	}
	moved, err := s.changeProject(ctx, func(tx *store.Tx) (store.Project, error) { return move.store(tx, id, at) })
	if err != nil {
		return wire.MovedProject{}, err
	}
	if move.TwinID != "" {
		wire.Projects.Remove(s.feed, move.TwinID)
		s.Changed.Publish(move.TwinID)
	}
	s.Added.Publish(id) // conversations that were mirrored from the new place join it
	result := wire.MovedProject{Project: moved.Project, Warnings: s.strandedSettings(p.Path, moved.Path)}
	return result, os.RemoveAll(s.cacheDir(wire.WorktreeID(p.Path)))
}

// planMove refuses a place that is plainly another repository's, since the project's trust goes with it.
func (s *Service) planMove(ctx context.Context, p Project, at Location) (Move, error) {
	move := moveBetween(p.Path, at.ProjectPath)
	trees, err := store.Get(ctx, s.db, func(tx *store.Tx) ([]store.Worktree, error) { return tx.Worktrees(p.ID) })
	if err != nil {
		return move, err
	}
	here, there := git.LinkedGitDirs(at.repo.CommonDir), git.LinkedGitDirs(p.commonDir)
	var taken bool // the old place holds another repository by now
	for _, tree := range trees {
		if !s.Manages(tree.Path) || !fspath.Exists(tree.Path) {
			continue
		}
		if here[tree.Path] == "" {
			return move, problem.NotMoved.New("%s is not the repository of %s, since it does not know the worktree %s; give the folder that the repository was moved to", at.ProjectPath, p.Name, tree.Path)
		}
		taken = there[tree.Path] == ""
	}
	if fspath.Exists(p.commonDir) && fspath.Real(p.commonDir) != at.repo.CommonDir && !taken {
		return move, problem.NotMoved.New("there is still a repository at %s; move or rename its folder first, since agentd moves no files", p.Path)
	}
	err = s.db.Read(ctx, func(tx *store.Tx) error {
		twin, err := tx.ProjectOf(at.repo.CommonDir)
		if errors.Is(err, store.ErrNotFound) || twin.ID == p.ID {
			return requireRest(tx, p.ID, p.Name)
		}
		move.TwinID = twin.ID
		return errors.Join(err, requireRest(tx, p.ID, p.Name), requireRest(tx, twin.ID, twin.Name))
	})
	return move, err
}

func (m Move) store(tx *store.Tx, id string, at Location) (store.Project, error) {
	row, err := projectRow(tx, id)
	if err != nil {
		return row, err
	}
	trees, err := tx.Worktrees(id)
	if err == nil && m.TwinID != "" {
		err = tx.JoinProjects(m.TwinID, id)
	}
	if err != nil {
		return row, err
	}
	for _, tree := range trees {
		if err := tx.DeleteWorktree(tree.ID); err != nil {
			return row, err
		}
		tree.Path, tree.GitDir = m.Path(tree.Path), at.repo.CommonDir+strings.TrimPrefix(tree.GitDir, row.CommonDir)
		tree.ID = wire.WorktreeID(tree.Path)
		if err := tx.PutWorktree(tree); err != nil {
			return row, err
		}
	}
	row.Path, row.Name, row.CommonDir = at.ProjectPath, nameOf(at.ProjectPath), at.repo.CommonDir
	return row, nil
}

func (s *Service) strandedSettings(old, now string) []string {
	warnings := []string{}
	for key := range s.opts.Projects {
		if path := fspath.Real(config.ExpandHome(key)); path == old && path != now {
			warnings = append(warnings, fmt.Sprintf("your settings under [projects.%q] no longer apply; rename that table in config.toml to %q, then run `agentd restart`", key, now))
		}
	}
	return warnings
}

// requireNotMoved keeps a repository that has moved from becoming a second project. It is known by
// the worktrees and checkpoints that agentd made in it, and only while its old place is empty.
func (s *Service) requireNotMoved(ctx context.Context, at Location) error {
	projects, err := s.Projects(ctx)
	lost := map[string]Project{}
	for _, p := range projects {
		if p.commonDir == at.repo.CommonDir {
			return nil
		} else if !fspath.Exists(p.commonDir) || fspath.Real(p.commonDir) == at.repo.CommonDir {
			lost[p.ID] = p
		}
	}
	if err != nil || len(lost) == 0 {
		return err
	}
	refs, err := at.repo.Refs(ctx, checkpointRefs)
	if err != nil {
		return git.Explain(err)
	}
	return s.db.Read(ctx, func(tx *store.Tx) error {
		var owners []string // a row that is not there gives ""
		for path := range git.LinkedGitDirs(at.repo.CommonDir) {
			tree, _ := tx.Worktree(wire.WorktreeID(path))
			owners = append(owners, tree.ProjectID)
		}
		for _, ref := range refs {
			sess, _ := tx.Session(filepath.Base(filepath.Dir(ref.Name)))
			owners = append(owners, sess.ProjectID)
		}
		for _, id := range owners {
			if p, ok := lost[id]; ok {
				return problem.ProjectMoved.New("this is the repository of the project %s, which was at %s; run `agentd project move %[2]q %[3]q` to go on with its sessions and tasks, or `agentd project rm %[2]q` to start afresh",
					p.Name, p.Path, at.ProjectPath).With(map[string]string{"project_id": p.ID, "path": at.ProjectPath})
			}
		}
		return nil
	})
}
