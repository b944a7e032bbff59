package mcp

import (
	"cmp"
	"context"
	"strings"
	"time"

	"agentd/daemon/history/search"
	"agentd/daemon/session/view"
	"agentd/daemon/team/board"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/wire/quote"
	"agentd/providers"
	"agentd/store"
)

// In characters. A page stays below what the agents' own CLIs let a tool return.
const (
	pageLength  = 30_000
	entryLength = 4000
)

type storeInput struct {
	Content  string   `json:"content"`
	AgentID  string   `json:"agent_id,omitempty" jsonschema:"Any name to list it by"`
	Tags     []string `json:"tags,omitempty"`
	Metadata object   `json:"metadata,omitempty"`
	who
}

func storeRecord(ctx context.Context, c *call, in storeInput) (any, error) {
	projectID, err := c.project(ctx, "")
	if err != nil {
		return nil, err
	}
	r, err := c.Board.AddRecord(ctx, c.by, projectID, wire.NewRecord{Content: in.Content, AgentID: in.AgentID, Tags: in.Tags, Metadata: in.Metadata})
	return recordSummary(r), err
}

func recordSummary(r wire.Record) object {
	return object{
		"id": r.ID, "kind": "record", "agent_id": r.AgentID, "author": r.Author.Name, "tags": r.Tags,
		"excerpt": quote.Excerpt(r.Content, excerptLength), "created_at": r.CreatedAt,
	}
}

func conversationSummary(s wire.Session) object {
	return object{
		"id": s.ID, "kind": "conversation", "agent_id": s.Agent, "title": s.Title, "branch": s.Branch,
		"status": s.Status, "entry_count": s.EntryCount, "created_at": s.CreatedAt,
	}
}

type listHistoryInput struct {
	AgentID string `json:"agent_id,omitempty"`
	Since   string `json:"since,omitempty" jsonschema:"A date or RFC 3339 time"`
	paging
	who
}

func listHistory(ctx context.Context, c *call, in listHistoryInput) (any, error) {
	projectID, errProject := c.project(ctx, "")
	p, errPage := in.checked()
	since, errSince := parseSince(in.Since)
	if err := cmp.Or(errProject, errPage, errSince); err != nil {
		return nil, err
	}
	found, err := c.Board.History(ctx, store.HistoryFilter{ProjectID: projectID, AgentID: in.AgentID, Since: since, Limit: p.Limit + 1, Offset: p.Offset})
	return page(p, each(found, func(past board.Past) object {
		if past.Record != nil {
			return recordSummary(*past.Record)
		}
		return conversationSummary(past.Session)
	})), err
}

func parseSince(text string) (time.Time, error) {
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", time.DateOnly} {
		if since, err := time.ParseInLocation(layout, text, time.Local); err == nil || text == "" {
			return since, nil
		}
	}
	return time.Time{}, problem.InvalidSince.New("%q is no time; write it as 2026-03-01 or 2026-03-01T09:00:00Z", quote.Excerpt(text, 100))
}

type getHistoryInput struct {
	ID string `json:"id" jsonschema:"Also of a task or note"`
	paging
	who
}

func getHistory(ctx context.Context, c *call, in getHistoryInput) (any, error) {
	p, err := in.checked()
	if err != nil {
		return nil, err
	}
	found, err := c.Board.Lookup(ctx, c.by, in.ID)
	switch found := found.(type) {
	case wire.Task:
		return wholeTask(found), err
	case wire.Note:
		return wholeNote(found), err
	case wire.Record:
		return recordPage(found, p.Offset), err
	case wire.Session:
		return c.conversationPage(ctx, found, p)
	}
	return nil, err
}

// recordPage counts its offset in characters.
func recordPage(r wire.Record, offset int) object {
	result, rest := recordSummary(r), []rune(r.Content)
	rest = rest[min(offset, len(rest)):]
	if len(rest) > pageLength {
		rest, result["next_offset"] = rest[:pageLength], offset+pageLength
	}
	delete(result, "excerpt")
	result["content"], result["metadata"] = string(rest), r.Metadata
	return result
}

type entryView struct {
	Index int                 `json:"index"`
	Type  providers.EntryType `json:"type"`
	Tool  string              `json:"tool,omitempty"`
	Text  string              `json:"text,omitempty"`
}

// conversationPage counts its offset in entries. One that is asked for alone may fill the page.
func (c *call) conversationPage(ctx context.Context, s wire.Session, p paging) (any, error) {
	next := min(p.Offset, s.EntryCount)
	entries, err := c.Sessions.ReadEntries(ctx, s.ID, view.Window{After: new(next - 1), Limit: p.Limit})
	views, room := []entryView{}, pageLength
	for _, e := range entries {
		if room <= 0 {
			break
		}
		if next = e.Index + 1; e.Undone {
			continue
		}
		text := cmp.Or(e.Content, e.Output, strings.Join(e.Chunks, ""), e.Command, e.Plan, string(e.Input), string(e.Outcome))
		text = quote.Excerpt(text, max(entryLength, pageLength/p.Limit))
		views, room = append(views, entryView{e.Index, e.Type, e.Tool, text}), room-len(text)
	}
	result := conversationSummary(s)
	if result["entries"] = views; next < s.EntryCount {
		result["next_offset"] = next
	}
	return result, err
}

type searchInput struct {
	Query string `json:"query"`
	paging
	who
}

func searchHistory(ctx context.Context, c *call, in searchInput) (any, error) {
	projectID, errProject := c.project(ctx, "")
	p, errPage := in.checked()
	if err := cmp.Or(errProject, errPage); err != nil {
		return nil, err
	}
	hits, err := c.Search.Search(ctx, search.Query{Text: in.Query, ProjectID: projectID, Limit: p.Limit + 1, Offset: p.Offset})
	if err != nil {
		return nil, err
	}
	result := page(p, each(hits, func(hit wire.SearchHit) object {
		return object{"session_id": hit.SessionID, "index": hit.Index, "type": hit.Type, "snippet": hit.Snippet, "title": hit.Title, "time": hit.Time}
	}))
	records, err := c.Board.SearchRecords(ctx, projectID, in.Query, p.Limit+1, p.Offset)
	if len(records) > p.Limit {
		records, result["next_offset"] = records[:p.Limit], p.Offset+p.Limit
	}
	result["records"] = each(records, recordSummary)
	return result, err
}
