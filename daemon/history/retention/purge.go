package retention

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"agentd/store"
)

// purgePatience is how long a deletion waits for its purge, which reads the whole database.
const purgePatience = 2 * time.Second

// AwaitPurge returns once nothing is left of the sessions that were deleted, or that has taken
// too long. In a large database the rest then goes on in the background.
func (s *Service) AwaitPurge(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, purgePatience)
	defer cancel()
	_ = s.purge(ctx) // the worker tries again, and reports what keeps failing
}

// SessionErased has what is left of a deleted session purged.
func (s *Service) SessionErased(string) { s.purger.Wake() }

func (s *Service) purge(ctx context.Context) error {
	return errors.Join(s.forgetDemos(ctx), s.Store.Purge(ctx))
}

// forgetDemos removes the demo agent's record of each deleted conversation. Unlike a real agent's, it is in agentd's home.
func (s *Service) forgetDemos(ctx context.Context) error {
	files, _ := os.ReadDir(s.DemoDir) // there is none until the demo has run
	return s.Store.Read(ctx, func(tx *store.Tx) (err error) {
		for _, file := range files {
			forgotten, failure := tx.Forgotten(strings.TrimSuffix(file.Name(), filepath.Ext(file.Name())))
			if forgotten {
				failure = os.RemoveAll(filepath.Join(s.DemoDir, file.Name()))
			}
			err = errors.Join(err, failure)
		}
		return err
	})
}
