package branch

import (
	"context"

	"agentd/daemon/workspace"
)

// Pending is a checkout's uncommitted work, before a push or a merge.
type Pending struct {
	NewFiles []string // those that the commit will add
	UsersOwn []string // all of it, if it is not agentd's to commit
	Warnings []string // of hooks that will not hear of the commit
}

// PendingWork refuses if the work is to be committed and cannot be, whole. In a checkout of the
// user's own, an agent's edits cannot be told from theirs, so it is committed only when they ask.
func PendingWork(ctx context.Context, c workspace.Checkout, asked bool) (Pending, error) {
	added, all, err := c.Git().Uncommitted(ctx)
	if err != nil || !c.Managed && !asked {
		return Pending{NewFiles: []string{}, UsersOwn: all}, err
	}
	work := Pending{NewFiles: append([]string{}, added...)}
	if len(all) > 0 {
		work.Warnings = c.Git().SkippedHooks(ctx, "post-commit")
	}
	return work, c.Git().CanCommit(ctx)
}
