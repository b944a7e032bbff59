package api

import (
	"cmp"
	"context"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/gorilla/websocket"

	"agentd/daemon/session/view"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/wire/route"
)

const (
	pingEvery = 20 * time.Second
	// silenceLimit ends a socket whose client has neither read nor answered a ping. It can come back with since.
	silenceLimit = 2 * time.Minute
	// closeDeleted is the close code of a stream whose session is gone.
	closeDeleted = 4404
)

func streamOptions(q *route.StreamQuery) view.StreamOptions {
	const defaultTail, longestTail = 200, 10000
	tail := cmp.Or(q.Tail.Get(), new(defaultTail))
	return view.StreamOptions{Tail: min(*tail, longestTail), Since: q.Since}
}

func streamRoutes(r *router) {
	socket(r, route.StreamOverview, func(context.Context, *route.None) (socketFunc, error) { return push(r.Feed.Stream), nil })
	socket(r, route.StreamSession, func(ctx context.Context, in *route.StreamQuery) (socketFunc, error) {
		_, err := r.Sessions.Get(ctx, in.ID)
		return push(func(ctx context.Context, send func([]byte) error) error {
			return r.Sessions.Stream(ctx, in.ID, streamOptions(in), send)
		}), err
	})
}

// describeOverview adds the schema of the overview's document, from which the dashboard takes its type.
func describeOverview(components *huma.Components) {
	overview := &huma.Schema{Type: huma.TypeObject, Properties: map[string]*huma.Schema{}}
	for name, member := range wire.Overview {
		overview.Properties[name] = &huma.Schema{Type: huma.TypeObject, AdditionalProperties: components.Schemas.Schema(member, true, "")}
	}
	components.Schemas.Map()["Overview"] = overview
	// huma leaves out a schema that nothing refers to.
	components.Responses = map[string]*huma.Response{"Overview": {
		Description: "The document that GET /stream patches",
		Content:     map[string]*huma.MediaType{"application/json": {Schema: &huma.Schema{Ref: "#/components/schemas/Overview"}}},
	}}
}

// push serves a socket on which only the daemon speaks.
func push(stream func(ctx context.Context, send func([]byte) error) error) socketFunc {
	return func(ctx context.Context, conn *websocket.Conn) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		go func() { // ends with the connection, which is closed when push returns
			defer cancel()
			keepAlive(conn)
		}()
		err := stream(ctx, func(frame []byte) error {
			if err := conn.SetWriteDeadline(time.Now().Add(silenceLimit)); err != nil {
				return err
			}
			return conn.WriteMessage(websocket.TextMessage, frame)
		})
		if problem.Is(err, problem.UnknownSession) {
			goodbye(conn, closeDeleted, "the session was deleted")
		}
	}
}

// keepAlive pings the client and drops what it sends, until it leaves or falls silent.
func keepAlive(conn *websocket.Conn) {
	ping := time.AfterFunc(pingEvery, func() {
		_ = conn.WriteControl(websocket.PingMessage, nil, time.Now().Add(silenceLimit)) // a failure ends the reads too
	})
	defer ping.Stop()
	heard := func(string) error {
		ping.Reset(pingEvery)
		return conn.SetReadDeadline(time.Now().Add(silenceLimit))
	}
	conn.SetPongHandler(heard)
	conn.SetReadLimit(4 << 10)
	for err := heard(""); err == nil; {
		_, _, err = conn.NextReader()
	}
}
