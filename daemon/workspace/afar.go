package workspace

import (
	"context"
	"maps"
	"os"
	"slices"

	"agentd/daemon/place"
	"agentd/daemon/system/git"
	"agentd/daemon/wire"
	"agentd/daemon/workspace/copies"
	"agentd/store"
)

// owner is the [place.Owner] of the worktrees that have a copy on another machine.
type owner struct{ *Service }

func (o owner) Record(ctx context.Context, w place.Worktree, repo *git.Repo) (wire.Checkpoint, error) {
	return o.Checkpoint(ctx, Checkout{ID: w.ID, repo: repo})
}

func (o owner) Copied(ctx context.Context, w place.Worktree, repo *git.Repo) ([]string, error) {
	p, err := o.Project(ctx, w.ProjectID)
	if err != nil {
		return nil, err
	}
	var globs, hooks []string
	if commands, err := o.commandsOf(p); err == nil && !commands.Holds("copy") { // the set-up reports a fault in the file
		globs = commands.Copy
	}
	if p.Trusted {
		included, err := copies.Included(ctx, repo, p.Path)
		if err != nil {
			return nil, err
		}
		if hooks, err = repo.IgnoredHooks(ctx); err != nil {
			return nil, err
		}
		globs = slices.Concat(globs, included)
	}
	ignored, err := repo.Ignored(ctx, copies.Matching(os.DirFS(w.WorkTree), globs))
	return slices.AppendSeq(hooks, maps.Keys(ignored)), err
}

func (o owner) Collect(ctx context.Context, w place.Worktree) error {
	unlock, err := o.leases.Lock(ctx, w.WorkTree)
	if err != nil {
		return err
	}
	defer unlock()
	c, err := o.CheckoutAt(ctx, w.ProjectID, w.WorkTree)
	if err != nil {
		return err
	}
	return c.Fetch(ctx)
}

func (o owner) Renew(ctx context.Context, w place.Worktree) error {
	return o.db.Write(ctx, func(tx *store.Tx) error { return tx.SetWorktreeSetup(w.ID, wire.SetupPending) })
}

// Remote reports whether the checkout's place has a copy of it, on another machine.
func (c Checkout) Remote() bool { return c.Placed() && c.service.Places.Remote(c.Place) }

// FetchTurn is Fetch at the end of a turn, which is worth waiting a while for a place that is silent.
func (c Checkout) FetchTurn(ctx context.Context) error {
	site, err := c.Site(ctx)
	if site == nil || err != nil {
		return err
	}
	return site.Await(ctx, c.repo)
}
