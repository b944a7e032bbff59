package workspace

import (
	"context"
	"errors"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"agentd/daemon/system/git"
)

// quickFetch is how long a new branch waits for the remotes before it starts from what is here.
const quickFetch = 3 * time.Second

// FetchBase updates what is known of the remote that the checkout's base comes from, if there is one.
func (c Checkout) FetchBase(ctx context.Context, limit time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	base, err := c.Base(ctx)
	if err != nil || base.Source.Remote == "" {
		return err
	}
	routes, err := c.repo.Routes(ctx)
	if err != nil {
		return err
	}
	return c.repo.Fetch(ctx, routes, base.expected(), base.Source.Branch)
}

// expected is the base's source, without the branch if the remote's lacking it would say nothing.
func (b Base) expected() git.RemoteBranch {
	if b.unshared {
		return git.RemoteBranch{Remote: b.Source.Remote}
	}
	return b.Source
}

func (s *Service) fetchQuickly(ctx context.Context, repo *git.Repo, want Branching) {
	ctx, cancel := context.WithTimeout(ctx, quickFetch)
	defer cancel()
	if err := fetchFor(ctx, repo, want); err != nil {
		s.opts.Log.InfoContext(ctx, "going on without fetching", "repository", repo.CommonDir, "error", err)
	}
}

// fetchFor fetches each remote that may have a new branch's base, or the branch itself.
func fetchFor(ctx context.Context, repo *git.Repo, want Branching) error {
	routes, err := repo.Routes(ctx)
	if err != nil || len(routes.Remotes()) == 0 {
		return err
	}
	name, sought := want.Base, []string{want.Branch}
	expected := map[string]string{routes.Remotes()[0]: ""} // by remote
	if git.ValidBranch(ctx, name) {
		if named, ok := routes.BranchAt(git.Remotes + name); ok {
			name, expected[named.Remote] = routes.Ref(named), ""
			sought = append(sought, named.Branch)
		} else {
			sought = append(sought, name)
		}
	} else if !strings.HasPrefix(name, git.Remotes) {
		name = ""
	}
	base, unknown := baseNamed(ctx, repo, name) // a clone of an empty repository has none until it is fetched
	if base.Source.Remote != "" {
		expected[base.Source.Remote] = base.expected().Branch
	}
	var fetches errgroup.Group
	for remote, branch := range expected {
		fetches.Go(func() error {
			return repo.Fetch(ctx, routes, git.RemoteBranch{Remote: remote, Branch: branch}, sought...)
		})
	}
	return errors.Join(unknown, fetches.Wait())
}
