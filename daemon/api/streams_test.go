package api

import (
	"bufio"
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gorilla/websocket"
)

// pipeWriter lets a WebSocket take over a pipe, which unlike a socket follows a test's fake clock.
type pipeWriter struct {
	http.ResponseWriter
	conn net.Conn
}

func (w pipeWriter) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	return w.conn, bufio.NewReadWriter(bufio.NewReader(w.conn), bufio.NewWriter(w.conn)), nil
}

// dialQuietStream connects to a stream on which nothing happens.
func dialQuietStream(t *testing.T) *websocket.Conn {
	near, far := net.Pipe()
	go func() {
		defer far.Close()
		request, err := http.ReadRequest(bufio.NewReader(far))
		if err != nil {
			return
		}
		if conn, err := new(websocket.Upgrader).Upgrade(pipeWriter{httptest.NewRecorder(), far}, request, nil); err == nil {
			push(func(ctx context.Context, _ func([]byte) error) error { <-ctx.Done(); return nil })(t.Context(), conn)
		}
	}()
	dialer := websocket.Dialer{NetDial: func(string, string) (net.Conn, error) { return near, nil }}
	conn, response, err := dialer.Dial("ws://pipe", nil)
	if err != nil {
		t.Fatal(err)
	}
	response.Body.Close()
	return conn
}

func TestAStreamLastsAsLongAsItsPingsAreAnswered(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const answers = 100
		conn, start, pings := dialQuietStream(t), time.Now(), 0
		defer conn.Close()
		pong := conn.PingHandler()
		conn.SetPingHandler(func(data string) error {
			if pings++; pings > answers {
				return nil
			}
			return pong(data)
		})
		_, _, err := conn.ReadMessage()
		if lasted, want := time.Since(start), answers*pingEvery+silenceLimit; err == nil || lasted != want {
			t.Errorf("the stream ended with %v after %v, want it closed after %v", err, lasted, want)
		}
	})
}
