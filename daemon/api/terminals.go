package api

import (
	"context"
	"encoding/json"
	"time"

	"github.com/gorilla/websocket"

	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
	"agentd/daemon/workspace/terminal"
)

const (
	maxTerminalFrame = 1 << 20 // one paste
	// terminalStall is how long a client may leave a frame unread before it is dropped.
	terminalStall = time.Minute
)

func terminalRoutes(r *router) {
	handleList(r, route.ListTerminals, byID(r.Terminals.List))
	handle(r, route.OpenTerminal, byID(r.Terminals.Open))
	handle(r, route.OpenAgentTerminal, byID(func(ctx context.Context, id string) (wire.Terminal, error) {
		job, err := r.Mirror.TakeoverJob(ctx, id)
		if err != nil {
			return wire.Terminal{}, err
		}
		return r.Terminals.Run(ctx, id, job)
	}))
	handleAction(r, route.DeleteTerminal, func(_ context.Context, in *route.TerminalPath) error {
		return r.Terminals.Delete(in.ID, in.TerminalID)
	})
	socket(r, route.StreamTerminal, func(_ context.Context, in *route.TerminalPath) (socketFunc, error) {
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
	goodbye(conn, websocket.CloseNormalClosure, "")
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
				goodbye(conn, websocket.CloseTryAgainLater, err.Error())
				return
			}
			continue
		}
		var control struct{ Resize struct{ Cols, Rows uint16 } }
		if json.Unmarshal(frame, &control) != nil {
			goodbye(conn, websocket.CloseUnsupportedData, `send keys as binary frames, and {"resize":{"cols":N,"rows":N}} as text`)
			return
		}
		shell.Resize(control.Resize.Cols, control.Resize.Rows)
	}
}
