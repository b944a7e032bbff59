package board

import (
	"context"

	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
)

// Enlist makes an agent that is about to start a worker, known from now on by the hash
// of its process's token. It returns what the agent is to be told of the project.
func (s *Service) Enlist(ctx context.Context, sess wire.Session, keyHash string) (instructions []string, err error) {
	settings, err := write(ctx, s, func(c *change) (wire.Board, error) {
		w, err := find[storedWorker](c.Tx, Agentd(), sess.ID)
		if err != nil && problem.Code(err) == "" {
			return wire.Board{}, err
		}
		w.ID, w.SessionID, w.ProjectID, w.Agent, w.Branch, w.KeyHash = sess.ID, sess.ID, sess.ProjectID, sess.Agent, sess.Branch, keyHash
		if _, err := c.markPresent(w); err != nil {
			return wire.Board{}, err
		}
		return settingsOf(c.Tx, sess.ProjectID)
	})
	if settings.Goal != "" {
		instructions = append(instructions, "The goal of this project:\n"+settings.Goal)
	}
	if settings.Instructions != "" {
		instructions = append(instructions, "The user's standing instructions for this project:\n"+settings.Instructions)
	}
	return instructions, err
}
