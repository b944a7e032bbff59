package api

import (
	"context"
	"net/http"
	"strconv"

	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/wire/route"
	"agentd/store"
)

func sessionFilter(q *route.SessionQuery) store.SessionFilter {
	const mostSessions = 200
	return store.SessionFilter{
		ProjectID: q.ProjectID, Branch: q.Branch, Agent: q.Agent, Status: q.Status, Source: q.Source, IDPrefix: q.Prefix, Title: q.Title,
		Since: q.Since, Until: q.Until, ByActivity: q.Order == "updated", Limit: min(q.Limit, mostSessions), Offset: q.Offset,
		Archived: either(q.Archived), Mirrored: either(q.Mirrored),
	}
}

// either reads a filter that is true, false or left out.
func either(value string) *bool {
	if is, err := strconv.ParseBool(value); err == nil {
		return &is
	}
	return nil
}

type openedSession struct {
	Status int
	Body   wire.Session
}

func sessionRoutes(r *router) {
	handleRaw(r, route.OpenSession, func(ctx context.Context, in *route.Body[wire.OpenRequest]) (*openedSession, error) {
		s, created, err := r.Sessions.Open(ctx, in.Body)
		if created {
			return &openedSession{Status: http.StatusCreated, Body: s}, err
		}
		return &openedSession{Status: http.StatusOK, Body: s}, err
	})
	handleList(r, route.ListSessions, func(ctx context.Context, in *route.SessionQuery) ([]wire.Session, error) {
		return r.Sessions.List(ctx, sessionFilter(in))
	})
	handle(r, route.LocateSession, r.locateSession)
	handle(r, route.GetSession, byID(r.Sessions.Get))
	handle(r, route.UpdateSession, withBody(r.Sessions.Update))
	handleAction(r, route.DeleteSession, func(ctx context.Context, in *route.ID) error {
		defer r.Retention.AwaitPurge(ctx)
		return r.Sessions.Delete(ctx, in.ID)
	})

	handle(r, route.InterruptSession, byID(r.Sessions.Interrupt))
	handle(r, route.StopSession, func(ctx context.Context, in *route.ID) (wire.Session, error) {
		s, err := r.Sessions.Stop(ctx, in.ID)
		if s.Ephemeral {
			r.Retention.AwaitPurge(ctx)
		}
		return s, err
	})
	handle(r, route.RestartSession, func(ctx context.Context, in *route.IDBody[wire.RestartRequest]) (wire.Session, error) {
		return r.Sessions.Restart(ctx, in.ID, in.Body.Agent)
	})
	handle(r, route.AcceptPlan, func(ctx context.Context, in *route.IDBody[wire.AcceptPlanRequest]) (wire.Session, error) {
		return r.Sessions.AcceptPlan(ctx, in.ID, in.Body.Plan)
	})
	handle(r, route.StopJob, func(ctx context.Context, in *route.JobPath) (wire.Session, error) {
		return r.Sessions.StopJob(ctx, in.ID, in.JobID)
	})
}

func (r *router) locateSession(ctx context.Context, in *route.NameQuery) (wire.Session, error) {
	found, unknown := r.Sessions.Find(ctx, r.Workspace, in.Name, in.Path)
	if !problem.Is(unknown, problem.UnknownSession) {
		return found, unknown
	}
	task, err := r.Board.Task(ctx, wire.Actor{Kind: wire.ByUser}, in.Name)
	switch {
	case problem.Code(err) != "":
		return found, unknown
	case err != nil:
		return found, err
	case task.SessionID == "":
		return found, problem.UnknownSession.New("no session has worked on %s; `agentd queue status` says what it waits for", task.ID)
	}
	return r.Sessions.Get(ctx, task.SessionID)
}
