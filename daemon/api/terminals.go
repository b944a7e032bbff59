package api

import (
	"context"
	"encoding/json"
	"net/http"
	"time"

	"github.com/gorilla/websocket"

	"agentd/daemon/wire"
	"agentd/daemon/workspace/terminal"
)

const (
	maxTerminalFrame = 1 << 20 // one paste
	// terminalStall is how long a client may leave a frame unread before it is dropped.
	terminalStall = time.Minute
)

type terminalsInput struct {
	ID string `path:"id"`
}

type terminalInput struct {
	ID         string `path:"id"`
	TerminalID string `path:"terminal_id"`
}

func terminalRoutes(r *router) {
	route(r, "GET /sessions/{id}/terminals", "listTerminals", "List a session's terminals",
		func(ctx context.Context, in *terminalsInput) (*reply[wire.List[wire.Terminal]], error) {
			return respondList(r.Terminals.List(ctx, in.ID))
		})
	route(r, "POST /sessions/{id}/terminals", "openTerminal", "Start a shell in a session's folder",
		func(ctx context.Context, in *terminalsInput) (*reply[wire.Terminal], error) {
			return respond(r.Terminals.Open(ctx, in.ID))
		}, status(http.StatusCreated))
	route(r, "DELETE /sessions/{id}/terminals/{terminal_id}", "deleteTerminal", "End a shell and all that it started",
		func(_ context.Context, in *terminalInput) (*none, error) {
			return nil, r.Terminals.Delete(in.ID, in.TerminalID)
		})
	socket(r, "GET /sessions/{id}/terminals/{terminal_id}/stream", "streamTerminal", "Attach to a terminal",
		func(_ context.Context, in *terminalInput) (socketFunc, error) {
			shell, err := r.Terminals.Shell(in.ID, in.TerminalID)
			return func(_ context.Context, conn *websocket.Conn) { serveTerminal(conn, shell) }, err
		})
}

func serveTerminal(conn *websocket.Conn, shell *terminal.Shell) {
	gone := make(chan struct{})
	go func() {
		defer close(gone)
		readKeys(conn, shell)
	}()
	code, err := shell.Watch(gone, func(output []byte) error {
		_ = conn.SetWriteDeadline(time.Now().Add(terminalStall))
		return conn.WriteMessage(websocket.BinaryMessage, output)
	})
	if err != nil {
		return
	}
	_ = conn.SetWriteDeadline(time.Now().Add(terminalStall))
	_ = conn.WriteJSON(map[string]int{"exit": code})
	closeTerminal(conn, websocket.CloseNormalClosure, "")
	// Closing with keys unread would reset the connection, and could lose the last output.
	select {
	case <-gone:
	case <-time.After(time.Second):
	}
}

// readKeys passes a client's frames to the shell until the socket closes.
func readKeys(conn *websocket.Conn, shell *terminal.Shell) {
	conn.SetReadLimit(maxTerminalFrame)
	for {
		kind, frame, err := conn.ReadMessage()
		if err != nil {
			return
		}
		if kind == websocket.BinaryMessage {
			if err := shell.Type(frame); err != nil {
				closeTerminal(conn, websocket.CloseTryAgainLater, err.Error())
				return
			}
			continue
		}
		var control struct{ Resize struct{ Cols, Rows uint16 } }
		if json.Unmarshal(frame, &control) != nil {
			closeTerminal(conn, websocket.CloseUnsupportedData, `send keys as binary frames, and {"resize":{"cols":N,"rows":N}} as text`)
			return
		}
		shell.Resize(control.Resize.Cols, control.Resize.Rows)
	}
}

func closeTerminal(conn *websocket.Conn, code int, reason string) {
	_ = conn.WriteControl(websocket.CloseMessage, websocket.FormatCloseMessage(code, reason), time.Now().Add(time.Second))
}
