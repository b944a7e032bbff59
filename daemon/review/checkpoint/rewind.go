package checkpoint

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"agentd/daemon/review/branch"
	"agentd/daemon/session"
	"agentd/daemon/system/crash"
	"agentd/daemon/system/git"
	"agentd/daemon/system/git/rewind"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/store"
	"agentd/xslices"
)

// moment is a state to go back to. Either part may be absent.
type moment struct {
	Checkpoint *wire.Checkpoint `json:"checkpoint,omitempty"`
	Timeline   session.Timeline `json:"timeline,omitempty"`
}

// rewindRecord is a Rewind as it is stored.
type rewindRecord struct {
	wire.Rewind
	Left    moment           `json:"left"`
	Reached *wire.Checkpoint `json:"reached,omitempty"` // what it made of the files; a child of Left's
}

// goingBack is a rewind or its undoing, before it is made.
type goingBack struct {
	rewindRecord
	changes      []rewind.Change
	undoes       *rewindRecord
	conversation func(ctx context.Context, also session.WithTimeline) error
}

// Rewind takes back what the turns from a message on did: to the files, the conversation or both.
func (s *Service) Rewind(ctx context.Context, id string, req wire.RewindRequest) (wire.RewindResult, error) {
	r := wire.Rewind{Index: req.Index, Files: req.Files == nil || *req.Files, Conversation: req.Conversation == nil || *req.Conversation}
	if !r.Files && !r.Conversation {
		return wire.RewindResult{}, problem.InvalidRequest.New("files and conversation are both false, which leaves nothing to rewind")
	}
	back := goingBack{rewindRecord: rewindRecord{Rewind: r}, conversation: func(ctx context.Context, also session.WithTimeline) error {
		return s.Sessions.Rewind(ctx, id, req.Index, also)
	}}
	return s.withFilesIf(ctx, id, r.Files, func(sub branch.Subject) (_ wire.RewindResult, err error) {
		if _, err = s.Sessions.UserEntry(ctx, id, req.Index); err == nil && r.Files {
			back.changes, err = s.changesSince(ctx, sub, req.Index)
		}
		if err != nil {
			return wire.RewindResult{}, err
		}
		return s.goBack(ctx, sub, back, req.DryRun)
	})
}

// UndoRewind takes back what a rewind did: by default, the last one that is not undone yet.
func (s *Service) UndoRewind(ctx context.Context, id string, rewindID int64, dryRun bool) (wire.RewindResult, error) {
	records, err := s.rewindRecords(ctx, id)
	if err != nil {
		return wire.RewindResult{}, err
	}
	slices.Reverse(records)
	i := slices.IndexFunc(records, func(r rewindRecord) bool {
		return r.ID == rewindID || rewindID == 0 && !r.Undone && r.Undoes == 0
	})
	if i < 0 {
		return wire.RewindResult{}, problem.NothingToUndo.New("session %s has no such rewind to undo", id)
	}
	old := records[i]
	r := wire.Rewind{Index: old.Index, Files: old.Left.Checkpoint != nil, Conversation: old.Left.Timeline != nil, Undoes: old.ID}
	back := goingBack{rewindRecord: rewindRecord{Rewind: r}, undoes: &old, conversation: func(ctx context.Context, also session.WithTimeline) error {
		return s.Sessions.Restore(ctx, id, old.Left.Timeline, also)
	}}
	if r.Files {
		back.changes = []rewind.Change{rewind.ChangeOf(*old.Left.Checkpoint, *old.Reached)}
	}
	return s.withFilesIf(ctx, id, r.Files, func(sub branch.Subject) (wire.RewindResult, error) { return s.goBack(ctx, sub, back, dryRun) })
}

