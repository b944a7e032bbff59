package workspace

import (
	"cmp"
	"context"
	"strings"
	"time"

	"agentd/daemon/system/git"
	"agentd/daemon/wire/problem"
)

// quickFetch is how long a new branch waits for the remote before it starts from what is here.
const quickFetch = 3 * time.Second

// Base is the branch that work is compared with and merged into.
type Base struct {
	Branch string
	Commit string // the local branch's, or the remote one's if that is simply ahead
}

// Base returns the base of a checkout.
func (c Checkout) Base(ctx context.Context) (Base, error) {
	base, err := baseNamed(ctx, c.repo, c.row.Base)
	return base, Explain(err)
}

// baseNamed falls back on the default branch, also if the named one was deleted.
func baseNamed(ctx context.Context, repo *git.Repo, branch string) (Base, error) {
	if branch != "" {
		if commit, err := freshest(ctx, repo, branch); err != nil || commit != "" {
			return Base{branch, commit}, err
		}
	}
	branch, err := defaultBranch(ctx, repo)
	if err != nil {
		return Base{}, err
	}
	commit, err := freshest(ctx, repo, branch)
	return Base{branch, commit}, err
}

// freshest returns the commit of a branch, or "" if there is no such branch.
func freshest(ctx context.Context, repo *git.Repo, branch string) (string, error) {
	refs, err := repo.Refs(ctx, git.Heads+branch, git.Remotes+"*/"+branch)
	if err != nil {
		return "", err
	}
	commits, upstream, anyRemote := map[string]string{}, "", ""
	for _, ref := range refs {
		commits[ref.Name] = ref.Commit
		if ref.Name == git.Heads+branch {
			upstream = ref.Upstream
		} else if strings.HasPrefix(ref.Name, git.Remotes) {
			anyRemote = cmp.Or(anyRemote, ref.Commit)
		}
	}
	local, remote := commits[git.Heads+branch], cmp.Or(commits[upstream], commits[git.Remotes+"origin/"+branch])
	if local == "" || remote == "" || local == remote {
		return cmp.Or(local, remote, anyRemote), nil
	}
	if ahead, err := repo.Contains(ctx, remote, local); err != nil || ahead {
		return remote, err
	}
	return local, nil
}

// DefaultBranch returns the branch that a project's new branches start from.
func (s *Service) DefaultBranch(ctx context.Context, projectID string) (string, error) {
	repo, err := s.Repo(ctx, projectID)
	if err != nil {
		return "", err
	}
	branch, err := defaultBranch(ctx, repo)
	return branch, Explain(err)
}

// defaultBranch is the remote's, else a conventional one, else what the main checkout is on.
func defaultBranch(ctx context.Context, repo *git.Repo) (string, error) {
	refs, err := repo.Refs(ctx, git.Remotes+"*/HEAD", git.Heads+"main", git.Heads+"master")
	if err != nil {
		return "", err
	}
	targets, has := map[string]string{}, map[string]bool{}
	var anyRemote string
	for _, ref := range refs {
		has[ref.Name] = true
		if branch, ok := strings.CutPrefix(ref.Target, strings.TrimSuffix(ref.Name, "HEAD")); ok {
			targets[ref.Name], anyRemote = branch, branch
		}
	}
	switch remote := cmp.Or(targets[git.Remotes+"origin/HEAD"], anyRemote); {
	case remote != "":
		return remote, nil
	case has[git.Heads+"main"]:
		return "main", nil
	case has[git.Heads+"master"]:
		return "master", nil
	}
	branches, err := repo.Refs(ctx, git.Heads)
	if err != nil {
		return "", err
	} else if len(branches) == 0 {
		if head, err := repo.Resolve(ctx, "HEAD"); err != nil || head == "" {
			return "", cmp.Or(err, git.ErrNoCommits)
		}
		return "", problem.NoBase.New("the repository has no branch to build on; make one with `git switch -c main`")
	}
	current := repo.MainBranch(ctx)
	for _, ref := range branches {
		if ref.Name == git.Heads+current {
			return current, nil
		}
	}
	return strings.TrimPrefix(branches[len(branches)-1].Name, git.Heads), nil
}

type chosenBase struct {
	commit string // where a new branch starts
	stored string // the branch to merge into; "" is the default one
}

// chooseBase reads what a user gave as a base: nothing, a branch, or any other name for a commit.
func chooseBase(ctx context.Context, repo *git.Repo, given string) (chosenBase, error) {
	if given == "" {
		base, err := baseNamed(ctx, repo, "")
		return chosenBase{commit: base.Commit, stored: base.Branch}, err
	}
	commit, err := repo.Resolve(ctx, given)
	if err != nil || commit == "" {
		if git.ValidBranch(ctx, given) { // perhaps only a remote has it
			if commit, err := freshest(ctx, repo, given); err != nil || commit != "" {
				return chosenBase{commit, given}, err
			}
		}
		return chosenBase{}, problem.UnknownBase.New("the base %.200q is no branch, tag or commit of this repository; fetch it, or leave it out for the default branch", given)
	}
	ref := repo.FullName(ctx, given)
	if branch, ok := strings.CutPrefix(ref, git.Heads); ok {
		return chosenBase{commit, branch}, nil
	}
	if remote, ok := strings.CutPrefix(ref, git.Remotes); ok {
		_, branch, _ := strings.Cut(remote, "/")
		return chosenBase{commit, branch}, nil
	}
	return chosenBase{commit: commit}, nil
}

func (s *Service) fetchQuickly(ctx context.Context, repo *git.Repo) {
	if err := Fetch(ctx, repo, quickFetch); err != nil {
		s.opts.Log.InfoContext(ctx, "going on without fetching", "repository", repo.CommonDir, "error", err)
	}
}

// Fetch updates what is known of the remote's branches, if there is a remote.
func Fetch(ctx context.Context, repo *git.Repo, limit time.Duration) error {
	remote, err := repo.Remote(ctx)
	if err != nil || remote == "" {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	return repo.Fetch(ctx, remote)
}
