package bench

import (
	"bytes"
	"fmt"
	"strconv"
	"time"

	"github.com/gorilla/websocket"

	"agentd/daemon/e2e/harness"
)

// subscriber is a client that costs next to nothing: it parses no JSON, and only looks
// for the marks #SERIAL:WALLCLOCK_NS# that the demo agent puts in each entry.
type subscriber struct {
	d     *harness.Daemon
	s     *harness.Session
	conn  *websocket.Conn
	frame bytes.Buffer
	tally
}

// tally is what has come since the last message was sent.
type tally struct {
	bytes       int
	seen        map[int]bool
	delays      []time.Duration // from the agent's write to the subscriber's read
	first, last time.Time       // the first write, and the last read
}

// subscribe returns once the snapshot has come.
func subscribe(d *harness.Daemon, s *harness.Session) *subscriber {
	sub := &subscriber{d: d, s: s, conn: d.Dial(s.Route("/stream")), tally: tally{seen: map[int]bool{}}}
	harness.Must(d.T, sub.readUntil(`{"Ready":true}`))
	sub.bytes = 0
	return sub
}

func (sub *subscriber) turn(prompt string) {
	sub.forget()
	sub.s.Send(prompt)
	harness.Must(sub.d.T, sub.finish())
}

func (sub *subscriber) forget() { sub.tally = tally{seen: map[int]bool{}} }

func (sub *subscriber) finish() error { return sub.readUntil(`"type":"turn_end"`) }

func (sub *subscriber) readUntil(text string) error {
	for {
		if err := sub.conn.SetReadDeadline(time.Now().Add(harness.Patience())); err != nil {
			return err
		}
		_, reader, err := sub.conn.NextReader()
		if err != nil {
			return fmt.Errorf("waiting for %s: %w", text, err)
		}
		sub.frame.Reset()
		if _, err := sub.frame.ReadFrom(reader); err != nil {
			return err
		}
		sub.count(sub.frame.Bytes(), time.Now())
		if bytes.Contains(sub.frame.Bytes(), []byte(text)) {
			return nil
		}
	}
}

func (t *tally) count(frame []byte, now time.Time) {
	t.bytes += len(frame)
	for piece := range bytes.SplitSeq(frame, []byte("#")) {
		serial, wrote, isMark := parseMark(piece)
		if !isMark || t.seen[serial] {
			continue
		}
		t.seen[serial], t.last = true, now
		t.delays = append(t.delays, now.Sub(wrote))
		if t.first.IsZero() {
			t.first = wrote
		}
	}
}

func parseMark(piece []byte) (serial int, wrote time.Time, ok bool) {
	if len(piece) > len("1000000000:")+19 {
		return 0, wrote, false
	}
	before, after, _ := bytes.Cut(piece, []byte(":"))
	serial, badSerial := strconv.Atoi(string(before))
	nanoseconds, badTime := strconv.ParseInt(string(after), 10, 64)
	return serial, time.Unix(0, nanoseconds), badSerial == nil && badTime == nil
}

func (sub *subscriber) mustHave(entries int) {
	if len(sub.seen) != entries {
		sub.d.T.Fatalf("a subscriber got %d of %d entries", len(sub.seen), entries)
	}
}
