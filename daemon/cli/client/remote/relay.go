package remote

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
	"time"

	"github.com/hashicorp/yamux"
)

// greeting tells the relay's first words from whatever the user's shell prints.
const greeting = "agentd-relay "

// protocol is the version of all that follows the greeting.
const protocol = 1

// Hello is how a relay introduces its machine.
type Hello struct {
	Protocol int    `json:"protocol"`
	Version  string `json:"version"`
	Commit   string `json:"commit"`
	Dir      string `json:"dir"` // what relative paths start from: the user's home
}

// Door is one of a daemon's listeners. It is the first byte of a stream.
type Door byte

// The doors. A browser goes through the guarded one, as it would on the daemon's own machine.
const (
	Private Door = 's' // the Unix socket
	Guarded Door = 't' // TCP, with the token, Host and Origin rules
)

// The relay's one-byte answer to a Door.
const (
	doorOpen byte = 'y'
	doorShut byte = 'n'
)

func multiplexing() *yamux.Config {
	config := yamux.DefaultConfig()
	config.LogOutput = io.Discard
	config.KeepAliveInterval = 10 * time.Second // this is what notices that a laptop has slept
	config.ConnectionWriteTimeout = 20 * time.Second
	return config
}

// pipes is a process's two ends as one connection.
type pipes struct {
	io.Reader
	io.Writer
	close func() error
}

func (p pipes) Close() error { return p.close() }

// Relay is the far end of a Link. It joins each stream to a door, until in ends or the link goes silent.
func Relay(ctx context.Context, in io.Reader, out io.Writer, hello Hello, dial func(context.Context, Door) (net.Conn, error)) error {
	hello.Protocol = protocol
	introduction, err := json.Marshal(hello)
	if err != nil {
		return err
	}
	if _, err := fmt.Fprintf(out, "\n%s%s\n", greeting, introduction); err != nil {
		return err
	}
	session, err := yamux.Server(pipes{in, out, func() error { return nil }}, multiplexing())
	if err != nil {
		return err
	}
	for {
		raw, err := session.AcceptStream()
		if err != nil {
			return nil // the other side has gone, which is how a relay ends
		}
		go serveStream(ctx, stream{raw}, dial)
	}
}

func serveStream(ctx context.Context, stream stream, dial func(context.Context, Door) (net.Conn, error)) {
	defer stream.Close()
	var door [1]byte
	if _, err := io.ReadFull(stream, door[:]); err != nil {
		return
	}
	conn, err := dial(ctx, Door(door[0]))
	if err != nil {
		_, _ = stream.Write([]byte{doorShut})
		return
	}
	_, _ = stream.Write([]byte{doorOpen}) // a failure shows in join
	join(stream, conn)
}

// join copies both ways, and closes both once either ends. HTTP needs no half-open connections.
func join(a, b net.Conn) {
	var copying sync.WaitGroup
	for _, pair := range [][2]net.Conn{{a, b}, {b, a}} {
		copying.Go(func() {
			_, _ = io.Copy(pair[0], pair[1])
			_ = errors.Join(a.Close(), b.Close())
		})
	}
	copying.Wait()
}
