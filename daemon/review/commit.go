package review

import (
	"cmp"
	"context"
	"strings"

	"agentd/daemon/workspace"
)

func (sub subject) commitMessage(given string) string {
	return cmp.Or(strings.TrimSpace(given), strings.TrimSpace(sub.Title), "Work on "+sub.checkout.Name())
}

// pending is a checkout's uncommitted work, before a push or a merge.
type pending struct {
	newFiles []string // those that the commit will add
	usersOwn []string // all of it, if it is not agentd's to commit
	warnings []string // of hooks that will not hear of the commit
}

// pendingWork refuses if the work is to be committed and cannot be, whole. In a checkout of the
// user's own, an agent's edits cannot be told from theirs, so it is committed only when they ask.
func pendingWork(ctx context.Context, c workspace.Checkout, asked bool) (pending, error) {
	added, all, err := c.Git().Uncommitted(ctx)
	if err != nil || !c.Managed && !asked {
		return pending{newFiles: []string{}, usersOwn: all}, err
	}
	work := pending{newFiles: append([]string{}, added...)}
	if len(all) > 0 {
		work.warnings = c.Git().SkippedHooks(ctx, "post-commit")
	}
	return work, c.Git().CanCommit(ctx)
}

// Commit commits all of a session's uncommitted work, and returns where its branch is then.
// The message defaults to the session's title.
func (s *Service) Commit(ctx context.Context, id, message string) (string, error) {
	return exclusively(ctx, s, id, func(sub owned) (string, error) {
		if err := cmp.Or(requireSettled(ctx, sub.checkout), sub.checkout.Git().CanCommit(ctx)); err != nil {
			return "", err
		}
		tx := sub.lease.Begin()
		if _, err := tx.Commit(ctx, sub.commitMessage(message)); err != nil {
			return "", tx.Refuse(ctx, err)
		}
		if err := tx.Keep(ctx); err != nil {
			return "", err
		}
		return sub.checkout.Git().Resolve(ctx, "HEAD")
	})
}
