package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"pgregory.net/rapid"

	"agentd/daemon/e2e/harness"
	"agentd/daemon/wire"
	"agentd/providers"
)

// TestStreamEndsEqualToTheStore lets a session do random things while its client reads,
// stalls, drops and reconnects at random. Run more with -rapid.checks=N -rapid.seed=S.
func TestStreamEndsEqualToTheStore(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	p := d.Project()
	rapid.Check(t, func(r *rapid.T) {
		w := &watched{d: d, s: p.Session("demo"), tail: rapid.SampledFrom([]int{1000, 3}).Draw(r, "tail")}
		w.client = d.Stream(w.s.Route("/stream?tail=" + strconv.Itoa(w.tail)))
		sessionSteps := []func(*rapid.T){w.startTalking, w.queue, w.ask, w.talk, w.flood, w.interrupt, w.stop, w.restart}
		clientSteps := []func(*rapid.T){w.read, w.reconnect, w.dropAndReturn, w.disconnect, w.compare}
		for range rapid.IntRange(4, 8).Draw(r, "rounds") {
			sessionSteps[rapid.IntRange(0, len(sessionSteps)-1).Draw(r, "session step")](r)
			clientSteps[rapid.IntRange(0, len(clientSteps)-1).Draw(r, "client step")](r)
		}
		w.compare(r)
		w.client.Disconnect()
		w.s.Stop()
	})
}

// watched is a session and one client, which is stalled whenever a step does not read.
type watched struct {
	d      *harness.Daemon
	s      *harness.Session
	client *harness.Stream
	tail   int

	offline bool
	talking bool // an endless reply is under way
	flooded bool
	marks   int
}

func (w *watched) startTalking(*rapid.T) {
	if !w.talking {
		w.s.CatchUp()
		w.s.Send("@stream 100000 5")
		w.s.AwaitEntry(providers.Assistant, "w1")
		w.talking = true
	}
}

func (w *watched) interrupt(*rapid.T) {
	if w.talking {
		w.s.Interrupt()
		w.s.Await(wire.SessionIdle)
		w.talking = false
	}
}

func (w *watched) talk(r *rapid.T) {
	w.interrupt(r)
	w.s.CatchUp()
	w.s.Turn("@say <" + rapid.StringN(0, 20, -1).Filter(sayable).Draw(r, "text") + ">")
}

func sayable(text string) bool { return !strings.ContainsAny(text, "@\x00") }

func (w *watched) ask(r *rapid.T) {
	w.interrupt(r)
	w.s.CatchUp()
	w.s.Send("@escalate git tag --force v1")
	request := w.s.Approval()
	if rapid.Bool().Draw(r, "reconnect while it waits") {
		w.reconnect(r)
	}
	w.s.Answer(request, rapid.SampledFrom([]providers.Decision{providers.Allow, providers.Deny}).Draw(r, "decision"))
	w.s.Finish()
}

func (w *watched) queue(r *rapid.T) {
	w.startTalking(r)
	route := w.s.Route("/messages/" + w.s.Send("@say later").ID)
	if rapid.Bool().Draw(r, "reconnect while it is queued") {
		w.reconnect(r)
	}
	w.d.Do("PATCH", route, harness.Fields{"content": "much later"}).OK()
	w.d.Do("DELETE", route, nil).OK()
}

func (w *watched) stop(*rapid.T) {
	w.s.Stop()
	w.talking = false
}

func (w *watched) restart(*rapid.T) {
	w.s.Restart(nil)
	w.talking = false
}

// flood sends more than the socket and the subscriber's queue hold together.
func (w *watched) flood(r *rapid.T) {
	if w.flooded {
		return
	}
	w.interrupt(r)
	w.flooded, w.client.Unix = true, true
	w.reconnect(r)
	w.compare(r)
	away := rapid.Bool().Draw(r, "away instead of stalled")
	if away {
		w.disconnect(r)
	}
	for range 12 {
		w.s.Send("@say " + strings.Repeat("x", 70<<10))
	}
	w.s.Await(wire.SessionIdle)
	if away { // its catch-up takes several frames
		w.dropAndReturn(r)
	}
}

