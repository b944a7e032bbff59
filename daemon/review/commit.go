package review

import (
	"cmp"
	"context"

	"agentd/daemon/review/branch"
)

func (sub subject) commitMessage(given string) string {
	return branch.CommitMessage(given, sub.Session, sub.checkout)
}

// Commit commits all of a session's uncommitted work, and returns where its branch is then.
// The message defaults to the session's title.
func (s *Service) Commit(ctx context.Context, id, message string) (string, error) {
	return exclusively(ctx, s, id, func(sub owned) (string, error) {
		if err := cmp.Or(branch.RequireSettled(ctx, sub.checkout), sub.checkout.Git().CanCommit(ctx)); err != nil {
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
