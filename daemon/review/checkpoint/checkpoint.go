// Package checkpoint records a worktree before and after every turn, so that any turn can be shown, taken back or forked from.
package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"path"
	"slices"
	"time"

	"agentd/daemon/review/branch"
	"agentd/daemon/session"
	"agentd/daemon/session/record"
	"agentd/daemon/system/git"
	"agentd/daemon/system/git/merging"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/workspace"
	"agentd/store"
	"agentd/xslices"
)

// CodeFilesRewound is the code of the entry that says what a rewind did to the files.
const CodeFilesRewound = "files_rewound"

// Service is safe for concurrent use.
type Service struct {
	Log       *slog.Logger
	Store     *store.Store
	Workspace *workspace.Service
	Sessions  *session.Manager
	Subjects  *branch.Subjects
}

// turnRecord is a TurnCheckpoint as it is stored.
type turnRecord struct {
	wire.TurnCheckpoint
	EndedAt  time.Time `json:"ended_at,omitzero"`
	MergedIn []string  `json:"merged_in,omitempty"` // the files that came with commits which were not made in it

	id int64
}

// turnOf returns the zero turn, whose id is 0, if a query found no row.
func turnOf(row store.TurnCheckpoint, err error) (turnRecord, error) {
	t, err := store.Decode[turnRecord](row.Doc, err)
	t.id = row.ID
	return t, err
}

func checkpointRef(sessionID, kind string, id int64) string {
	return fmt.Sprintf("refs/agentd/checkpoints/%s/%d-%s", sessionID, id, kind)
}

// refs keeps a turn's commits from git gc.
func (t turnRecord) refs(sessionID string) map[string]string {
	return map[string]string{checkpointRef(sessionID, "before", t.id): t.Before.Commit, checkpointRef(sessionID, "after", t.id): t.After.Commit}
}

func (s *Service) saveTurns(ctx context.Context, sub branch.Subject, turns ...turnRecord) error {
	refs := map[string]string{}
	err := s.Store.Write(ctx, func(tx *store.Tx) (err error) {
		for _, t := range turns {
			t.id, err = tx.PutTurnCheckpoint(store.TurnCheckpoint{
				ID: t.id, SessionID: sub.ID, ProjectID: sub.ProjectID, MessageID: t.MessageID, Start: t.Index, End: t.EndIndex, Doc: wire.EncodeString(t),
			})
			if err != nil {
				return err
			}
			maps.Copy(refs, t.refs(sub.ID))
		}
		return nil
	})
	if err != nil {
		return err
	}
	return sub.Checkout.Git().SetRefs(context.WithoutCancel(ctx), refs)
}

func (s *Service) turnAt(ctx context.Context, id string, index int) (turnRecord, error) {
	return store.Get(ctx, s.Store, func(tx *store.Tx) (turnRecord, error) { return turnOf(tx.TurnCheckpointAt(id, index)) })
}

func (s *Service) lastTurn(ctx context.Context, id string) (turnRecord, error) {
	return store.Get(ctx, s.Store, func(tx *store.Tx) (turnRecord, error) { return turnOf(tx.LastTurnCheckpoint(id)) })
}

// RecordBefore takes the checkpoint before a turn. It replaces what is there of a turn that never began.
func (s *Service) RecordBefore(ctx context.Context, sub branch.Subject, turn record.TurnInfo) error {
	unended, err := s.turnAt(ctx, sub.ID, store.Unended)
	if err != nil {
		return err
	}
	before, err := s.Workspace.Checkpoint(ctx, sub.Checkout)
	if err != nil {
		return err
	}
	last, err := s.lastTurn(ctx, sub.ID)
	if err == nil {
		err = sub.Checkout.Advance(ctx, last.After.Head, before.Head) // the user may have merged the base by hand
	}
	if err != nil {
		s.Log.WarnContext(ctx, "cannot move a branch's start on", "session", sub.ID, "error", err)
	}
	return s.saveTurns(ctx, sub, turnRecord{id: unended.id, TurnCheckpoint: wire.TurnCheckpoint{
		Index: store.Unended, EndIndex: store.Unended, MessageID: turn.MessageID, Before: before, CreatedAt: time.Now().UTC(),
	}})
}

// RecordAfter takes the checkpoint after a turn. It may be called twice.
func (s *Service) RecordAfter(ctx context.Context, sub branch.Subject, turn record.TurnInfo) error {
	t, err := s.turnAt(ctx, sub.ID, turn.Start) // there already if its message had to be sent again
	if err == nil && t.id == 0 {
		t, err = s.beginningOf(ctx, sub.ID, turn)
	}
	if err != nil || t.Before.Commit == "" || t.EndIndex == turn.End {
		return err
	}
	if t.After, err = s.Workspace.Checkpoint(ctx, sub.Checkout); err != nil {
		return err
	}
	if t.Before.Tree != t.After.Tree {
		changed, err := sub.Checkout.Git().ChangedPaths(ctx, t.Before.Tree, t.After.Tree)
		if err != nil {
			return err
		}
		t.FilesChanged = len(changed)
		// A file that the turn has come to ignore is not one that it deleted.
		if slices.ContainsFunc(changed, func(name string) bool { return path.Base(name) == ".gitignore" }) {
			if t.After, err = s.Workspace.Checkpoint(ctx, sub.Checkout, changed...); err != nil {
				return err
			}
		}
	}
	t.Index, t.EndIndex, t.EndedAt = turn.Start, turn.End, time.Now().UTC()
	brought, err := merging.BroughtIn(ctx, sub.Checkout.Git(), t.Before.Head, t.After.Head)
	slices.Sort(brought)
	t.MergedIn = slices.Compact(brought)
	return errors.Join(err, sub.Checkout.Advance(ctx, t.Before.Head, t.After.Head), s.saveTurns(ctx, sub, t))
}

