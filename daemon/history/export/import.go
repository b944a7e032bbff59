package export

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"slices"
	"time"
	"unicode/utf8"

	"agentd/daemon/config"
	"agentd/daemon/session"
	"agentd/daemon/system/crash"
	"agentd/daemon/system/tail"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/wire/quote"
	"agentd/providers"
	"agentd/store"
)

const (
	maxLineBytes = 400 << 20 // the longest line of an agent, even if JSON escapes all of it
	batchBytes   = 256 << 10
	lastYear     = 2200 // the search index counts seconds in 33 bits
)

func refuse(line int, format string, args ...any) error {
	return problem.InvalidExport.New("line %d: "+format+"; give a file as `agentd export --format jsonl` wrote it",
		append([]any{line}, args...)...)
}

// Import stores an export as a dormant session. It keeps the session's id if that is free.
// What the conversation cost stays on the session, and is not counted again in reports.
func (x *Service) Import(ctx context.Context, file io.Reader) (wire.Session, error) {
	spool, err := os.CreateTemp(x.TempDir, "import-*")
	if err != nil {
		return wire.Session{}, err
	}
	defer spool.Close()
	if err := os.Remove(spool.Name()); err != nil { // the open file is enough, and no crash can leave it behind
		return wire.Session{}, err
	}
	first, err := read(io.TeeReader(file, spool), func([]providers.Entry) error { return nil })
	if err == nil {
		_, err = spool.Seek(0, io.SeekStart)
	}
	if err != nil {
		return wire.Session{}, err
	}

	ctx = context.WithoutCancel(ctx)
	id, err := x.Sessions.Import(ctx, x.localise(ctx, first), func(d session.Draft) error {
		d.Session.Usage = first.Session.Usage
		d.ResetRetention()
		id := d.Session.ID
		d.Also(func(tx *store.Tx) error { return tx.PutIntent(importIntent, id, id) })
		return nil
	})
	if err != nil {
		return wire.Session{}, err
	}
	_, err = read(spool, func(entries []providers.Entry) error {
		crash.Point()
		return x.Sessions.Edit(ctx, id, func(d session.Draft) error {
			for _, e := range entries {
				d.Add(settled(e))
			}
			d.Sync()
			return nil
		})
	})
	if err != nil {
		return wire.Session{}, errors.Join(err, x.takeBack(ctx, id))
	}
	crash.Point()
	if err := x.endImport(ctx, id); err != nil {
		return wire.Session{}, err
	}
	return x.Sessions.Get(ctx, id)
}

// importIntent marks a session that does not have all its entries yet.
const importIntent = "import"

func (x *Service) endImport(ctx context.Context, id string) error {
	return x.Store.WriteSync(ctx, func(tx *store.Tx) error { return tx.DeleteIntent(importIntent, id) })
}

func (x *Service) takeBack(ctx context.Context, id string) error {
	if err := x.Sessions.Delete(ctx, id); err != nil && !problem.Is(err, problem.UnknownSession) {
		return err
	}
	return x.endImport(ctx, id)
}

// Recover deletes the sessions whose import an earlier daemon did not finish, so that none passes for whole.
func (x *Service) Recover(ctx context.Context) error {
	ids, err := store.Get(ctx, x.Store, func(tx *store.Tx) ([]string, error) { return tx.Intents(importIntent, "") })
	for _, id := range ids {
		err = errors.Join(err, x.takeBack(ctx, id))
	}
	return err
}

// localise keeps what still means something here. The agent's own record stayed behind, so a message replays.
func (x *Service) localise(ctx context.Context, h header) wire.Session {
	from := h.Session
	s := wire.Session{
		Branch: from.Branch, Worktree: from.Worktree, Cwd: from.Cwd, Title: quote.Line(from.Title), Agent: from.Agent, Model: from.Model,
		Effort: from.Effort, Mode: from.Mode, Source: from.Source, BudgetUSD: from.BudgetUSD, Archived: from.Archived,
		Pinned: from.Pinned, CreatedAt: from.CreatedAt, LastOutcome: from.LastOutcome,
	}
	if _, err := x.Sessions.Get(ctx, from.ID); problem.Is(err, problem.UnknownSession) {
		s.ID = from.ID
	}
	projects, _ := x.Workspace.Projects(ctx) // without one, it is kept all the same
	for _, project := range projects {
		if project.Path == h.ProjectPath {
			s.ProjectID = project.ID
		}
	}
	return s
}

// read checks a whole export, and hands its entries to take in batches.
func read(file io.Reader, take func([]providers.Entry) error) (first header, err error) {
	lines, err := tail.NewStream(config.Text(file), 0, maxLineBytes)
	if err != nil {
		return first, refuse(1, "%v", err)
	}
	var batch []providers.Entry
	var number, count, size int
	for text, err := range lines.All() {
		number++
		line := bytes.TrimSpace(text)
		switch {
		case err != nil:
			return first, refuse(number, "%v", err)
		case len(line) == 0:
			continue
		case !utf8.Valid(line):
			return first, refuse(number, "it is not UTF-8")
		case first.Format == 0:
			if first, err = readHeader(number, line); err != nil {
				return first, err
			}
			continue
		}
		e, err := readEntry(number, line, count)
		if err != nil {
			return first, err
		}
		if batch, count, size = append(batch, e), count+1, size+len(line); size >= batchBytes {
			if err := take(batch); err != nil {
				return first, err
			}
			batch, size = nil, 0
		}
	}
	switch {
	case first.Format == 0:
		return first, refuse(1, "the file is empty")
	case count != first.Session.EntryCount:
		return first, refuse(number, "the file has %d entries, and its first line says %d", count, first.Session.EntryCount)
	}
	return first, take(batch)
}

func readHeader(number int, line []byte) (h header, err error) {
	s := &h.Session
	tooLong := func(field string) bool { return utf8.RuneCountInString(field) > wire.MaxField }
	switch err := json.Unmarshal(line, &h); {
	case err != nil:
		return h, refuse(number, "it is not the header of an export (%v)", err)
	case h.Format > format:
		return h, problem.InvalidExport.New("the file has format %d, from a newer agentd; upgrade agentd", h.Format)
	case h.Format < 1 || h.Session.Agent == "" || h.Session.CreatedAt.IsZero():
		return h, refuse(number, "it is not the header of an export")
	case slices.ContainsFunc([]string{s.Agent, s.Model, s.Effort, s.Branch, s.Worktree, s.Cwd, s.Title}, tooLong):
		return h, refuse(number, "a name, a path or the title has more than %d characters", wire.MaxField)
	case !slices.Contains([]providers.Mode{providers.PlanMode, providers.AskMode, providers.EditMode, providers.FullMode}, h.Session.Mode):
		return h, refuse(number, "%.40q is not a mode", h.Session.Mode)
	}
	return h, nil
}

func readEntry(number int, line []byte, index int) (e providers.Entry, err error) {
	switch err := wire.Decode(line, &e); {
	case err != nil:
		return e, refuse(number, "it is not an entry (%v)", err)
	case e.Type == "" || e.Time.IsZero():
		return e, refuse(number, "the entry has no type or no time")
	case e.Time.Unix() < 0 || e.Time.Year() > lastYear:
		return e, refuse(number, "the entry's time, %s, cannot be right", e.Time.Format(time.DateOnly))
	case e.Index != index:
		return e, refuse(number, "it has entry %d where %d belongs", e.Index, index)
	}
	return e, nil
}
