package api

import (
	"context"

	"agentd/daemon/team/board"
	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
)

func boardRoutes(r *router) {
	handle(r, route.GetBoard, byID(r.Board.Settings))
	handle(r, route.UpdateBoard, withBody(r.Board.UpdateSettings))
	handleList(r, route.ListTasks, func(ctx context.Context, in *route.TaskQuery) ([]wire.Task, error) {
		return r.Board.Tasks(ctx, in.ID, in.Status...)
	})
	handle(r, route.AddTask, withBodyAsUser(r.Board.AddTask))
	handle(r, route.GetTask, byIDAsUser(r.Board.Task))
	handle(r, route.UpdateTask, withBodyAsUser(r.Board.UpdateTask))
	handleDelete(r, route.DeleteTask, r.Board.DeleteTask)

	handleList(r, route.ListNotes, func(ctx context.Context, in *route.NoteQuery) ([]wire.Note, error) {
		return r.Board.Notes(ctx, board.User(), in.ID, board.NoteFilter{Kind: in.Kind, Status: in.Status})
	})
	handle(r, route.AddNote, withBodyAsUser(r.Board.AddNote))
	handle(r, route.GetNote, byID(r.Board.Note))
	handle(r, route.UpdateNote, withBodyAsUser(r.Board.UpdateNote))
	handleDelete(r, route.DeleteNote, r.Board.DeleteNote)

	handleList(r, route.ListWorkers, byID(r.Board.Workers))
	handle(r, route.DismissWorker, byIDAsUser(r.Board.Leave))
	handleList(r, route.ListClaims, byID(r.Board.Claims))
	handleList(r, route.ClaimFiles, func(ctx context.Context, in *route.IDBody[wire.NewClaims]) ([]wire.Claim, error) {
		return r.Board.ClaimFiles(ctx, board.User(), in.ID, in.Body.Paths)
	})
	handleDelete(r, route.ReleaseClaim, r.Board.BreakClaim)

	handle(r, route.GetQueue, byID(r.Queue.Get))
	handle(r, route.UpdateQueue, withBody(r.Queue.Update))
	handle(r, route.GetReport, func(ctx context.Context, in *route.ProjectPeriod) (wire.Report, error) {
		return r.Report.Get(ctx, in.ID, in.Since)
	})
}
