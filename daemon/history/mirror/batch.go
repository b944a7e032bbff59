package mirror

import (
	"cmp"
	"slices"
	"time"

	"agentd/providers"
)

// batch is the lines of one commit.
type batch struct {
	size  int
	lines []takenLine
	raw   []byte   // of the lines that have a mark, each with its newline
	own   []string // the responses that agentd's own processes got
	undo  *int     // the first entry that a revert takes back

	began   time.Time
	prompt  string
	recount map[int64]providers.Spent // by row of spend
}

// takenLine is what a line adds to the session.
type takenLine struct {
	events   []providers.Event
	mark     *mark // nil if it gives no entry
	uncosted bool  // its responses are counted elsewhere
	copied   bool  // and so are its tool calls
}

// take adds a line to the batch, less all that the session has already.
func (p *pass) take(s *source, l line) {
	b := &p.batch
	b.size += len(l.raw) + 1
	p.link(l.Spawned)

	author, afterOwn := p.author(l, p.notes.Terminal), !p.notes.Terminal && len(p.changes) > 0
	p.notes.Terminal = author == ""
	for _, event := range l.Events {
		if key := responseOf(event); key != "" && author != "" {
			b.own = append(b.own, key)
		}
	}
	if author != "" && author == p.sessionID {
		return
	}
	if afterOwn && author == "" && slices.ContainsFunc(l.Events, isPrompt) {
		l.Events = slices.DeleteFunc(l.Events, is[providers.TurnEnded]) // the session has ended its own turn
	}
	m := markOf(l)
	if p.seen[m.name()] { // only a later figure for its response can be news
		l.Events = slices.DeleteFunc(l.Events, func(e providers.Event) bool { return responseOf(e) == "" })
	} else if l.ID != "" {
		p.seen[m.name()] = true
	}

	taken := takenLine{events: p.prepare(s, l), uncosted: author != "" || s.ancestor != nil}
	if len(taken.events) == 0 {
		return
	}
	if slices.ContainsFunc(taken.events, givesEntry) {
		taken.mark, b.raw = &m, append(append(b.raw, l.raw...), '\n')
	}
	b.lines, b.began = append(b.lines, taken), cmp.Or(b.began, l.Time)
}

func givesEntry(e providers.Event) bool { return is[providers.Put](e) || is[providers.TurnEnded](e) }

// link tells the sub-agents' files which calls started them.
func (p *pass) link(spawned []providers.Spawn) {
	for _, spawn := range spawned {
		for _, s := range p.sources {
			if s.facts.SubAgent == spawn.SubAgent {
				s.Parent = cmp.Or(s.Parent, spawn.ToolUseID)
			}
		}
	}
}

// prepare completes a line's events with what only the file or the conversation knows.
func (p *pass) prepare(s *source, l line) []providers.Event {
	events := l.Events[:0]
	for _, event := range l.Events {
		switch e := event.(type) {
		case providers.Put:
			e.Entry.Time, e.Entry.ParentID = s.timeOf(e.Entry.Time), cmp.Or(e.Entry.ParentID, s.Parent)
			if e.Entry.Action == providers.Delegate {
				p.notes.Delegate = e.Entry.ToolUseID
			}
			s.Compacted = e.Entry.Code == providers.CodeCompacted || s.Compacted && e.Entry.Type != providers.Assistant
			if e.Entry.Type == providers.User {
				p.batch.prompt = cmp.Or(p.batch.prompt, e.Entry.Content)
			}
			event = e
		case providers.TurnEnded:
			e.Time, s.Damaged = s.timeOf(e.Time), false
			event = e
		case providers.Spent:
			e.Time = s.timeOf(e.Time)
			event = e
		case providers.Damaged:
			if s.Damaged {
				continue
			}
			s.Damaged = true
			event = providers.Put{Entry: providers.Entry{
				Type: providers.Error, Code: providers.CodeDamaged, Time: l.Time, ParentID: s.Parent,
				Content: s.row.Path + " has a line that cannot be read, so there may be a gap here. It was skipped:\n" + e.Text,
			}}
		}
		events = append(events, event)
	}
	return events
}
