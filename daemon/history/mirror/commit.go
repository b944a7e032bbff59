package mirror

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"agentd/daemon/session"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/providers"
	"agentd/store"
)

// commit stores the batch, with the cursors just behind it.
func (p *pass) commit(ctx context.Context) error {
	b := &p.batch
	facts, lines := p.facts(), store.Pack(b.raw)
	var at location
	if p.sessionID == "" && len(b.lines) > 0 {
		at = p.locate(ctx, facts.Cwd)
	}
	p.counting.Lock()
	defer p.counting.Unlock()
	if err := p.responses.File(ctx, p.Store, maxUnfiled); err != nil {
		return err
	}
	if err := p.Store.Read(ctx, func(tx *store.Tx) error { return cmp.Or(p.checkOwner(tx), p.countOnce(tx)) }); err != nil {
		return err
	}
	hasNews := len(b.raw) > 0 || slices.ContainsFunc(b.lines, func(l takenLine) bool { return slices.ContainsFunc(l.events, is[providers.Spent]) })
	renamed := facts.Title != "" && facts.Title != p.notes.Title
	switch {
	case p.sessionID == "" && hasNews:
		return p.create(ctx, facts, at, lines)
	case p.sessionID != "" && (len(b.lines) > 0 || renamed):
		return p.extend(ctx, facts, lines)
	}
	return p.Store.Write(ctx, p.advance())
}

// facts gathers what the conversation's own files say, the main ones before the sub-agents'.
func (p *pass) facts() (all providers.Facts) {
	var fallback string
	for _, s := range p.sources {
		f := s.decoder.Facts()
		f.Cwd = cmp.Or(p.folders.sandboxOf(s.row.Path), f.Cwd)
		if f.SubAgent != "" || s.ancestor != nil {
			fallback = cmp.Or(fallback, f.Cwd)
			continue
		}
		all.Cwd, all.Branch = cmp.Or(all.Cwd, f.Cwd), cmp.Or(f.Branch, all.Branch)
		all.Title, all.Model = cmp.Or(session.TitleFrom(f.Title), all.Title), cmp.Or(f.Model, all.Model)
	}
	all.Cwd, all.Title = cmp.Or(all.Cwd, fallback), cmp.Or(session.TitleFrom(p.titleOf(p.nativeID)), all.Title)
	if all.Branch == "HEAD" { // detached
		all.Branch = ""
	}
	return all
}

func (p *pass) create(ctx context.Context, facts providers.Facts, at location, lines store.Packed) (err error) {
	s := wire.Session{
		ProjectID: at.projectID, Worktree: cmp.Or(at.worktree, facts.Cwd), Cwd: facts.Cwd, CreatedAt: p.batch.began,
		Agent: p.rows[0].Agent, Mode: providers.EditMode, Source: wire.FromTerminal,
	}
	p.sessionID, err = p.Sessions.Import(ctx, s, func(d session.Draft) error {
		id := d.Session.ID
		d.SetResume(providers.Resume{NativeID: p.nativeID})
		d.Also(func(tx *store.Tx) error { return tx.ClaimConversation(p.nativeID, id) })
		p.apply(d, facts, lines)
		return nil
	})
	if at.projectID == "" && at.round != p.locator.round.Load() { // a project may have been added since
		p.locator.job.Wake()
	}
	return err
}

func (p *pass) extend(ctx context.Context, facts providers.Facts, lines store.Packed) error {
	b, disowned := &p.batch, false
	err := p.Sessions.Edit(ctx, p.sessionID, func(d session.Draft) error {
		// After a fork, a rewind or a change of agent, the session has gone another way.
		disowned = len(b.raw) > 0 && d.Resume() != (providers.Resume{NativeID: p.nativeID})
		if disowned {
			d.Also(func(tx *store.Tx) error { return tx.DisownConversation(p.nativeID) })
			return nil
		}
		if len(b.raw) > 0 {
			if err := d.StopIdleProcess(); err != nil {
				return err
			}
		}
		if err := d.Recount(b.recount); err != nil {
			return err
		}
		p.apply(d, facts, lines)
		return nil
	})
	switch {
	case errors.Is(err, session.ErrAtWork):
		return errLater
	case err == nil && disowned, problem.Is(err, problem.UnknownSession):
		return errStale
	}
	return err
}

// apply runs in the session's loop.
func (p *pass) apply(d session.Draft, facts providers.Facts, lines store.Packed) {
	b, s := &p.batch, d.Session
	id := s.ID
	if b.undo != nil {
		d.Undo(*b.undo, providers.Entry{Time: b.began, Content: "The conversation was taken back in a terminal."})
	}
	block := store.Block{NativeID: p.nativeID, From: s.EntryCount, Lines: lines}
	var marks []mark
	for _, l := range b.lines {
		from := s.EntryCount
		d.Apply(l.events...)
		to := s.EntryCount
		if l.mark != nil {
			l.mark.End = to
			marks = append(marks, *l.mark)
		}
		if l.copied && to > from {
			d.Also(func(tx *store.Tx) error { return tx.UncountTools(id, from, to) })
		}
	}
	if len(marks) > 0 {
		block.To, block.Marks = s.EntryCount, store.Pack(wire.Encode(marks))
		d.Also(func(tx *store.Tx) error { return tx.AddBlock(id, block) })
		s.Branch, s.ActiveModel = cmp.Or(facts.Branch, s.Branch), cmp.Or(facts.Model, s.ActiveModel)
	}
	if title := cmp.Or(facts.Title, p.notes.Title, session.TitleFrom(b.prompt)); title != p.notes.Title {
		if s.Title == p.notes.Title {
			s.Title = title
		}
		p.notes.Title = title
	}
	d.Also(p.advance())
}

// advance returns the write that stores how far the pass has come.
func (p *pass) advance() func(*store.Tx) error {
	var rows []store.Transcript
	for _, s := range p.sources {
		if s.ancestor != nil {
			s.ancestor.Progress = s.taken()
			if s.exhausted() {
				p.notes.Ancestors = slices.DeleteFunc(p.notes.Ancestors, func(a *ancestor) bool { return a == s.ancestor })
			}
			continue
		}
		row := s.row
		row.Progress = wire.EncodeString(s.taken())
		if s.exhausted() {
			row.FileStamp = s.stamp
		}
		if row != s.row {
			rows, s.row = append(rows, row), row
		}
	}
	noted, own := wire.EncodeString(p.notes), p.batch.own
	return func(tx *store.Tx) (err error) {
		for _, row := range rows {
			err = cmp.Or(err, tx.AdvanceTranscript(row))
		}
		for _, key := range own {
			err = cmp.Or(err, tx.AddOwnResponse(key))
		}
		return cmp.Or(err, tx.NoteConversation(p.nativeID, noted))
	}
}
