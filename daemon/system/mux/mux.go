// Package mux carries many connections over one byte stream, such as the stdin and stdout of ssh.
package mux

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
	"time"

	"github.com/hashicorp/yamux"
)

// Session is one end of the byte stream. Either end may open connections.
type Session struct{ *yamux.Session }

// Pipes is a process's two ends as one stream.
type Pipes struct {
	io.Reader
	io.Writer
	End func() error // may be nil
}

// Close calls End.
func (p Pipes) Close() error {
	if p.End == nil {
		return nil
	}
	return p.End()
}

func settings() *yamux.Config {
	config := yamux.DefaultConfig()
	config.LogOutput = io.Discard
	config.KeepAliveInterval = 10 * time.Second // this is what notices that a laptop has slept
	config.ConnectionWriteTimeout = 20 * time.Second
	return config
}

// Answer begins the far end of a stream. It says a word and then hello, as JSON, by which
// [Await] tells it from whatever the user's shell has printed.
func Answer(stream io.ReadWriteCloser, word string, hello any) (Session, error) {
	introduction, err := json.Marshal(hello)
	if err != nil {
		return Session{}, err
	}
	if _, err := fmt.Fprintf(stream, "\n%s %s\n", word, introduction); err != nil {
		return Session{}, err
	}
	config := settings()
	config.MaxStreamWindowSize = 2 << 20 // a repository comes this way, one window for each round trip
	session, err := yamux.Server(stream, config)
	return Session{session}, err
}

// ErrNoAnswer means that a stream ended before its far end had said hello.
var ErrNoAnswer = errors.New("it ended before it answered")

// maxChatter is how many bytes may come before the far end's hello.
const maxChatter = 1 << 20

// Await begins the near end of a stream, and reads the far end's hello. After an error, the caller closes the stream.
func Await(stream io.ReadWriteCloser, word string, hello any) (Session, error) {
	reader := bufio.NewReader(stream)
	for read := 0; read < maxChatter; {
		line, err := reader.ReadSlice('\n')
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			break
		}
		if _, text, ok := bytes.Cut(line, []byte(word+" ")); ok && json.Unmarshal(text, hello) == nil {
			session, err := yamux.Client(Pipes{reader, stream, stream.Close}, settings())
			return Session{session}, err
		}
		read += len(line)
	}
	return Session{}, ErrNoAnswer
}

// Open makes a connection to the other end.
func (s Session) Open() (net.Conn, error) { return asConn(s.OpenStream()) }

// Accept waits for a connection from the other end.
func (s Session) Accept() (net.Conn, error) { return asConn(s.AcceptStream()) }

func asConn(stream *yamux.Stream, err error) (net.Conn, error) {
	if err != nil {
		return nil, err
	}
	return conn{stream}, nil
}

// conn closes as a socket does. A yamux stream only half-closes, and leaves its reader waiting for the other side.
type conn struct{ *yamux.Stream }

func (c conn) Close() error { return errors.Join(c.SetDeadline(time.Now()), c.Stream.Close()) }

// Join copies both ways, and closes both once either ends. HTTP needs no half-open connections.
func Join(a, b io.ReadWriteCloser) {
	var copying sync.WaitGroup
	for _, pair := range [][2]io.ReadWriteCloser{{a, b}, {b, a}} {
		copying.Go(func() {
			_, _ = io.Copy(pair[0], pair[1])
			_ = errors.Join(a.Close(), b.Close())
		})
	}
	copying.Wait()
}

// Forward joins each connection of a listener to one that dial makes, until the listener fails.
func Forward(listener net.Listener, dial func() (net.Conn, error)) {
	for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
		go func() {
			defer conn.Close()
			if far, err := dial(); err == nil {
				Join(conn, far)
			}
		}()
	}
}
