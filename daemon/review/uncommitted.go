package review

import (
	"context"

	"agentd/daemon/workspace"
)

// pending is a checkout's uncommitted work, before a push or a merge.
type pending struct {
	newFiles []string // those that the commit will add
	usersOwn []string // all of it, if it is not agentd's to commit
}

// pendingWork refuses if the work is to be committed and cannot be, whole. In a checkout of the
// user's own, an agent's edits cannot be told from theirs, so it is committed only when they ask.
func pendingWork(ctx context.Context, c workspace.Checkout, asked bool) (pending, error) {
	added, all, err := c.Git().Uncommitted(ctx)
	if err != nil || !c.Managed && !asked {
		return pending{newFiles: []string{}, usersOwn: all}, err
	}
	return pending{newFiles: append([]string{}, added...)}, c.Git().CanCommit(ctx)
}
