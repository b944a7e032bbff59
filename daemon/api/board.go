package api

import (
	"context"

	"agentd/daemon/team/board"
	"agentd/daemon/wire"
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
	ID     string            `path:"id"`
	Status []wire.TaskStatus `query:"status" doc:"One or more, separated by commas"`
}

type listNotesInput struct {
	ID     string        `path:"id"`
	Kind   wire.NoteKind `query:"kind" enum:"decision,blocker,idea,finding,progress,question,request,deployment"`
	Status string        `query:"status" enum:"open,resolved"`
}

func taskRoutes(r *router) {
	route(r, "GET /projects/{id}/board", "getBoard", "Get a project's goal, instructions and team settings",
		func(ctx context.Context, in *projectInput) (*reply[wire.Board], error) {
			return respond(r.Board.Settings(ctx, in.ID))
		})
	route(r, "PATCH /projects/{id}/board", "updateBoard", "Change a project's goal, instructions or team settings",
		func(ctx context.Context, in *boardBody[wire.BoardChange]) (*reply[wire.Board], error) {
			return respond(r.Board.UpdateSettings(ctx, in.ID, in.Body))
		})
	route(r, "GET /projects/{id}/tasks", "listTasks", "List a project's tasks, the most urgent first",
		func(ctx context.Context, in *listTasksInput) (*reply[wire.List[wire.Task]], error) {
			return respondList(r.Board.Tasks(ctx, in.ID, in.Status...))
		})
	route(r, "POST /projects/{id}/tasks", "addTask", "Add a task",
		func(ctx context.Context, in *boardBody[wire.NewTask]) (*reply[wire.Task], error) {
			return respond(r.Board.AddTask(ctx, board.User(), in.ID, in.Body))
		}, status(201))
	route(r, "GET /tasks/{id}", "getTask", "Get a task",
		func(ctx context.Context, in *boardItemInput) (*reply[wire.Task], error) {
			return respond(r.Board.Task(ctx, board.User(), in.ID))
		})
	route(r, "PATCH /tasks/{id}", "updateTask", "Edit, claim, accept, send back or cancel a task",
		func(ctx context.Context, in *boardBody[wire.TaskChange]) (*reply[wire.Task], error) {
			return respond(r.Board.UpdateTask(ctx, board.User(), in.ID, in.Body))
		})
	route(r, "DELETE /tasks/{id}", "deleteTask", "Delete a task",
		func(ctx context.Context, in *boardItemInput) (*none, error) {
			return nil, r.Board.DeleteTask(ctx, in.ID)
		})
}

func noteRoutes(r *router) {
	route(r, "GET /projects/{id}/notes", "listNotes", "List a project's notes, oldest first",
		func(ctx context.Context, in *listNotesInput) (*reply[wire.List[wire.Note]], error) {
			return respondList(r.Board.Notes(ctx, board.User(), in.ID, board.NoteFilter{Kind: in.Kind, Status: in.Status}))
		})
	route(r, "POST /projects/{id}/notes", "addNote", "Add a note",
		func(ctx context.Context, in *boardBody[wire.NewNote]) (*reply[wire.Note], error) {
			return respond(r.Board.AddNote(ctx, board.User(), in.ID, in.Body))
		}, status(201))
	route(r, "GET /notes/{id}", "getNote", "Get a note",
		func(ctx context.Context, in *boardItemInput) (*reply[wire.Note], error) {
			return respond(r.Board.Note(ctx, in.ID))
		})
	route(r, "PATCH /notes/{id}", "updateNote", "Edit, answer, resolve or reopen a note, or advance a deployment",
		func(ctx context.Context, in *boardBody[wire.NoteChange]) (*reply[wire.Note], error) {
			return respond(r.Board.UpdateNote(ctx, board.User(), in.ID, in.Body))
		})
	route(r, "DELETE /notes/{id}", "deleteNote", "Delete a note",
		func(ctx context.Context, in *boardItemInput) (*none, error) {
			return nil, r.Board.DeleteNote(ctx, in.ID)
		})
}

func workerRoutes(r *router) {
	route(r, "GET /projects/{id}/workers", "listWorkers", "List who is at work in a project, and what they hold",
		func(ctx context.Context, in *projectInput) (*reply[wire.List[wire.Presence]], error) {
			return respondList(r.Board.Workers(ctx, in.ID))
		})
	route(r, "DELETE /workers/{id}", "dismissWorker", "End a worker's work session, which releases its tasks and claims",
		func(ctx context.Context, in *boardItemInput) (*reply[wire.Departure], error) {
			return respond(r.Board.Leave(ctx, board.User(), in.ID))
		})
	route(r, "GET /projects/{id}/claims", "listClaims", "List a project's claimed files",
		func(ctx context.Context, in *projectInput) (*reply[wire.List[wire.Claim]], error) {
			return respondList(r.Board.Claims(ctx, in.ID))
		})
	route(r, "POST /projects/{id}/claims", "claimFiles", "Claim files for the user, all or none, and list what the user holds",
		func(ctx context.Context, in *boardBody[wire.NewClaims]) (*reply[wire.List[wire.Claim]], error) {
			return respondList(r.Board.ClaimFiles(ctx, board.User(), in.ID, in.Body.Paths))
		}, status(201))
	route(r, "DELETE /claims/{id}", "releaseClaim", "End a claim, whoever holds it",
		func(ctx context.Context, in *boardItemInput) (*none, error) {
			return nil, r.Board.BreakClaim(ctx, in.ID)
		})
}
