package link

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"sync"
)

// Kind says what a frame holds. A frame is its kind, the length of the rest in four bytes, and the rest.
type Kind byte

// The kinds of frame. Either end skips those that it does not know.
const (
	Value  Kind = 'v' // JSON: a request or an answer
	Failed Kind = '!' // text, in place of any other frame
	Input  Kind = 'i'
	Output Kind = 'o'
	Stderr Kind = 'e' // of a run, all that is kept of it; of a process, the next piece
	Done   Kind = 'd' // no more Input, or no more Output
	Stop   Kind = 's'
	Trim   Kind = 't' // JSON: the offset below which the output is stored for good
	Resize Kind = 'z' // JSON: a Size
)

const (
	// Piece is the most bytes that a frame from the far end may have.
	Piece = 64 << 10
	// maxRequest is the most that one from the daemon may have.
	maxRequest = 256 << 20
	maxFailure = 4 << 10
	headerSize = 5
)

// Conn is the connection of one request. Any number may send on it, and one may receive.
type Conn struct {
	net.Conn
	limit   uint32
	payload []byte

	mu    sync.Mutex
	frame []byte
}

// Near wraps a connection at the daemon's end.
func Near(conn net.Conn) *Conn { return &Conn{Conn: conn, limit: Piece} }

// Far wraps a connection at the place's end.
func Far(conn net.Conn) *Conn { return &Conn{Conn: conn, limit: maxRequest} }

// Send sends one frame.
func (c *Conn) Send(kind Kind, payload []byte) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.frame = binary.BigEndian.AppendUint32(append(c.frame[:0], byte(kind)), uint32(len(payload)))
	c.frame = append(c.frame, payload...)
	_, err := c.Write(c.frame)
	return err
}

// SendJSON sends a value as one frame.
func (c *Conn) SendJSON(kind Kind, value any) error {
	payload, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return c.Send(kind, payload)
}

// Fail ends a request with an error, which the other end receives as a [Failure].
func (c *Conn) Fail(err error) {
	text := err.Error()
	_ = c.Send(Failed, []byte(text[:min(len(text), maxFailure)])) // whoever asked may be gone
}

// Failure is what the other end said has gone wrong. Any other error of a Conn is the link's.
type Failure string //nolint:errname // named after its frame

func (f Failure) Error() string { return string(f) }

// Receive returns the next frame. Its payload lasts until the next call.
func (c *Conn) Receive() (Kind, []byte, error) {
	var header [headerSize]byte
	if _, err := io.ReadFull(c.Conn, header[:]); err != nil {
		return 0, nil, cutShort(err)
	}
	size := binary.BigEndian.Uint32(header[1:])
	if size > c.limit {
		return 0, nil, Failure(fmt.Sprintf("it sent a frame of %d bytes, and the limit is %d", size, c.limit))
	}
	c.payload = slices.Grow(c.payload[:0], int(size))[:size]
	if _, err := io.ReadFull(c.Conn, c.payload); err != nil {
		return 0, nil, cutShort(err)
	}
	if Kind(header[0]) == Failed {
		return 0, nil, Failure(strings.ToValidUTF8(string(c.payload[:min(size, maxFailure)]), ""))
	}
	return Kind(header[0]), c.payload, nil
}

// cutShort keeps the end of a connection from passing for the end of what it carries, which a frame marks.
func cutShort(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}

// Expect receives the next Value.
func (c *Conn) Expect(value any) error {
	for {
		if kind, payload, err := c.Receive(); err != nil {
			return err
		} else if kind == Value {
			return Decode(payload, value)
		}
	}
}

// Decode reads a frame of JSON.
func Decode(payload []byte, value any) error {
	if err := json.Unmarshal(payload, value); err != nil {
		return Failure("it sent what agentd cannot read: " + err.Error())
	}
	return nil
}

// Writer sends what is written as frames of a kind.
func (c *Conn) Writer(kind Kind) io.Writer { return frameWriter{c, kind} }

type frameWriter struct {
	conn *Conn
	kind Kind
}

func (w frameWriter) Write(data []byte) (n int, err error) {
	for piece := range slices.Chunk(data, Piece) {
		if err := w.conn.Send(w.kind, piece); err != nil {
			return n, err
		}
		n += len(piece)
	}
	return n, nil
}

// Reader returns the frames of a kind as one stream, which ends at [Done].
func (c *Conn) Reader(kind Kind) io.Reader { return &frameReader{conn: c, kind: kind} }

type frameReader struct {
	conn *Conn
	kind Kind
	rest []byte
	err  error
}

func (r *frameReader) Read(buffer []byte) (int, error) {
	for len(r.rest) == 0 && r.err == nil {
		kind, payload, err := r.conn.Receive()
		switch r.err = err; kind {
		case r.kind:
			r.rest = payload
		case Done:
			r.err = io.EOF
		}
	}
	if len(r.rest) == 0 {
		return 0, r.err
	}
	n := copy(buffer, r.rest)
	r.rest = r.rest[n:]
	return n, nil
}
