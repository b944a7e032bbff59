package lineage

import (
	"cmp"
	"context"

	"agentd/daemon/system/git"
	"agentd/store"
)

// Tracker follows the branch of one checkout against its base.
type Tracker struct {
	db        *store.Store
	repo      *git.Repo
	projectID string
	branch    string
	base      string // "" is the default branch
}

// Track returns the tracker of the checkout that repo runs in.
func Track(db *store.Store, repo *git.Repo, projectID, branch, base string) Tracker {
	return Tracker{db, repo, projectID, branch, base}
}

// Against returns the tracker with another base, unless that is "".
func (t Tracker) Against(base string) Tracker {
	t.base = cmp.Or(base, t.base)
	return t
}

// Base returns the base of the checkout.
func (t Tracker) Base(ctx context.Context) (Base, error) {
	base, err := Named(ctx, t.repo, t.base)
	return base, git.Explain(err)
}
