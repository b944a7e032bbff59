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
	"agentd/daemon/wire/tool"
	"agentd/store"
	"agentd/xslices"
)

// In characters. A page stays below what the agents' own CLIs let a tool return.
const (
	pageLength  = 30_000
	entryLength = 4000
)

func storeRecord(ctx context.Context, c *call, projectID string, in tool.StoreInput) (tool.Record, error) {
	r, err := c.Board.AddRecord(ctx, c.by, projectID, in.NewRecord)
	return recordSummary(r), err
}

func recordSummary(r wire.Record) tool.Record {
	return tool.Record{
		ID: r.ID, Kind: "record", AgentID: r.AgentID, Author: r.Author.Name, Tags: r.Tags,
		Excerpt: quote.Excerpt(r.Content, excerptLength), CreatedAt: r.CreatedAt,
	}
}

func conversationSummary(s wire.Session) tool.Conversation {
	return tool.Conversation{
		ID: s.ID, Kind: "conversation", AgentID: s.Agent, Title: s.Title, Branch: s.Branch,
		Status: s.Status, EntryCount: s.EntryCount, CreatedAt: s.CreatedAt,
	}
}

func listHistory(ctx context.Context, c *call, projectID string, in tool.ListHistoryInput) (tool.Page[tool.Item], error) {
	p, errPage := checked(in.Paging)
	since, errSince := parseSince(in.Since)
	if err := cmp.Or(errPage, errSince); err != nil {
		return tool.Page[tool.Item]{}, err
	}
	found, err := c.Board.History(ctx, store.HistoryFilter{ProjectID: projectID, AgentID: in.AgentID, Since: since, Limit: p.Limit + 1, Offset: p.Offset})
	return page(p, xslices.Map(found, func(past board.Past) tool.Item {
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

func getHistory(ctx context.Context, c *call, in tool.GetHistoryInput) (tool.Item, error) {
	p, err := checked(in.Paging)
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
func recordPage(r wire.Record, offset int) tool.RecordPage {
	result, rest := tool.RecordPage{Record: recordSummary(r), Metadata: r.Metadata}, []rune(r.Content)
	rest = rest[min(offset, len(rest)):]
	if len(rest) > pageLength {
		rest, result.NextOffset = rest[:pageLength], offset+pageLength
	}
	result.Excerpt, result.Content = "", string(rest)
	return result
}

// conversationPage counts its offset in entries. One that is asked for alone may fill the page.
func (c *call) conversationPage(ctx context.Context, s wire.Session, p tool.Paging) (tool.ConversationPage, error) {
	next := min(p.Offset, s.EntryCount)
	entries, err := c.Sessions.ReadEntries(ctx, s.ID, view.Window{After: new(next - 1), Limit: p.Limit})
	views, room := []tool.Entry{}, pageLength
	for _, e := range entries {
		if room <= 0 {
			break
		}
		next = e.Index + 1
		if e.Undone {
			continue
		}
		text := cmp.Or(e.Content, e.Output, strings.Join(e.Chunks, ""), e.Command, e.Plan, string(e.Input), string(e.Outcome))
		text = quote.Excerpt(text, max(entryLength, pageLength/p.Limit))
		views, room = append(views, tool.Entry{Index: e.Index, Type: e.Type, Tool: e.Tool, Text: text}), room-len(text)
	}
	result := tool.ConversationPage{Conversation: conversationSummary(s), Entries: views}
	if next < s.EntryCount {
		result.NextOffset = next
	}
	return result, err
}

func searchHistory(ctx context.Context, c *call, projectID string, in tool.SearchInput) (tool.Found, error) {
	p, err := checked(in.Paging)
	if err != nil {
		return tool.Found{}, err
	}
	hits, err := c.Search.Search(ctx, search.Query{Text: in.Query, ProjectID: projectID, Limit: p.Limit + 1, Offset: p.Offset})
	if err != nil {
		return tool.Found{}, err
	}
	var result tool.Found
	result.Page = page(p, xslices.Map(hits, func(hit wire.SearchHit) tool.Hit {
		return tool.Hit{SessionID: hit.SessionID, Index: hit.Index, Type: hit.Type, Snippet: hit.Snippet, Title: hit.Title, Time: hit.Time}
	}))
	records, err := c.Board.SearchRecords(ctx, projectID, in.Query, p.Limit+1, p.Offset)
	if len(records) > p.Limit {
		records, result.NextOffset = records[:p.Limit], p.Offset+p.Limit
	}
	result.Records = xslices.Map(records, recordSummary)
	return result, err
}

func readCheckLog(ctx context.Context, c *call, projectID string, in tool.CheckLogInput) (wire.CheckLog, error) {
	if check, err := c.Workspace.StoredCheck(ctx, in.ID); err == nil && check.ProjectID != projectID {
		return wire.CheckLog{}, problem.UnknownCheck.New("the check %s is another project's", in.ID)
	}
	return c.Workspace.ReadCheckLog(ctx, in.ID, int64(in.Offset))
}
