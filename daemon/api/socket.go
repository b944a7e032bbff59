package api

import (
	"context"
	"net/http"
	"sync"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
	"github.com/gorilla/websocket"

	"agentd/daemon/wire/problem"
	"agentd/daemon/wire/route"
)

// socketFunc serves one WebSocket, which is closed when it returns. Its context
// ends, and the socket closes, when the daemon stops or the token is revoked.
type socketFunc = func(ctx context.Context, conn *websocket.Conn)

// socket registers a WebSocket route. Its parameters are parsed as any route's are,
// and accept may refuse with a problem before the upgrade. The function that accept
// returns is not called if the handshake fails, so it is the place to acquire things.
func socket[In any](r *router, to route.Route[In, route.Socket], accept func(context.Context, *In) (socketFunc, error)) {
	handleRaw(r, to, func(ctx context.Context, in *In) (*huma.StreamResponse, error) {
		serve, err := accept(ctx, in)
		if err != nil {
			return nil, err
		}
		return &huma.StreamResponse{Body: func(call huma.Context) {
			req, w := humago.Unwrap(call)
			upgrade(w, req, serve)
		}}, nil
	})
}

func upgrade(w http.ResponseWriter, req *http.Request, serve socketFunc) {
	upgrader := websocket.Upgrader{
		Subprotocols: []string{"agentd"},                       // never bearer.TOKEN, which would echo it
		CheckOrigin:  func(*http.Request) bool { return true }, // checkAddress has
		Error: func(w http.ResponseWriter, req *http.Request, status int, reason error) {
			writeProblem(w, req, problem.New(status, problem.WebSocketRequired.Code, "%v; connect to this route with a WebSocket client", reason))
		},
	}
	conn, err := upgrader.Upgrade(w, req, nil)
	if err != nil {
		return // already answered
	}
	hangUp := sync.OnceFunc(func() {
		if req.Context().Err() != nil {
			goodbye(conn, websocket.CloseGoingAway, "")
		}
		_ = conn.Close()
	})
	defer hangUp()
	defer context.AfterFunc(req.Context(), hangUp)()
	serve(req.Context(), conn)
}

// goodbye tells a client why its socket closes.
func goodbye(conn *websocket.Conn, code int, reason string) {
	_ = conn.WriteControl(websocket.CloseMessage, websocket.FormatCloseMessage(code, reason), time.Now().Add(time.Second))
}