// changesSince lists what a session has done to the files from a message on, oldest first: its turns, and its rewinds.
func (s *Service) changesSince(ctx context.Context, sub branch.Subject, index int) ([]rewind.Change, error) {
	first, err := s.turnBegunBy(ctx, sub.ID, index)
	if err != nil {
		return nil, err
	}
	turns, err := s.turnRecords(ctx, sub.ID)
	if err != nil {
		return nil, err
	}
	rewinds, err := s.rewindRecords(ctx, sub.ID)
	if err != nil {
		return nil, err
	}
	others, err := s.othersTurns(ctx, sub)
	if err != nil {
		return nil, err
	}
	var changes []rewind.Change
	rewindsUntil := func(end time.Time) {
		for ; len(rewinds) > 0 && rewinds[0].CreatedAt.Before(end); rewinds = rewinds[1:] {
			if r := rewinds[0]; r.Reached != nil && r.CreatedAt.After(first.CreatedAt) {
				changes = append(changes, rewind.Change{Span: git.Span{From: r.Left.Checkpoint.Commit, To: r.Reached.Commit}})
			}
		}
	}
	for _, t := range turns {
		if t.Index < index {
			continue
		}
		rewindsUntil(t.CreatedAt)
		change, err := s.ownChange(ctx, sub, t, others)
		if err != nil {
			return nil, err
		}
		changes = append(changes, change)
	}
	rewindsUntil(time.Now())
	return changes, nil
}

// withFilesIf is exclusively, but a change to the conversation alone needs no worktree.
func (s *Service) withFilesIf(ctx context.Context, id string, files bool, change func(branch.Subject) (wire.RewindResult, error)) (wire.RewindResult, error) {
	if files {
		return branch.Exclusively(ctx, s.Subjects, id, func(sub branch.Owned) (wire.RewindResult, error) { return change(sub.Subject) })
	}
	sess, err := s.Sessions.Get(ctx, id)
	if err != nil {
		return wire.RewindResult{}, err
	}
	return change(branch.Subject{Session: sess})
}

// goBack stores the rewind in one commit with the conversation's change, and only then touches a file.
func (s *Service) goBack(ctx context.Context, sub branch.Subject, back goingBack, dryRun bool) (result wire.RewindResult, err error) {
	result = wire.RewindResult{Rewind: back.Rewind, Restored: wire.Restored{Written: []string{}, Removed: []string{}, Omitted: []wire.Omission{}}, Summary: "The files are as they were."}
	if dryRun {
		return s.preview(ctx, sub, back, result)
	}
	ctx = context.WithoutCancel(ctx)
	back.CreatedAt = time.Now().UTC()
	begin := func(tx *store.Tx, left session.Timeline) (err error) {
		back.Left.Timeline = left
		return back.store(tx, sub)
	}
	// The conversation first: that ends the agent, and with it whatever still writes files.
	if back.Conversation {
		err = back.conversation(ctx, begin)
	} else {
		err = s.Store.WriteSync(ctx, func(tx *store.Tx) error { return begin(tx, nil) })
	}
	if result.Rewind = back.Rewind; err != nil || !back.Files {
		return result, err
	}
	crash.Point()

	if result.Restored, err = s.revertFiles(ctx, sub, &back.rewindRecord, back.changes); err != nil {
		return result, problem.RewindIncomplete.New("not every file could be restored: %v; fix that and rewind again", err).Offer(problem.UndoRewind(sub.ID))
	}
	err = s.describeRewind(ctx, &result, sub, back.changes, false)
	s.Subjects.Note(ctx, sub.ID, CodeFilesRewound, result.Summary)
	return result, err
}

func (b *goingBack) store(tx *store.Tx, sub branch.Subject) error {
	if b.undoes != nil {
		b.undoes.Undone = true
		if err := b.undoes.put(tx, sub); err != nil {
			return err
		}
	}
	if err := b.put(tx, sub); err != nil || !b.Files {
		return err
	}
	return tx.PutIntent(rewindIntent, sub.ID, wire.EncodeString(rewinding{sub.ID, b.ID, b.changes}))
}

func (r *rewindRecord) put(tx *store.Tx, sub branch.Subject) (err error) {
	r.ID, err = tx.PutRewind(store.Rewind{ID: r.ID, SessionID: sub.ID, ProjectID: sub.ProjectID, Doc: wire.EncodeString(r)})
	return err
}

