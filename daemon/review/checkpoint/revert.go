package checkpoint

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"agentd/daemon/review/branch"
	"agentd/daemon/system/git"
	"agentd/daemon/system/git/rewind"
	"agentd/daemon/wire"
	"agentd/store"
)

const rewindIntent = "rewind"

// rewinding is the intent to take back changes to files. It is stored with the rewind, and the next daemon finishes it.
type rewinding struct {
	SessionID string          `json:"session_id"`
	RewindID  int64           `json:"rewind_id"`
	Changes   []rewind.Change `json:"changes"`
}

func (s *Service) planRevert(ctx context.Context, sub branch.Subject, changes []rewind.Change) (now, target wire.Checkpoint, err error) {
	paths, err := rewind.Touched(ctx, sub.Checkout.Git(), changes)
	if err == nil {
		now, err = s.Workspace.Checkpoint(ctx, sub.Checkout, paths...)
	}
	if err == nil {
		target, err = rewind.Revert(ctx, sub.Checkout.Git(), now, changes)
	}
	return now, target, err
}

// revertFiles stores the way back before it overwrites a file, and ends the rewind's intent whatever comes of that.
func (s *Service) revertFiles(ctx context.Context, sub branch.Subject, r *rewindRecord, changes []rewind.Change) (done wire.Restored, err error) {
	defer func() { err = errors.Join(err, s.endRewinding(ctx, sub.ID)) }()
	resumed := r.Reached != nil
	if resumed { // what is left is the way from there to here, for whichever files have not gone it
		changes = []rewind.Change{{Span: git.Span{From: r.Reached.Commit, To: r.Left.Checkpoint.Commit}}}
	}
	now, target, err := s.planRevert(ctx, sub, changes)
	if err != nil {
		return done, err
	}
	repo := sub.Checkout.Git()
	if !resumed {
		r.Left.Checkpoint, r.Reached = &now, &target
		if err := repo.SetRefs(ctx, map[string]string{checkpointRef(sub.ID, "rewind", r.ID): target.Commit}); err != nil {
			return done, err
		}
		if err := s.Store.WriteSync(ctx, func(tx *store.Tx) error { return r.put(tx, sub) }); err != nil {
			return done, err
		}
	}
	return rewind.Restore(ctx, repo, now, target, sub.Cwd)
}

func (s *Service) endRewinding(ctx context.Context, id string) error {
	return s.Store.WriteSync(ctx, func(tx *store.Tx) error { return tx.DeleteIntent(rewindIntent, id) })
}

// Recover finishes the rewinds that an earlier daemon left half done. Call it before any turn can begin.
func (s *Service) Recover(ctx context.Context) error {
	intents, err := store.Get(ctx, s.Store, func(tx *store.Tx) ([]rewinding, error) {
		return store.DecodeAll[rewinding](tx.Intents(rewindIntent, ""))
	})
	if err != nil {
		return err
	}
	for _, in := range intents {
		if failure := s.resume(ctx, in); failure != nil {
			s.Log.WarnContext(ctx, "cannot finish a rewind", "session", in.SessionID, "error", failure)
			err = errors.Join(err, s.endRewinding(ctx, in.SessionID)) // by the next start it could undo newer work
		}
	}
	return err
}

func (s *Service) resume(ctx context.Context, in rewinding) error {
	sub, err := s.Subjects.Open(ctx, in.SessionID)
	if err != nil {
		return err
	}
	records, err := s.storedRewinds(ctx, in.SessionID)
	i := slices.IndexFunc(records, func(r rewindRecord) bool { return r.ID == in.RewindID })
	if err != nil || i < 0 {
		return cmp.Or(err, store.ErrNotFound)
	}
	_, err = s.revertFiles(ctx, sub, &records[i], in.Changes)
	return err
}
