package mcp

import (
	"cmp"
	"time"

	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/wire/quote"
	"agentd/daemon/wire/tool"
	"agentd/xslices"
)

// A result takes up an agent's context, so a list has short items, and not too many.
const (
	excerptLength = 300
	noteLength    = 1000
	briefedItems  = 20
	defaultLimit  = 20
	maxLimit      = 200
)

func wholeTask(t wire.Task) tool.Task {
	v := tool.Task{
		ID: t.ID, Title: t.Title, Description: t.Description, Status: t.Status, Reason: t.Reason, Priority: t.Priority,
		EstimateMinutes: t.EstimateMinutes, DependsOn: t.DependsOn, BlockedBy: t.BlockedBy, Branch: t.Branch,
	}
	if t.Assignee != nil {
		v.Assignee = t.Assignee.Name
	}
	if t.MarkedDone {
		v.Hint = "Marked done. It counts once the turn has ended and the project's check has passed."
	}
	return v
}

func shortTask(t wire.Task) tool.Task {
	t.Description, t.Reason = quote.Excerpt(t.Description, excerptLength), quote.Excerpt(t.Reason, excerptLength)
	return wholeTask(t)
}

func wholeNote(n wire.Note) tool.Note {
	v := tool.Note{
		ID: n.ID, Kind: n.Kind, Content: n.Content, Status: n.Status, State: n.State, Severity: n.Severity, File: n.File,
		Answer: n.Answer, Author: n.Author.Name, CreatedAt: n.CreatedAt.Truncate(time.Second),
	}
	if n.For != nil {
		v.For = n.For.Name
	}
	return v
}

func shortNote(n wire.Note) tool.Note {
	n.Content, n.Answer = quote.Excerpt(n.Content, noteLength), quote.Excerpt(n.Answer, noteLength)
	return wholeNote(n)
}

func mostUrgent(tasks []wire.Task) []tool.Task {
	return xslices.Map(tasks[:min(len(tasks), briefedItems)], shortTask)
}

func newest(notes []wire.Note) []tool.Note {
	return xslices.Map(notes[max(0, len(notes)-briefedItems):], shortNote)
}

// checked applies the default limit and the greatest one.
func checked(p tool.Paging) (tool.Paging, error) {
	if p.Limit < 0 || p.Offset < 0 {
		return p, problem.InvalidArguments.New("limit and offset cannot be negative; leave them out for the first page")
	}
	p.Limit = min(cmp.Or(p.Limit, defaultLimit), maxLimit)
	return p, nil
}

// page is a list's result. items starts at the offset, and has one more than the limit if there are more.
func page[V any](p tool.Paging, items []V) tool.Page[V] {
	if len(items) <= p.Limit {
		return tool.Page[V]{Items: items}
	}
	return tool.Page[V]{Items: items[:p.Limit], NextOffset: p.Offset + p.Limit}
}
