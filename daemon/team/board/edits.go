package board

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"agentd/daemon/system/fspath"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/providers"
	"agentd/store"
	"agentd/xslices"
)

// CodeClaimedFile is the code of the entries that warn of an edit to a file that another holds.
const CodeClaimedFile = "claimed_file"

// maxEdits bounds a claim's list, and so the warnings that it can raise.
const maxEdits = 50

// watchEdits warns of a session's edits after rev, and returns the revision to go on from.
// Reading edits again is harmless: a claim remembers what it has warned of.
func (s *Service) watchEdits(ctx context.Context, sess wire.Session, rev int64) (int64, error) {
	var claims []wire.Claim
	var edits []providers.Entry
	editor := "Session " + sess.ID
	err := s.Store.Read(ctx, func(tx *store.Tx) (err error) {
		claims, err = listOpen[wire.Claim](tx, sess.ProjectID)
		claims = xslices.Filter(claims, func(c wire.Claim) bool { return c.Holder.SessionID != sess.ID })
		if err != nil || len(claims) == 0 {
			return err
		}
		if w, err := find[storedWorker](tx, Agentd(), sess.ID); err == nil {
			editor = w.Persona
		}
		var docs []string
		docs, rev, err = tx.EditsSince(sess.ID, rev)
		edits, err = store.DecodeAll[providers.Entry](docs, err)
		return err
	})
	if err != nil {
		return 0, err
	}
	for _, edit := range edits {
		for _, path := range editedPaths(sess, edit) {
			for _, claim := range xslices.Filter(claims, func(c wire.Claim) bool {
				return covers(c.Path, path) && !edit.Time.Before(c.CreatedAt.Truncate(time.Millisecond))
			}) {
				if err := s.recordEdit(ctx, sess, claim.ID, wire.Trespass{Path: path, SessionID: sess.ID, Name: editor, Time: edit.Time}); err != nil {
					return 0, err
				}
			}
		}
	}
	return rev, nil
}

// editedPaths lists the files of an edit that are in the session's worktree, from its top.
func editedPaths(sess wire.Session, edit providers.Entry) (paths []string) {
	for _, change := range edit.Changes {
		for _, path := range xslices.Filter([]string{change.Path, change.MovedTo}, func(path string) bool { return path != "" }) {
			if !filepath.IsAbs(path) {
				path = filepath.Join(sess.Cwd, path)
			}
			if rest, inside := fspath.Below(fspath.Real(sess.Worktree), fspath.Real(path)); inside {
				paths = append(paths, rest)
			}
		}
	}
	return paths
}

func (s *Service) recordEdit(ctx context.Context, editor wire.Session, claimID string, t wire.Trespass) error {
	holder, err := write(ctx, s, func(c *change) (*wire.Actor, error) {
		claim, err := find[wire.Claim](c.Tx, Agentd(), claimID)
		if err != nil {
			return nil, problem.Ignore(err) // it was released meanwhile
		}
		known := slices.ContainsFunc(claim.Edits, func(e wire.Trespass) bool { return e.Path == t.Path && e.SessionID == t.SessionID })
		if known || len(claim.Edits) >= maxEdits {
			return nil, nil
		}
		claim.Edits = append(claim.Edits, t)
		return &claim.Holder, c.put(claim)
	})
	if holder == nil {
		return err
	}
	s.noteInSession(ctx, editor.ID, fmt.Sprintf("This session edits %s, which %s has claimed.", t.Path, describeActor(*holder)))
	if holder.SessionID != "" {
		s.noteInSession(ctx, holder.SessionID, fmt.Sprintf("%s edits %s on the branch %s, although this session has claimed it.", t.Name, t.Path, editor.Branch))
	}
	return nil
}

func (s *Service) noteInSession(ctx context.Context, sessionID, warning string) {
	err := s.Sessions.Note(ctx, sessionID, providers.Entry{Type: providers.System, Code: CodeClaimedFile, Content: warning})
	if err != nil && ctx.Err() == nil {
		s.Log.Warn("cannot warn of an edit to a claimed file", "session", sessionID, "error", err)
	}
}
