package mcp

import (
	"time"

	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/wire/quote"
)

// A result takes up an agent's context, so a list has short items, and not too many.
const (
	excerptLength = 300
	noteLength    = 1000
	briefedItems  = 20
	defaultLimit  = 20
	maxLimit      = 200
)

type taskView struct {
	ID              string          `json:"id"`
	Title           string          `json:"title"`
	Description     string          `json:"description,omitempty"`
	Status          wire.TaskStatus `json:"status"`
	Reason          string          `json:"reason,omitempty"`
	Priority        int             `json:"priority"`
	EstimateMinutes int             `json:"estimate_minutes,omitempty"`
	DependsOn       []string        `json:"depends_on,omitempty"`
	BlockedBy       []string        `json:"blocked_by,omitempty"`
	Branch          string          `json:"branch,omitempty"`
	Assignee        string          `json:"assignee,omitempty"`
	Hint            string          `json:"hint,omitempty"`
}

func wholeTask(t wire.Task) taskView {
	v := taskView{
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

func shortTask(t wire.Task) taskView {
	t.Description, t.Reason = quote.Excerpt(t.Description, excerptLength), quote.Excerpt(t.Reason, excerptLength)
	return wholeTask(t)
}

type noteView struct {
	ID        string        `json:"id"`
	Kind      wire.NoteKind `json:"kind"`
	Content   string        `json:"content"`
	Status    string        `json:"status"`
	State     string        `json:"state,omitempty"`
	Severity  string        `json:"severity,omitempty"`
	File      string        `json:"file,omitempty"`
	For       string        `json:"for,omitempty"`
	Answer    string        `json:"answer,omitempty"`
	Author    string        `json:"author"`
	CreatedAt time.Time     `json:"created_at"`
}

func wholeNote(n wire.Note) noteView {
	v := noteView{
		ID: n.ID, Kind: n.Kind, Content: n.Content, Status: n.Status, State: n.State, Severity: n.Severity, File: n.File,
		Answer: n.Answer, Author: n.Author.Name, CreatedAt: n.CreatedAt.Truncate(time.Second),
	}
	if n.For != nil {
		v.For = n.For.Name
	}
	return v
}

func shortNote(n wire.Note) noteView {
	n.Content, n.Answer = quote.Excerpt(n.Content, noteLength), quote.Excerpt(n.Answer, noteLength)
	return wholeNote(n)
}

// each never returns nil, so that an empty list is [] and not null.
func each[T, V any](items []T, view func(T) V) []V {
	views := make([]V, len(items))
	for i, item := range items {
		views[i] = view(item)
	}
	return views
}

func mostUrgent(tasks []wire.Task) []taskView {
	return each(tasks[:min(len(tasks), briefedItems)], shortTask)
}

func newest(notes []wire.Note) []noteView {
	return each(notes[max(0, len(notes)-briefedItems):], shortNote)
}

// paging is the parameters of a list.
type paging struct {
	Limit  int `json:"limit,omitempty" jsonschema:"Default 20, max 200"`
	Offset int `json:"offset,omitempty"`
}

// checked applies the default limit and the greatest one.
func (p paging) checked() (paging, error) {
	if p.Limit < 0 || p.Offset < 0 {
		return p, problem.InvalidArguments.New("limit and offset cannot be negative; leave them out for the first page")
	}
	if p.Limit == 0 {
		p.Limit = defaultLimit
	}
	p.Limit = min(p.Limit, maxLimit)
	return p, nil
}

// page is a list's result. items starts at the offset, and has one more than the limit if there are more.
func page[V any](p paging, items []V) object {
	if len(items) <= p.Limit {
		return object{"items": items}
	}
	return object{"items": items[:p.Limit], "next_offset": p.Offset + p.Limit}
}
