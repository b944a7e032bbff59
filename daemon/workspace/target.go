package workspace

import (
	"cmp"
	"context"

	"agentd/daemon/system/git"
	"agentd/daemon/system/git/merging"
	"agentd/daemon/wire/problem"
	"agentd/daemon/workspace/lineage"
	"agentd/store"
)

// TargetOf returns where a branch's work is to land: on the branch into, or with "" on its own base.
func (s *Service) TargetOf(ctx context.Context, projectID, branch, into string) (lineage.Base, error) {
	repo, err := s.Repo(ctx, projectID)
	if err != nil {
		return lineage.Base{}, err
	}
	if into != "" {
		return Target(ctx, repo, into)
	}
	known, err := store.Get(ctx, s.db, func(tx *store.Tx) (store.Branch, error) { return tx.Branch(projectID, branch) })
	if err != nil {
		return lineage.Base{}, err
	}
	target, err := lineage.Named(ctx, repo, known.Base)
	return target, git.Explain(err)
}

// Target returns the branch of that name, to land on.
func Target(ctx context.Context, repo *git.Repo, name string) (lineage.Base, error) {
	target, err := lineage.Named(ctx, repo, name)
	if err == nil && target.Branch != name {
		return target, problem.UnknownBase.New("there is no branch %.200q to land on; make it with `git branch`", name)
	}
	return target, git.Explain(err)
}

// HasCheck reports whether a project has a check. It refuses if only the target's own file has one,
// as while the main checkout is on an older branch, since what landed would then go unchecked.
func (s *Service) HasCheck(ctx context.Context, projectID string, repo *git.Repo, target lineage.Base) (bool, error) {
	p, err := s.Project(ctx, projectID)
	if err != nil {
		return false, err
	}
	commands, err := s.commandsOf(p)
	if err != nil || commands.Check != "" || Settings(s.opts.Projects, p.Path).Check != nil {
		return commands.Check != "", err
	}
	if repo.Matches(ctx, target.Commit, commandsFile, `^[^#a-z]*check[[:space:]]*=[[:space:]]*("[^"]|'[^']|"""|''')`) {
		err = problem.NoCommand.New("%s on %s has a check, but the one in %s, which agentd reads, has none; "+
			"switch that checkout back, set the check in config.toml, or pass --no-check", commandsFile, target.Branch, p.Path)
	}
	return false, err
}

// HasLanded reports whether a commit is in a branch's history.
func (s *Service) HasLanded(ctx context.Context, projectID, target, commit string) (bool, error) {
	repo, err := s.Repo(ctx, projectID)
	if err != nil || commit == "" {
		return false, err
	}
	for _, name := range []string{git.Heads + target, commit} {
		if found, err := repo.Resolve(ctx, name); err != nil || found == "" {
			return false, err
		}
	}
	return repo.Contains(ctx, git.Heads+target, commit)
}

// merged reports whether a target has all of a branch's work. If either is gone, it has not.
func (s *Service) merged(ctx context.Context, repo *git.Repo, projectID, branch, into string) (bool, error) {
	tip, errTip := repo.Resolve(ctx, git.Heads+branch)
	target, err := repo.Resolve(ctx, git.Heads+into)
	if err = cmp.Or(errTip, err); err != nil || tip == "" || target == "" {
		return false, err
	}
	line, err := lineage.Track(s.db, repo, projectID, branch, into).LineAt(ctx, target, tip)
	if err != nil {
		return false, err
	}
	return merging.Merged(ctx, repo, tip, line.Whole)
}

// IsMerged reports whether a target is known to have all of a branch's work.
func (s *Service) IsMerged(ctx context.Context, projectID, branch, into string) bool {
	repo, err := s.Repo(ctx, projectID)
	if err != nil {
		return false
	}
	merged, err := s.merged(ctx, repo, projectID, branch, into)
	return err == nil && merged
}

// DeleteMerged deletes a branch that has no checkout, if a target has all its work. One that is gone already is no error.
func (s *Service) DeleteMerged(ctx context.Context, projectID, branch, into string) error {
	repo, err := s.Repo(ctx, projectID)
	if err != nil {
		return err
	}
	unlock, err := s.making.Lock(ctx, projectID)
	if err != nil {
		return err
	}
	defer unlock()
	if at, err := repo.Resolve(ctx, git.Heads+branch); err != nil || at == "" {
		return git.Explain(err)
	}
	if merged, err := s.merged(ctx, repo, projectID, branch, into); err != nil {
		return git.Explain(err)
	} else if !merged {
		return problem.UnsavedWork.New("%s has commits that %s lacks", branch, into)
	}
	return git.Explain(repo.DeleteBranch(ctx, branch))
}

// MakeTarget makes a branch to land on from the default branch, unless there is one of that name.
func (s *Service) MakeTarget(ctx context.Context, projectID, name string) error {
	repo, err := s.Repo(ctx, projectID)
	if err != nil {
		return err
	} else if !git.ValidBranch(ctx, name) {
		return invalidBranch(name)
	}
	unlock, err := s.making.Lock(ctx, projectID)
	if err != nil {
		return err
	}
	defer unlock()
	found, err := lineage.Named(ctx, repo, name)
	if err == nil && found.Branch != name {
		err = repo.CreateBranch(ctx, name, found.Commit)
	}
	return git.Explain(err)
}

// DefaultBranch returns the branch that a project's new branches start from.
func (s *Service) DefaultBranch(ctx context.Context, projectID string) (string, error) {
	repo, err := s.Repo(ctx, projectID)
	if err != nil {
		return "", err
	}
	branch, err := lineage.DefaultBranch(ctx, repo)
	return branch, git.Explain(err)
}
