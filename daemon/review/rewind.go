package review

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"agentd/daemon/session"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/store"
)

// moment is a state to go back to. Either part may be absent.
type moment struct {
	Checkpoint *wire.Checkpoint `json:"checkpoint,omitempty"`
	Timeline   session.Timeline `json:"timeline,omitempty"`
}

type rewindRecord struct {
	wire.Rewind
	Left moment `json:"left"`
}

// Rewind takes the files, the conversation or both back to just before a message.
func (s *Service) Rewind(ctx context.Context, id string, req wire.RewindRequest) (wire.RewindResult, error) {
	r := wire.Rewind{Index: req.Index, Files: req.Files == nil || *req.Files, Conversation: req.Conversation == nil || *req.Conversation}
	if !r.Files && !r.Conversation {
		return wire.RewindResult{}, problem.InvalidRequest.New("files and conversation are both false, which leaves nothing to rewind")
	}
	forget := func(ctx context.Context) (session.Timeline, error) { return s.Sessions.Rewind(ctx, id, req.Index) }
	return s.withFilesIf(ctx, id, r.Files, func(sub subject) (_ wire.RewindResult, err error) {
		var target wire.Checkpoint
		if r.Files {
			if target, err = s.filesBefore(ctx, id, req.Index); err != nil {
				return wire.RewindResult{}, err
			}
		}
		return s.goBack(ctx, sub, r, target, forget)
	})
}

// UndoRewind puts back what a rewind replaced: by default, the last one that is not undone yet.
func (s *Service) UndoRewind(ctx context.Context, id string, rewindID int64) (wire.RewindResult, error) {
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
	remember := func(ctx context.Context) (session.Timeline, error) {
		return s.Sessions.Restore(ctx, id, old.Left.Timeline)
	}
	return s.withFilesIf(ctx, id, r.Files, func(sub subject) (wire.RewindResult, error) {
		var target wire.Checkpoint
		if r.Files {
			target = *old.Left.Checkpoint
		}
		result, err := s.goBack(ctx, sub, r, target, remember)
		if err == nil {
			old.Undone = true
			err = s.saveRewind(context.WithoutCancel(ctx), sub, &old)
		}
		return result, err
	})
}

// withFilesIf is exclusively, but a change to the conversation alone needs no worktree.
func (s *Service) withFilesIf(ctx context.Context, id string, files bool, change func(subject) (wire.RewindResult, error)) (wire.RewindResult, error) {
	if files {
		return exclusively(ctx, s, id, change)
	}
	sess, err := s.Sessions.Get(ctx, id)
	if err != nil {
		return wire.RewindResult{}, err
	}
	return change(subject{Session: sess})
}

// goBack stores the way back before it overwrites a file.
func (s *Service) goBack(ctx context.Context, sub subject, r wire.Rewind, target wire.Checkpoint, turnBack func(context.Context) (session.Timeline, error)) (wire.RewindResult, error) {
	ctx = context.WithoutCancel(ctx)
	r.CreatedAt = time.Now().UTC()
	record, repo := rewindRecord{Rewind: r}, sub.checkout.Git()
	result := wire.RewindResult{Restored: wire.Restored{Written: []string{}, Removed: []string{}, Omitted: []wire.Omission{}}}
	var paths []string
	var err error
	if r.Files {
		if paths, err = repo.Paths(ctx, target.Commit); err != nil {
			return result, err
		}
	}
	// The conversation first: that ends the agent, and with it whatever still writes files.
	if r.Conversation {
		if record.Left.Timeline, err = turnBack(ctx); err != nil {
			return result, err
		}
	}
	var now wire.Checkpoint
	if r.Files {
		if now, err = s.Workspace.Checkpoint(ctx, sub.checkout, paths...); err == nil {
			record.Left.Checkpoint = &now
		}
	}
	if err := errors.Join(err, s.saveRewind(ctx, sub, &record)); err != nil {
		return result, err
	}
	if result.Rewind = record.Rewind; !r.Files {
		result.Summary = "The files are as they were."
		return result, nil
	}

	if result.Restored, err = repo.Restore(ctx, now, target, sub.Cwd); err != nil {
		return result, problem.RewindIncomplete.New("not every file could be restored: %v; fix that and rewind again, or go back with `agentd rewind %s --undo`", err, sub.ID)
	}
	if now.Head != target.Head && now.Head != "" && target.Head != "" {
		result.CommitsSince, _, err = repo.Divergence(ctx, now.Head, target.Head)
	}
	result.Summary = rewindSummary(result, target.Head)
	s.note(ctx, sub.ID, CodeFilesRewound, result.Summary)
	return result, err
}

func rewindSummary(r wire.RewindResult, head string) string {
	when := fmt.Sprintf("message %d", r.Index)
	if r.Undoes != 0 {
		when = "the rewind"
	}
	text := fmt.Sprintf("The files are as they were before %s: %d restored, %d removed.", when, len(r.Written), len(r.Removed))
	if r.CommitsSince > 0 {
		text += fmt.Sprintf(" The branch keeps the %s made since, so the rewind shows as uncommitted changes; `git reset %.12s` takes the branch back too.",
			english.Plural(r.CommitsSince, "commit", ""), head)
	}
	if len(r.Omitted) > 0 {
		paths := make([]string, len(r.Omitted))
		for i, omitted := range r.Omitted {
			paths[i] = fmt.Sprintf("%s (%s)", omitted.Path, strings.ReplaceAll(omitted.Reason, "_", " "))
		}
		text += " Left alone: " + some(paths) + "."
	}
	if !r.Conversation && r.Undoes == 0 {
		text += " The agent still remembers its changes."
	}
	return text
}

// some lists the first few of what may be thousands.
func some(names []string) string {
	const most = 20
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

func (s *Service) saveRewind(ctx context.Context, sub subject, r *rewindRecord) error {
	err := s.Store.WriteSync(ctx, func(tx *store.Tx) (err error) {
		r.ID, err = tx.PutRewind(store.Rewind{ID: r.ID, SessionID: sub.ID, ProjectID: sub.ProjectID, Doc: encode(r)})
		return err
	})
	if err != nil || r.Left.Checkpoint == nil {
		return err
	}
	return sub.checkout.Git().SetRefs(ctx, map[string]string{checkpointRef(sub.ID, "rewind", r.ID): r.Left.Checkpoint.Commit})
}

func (s *Service) rewindRecords(ctx context.Context, id string) ([]rewindRecord, error) {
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

// Rewinds lists a session's, oldest first.
func (s *Service) Rewinds(ctx context.Context, id string) ([]wire.Rewind, error) {
	records, err := s.rewindRecords(ctx, id)
	rewinds := make([]wire.Rewind, len(records))
	for i, record := range records {
		rewinds[i] = record.Rewind
	}
	return rewinds, err
}
