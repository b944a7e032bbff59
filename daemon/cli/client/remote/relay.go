package remote

import (
	"context"
	"io"
	"net"

	"agentd/daemon/system/mux"
)

// greeting tells the relay's first words from whatever the user's shell prints.
const greeting = "agentd-relay"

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

// Relay is the far end of a Link. It joins each stream to a door, until in ends or the link goes silent.
func Relay(ctx context.Context, in io.Reader, out io.Writer, hello Hello, dial func(context.Context, Door) (net.Conn, error)) error {
	hello.Protocol = protocol
	session, err := mux.Answer(mux.Pipes{Reader: in, Writer: out}, greeting, hello)
	if err != nil {
		return err
	}
	for {
		stream, err := session.Accept()
		if err != nil {
			return nil // the other side has gone, which is how a relay ends
		}
		go serveStream(ctx, stream, dial)
	}
}

func serveStream(ctx context.Context, stream net.Conn, dial func(context.Context, Door) (net.Conn, error)) {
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
	_, _ = stream.Write([]byte{doorOpen}) // a failure shows in Join
	mux.Join(stream, conn)
}
