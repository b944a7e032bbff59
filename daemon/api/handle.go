package api

import (
	"context"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"agentd/daemon/team/board"
	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
)

// option adjusts one route.
type option = func(*huma.Operation)

// reply is how huma takes an answer's body.
type reply[T any] struct{ Body T }

// handle serves a route. The handler may return any error: a problem keeps its status and code.
func handle[In, Out any](r *router, to route.Route[In, Out], serve func(context.Context, *In) (Out, error), options ...option) {
	handleRaw(r, to, func(ctx context.Context, in *In) (*reply[Out], error) {
		body, err := serve(ctx, in)
		return &reply[Out]{body}, err
	}, options...)
}

// handleList is [handle] for a list, whose items is never null.
func handleList[In, T any](r *router, to route.Route[In, wire.List[T]], serve func(context.Context, *In) ([]T, error)) {
	handle(r, to, func(ctx context.Context, in *In) (wire.List[T], error) {
		items, err := serve(ctx, in)
		return wire.ListOf(items), err
	})
}

// handleAction is [handle] for a route that answers 204.
func handleAction[In any](r *router, to route.Route[In, route.None], serve func(context.Context, *In) error) {
	handleRaw(r, to, func(ctx context.Context, in *In) (*struct{}, error) { return nil, serve(ctx, in) })
}

// handleDelete is [handleAction] for a method that takes an id.
func handleDelete(r *router, to route.Route[route.ID, route.None], remove func(context.Context, string) error) {
	handleAction(r, to, func(ctx context.Context, in *route.ID) error { return remove(ctx, in.ID) })
}

// handleRaw serves a route whose handler chooses the status or headers, or has the answer encoded already.
func handleRaw[In, Out, Reply any](r *router, to route.Route[In, Out], serve func(context.Context, *In) (*Reply, error), options ...option) {
	area, _, _ := strings.Cut(to.Path[1:], "/")
	r.add(to.Method, to.Path, func(api huma.API) {
		op := huma.Operation{
			OperationID: to.ID, Method: to.Method, Path: to.Path, Summary: to.Summary, Tags: []string{area}, DefaultStatus: to.Status,
			MaxBodyBytes: maxBody, BodyReadTimeout: 2 * time.Minute, // images from a phone
		}
		for _, apply := range options {
			apply(&op)
		}
		huma.Register(api, op, serve)
	})
}

// bare makes a handler of a method that takes nothing.
func bare[Out any](method func(context.Context) (Out, error)) func(context.Context, *route.None) (Out, error) {
	return func(ctx context.Context, _ *route.None) (Out, error) { return method(ctx) }
}

// byID makes a handler of a method that takes an id.
func byID[Out any](method func(context.Context, string) (Out, error)) func(context.Context, *route.ID) (Out, error) {
	return func(ctx context.Context, in *route.ID) (Out, error) { return method(ctx, in.ID) }
}

// withBody makes a handler of a method that takes an id and a request.
func withBody[T, Out any](method func(context.Context, string, T) (Out, error)) func(context.Context, *route.IDBody[T]) (Out, error) {
	return func(ctx context.Context, in *route.IDBody[T]) (Out, error) { return method(ctx, in.ID, in.Body) }
}

// byIDAsUser is [byID] for a method that is told who acts.
func byIDAsUser[Out any](method func(context.Context, wire.Actor, string) (Out, error)) func(context.Context, *route.ID) (Out, error) {
	return func(ctx context.Context, in *route.ID) (Out, error) { return method(ctx, board.User(), in.ID) }
}

// withBodyAsUser is [withBody] for a method that is told who acts.
func withBodyAsUser[T, Out any](method func(context.Context, wire.Actor, string, T) (Out, error)) func(context.Context, *route.IDBody[T]) (Out, error) {
	return func(ctx context.Context, in *route.IDBody[T]) (Out, error) {
		return method(ctx, board.User(), in.ID, in.Body)
	}
}
