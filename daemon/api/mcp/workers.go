package mcp

import (
	"context"
	"fmt"

	"agentd/daemon/team/board"
	"agentd/daemon/wire"
)

type startInput struct {
	Project  string `json:"project,omitempty" jsonschema:"Id, path or git URL; yours by default"`
	Role     string `json:"role,omitempty"`
	Model    string `json:"model,omitempty"`
	Mode     string `json:"mode,omitempty" enum:"lite full" jsonschema:"full adds the tasks and notes"`
	WorkerID string `json:"worker_id,omitempty" jsonschema:"To stay the same worker"`
}

func startWorkSession(ctx context.Context, c *call, in startInput) (any, error) {
	if in.Project == "" && in.WorkerID != "" {
		if err := c.identify(ctx, in.WorkerID); err != nil {
			return nil, err
		}
		in.Project = c.by.ProjectID
	}
	project, err := c.Board.FindProject(ctx, c.caller, in.Project)
	if err != nil {
		return nil, err
	}
	w, err := c.Board.Join(ctx, c.caller, board.Arrival{ProjectID: project.ID, Role: in.Role, Model: in.Model, Client: c.client, WorkerID: in.WorkerID})
	if err != nil {
		return nil, err
	}
	b, err := c.Board.Brief(ctx, w.Actor(), in.Mode == "full")
	if err != nil {
		return nil, err
	}
	result := object{
		"worker_id": w.ID, "persona": w.Persona, "project": object{"id": project.ID, "name": project.Name, "path": project.Path},
		"goal": b.Settings.Goal, "instructions": b.Settings.Instructions, "next_action": nextAction(b), "counts": counts(b),
	}
	addMail(result, b)
	if in.Mode == "full" {
		addBoard(result, b)
	}
	return result, nil
}

// nextAction is nil if there is nothing to do.
func nextAction(b board.Briefing) object {
	if question := b.Question(); question != nil {
		return object{"type": "question", "note": wholeNote(*question), "hint": "Answer the user with resolve_note."}
	}
	if task := b.NextTask(); task != nil {
		hint := "Claim it with update_task and the status in_progress."
		if task.Status == wire.TaskInProgress {
			hint = "It is yours; go on with it."
		}
		return object{"type": "task", "task": wholeTask(*task), "hint": hint}
	}
	if activity := b.Settings.FallbackActivity; activity != "" {
		return object{"type": "fallback", "activity": activity}
	}
	return nil
}

// sections names the lists of a full briefing by the kind of note in them.
func sections() map[wire.NoteKind]string {
	return map[wire.NoteKind]string{
		wire.NoteBlocker: "blockers", wire.NoteDecision: "recent_decisions", wire.NoteProgress: "recent_progress", wire.NoteIdea: "ideas",
		wire.NoteFinding: "findings", wire.NoteQuestion: "questions", wire.NoteRequest: "requests",
	}
}

func counts(b board.Briefing) map[string]int {
	tasks, notes := b.FromUser()
	counted := map[string]int{
		"open_tasks": len(b.TasksWith(wire.TaskPending, wire.TaskInProgress)), "tasks_in_review": len(b.TasksWith(wire.TaskInReview)),
		"new_from_user": len(tasks) + len(notes),
	}
	for kind, name := range sections() {
		counted[name] = len(b.OpenNotes(kind))
	}
	return counted
}

func addBoard(result object, b board.Briefing) {
	tasks, notes := b.FromUser()
	result["new_from_user"] = object{"tasks": mostUrgent(tasks), "notes": newest(notes)}
	result["open_tasks"] = mostUrgent(b.TasksWith(wire.TaskPending, wire.TaskInProgress))
	result["tasks_in_review"] = mostUrgent(b.TasksWith(wire.TaskInReview))
	for kind, name := range sections() {
		result[name] = newest(b.OpenNotes(kind))
	}
	result["active_deployment"] = nil
	if deployments := b.OpenNotes(wire.NoteDeployment); len(deployments) > 0 {
		result["active_deployment"] = shortNote(deployments[0])
	}
}

func addMail(result object, b board.Briefing) {
	for name, notes := range map[string][]wire.Note{"notes_for_you": b.Mail(), "answers": b.Answers()} {
		if len(notes) > 0 {
			result[name] = newest(notes)
		}
	}
}

type heartbeatInput struct {
	Activity *string `json:"activity,omitempty"`
	WorkerID string  `json:"worker_id,omitempty"`
}

func heartbeat(ctx context.Context, c *call, in heartbeatInput) (any, error) {
	w, err := c.Board.Heartbeat(ctx, c.caller, in.WorkerID, in.Activity)
	if err != nil {
		return nil, err
	}
	b, err := c.Board.Brief(ctx, w.Actor(), false)
	if err != nil {
		return nil, err
	}
	result := object{"worker_id": w.ID, "persona": w.Persona, "next_action": nextAction(b)}
	addMail(result, b)
	claims, err := c.Board.Claims(ctx, w.ProjectID)
	if warnings := trespasses(claims, w); len(warnings) > 0 {
		result["warnings"] = warnings
	}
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

func listWorkers(ctx context.Context, c *call, _ who) (any, error) {
	projectID, err := c.project(ctx, "")
	if err != nil {
		return nil, err
	}
	workers, err := c.Board.Workers(ctx, projectID)
	return object{"items": workers}, err
}

func endWorkSession(ctx context.Context, c *call, _ who) (any, error) {
	return c.Board.Leave(ctx, c.by, c.by.WorkerID)
}

type claimInput struct {
	Paths []string `json:"paths" jsonschema:"Files, folders or globs, from the repository's top"`
	who
}

func claimFiles(ctx context.Context, c *call, in claimInput) (any, error) {
	projectID, err := c.project(ctx, "")
	if err != nil {
		return nil, err
	}
	held, err := c.Board.ClaimFiles(ctx, c.by, projectID, in.Paths)
	return object{"held": each(held, func(claim wire.Claim) string { return claim.Path })}, err
}

type releaseInput struct {
	Paths []string `json:"paths,omitempty"`
	who
}

func releaseFiles(ctx context.Context, c *call, in releaseInput) (any, error) {
	projectID, err := c.project(ctx, "")
	if err != nil {
		return nil, err
	}
	released, err := c.Board.ReleaseFiles(ctx, c.by, projectID, in.Paths)
	return object{"released": released}, err
}
