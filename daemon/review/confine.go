package review

import (
	"context"

	"agentd/daemon/session"
	"agentd/daemon/wire"
)

// confineGit keeps an agent's own git from the programs of an untrusted repository.
func (s *Service) confineGit(ctx context.Context, sess wire.Session, extras *session.LaunchExtras) error {
	if sess.ProjectID == "" {
		return nil
	}
	checkout, err := s.Workspace.CheckoutAt(ctx, sess.ProjectID, sess.Worktree)
	if err != nil {
		return err
	}
	confinement, err := checkout.Git().Confine(ctx, extras.RunDir)
	extras.Env, extras.HeldBack = append(extras.Env, confinement.Env...), append(extras.HeldBack, confinement.HeldBack...)
	return err
}
