package mcp

import (
	"context"

	"agentd/daemon/wire"
)

type addTaskInput struct {
	Title           string   `json:"title"`
	Description     string   `json:"description,omitempty"`
	Priority        *int     `json:"priority,omitempty" jsonschema:"1 is most urgent; default 3"`
	EstimateMinutes int      `json:"estimate_minutes,omitempty"`
	DependsOn       []string `json:"depends_on,omitempty" jsonschema:"Task ids"`
	Branch          string   `json:"branch,omitempty"`
	who
}

func addTask(ctx context.Context, c *call, in addTaskInput) (any, error) {
	projectID, err := c.project(ctx, "")
	if err != nil {
		return nil, err
	}
	t, err := c.Board.AddTask(ctx, c.by, projectID, wire.NewTask{
		Title: in.Title, Description: in.Description, Priority: in.Priority, EstimateMinutes: in.EstimateMinutes, DependsOn: in.DependsOn, Branch: in.Branch,
	})
	return shortTask(t), err
}

type listTasksInput struct {
	Status wire.TaskStatus `json:"status,omitempty" enum:"pending in_progress review done failed cancelled all"`
	paging
	who
}

func listTasks(ctx context.Context, c *call, in listTasksInput) (any, error) {
	projectID, err := c.project(ctx, "")
	if err != nil {
		return nil, err
	}
	p, err := in.checked()
	if err != nil {
		return nil, err
	}
	statuses := []wire.TaskStatus{in.Status}
	switch in.Status {
	case "":
		statuses = []wire.TaskStatus{wire.TaskPending, wire.TaskInProgress, wire.TaskInReview}
	case "all":
		statuses = nil
	}
	tasks, err := c.Board.Tasks(ctx, projectID, statuses...)
	return page(p, each(tasks[min(p.Offset, len(tasks)):], shortTask)), err
}

type updateTaskInput struct {
	TaskID          string           `json:"task_id"`
	Status          *wire.TaskStatus `json:"status,omitempty" enum:"pending in_progress review done failed cancelled"`
	Reason          *string          `json:"reason,omitempty"`
	Title           *string          `json:"title,omitempty"`
	Description     *string          `json:"description,omitempty"`
	Priority        *int             `json:"priority,omitempty"`
	EstimateMinutes *int             `json:"estimate_minutes,omitempty"`
	DependsOn       *[]string        `json:"depends_on,omitempty"`
	who
}

func updateTask(ctx context.Context, c *call, in updateTaskInput) (any, error) {
	t, err := c.Board.UpdateTask(ctx, c.by, in.TaskID, wire.TaskChange{
		Status: in.Status, Reason: in.Reason, Title: in.Title, Description: in.Description,
		Priority: in.Priority, EstimateMinutes: in.EstimateMinutes, DependsOn: in.DependsOn,
	})
	return wholeTask(t), err
}

type addNoteInput struct {
	Kind      wire.NoteKind `json:"kind" enum:"decision blocker idea finding progress question request deployment"`
	Content   string        `json:"content"`
	Severity  string        `json:"severity,omitempty" enum:"low medium high critical"`
	File      string        `json:"file,omitempty"`
	ForWorker string        `json:"for_worker,omitempty" jsonschema:"Persona or id of its only reader"`
	who
}

func addNote(ctx context.Context, c *call, in addNoteInput) (any, error) {
	projectID, err := c.project(ctx, "")
	if err != nil {
		return nil, err
	}
	n, err := c.Board.AddNote(ctx, c.by, projectID, wire.NewNote{Kind: in.Kind, Content: in.Content, Severity: in.Severity, File: in.File, ForWorker: in.ForWorker})
	return shortNote(n), err
}

type resolveNoteInput struct {
	NoteID string  `json:"note_id"`
	Answer *string `json:"answer,omitempty"`
	State  *string `json:"state,omitempty" enum:"validating ready deploying deployed failed"`
	who
}

func resolveNote(ctx context.Context, c *call, in resolveNoteInput) (any, error) {
	n, err := c.Board.UpdateNote(ctx, c.by, in.NoteID, wire.NoteChange{Status: new(wire.NoteResolved), Answer: in.Answer, State: in.State})
	return shortNote(n), err
}
