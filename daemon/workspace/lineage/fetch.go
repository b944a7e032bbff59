package lineage

import (
	"context"
	"errors"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"agentd/daemon/system/git"
	"agentd/daemon/system/git/remote"
)

// FetchBase updates what is known of the remote that the checkout's base comes from, if there is one.
func (t Tracker) FetchBase(ctx context.Context, limit time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	base, err := t.Base(ctx)
	if err != nil || base.Source.Remote == "" {
		return err
	}
	return remote.RoutesOf(t.repo).Fetch(ctx, base.expected(), base.Source.Branch)
}

// expected is the base's source, without the branch if the remote's lacking it would say nothing.
func (b Base) expected() remote.Branch {
	if b.unshared {
		return remote.Branch{Remote: b.Source.Remote}
	}
	return b.Source
}

// FetchFor fetches each remote that may have a new branch, or what it is to start from.
func FetchFor(ctx context.Context, repo *git.Repo, branch, from string) error {
	routes := remote.RoutesOf(repo)
	if len(routes.Remotes()) == 0 {
		return nil
	}
	name, sought := from, []string{branch}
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
	base, unknown := Named(ctx, repo, name) // a clone of an empty repository has none until it is fetched
	if base.Source.Remote != "" {
		expected[base.Source.Remote] = base.expected().Branch
	}
	var fetches errgroup.Group
	for source, branch := range expected {
		fetches.Go(func() error {
			return routes.Fetch(ctx, remote.Branch{Remote: source, Branch: branch}, sought...)
		})
	}
	return errors.Join(unknown, fetches.Wait())
}
