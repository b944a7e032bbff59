package api

import (
	"context"
	"net/http"
	"strconv"
	"time"

	"agentd/daemon/wire"
	"agentd/store"
)

// SessionPath is the part of a route's input that names a session.
type SessionPath struct {
	ID string `path:"id" doc:"The session's id"`
}

type sessionQuery struct {
	ProjectID string    `query:"project_id"`
	Branch    string    `query:"branch"`
	Agent     string    `query:"agent"`
	Status    string    `query:"status" enum:"running,waiting,idle,dormant,error,queued"`
	Source    string    `query:"source" enum:"agentd,terminal"`
	Prefix    string    `query:"prefix" doc:"The start of an id"`
	Archived  string    `query:"archived" enum:"true,false" doc:"Both kinds by default"`
	Mirrored  string    `query:"mirrored" enum:"true,false" doc:"Whether it only ever ran in a terminal, and is neither awake nor pinned; both kinds by default"`
	Since     time.Time `query:"since" doc:"Only those active at or after this time"`
	Until     time.Time `query:"until" doc:"Only those begun before this time"`
	Order     string    `query:"order" enum:"created,updated" default:"created"`
	Limit     int       `query:"limit" minimum:"1" default:"20" doc:"At most 200"`
	Offset    int       `query:"offset" minimum:"0"`
}

func (q *sessionQuery) filter() store.SessionFilter {
	const mostSessions = 200
	filter := store.SessionFilter{
		ProjectID: q.ProjectID, Branch: q.Branch, Agent: q.Agent, Status: q.Status, Source: q.Source, IDPrefix: q.Prefix,
		Since: q.Since, Until: q.Until, ByActivity: q.Order == "updated", Limit: min(q.Limit, mostSessions), Offset: q.Offset,
	}
	if archived, err := strconv.ParseBool(q.Archived); err == nil {
		filter.Archived = &archived
	}
	if mirrored, err := strconv.ParseBool(q.Mirrored); err == nil {
		filter.Mirrored = &mirrored
	}
	return filter
}

type openedSession struct {
	Status int
	Body   wire.Session
}

type sessionReply = reply[wire.Session]

func sessionRoutes(r *router) {
	route(r, "POST /sessions", "openSession", "Get a branch's current session (200), or create one (201)",
		func(ctx context.Context, in *struct{ Body wire.OpenRequest }) (*openedSession, error) {
			s, created, err := r.Sessions.Open(ctx, in.Body)
			if created {
				return &openedSession{Status: http.StatusCreated, Body: s}, err
			}
			return &openedSession{Status: http.StatusOK, Body: s}, err
		})
	route(r, "GET /sessions", "listSessions", "List sessions, newest first",
		func(ctx context.Context, in *sessionQuery) (*reply[wire.List[wire.Session]], error) {
			return respondList(r.Sessions.List(ctx, in.filter()))
		})
	route(r, "GET /sessions/{id}", "getSession", "Get a session",
		func(ctx context.Context, in *SessionPath) (*sessionReply, error) {
			return respond(r.Sessions.Get(ctx, in.ID))
		})
	route(r, "PATCH /sessions/{id}", "updateSession", "Change a session and keep its conversation",
		func(ctx context.Context, in *struct {
			SessionPath
			Body wire.SessionChange
		},
		) (*sessionReply, error) {
			return respond(r.Sessions.Update(ctx, in.ID, in.Body))
		})
	route(r, "DELETE /sessions/{id}", "deleteSession", "Stop a session and delete its conversation; its worktree stays",
		func(ctx context.Context, in *SessionPath) (*none, error) {
			defer r.Retention.AwaitPurge(ctx)
			return nil, r.Sessions.Delete(ctx, in.ID)
		})
}

func controlRoutes(r *router) {
	route(r, "POST /sessions/{id}/interrupt", "interruptSession", "End the running turn",
		func(ctx context.Context, in *SessionPath) (*sessionReply, error) {
			return respond(r.Sessions.Interrupt(ctx, in.ID))
		})
	route(r, "POST /sessions/{id}/stop", "stopSession", "End the agent's process and all that it started",
		func(ctx context.Context, in *SessionPath) (*sessionReply, error) {
			s, err := r.Sessions.Stop(ctx, in.ID)
			if s.Ephemeral {
				r.Retention.AwaitPurge(ctx)
			}
			return respond(s, err)
		})
	route(r, "POST /sessions/{id}/restart", "restartSession", "Empty the conversation, and keep the old one as an archived session",
		func(ctx context.Context, in *struct {
			SessionPath
			Body wire.RestartRequest
		},
		) (*sessionReply, error) {
			return respond(r.Sessions.Restart(ctx, in.ID, in.Body.Agent))
		})
	route(r, "POST /sessions/{id}/accept-plan", "acceptPlan", "Accept the plan and go on in edit mode",
		func(ctx context.Context, in *struct {
			SessionPath
			Body wire.AcceptPlanRequest
		},
		) (*sessionReply, error) {
			return respond(r.Sessions.AcceptPlan(ctx, in.ID, in.Body.Plan))
		})
	route(r, "POST /sessions/{id}/jobs/{job_id}/stop", "stopJob", "End one of the session's background jobs",
		func(ctx context.Context, in *struct {
			SessionPath
			JobID string `path:"job_id"`
		},
		) (*sessionReply, error) {
			return respond(r.Sessions.StopJob(ctx, in.ID, in.JobID))
		})
}
