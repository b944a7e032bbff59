package harness

import (
	"encoding/json"
	"maps"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/gorilla/websocket"

	"agentd/daemon/wire"
)

// Frame is one message of a stream.
type Frame struct {
	Patch         jsonpatch.Patch `json:"JsonPatch"`
	Cursor        string          `json:"cursor"`
	Ready         bool            `json:"Ready"`
	TaskCompleted Fields          `json:"taskCompleted"`
	Finished      bool            `json:"finished"`
}

// Document is what a client has built from a stream: a session's has the first three fields, /stream the rest.
type Document struct {
	Session  Info
	Messages map[string]wire.Message
	Entries  map[int]Entry

	Sessions                map[string]Info
	Projects, Tasks, Alerts map[string]Fields
	Conflicts               map[string]wire.BranchPair
}

// Conversation returns the document's entries in order.
func (doc Document) Conversation() Entries {
	return slices.SortedFunc(maps.Values(doc.Entries), func(a, b Entry) int { return a.Index - b.Index })
}

// Stream is a client that applies every patch to its whole document with a stock RFC 6902 library.
// It reads only while it is asked to, so a test stalls it by doing something else.
type Stream struct {
	Frames []Frame // all that have come, over every connection
	Unix   bool    // Connect uses the Unix socket, whose small buffers make a stall felt sooner than TCP's

	document []byte
	pending  jsonpatch.Patch // operations that are applied when the document is next looked at

	d      *Daemon
	path   string
	cursor string
	conn   *websocket.Conn
}

// Stream follows the session, from a snapshot that it has read on return.
func (s *Session) Stream() *Stream {
	s.d.T.Helper()
	return s.d.Stream(s.Route("/stream"))
}

// Stream follows a path under /api/v1, from a snapshot that it has read on return.
func (d *Daemon) Stream(path string) *Stream {
	d.T.Helper()
	s := &Stream{document: []byte("{}"), d: d, path: path}
	s.Connect()
	s.AwaitReady()
	return s
}

// Dial opens a WebSocket under /api/v1, which is closed when the test ends.
func (d *Daemon) Dial(path string) *websocket.Conn {
	d.T.Helper()
	return d.dial(websocket.Dialer{}, path)
}

func (d *Daemon) dial(dialer websocket.Dialer, path string) *websocket.Conn {
	d.T.Helper()
	dialer.HandshakeTimeout = Patience()
	address := "ws" + strings.TrimPrefix(d.URL, "http") + apiPrefix + path
	conn, response, err := dialer.Dial(address, http.Header{"Authorization": {"Bearer " + d.Token}})
	if err != nil {
		d.T.Fatalf("connect to %s: %v; the response is %v", path, err, response)
	}
	response.Body.Close()
	d.T.Cleanup(func() { conn.Close() })
	return conn
}

// Connect drops the connection, if there is one, and asks a new one for what changed since the last patch.
func (s *Stream) Connect() {
	s.d.T.Helper()
	s.Disconnect()
	address, err := url.Parse(s.path)
	Must(s.d.T, err)
	if query := address.Query(); s.cursor != "" {
		query.Set("since", s.cursor)
		address.RawQuery = query.Encode()
	}
	var dialer websocket.Dialer
	if s.Unix {
		dialer.NetDial = func(string, string) (net.Conn, error) { return net.Dial("unix", s.d.Paths.Socket) }
	}
	s.conn = s.d.dial(dialer, address.String())
}

// Disconnect drops the connection without a goodbye, and keeps the document.
func (s *Stream) Disconnect() {
	if s.conn != nil {
		s.conn.Close()
	}
}

// Next reads one frame. The error is the connection's; a bad frame fails the test.
func (s *Stream) Next() (Frame, error) {
	s.d.T.Helper()
	return s.next(time.Now().Add(Patience()))
}

func (s *Stream) next(deadline time.Time) (frame Frame, err error) {
	s.d.T.Helper()
	if err := s.conn.SetReadDeadline(deadline); err != nil {
		return frame, err
	}
	_, text, err := s.conn.ReadMessage()
	if err != nil {
		return frame, err
	}
	if err := json.Unmarshal(text, &frame); err != nil {
		s.d.T.Fatalf("a frame is malformed: %v\n%.2000s", err, text)
	}
	s.pending = append(s.pending, frame.Patch...)
	if frame.Cursor != "" {
		s.cursor = frame.Cursor
	}
	s.Frames = append(s.Frames, frame)
	return frame, nil
}

// JSON returns the document as the client has it now.
func (s *Stream) JSON() []byte {
	s.d.T.Helper()
	if len(s.pending) > 0 {
		patched, err := s.pending.Apply(s.document)
		if err != nil {
			s.d.T.Fatalf("a patch does not apply: %v", err)
		}
		s.document, s.pending = patched, nil
	}
	return s.document
}

// Document decodes what the client has now.
func (s *Stream) Document() (doc Document) {
	s.d.T.Helper()
	Must(s.d.T, json.Unmarshal(s.JSON(), &doc))
	return doc
}

// AwaitFrame reads up to the next frame that matches; what completes "waiting for ...".
func (s *Stream) AwaitFrame(what string, match func(Frame) bool) Frame {
	s.d.T.Helper()
	for deadline := time.Now().Add(Patience()); ; {
		frame, err := s.next(deadline)
		if err != nil {
			s.d.T.Fatalf("waiting for %s on the stream: %v\nthe document is %.3000s", what, err, s.JSON())
		}
		if match(frame) {
			return frame
		}
	}
}

// AwaitReady reads to the end of the snapshot or catch-up.
func (s *Stream) AwaitReady() {
	s.d.T.Helper()
	s.AwaitFrame("Ready", func(frame Frame) bool { return frame.Ready })
}

// Until reads until the document satisfies done, which it may already.
func (s *Stream) Until(what string, done func(Document) bool) Document {
	s.d.T.Helper()
	if !done(s.Document()) {
		s.AwaitFrame(what, func(Frame) bool { return done(s.Document()) })
	}
	return s.Document()
}
