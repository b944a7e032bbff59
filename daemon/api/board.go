package api

import (
	"context"

	"agentd/daemon/team/board"
	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
)

func taskRoutes(r *router) {
	handle(r, route.GetBoard, byID(r.Board.Settings))
	handle(r, route.UpdateBoard, withBody(r.Board.UpdateSettings))
	handleList(r, route.ListTasks, func(ctx context.Context, in *route.TaskQuery) ([]wire.Task, error) {
		return r.Board.Tasks(ctx, in.ID, in.Status...)
	})
	handle(r, route.AddTask, func(ctx context.Context, in *route.IDBody[wire.NewTask]) (wire.Task, error) {
		return r.Board.AddTask(ctx, board.User(), in.ID, in.Body)
	})
	handle(r, route.GetTask, func(ctx context.Context, in *route.ID) (wire.Task, error) {
		return r.Board.Task(ctx, board.User(), in.ID)
	})
	handle(r, route.UpdateTask, func(ctx context.Context, in *route.IDBody[wire.TaskChange]) (wire.Task, error) {
		return r.Board.UpdateTask(ctx, board.User(), in.ID, in.Body)
	})
	handleAction(r, route.DeleteTask, func(ctx context.Context, in *route.ID) error {
		return r.Board.DeleteTask(ctx, in.ID)
	})
}

func noteRoutes(r *router) {
	handleList(r, route.ListNotes, func(ctx context.Context, in *route.NoteQuery) ([]wire.Note, error) {
		return r.Board.Notes(ctx, board.User(), in.ID, board.NoteFilter{Kind: in.Kind, Status: in.Status})
	})
	handle(r, route.AddNote, func(ctx context.Context, in *route.IDBody[wire.NewNote]) (wire.Note, error) {
		return r.Board.AddNote(ctx, board.User(), in.ID, in.Body)
	})
	handle(r, route.GetNote, byID(r.Board.Note))
	handle(r, route.UpdateNote, func(ctx context.Context, in *route.IDBody[wire.NoteChange]) (wire.Note, error) {
		return r.Board.UpdateNote(ctx, board.User(), in.ID, in.Body)
	})
	handleAction(r, route.DeleteNote, func(ctx context.Context, in *route.ID) error {
		return r.Board.DeleteNote(ctx, in.ID)
	})
}

func workerRoutes(r *router) {
	handleList(r, route.ListWorkers, byID(r.Board.Workers))
	handle(r, route.DismissWorker, func(ctx context.Context, in *route.ID) (wire.Departure, error) {
		return r.Board.Leave(ctx, board.User(), in.ID)
	})
	handleList(r, route.ListClaims, byID(r.Board.Claims))
	handleList(r, route.ClaimFiles, func(ctx context.Context, in *route.IDBody[wire.NewClaims]) ([]wire.Claim, error) {
		return r.Board.ClaimFiles(ctx, board.User(), in.ID, in.Body.Paths)
	})
	handleAction(r, route.ReleaseClaim, func(ctx context.Context, in *route.ID) error {
		return r.Board.BreakClaim(ctx, in.ID)
	})
}
