package board

import (
	"context"

	"agentd/daemon/problem"
	"agentd/daemon/session"
)

// outfit makes an agent that is about to start a worker, and gives it the project's goal and instructions.
func (s *Service) outfit(ctx context.Context, sess session.Session, outfit *session.Outfit) error {
	if sess.ProjectID == "" {
		return nil
	}
	return s.do(ctx, func(c *change) error {
		w, err := find[worker](c.Tx, Agentd(), sess.ID)
		if err != nil && problem.Code(err) == "" {
			return err
		}
		w.ID, w.SessionID, w.ProjectID, w.Agent, w.Branch = sess.ID, sess.ID, sess.ProjectID, sess.Agent, sess.Branch
		if _, err := c.seen(w); err != nil {
			return err
		}
		settings, err := settingsOf(c.Tx, sess.ProjectID)
		if settings.Goal != "" {
			outfit.Instructions = append(outfit.Instructions, "The goal of this project:\n"+settings.Goal)
		}
		if settings.Instructions != "" {
			outfit.Instructions = append(outfit.Instructions, "The user's standing instructions for this project:\n"+settings.Instructions)
		}
		return err
	})
}
