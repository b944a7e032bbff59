package mcp

import (
	"context"

	"agentd/daemon/team/board"
	"agentd/daemon/wire"
	"agentd/daemon/wire/tool"
	"agentd/xslices"
)

func addTask(ctx context.Context, c *call, projectID string, in tool.AddTaskInput) (tool.Task, error) {
	t, err := c.Board.AddTask(ctx, c.by, projectID, wire.NewTask{
		Title: in.Title, Description: in.Description, Priority: in.Priority, EstimateMinutes: in.EstimateMinutes, DependsOn: in.DependsOn, Branch: in.Branch,
	})
	return shortTask(t), err
}

func listTasks(ctx context.Context, c *call, projectID string, in tool.ListTasksInput) (tool.Page[tool.Task], error) {
	p, err := checked(in.Paging)
	if err != nil {
		return tool.Page[tool.Task]{}, err
	}
	statuses := []wire.TaskStatus{in.Status}
	switch in.Status {
	case "":
		statuses = []wire.TaskStatus{wire.TaskPending, wire.TaskInProgress, wire.TaskInReview}
	case "all":
		statuses = nil
	}
	tasks, err := c.Board.Tasks(ctx, projectID, statuses...)
	tasks = board.ForAgents(tasks)
	return page(p, xslices.Map(tasks[min(p.Offset, len(tasks)):], shortTask)), err
}

func updateTask(ctx context.Context, c *call, in tool.UpdateTaskInput) (tool.Task, error) {
	t, err := c.Board.UpdateTask(ctx, c.by, in.TaskID, wire.TaskChange{
		Status: in.Status, Reason: in.Reason, Title: in.Title, Description: in.Description,
		Priority: in.Priority, EstimateMinutes: in.EstimateMinutes, DependsOn: in.DependsOn,
	})
	return wholeTask(t), err
}

func addNote(ctx context.Context, c *call, projectID string, in tool.AddNoteInput) (tool.Note, error) {
	n, err := c.Board.AddNote(ctx, c.by, projectID, in.NewNote)
	return shortNote(n), err
}

func resolveNote(ctx context.Context, c *call, in tool.ResolveNoteInput) (tool.Note, error) {
	n, err := c.Board.UpdateNote(ctx, c.by, in.NoteID, wire.NoteChange{Status: new(wire.NoteResolved), Answer: in.Answer, State: in.State})
	return shortNote(n), err
}
