package mcp

import (
	"context"
	"fmt"

	"agentd/daemon/team/board"
	"agentd/daemon/wire"
	"agentd/daemon/wire/tool"
	"agentd/xslices"
)

func startWorkSession(ctx context.Context, c *call, in tool.StartInput) (tool.Briefing, error) {
	if in.Project == "" && in.WorkerID != "" {
		if err := c.identify(ctx, in.WorkerID); err != nil {
			return tool.Briefing{}, err
		}
		in.Project = c.by.ProjectID
	}
	project, err := c.Board.FindProject(ctx, c.caller, in.Project)
	if err != nil {
		return tool.Briefing{}, err
	}
	w, err := c.Board.Join(ctx, c.caller, board.Arrival{ProjectID: project.ID, Role: in.Role, Model: in.Model, Client: c.client, WorkerID: in.WorkerID})
	if err != nil {
		return tool.Briefing{}, err
	}
	b, err := c.Board.Brief(ctx, w.Actor(), in.Mode == "full")
	if err != nil {
		return tool.Briefing{}, err
	}
	tasks, notes := b.FromUser()
	open, inReview := b.TasksWith(wire.TaskPending, wire.TaskInProgress), b.TasksWith(wire.TaskInReview)
	result := tool.Briefing{
		Status: statusOf(w, b), Project: tool.Project{ID: project.ID, Name: project.Name, Path: project.Path},
		Goal: b.Settings.Goal, Instructions: b.Settings.Instructions,
		Counts: tool.Counts{
			OpenTasks: len(open), TasksInReview: len(inReview), NewFromUser: len(tasks) + len(notes),
			ByKind: byKind(b, func(notes []wire.Note) int { return len(notes) }),
		},
	}
	if in.Mode == "full" {
		result.Board = &tool.Board{
			OpenTasks: mostUrgent(open), TasksInReview: mostUrgent(inReview), ByKind: byKind(b, newest),
			NewFromUser: tool.FromUser{Tasks: mostUrgent(tasks), Notes: newest(notes)},
		}
		if deployments := b.OpenNotes(wire.NoteDeployment); len(deployments) > 0 {
			result.ActiveDeployment = new(shortNote(deployments[0]))
		}
	}
	return result, nil
}

func statusOf(w wire.Worker, b board.Briefing) tool.Status {
	return tool.Status{WorkerID: w.ID, Persona: w.Persona, NextAction: nextAction(b), NotesForYou: newest(b.Mail()), Answers: newest(b.Answers())}
}

func byKind[T any](b board.Briefing, view func([]wire.Note) T) tool.ByKind[T] {
	of := func(kind wire.NoteKind) T { return view(b.OpenNotes(kind)) }
	return tool.ByKind[T]{
		Blockers: of(wire.NoteBlocker), Decisions: of(wire.NoteDecision), Progress: of(wire.NoteProgress), Ideas: of(wire.NoteIdea),
		Findings: of(wire.NoteFinding), Questions: of(wire.NoteQuestion), Requests: of(wire.NoteRequest),
	}
}

// nextAction is nil if there is nothing to do.
func nextAction(b board.Briefing) *tool.NextAction {
	if question := b.Question(); question != nil {
		return &tool.NextAction{Type: "question", Note: new(wholeNote(*question)), Hint: "Answer the user with resolve_note."}
	}
	if task := b.NextTask(); task != nil {
		hint := "Claim it with update_task and the status in_progress."
		if task.Status == wire.TaskInProgress {
			hint = "It is yours; go on with it."
		}
		return &tool.NextAction{Type: "task", Task: new(wholeTask(*task)), Hint: hint}
	}
	if activity := b.Settings.FallbackActivity; activity != "" {
		return &tool.NextAction{Type: "fallback", Activity: activity}
	}
	return nil
}

func heartbeat(ctx context.Context, c *call, in tool.HeartbeatInput) (tool.Status, error) {
	w, err := c.Board.Heartbeat(ctx, c.caller, in.WorkerID, in.Activity)
	if err != nil {
		return tool.Status{}, err
	}
	b, err := c.Board.Brief(ctx, w.Actor(), false)
	if err != nil {
		return tool.Status{}, err
	}
	claims, err := c.Board.Claims(ctx, w.ProjectID)
	result := statusOf(w, b)
	result.Warnings = trespasses(claims, w)
	return result, err
}

// trespasses tells both sides of an edit to a claimed file.
func trespasses(claims []wire.Claim, w wire.Worker) (warnings []string) {
	for _, claim := range claims {
		for _, edit := range claim.Edits {
			if claim.Holder.WorkerID == w.ID {
				warnings = append(warnings, fmt.Sprintf("%s has edited %s, which you hold.", edit.Name, edit.Path))
			} else if edit.SessionID == w.SessionID {
				warnings = append(warnings, fmt.Sprintf("You have edited %s, which %s holds.", edit.Path, claim.Holder.Name))
			}
		}
	}
	return warnings
}

func listWorkers(ctx context.Context, c *call, projectID string, _ tool.Caller) (wire.List[wire.Presence], error) {
	workers, err := c.Board.Workers(ctx, projectID)
	return wire.List[wire.Presence]{Items: workers}, err
}

func endWorkSession(ctx context.Context, c *call, _ tool.Caller) (wire.Departure, error) {
	return c.Board.Leave(ctx, c.by, c.by.WorkerID)
}

func claimFiles(ctx context.Context, c *call, projectID string, in tool.ClaimInput) (tool.Held, error) {
	held, err := c.Board.ClaimFiles(ctx, c.by, projectID, in.Paths)
	return tool.Held{Paths: xslices.Map(held, func(claim wire.Claim) string { return claim.Path })}, err
}

func releaseFiles(ctx context.Context, c *call, projectID string, in tool.ReleaseInput) (tool.Released, error) {
	released, err := c.Board.ReleaseFiles(ctx, c.by, projectID, in.Paths)
	return tool.Released{Paths: released}, err
}
