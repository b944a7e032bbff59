package talk

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/signal"
	"sync"
	"syscall"

	"github.com/gorilla/websocket"
	"golang.org/x/term"
)

// relayTerminal joins this terminal to one of the daemon's, and returns the exit code of the program there.
func relayTerminal(ctx context.Context, conn *websocket.Conn) (int, error) {
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	in := int(os.Stdin.Fd())
	saved, err := term.MakeRaw(in)
	if err != nil {
		return 0, fmt.Errorf("cannot use the terminal: %w", err)
	}
	defer term.Restore(in, saved) //nolint:errcheck // it fails only if the terminal is gone

	var writing sync.Mutex
	send := func(kind int, frame []byte) {
		writing.Lock()
		defer writing.Unlock()
		_ = conn.WriteMessage(kind, frame) // the reader below finds out
	}
	resized := make(chan os.Signal, 1)
	resized <- syscall.SIGWINCH
	signal.Notify(resized, syscall.SIGWINCH)
	defer signal.Stop(resized)
	go func() {
		for range resized {
			cols, rows, _ := term.GetSize(in) // a size of zero changes nothing
			send(websocket.TextMessage, fmt.Appendf(nil, `{"resize":{"cols":%d,"rows":%d}}`, cols, rows))
		}
	}()
	go func() {
		defer conn.Close()
		for keys := make([]byte, 4096); ; {
			n, err := os.Stdin.Read(keys)
			if err != nil {
				return
			}
			send(websocket.BinaryMessage, keys[:n])
		}
	}()
	for {
		kind, frame, err := conn.ReadMessage()
		if err != nil {
			return 0, fmt.Errorf("the terminal has ended with its daemon or its place; run the command again: %w", err)
		}
		if kind == websocket.TextMessage {
			var ending struct{ Exit int }
			err := json.Unmarshal(frame, &ending)
			return ending.Exit, err
		}
		if _, err := os.Stdout.Write(frame); err != nil {
			return 0, err
		}
	}
}