func (w *watched) disconnect(*rapid.T) {
	w.client.Disconnect()
	w.offline = true
}

// reconnect loses whatever was sent and not read, which may be part of a catch-up.
func (w *watched) reconnect(*rapid.T) {
	w.client.Connect()
	w.offline = false
}

func (w *watched) dropAndReturn(r *rapid.T) {
	w.readUpTo(r, rapid.IntRange(1, 3).Draw(r, "frames"))
	w.reconnect(r)
}

func (w *watched) read(r *rapid.T) { w.readUpTo(r, rapid.IntRange(1, 30).Draw(r, "frames")) }

// readUpTo reads that many frames, or all that there are: a new title marks the end.
func (w *watched) readUpTo(r *rapid.T, frames int) {
	if w.offline {
		w.reconnect(r)
	}
	w.marks++
	mark := fmt.Sprintf("mark %d.", w.marks)
	w.s.Set(harness.Fields{"title": mark})
	marked := func(operation jsonpatch.Operation) bool {
		return operation["value"] != nil && bytes.Contains(*operation["value"], []byte(mark))
	}
	for dropped := false; frames != 0; frames-- {
		frame, err := w.client.Next()
		switch {
		case err != nil && (dropped || os.IsTimeout(err)):
			r.Fatalf("waiting for %s: %v", mark, err)
		case err != nil: // on a slow machine a stall lasts long enough for the daemon to hang up
			dropped = true
			w.reconnect(r)
		case slices.ContainsFunc(frame.Patch, marked):
			return
		}
	}
}

func (w *watched) readAll(r *rapid.T) { w.readUpTo(r, -1) }

// compareGrowth finds a lost or repeated chunk, which the whole entry would later cover up.
func (w *watched) compareGrowth(r *rapid.T) {
	growing := func(entries harness.Entries) string { return strings.Join(entries.Last().Chunks, "") }
	w.readAll(r)
	w.disconnect(r)
	had := growing(w.client.Document().Conversation())
	harness.Eventually(w.d.T, "a chunk that the client misses", func() bool { return growing(w.s.Entries()) != had })
	w.readAll(r)
	had = growing(w.client.Document().Conversation())
	doc := w.client.Until("one more chunk", func(doc harness.Document) bool { return growing(doc.Conversation()) != had })
	if got, stored := growing(doc.Conversation()), growing(w.s.Entries()); !strings.HasPrefix(stored, got) {
		r.Fatalf("the growing text differs:\nclient %s\nstore  %s", got, stored)
	}
}

func (w *watched) compare(r *rapid.T) {
	if w.talking {
		w.compareGrowth(r)
		w.interrupt(r)
	}
	w.readAll(r)

	var doc struct {
		Session           harness.Fields
		Messages, Entries map[string]harness.Fields
	}
	harness.Must(w.d.T, json.Unmarshal(w.client.JSON(), &doc))
	same := func(what string, got, want any) {
		if !reflect.DeepEqual(got, want) {
			r.Fatalf("%s differs:\nclient %.1000s\nstore  %.1000s", what, fmt.Sprint(got), fmt.Sprint(want))
		}
	}
	same("the session", doc.Session, harness.Get[harness.Fields](w.d, w.s.Route("")))
	same("the number of messages", len(doc.Messages), len(harness.List[harness.Fields](w.d, w.s.Route("/messages"))))

	stored := harness.List[harness.Fields](w.d, w.s.Route("/entries?limit=1000"))
	for index, entry := range stored {
		key := strconv.Itoa(index)
		if got, has := doc.Entries[key]; has || index >= len(stored)-w.tail {
			same("entry "+key, got, entry)
		}
		delete(doc.Entries, key)
	}
	same("what the store lacks", doc.Entries, map[string]harness.Fields{})
}
