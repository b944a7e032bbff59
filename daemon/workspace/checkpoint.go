package workspace

import (
	"context"
	"path/filepath"

	"agentd/daemon/wire"
)

// Checkpoint records a checkout's exact files; see [git.Repo.Checkpoint].
func (s *Service) Checkpoint(ctx context.Context, c Checkout, also ...string) (wire.Checkpoint, error) {
	unlock, err := s.recording.Lock(ctx, c.ID)
	if err != nil {
		return wire.Checkpoint{}, err
	}
	defer unlock()
	return c.repo.Checkpoint(ctx, s.cacheDir(c.ID), also...)
}

func (s *Service) cacheDir(worktreeID string) string {
	return filepath.Join(s.opts.Dir, ".cache", worktreeID)
}
