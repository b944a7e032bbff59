package review

import (
	"cmp"
	"context"

	"agentd/daemon/review/branch"
)

// Commit commits all of a session's uncommitted work, and returns where its branch is then.
// The message defaults to the session's title.
func (s *Service) Commit(ctx context.Context, id, message string) (string, error) {
	return branch.Exclusively(ctx, s.Subjects, id, func(sub branch.Owned) (string, error) {
		if err := cmp.Or(branch.RequireSettled(ctx, sub.Checkout), sub.Checkout.Git().CanCommit(ctx)); err != nil {
			return "", err
		}
		tx := sub.Lease.Begin()
		if _, err := tx.Commit(ctx, sub.CommitMessage(message)); err != nil {
			return "", tx.Refuse(ctx, err)
		}
		if err := tx.Keep(ctx); err != nil {
			return "", err
		}
		return sub.Checkout.Git().Resolve(ctx, "HEAD")
	})
}