func (s *Service) preview(ctx context.Context, sub branch.Subject, back goingBack, result wire.RewindResult) (wire.RewindResult, error) {
	if !back.Files {
		return result, nil
	}
	now, target, err := s.planRevert(ctx, sub, back.changes)
	if err == nil {
		result.Restored, err = rewind.Preview(ctx, sub.Checkout.Git(), now, target)
	}
	if err == nil {
		err = s.describeRewind(ctx, &result, sub, back.changes, true)
	}
	return result, err
}

// describeRewind counts the commits since the changes began, and writes the summary.
func (s *Service) describeRewind(ctx context.Context, r *wire.RewindResult, sub branch.Subject, changes []rewind.Change, dryRun bool) (err error) {
	repo, what := sub.Checkout.Git(), "what was changed from "+s.Sessions.NameMessage(ctx, sub.ID, r.Index)+" on"
	if r.Undoes != 0 {
		what = "what the rewind changed"
	}
	r.Summary = fmt.Sprintf("Took back %s: %d restored, %d removed.", what, len(r.Written), len(r.Removed))
	if dryRun {
		r.Summary = fmt.Sprintf("This would take back %s: %d to restore, %d to remove.", what, len(r.Written), len(r.Removed))
	}
	if len(changes) > 0 && r.Undoes == 0 {
		if then, _ := repo.Resolve(ctx, changes[0].From+"^"); then != "" { // a checkpoint's parent is what HEAD was
			r.CommitsSince, _, err = repo.Divergence(ctx, "HEAD", then)
		}
	}
	if r.CommitsSince > 0 {
		r.Summary += fmt.Sprintf(" The branch keeps the %s made since, so the rewind shows as uncommitted changes.", english.Plural(r.CommitsSince, "commit", ""))
	}
	if len(r.Omitted) > 0 {
		paths := xslices.Map(r.Omitted, func(o wire.Omission) string { return o.Path + " (" + strings.ReplaceAll(o.Reason, "_", " ") + ")" })
		r.Summary += " Left alone: " + branch.Some(paths) + "."
	}
	if !r.Conversation && r.Undoes == 0 {
		r.Summary += " The agent still remembers its changes."
	}
	return err
}

func (s *Service) storedRewinds(ctx context.Context, id string) ([]rewindRecord, error) {
	if _, err := s.Sessions.Get(ctx, id); err != nil {
		return nil, err
	}
	rows, err := store.Get(ctx, s.Store, func(tx *store.Tx) ([]store.Rewind, error) { return tx.Rewinds(id) })
	records := make([]rewindRecord, len(rows))
	for i, row := range rows {
		err = errors.Join(err, json.Unmarshal([]byte(row.Doc), &records[i]))
		records[i].ID = row.ID
	}
	return records, err
}

// rewindRecords lists a session's rewinds, oldest first. One that was stored without Reached restored a whole checkpoint, which is found again.
func (s *Service) rewindRecords(ctx context.Context, id string) ([]rewindRecord, error) {
	records, err := s.storedRewinds(ctx, id)
	for i, r := range records {
		if err != nil || r.Left.Checkpoint == nil || r.Reached != nil {
			continue
		}
		records[i].Reached = r.Left.Checkpoint
		if j := slices.IndexFunc(records, func(old rewindRecord) bool { return old.ID == r.Undoes }); j >= 0 {
			records[i].Reached = cmp.Or(records[j].Left.Checkpoint, r.Left.Checkpoint)
			continue
		}
		var t turnRecord
		if t, err = s.turnAt(ctx, id, r.Index); t.id != 0 {
			records[i].Reached = &t.Before
		}
	}
	return records, err
}

// Rewinds lists a session's, oldest first.
func (s *Service) Rewinds(ctx context.Context, id string) ([]wire.Rewind, error) {
	records, err := s.storedRewinds(ctx, id)
	return xslices.Map(records, func(r rewindRecord) wire.Rewind { return r.Rewind }), err
}