// beginningOf finds what a turn began with. One that the agent began itself goes on from the last.
func (s *Service) beginningOf(ctx context.Context, id string, turn record.TurnInfo) (turnRecord, error) {
	if turn.MessageID == "" {
		last, err := s.lastTurn(ctx, id)
		return turnRecord{TurnCheckpoint: wire.TurnCheckpoint{Before: last.After, EndIndex: store.Unended, CreatedAt: time.Now().UTC()}}, err
	}
	t, err := s.turnAt(ctx, id, store.Unended)
	if t.MessageID != turn.MessageID {
		return turnRecord{}, err
	}
	return t, err
}

// List returns those of a session's ended turns, oldest first.
func (s *Service) List(ctx context.Context, id string) ([]wire.TurnCheckpoint, error) {
	if err := s.Sessions.AwaitHooks(ctx, id); err != nil {
		return nil, err
	}
	records, err := s.turnRecords(ctx, id)
	return xslices.Map(records, func(t turnRecord) wire.TurnCheckpoint { return t.TurnCheckpoint }), err
}

func (s *Service) turnRecords(ctx context.Context, id string) ([]turnRecord, error) {
	rows, err := store.Get(ctx, s.Store, func(tx *store.Tx) ([]store.TurnCheckpoint, error) { return tx.TurnCheckpoints(id) })
	var turns []turnRecord
	for _, row := range rows {
		if row.End == store.Unended {
			continue
		}
		t, err := turnOf(row, nil)
		if err != nil {
			return nil, err
		}
		turns = append(turns, t)
	}
	slices.SortFunc(turns, func(a, b turnRecord) int { return a.Index - b.Index })
	return turns, err
}

// Turn returns the checkpoints of the turn that holds an entry. One that still runs has no After.
func (s *Service) Turn(ctx context.Context, id string, index int) (wire.TurnCheckpoint, error) {
	t, err := s.turnHolding(ctx, id, index)
	return t.TurnCheckpoint, err
}

func (s *Service) turnHolding(ctx context.Context, id string, index int) (turnRecord, error) {
	if err := s.Sessions.AwaitHooks(ctx, id); err != nil {
		return turnRecord{}, err
	}
	e, err := s.Sessions.ReadEntry(ctx, id, index)
	if err != nil {
		return turnRecord{}, err
	}
	// The running turn first: it may end at any moment, and an ended one stays so.
	t, err := s.turnAt(ctx, id, store.Unended)
	if err == nil && (t.id == 0 || t.MessageID != e.ID) {
		t, err = s.turnAt(ctx, id, index)
	}
	if err == nil && t.id == 0 {
		err = problem.NoCheckpoint.New("no checkpoint of the files covers entry %d; `agentd checkpoints %s` lists those that there are", index, id)
	}
	return t, err
}

// turnBegunBy returns the turn whose first checkpoint lies just before a message.
func (s *Service) turnBegunBy(ctx context.Context, id string, index int) (turnRecord, error) {
	if _, err := s.Sessions.UserEntry(ctx, id, index); err != nil {
		return turnRecord{}, err
	}
	t, err := s.turnHolding(ctx, id, index)
	if err == nil && t.Index != index && t.Index != store.Unended {
		err = problem.JoinedTurn.New("that message joined a running turn, so no checkpoint lies just before it; use message %d, which began the turn: %s",
			t.Index, s.Sessions.NameMessage(ctx, id, t.Index))
	}
	return t, err
}

// Delete deletes a session's checkpoints, and what would undo its rewinds. Git frees their space in its own time.
func (s *Service) Delete(ctx context.Context, id string) error {
	return s.deleteCheckpoints(ctx, id, false)
}

// DeleteEnded is Delete, but for the checkpoint of a turn that is under way.
func (s *Service) DeleteEnded(ctx context.Context, id string) error {
	return s.deleteCheckpoints(ctx, id, true)
}

func (s *Service) deleteCheckpoints(ctx context.Context, id string, keepUnended bool) error {
	var projectID string
	refs := map[string]string{}
	err := s.Store.Write(ctx, func(tx *store.Tx) error {
		turns, err := tx.TurnCheckpoints(id)
		for _, row := range turns {
			if err == nil && (row.End != store.Unended || !keepUnended) {
				projectID, err = row.ProjectID, tx.DeleteTurnCheckpoint(row.ID)
				maps.Copy(refs, turnRecord{id: row.ID}.refs(id))
			}
		}
		rewinds, readErr := tx.Rewinds(id)
		for _, row := range rewinds {
			projectID, refs[checkpointRef(id, "rewind", row.ID)] = row.ProjectID, ""
		}
		return errors.Join(err, readErr, tx.DeleteRewinds(id))
	})
	if err != nil || projectID == "" {
		return err
	}
	s.Subjects.Touch(projectID, "")
	repo, err := s.Workspace.Repo(ctx, projectID)
	if err != nil {
		return problem.Ignore(err) // the repository is gone, or no longer agentd's to change
	}
	return git.Explain(repo.SetRefs(context.WithoutCancel(ctx), refs))
}
