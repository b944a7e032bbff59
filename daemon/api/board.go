package api

import (
	"context"

	"agentd/daemon/team/board"
)

// boardItemInput names a thing by the id in its path.
type boardItemInput struct {
	ID string `path:"id"`
}

// boardBody is that with a body.
type boardBody[T any] struct {
	ID   string `path:"id"`
	Body T
}

type listTasksInput struct {
	ID     string             `path:"id"`
	Status []board.TaskStatus `query:"status" doc:"One or more, separated by commas"`
}

type listNotesInput struct {
	ID     string         `path:"id"`
	Kind   board.NoteKind `query:"kind" enum:"decision,blocker,idea,finding,progress,question,request,deployment"`
	Status string         `query:"status" enum:"open,resolved"`
}

// NewClaims names files to claim for the user.
type NewClaims struct {
	Paths []string `json:"paths" doc:"Files, folders or globs, from the top of the repository"`
}

func taskRoutes(r *router) {
	route(r, "GET /projects/{id}/board", "getBoard", "Get a project's goal, instructions and team settings",
		func(ctx context.Context, in *projectInput) (*reply[board.Settings], error) {
			return respond(r.Board.Settings(ctx, in.ID))
		})
	route(r, "PATCH /projects/{id}/board", "updateBoard", "Change a project's goal, instructions or team settings",
		func(ctx context.Context, in *boardBody[board.SettingsChange]) (*reply[board.Settings], error) {
			return respond(r.Board.UpdateSettings(ctx, in.ID, in.Body))
		})
	route(r, "GET /projects/{id}/tasks", "listTasks", "List a project's tasks, the most urgent first",
		func(ctx context.Context, in *listTasksInput) (*reply[List[board.Task]], error) {
			return respondList(r.Board.Tasks(ctx, in.ID, in.Status...))
		})
	route(r, "POST /projects/{id}/tasks", "addTask", "Add a task",
		func(ctx context.Context, in *boardBody[board.NewTask]) (*reply[board.Task], error) {
			return respond(r.Board.AddTask(ctx, board.User(), in.ID, in.Body))
		}, status(201))
	route(r, "GET /tasks/{id}", "getTask", "Get a task",
		func(ctx context.Context, in *boardItemInput) (*reply[board.Task], error) {
			return respond(r.Board.Task(ctx, board.User(), in.ID))
		})
	route(r, "PATCH /tasks/{id}", "updateTask", "Edit, claim, accept, send back or cancel a task",
		func(ctx context.Context, in *boardBody[board.TaskChange]) (*reply[board.Task], error) {
			return respond(r.Board.UpdateTask(ctx, board.User(), in.ID, in.Body))
		})
	route(r, "DELETE /tasks/{id}", "deleteTask", "Delete a task",
		func(ctx context.Context, in *boardItemInput) (*none, error) {
			return nil, r.Board.DeleteTask(ctx, in.ID)
		})
}

func noteRoutes(r *router) {
	route(r, "GET /projects/{id}/notes", "listNotes", "List a project's notes, oldest first",
		func(ctx context.Context, in *listNotesInput) (*reply[List[board.Note]], error) {
			return respondList(r.Board.Notes(ctx, board.User(), in.ID, board.NoteFilter{Kind: in.Kind, Status: in.Status}))
		})
	route(r, "POST /projects/{id}/notes", "addNote", "Add a note",
		func(ctx context.Context, in *boardBody[board.NewNote]) (*reply[board.Note], error) {
			return respond(r.Board.AddNote(ctx, board.User(), in.ID, in.Body))
		}, status(201))
	route(r, "GET /notes/{id}", "getNote", "Get a note",
		func(ctx context.Context, in *boardItemInput) (*reply[board.Note], error) {
			return respond(r.Board.Note(ctx, in.ID))
		})
	route(r, "PATCH /notes/{id}", "updateNote", "Edit, answer, resolve or reopen a note, or advance a deployment",
		func(ctx context.Context, in *boardBody[board.NoteChange]) (*reply[board.Note], error) {
			return respond(r.Board.UpdateNote(ctx, board.User(), in.ID, in.Body))
		})
	route(r, "DELETE /notes/{id}", "deleteNote", "Delete a note",
		func(ctx context.Context, in *boardItemInput) (*none, error) {
			return nil, r.Board.DeleteNote(ctx, in.ID)
		})
}

func workerRoutes(r *router) {
	route(r, "GET /projects/{id}/workers", "listWorkers", "List who is at work in a project, and what they hold",
		func(ctx context.Context, in *projectInput) (*reply[List[board.Presence]], error) {
			return respondList(r.Board.Workers(ctx, in.ID))
		})
	route(r, "DELETE /workers/{id}", "dismissWorker", "End a worker's work session, which releases its tasks and claims",
		func(ctx context.Context, in *boardItemInput) (*reply[board.Departure], error) {
			return respond(r.Board.Leave(ctx, board.User(), in.ID))
		})
	route(r, "GET /projects/{id}/claims", "listClaims", "List a project's claimed files",
		func(ctx context.Context, in *projectInput) (*reply[List[board.Claim]], error) {
			return respondList(r.Board.Claims(ctx, in.ID))
		})
	route(r, "POST /projects/{id}/claims", "claimFiles", "Claim files for the user, all or none, and list what the user holds",
		func(ctx context.Context, in *boardBody[NewClaims]) (*reply[List[board.Claim]], error) {
			return respondList(r.Board.ClaimFiles(ctx, board.User(), in.ID, in.Body.Paths))
		}, status(201))
	route(r, "DELETE /claims/{id}", "releaseClaim", "End a claim, whoever holds it",
		func(ctx context.Context, in *boardItemInput) (*none, error) {
			return nil, r.Board.BreakClaim(ctx, in.ID)
		})
}
