package api

import (
	"context"
	"net/http"

	"agentd/daemon/review"
	"agentd/daemon/wire"
)

type diffQuery struct {
	SessionPath
	Turn     optionalInt `query:"turn" minimum:"0" doc:"The index of a turn's user entry, or of any entry of an ended turn: only that turn's changes"`
	Path     string      `query:"path" doc:"One file or folder, with a higher limit on its patch"`
	Pathspec []string    `query:"pathspec,explode" maxItems:"1000" doc:"Only the files that these name, as git takes them at the top of the checkout"`
	Context  int         `query:"context" minimum:"0" maximum:"100000" default:"3" doc:"Lines around each change"`
	Summary  bool        `query:"summary" doc:"Leave the patches out"`
}

func (q *diffQuery) request() review.DiffRequest {
	request := review.DiffRequest{Path: q.Path, Pathspecs: q.Pathspec, Context: q.Context, Summary: q.Summary}
	if q.Turn.set {
		request.Turn = &q.Turn.value
	}
	return request
}

// sessionCall is the input of a route that does something to a session.
type sessionCall[T any] struct {
	SessionPath
	Body T
}

// reviewCall serves a method that takes a session's id and a request.
// The method is named by its expression, because the services are absent while routes are registered.
func reviewCall[In, Out any](r *router, method func(*review.Service, context.Context, string, In) (Out, error)) func(context.Context, *sessionCall[In]) (*reply[Out], error) {
	return func(ctx context.Context, in *sessionCall[In]) (*reply[Out], error) {
		return respond(method(r.Review, ctx, in.ID, in.Body))
	}
}

func reviewRoutes(r *router) {
	route(r, "GET /sessions/{id}/diff", "getDiff", "Compare a session's worktree with its base, or show one turn's changes",
		func(ctx context.Context, in *diffQuery) (*reply[wire.Diff], error) {
			return respond(r.Review.Diff(ctx, in.ID, in.request()))
		})
	route(r, "POST /sessions/{id}/comments", "sendComments", "Send comments on lines to the agent as one message",
		reviewCall(r, (*review.Service).SendComments), status(http.StatusAccepted))
	route(r, "POST /sessions/{id}/review", "askReviewer", "Have a second agent review the diff, in a read-only session",
		reviewCall(r, (*review.Service).AskReviewer), status(http.StatusCreated))
	route(r, "POST /sessions/{id}/fix", "handToAgent", "Hand a conflict, a failed check or a failed set-up to the agent",
		func(ctx context.Context, in *sessionCall[wire.FixRequest]) (*reply[wire.Message], error) {
			return respond(r.Land.Fix(ctx, in.ID, in.Body))
		}, status(http.StatusAccepted))

	route(r, "GET /sessions/{id}/checkpoints", "listCheckpoints", "List the checkpoints around each turn",
		func(ctx context.Context, in *SessionPath) (*reply[wire.List[wire.TurnCheckpoint]], error) {
			return respondList(r.Review.Checkpoints(ctx, in.ID))
		})
	route(r, "POST /sessions/{id}/rewind", "rewind", "Go back to just before a message", reviewCall(r, (*review.Service).Rewind))
	route(r, "POST /sessions/{id}/rewind/undo", "undoRewind", "Put back what a rewind replaced",
		func(ctx context.Context, in *sessionCall[wire.UndoRequest]) (*reply[wire.RewindResult], error) {
			return respond(r.Review.UndoRewind(ctx, in.ID, in.Body.ID, in.Body.DryRun))
		})
	route(r, "GET /sessions/{id}/rewinds", "listRewinds", "List the rewinds that were made",
		func(ctx context.Context, in *SessionPath) (*reply[wire.List[wire.Rewind]], error) {
			return respondList(r.Review.Rewinds(ctx, in.ID))
		})
	route(r, "POST /sessions/{id}/fork", "forkSession", "Start a new branch and session from a point of this one",
		reviewCall(r, (*review.Service).Fork), status(http.StatusCreated))

	route(r, "GET /projects/{id}/conflicts", "listConflicts", "Find the pairs of branches whose work would not merge",
		func(ctx context.Context, in *projectInput) (*reply[wire.Radar], error) {
			return respond(r.Review.Conflicts(ctx, in.ID))
		})
	route(r, "POST /sessions/{id}/update", "updateBranch", "Bring a session's branch up to date with its base", reviewCall(r, (*review.Service).Update))
	route(r, "POST /sessions/{id}/merge", "merge", "Commit, check and merge a session's work into its base",
		func(ctx context.Context, in *sessionCall[wire.MergeRequest]) (*reply[wire.MergeResult], error) {
			return respond(r.Land.Merge(ctx, in.ID, in.Body))
		})
	route(r, "POST /sessions/{id}/push", "push", "Commit and push a session's branch, and open a pull request", reviewCall(r, (*review.Service).Push))
}
