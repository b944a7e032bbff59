package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"

	"agentd/daemon/e2e/harness"
	"agentd/daemon/wire"
	"agentd/providers"
)

// Streams and the store under load. How fast and how small they are is for scripts/bench to say.

func TestSocketThatDropsAndReturnsGetsEachEntryOnce(t *testing.T) {
	t.Parallel()
	_, s := fake(t, gates+`prompt; for i in $(seq 100); do say $i; [[ $i == 40 || $i == 70 ]] && await after-$i; done; finish false; linger`)
	stream := s.Stream()
	s.Send("go")
	stream.Until("message 40", func(doc harness.Document) bool { return doc.Conversation().Reply() == "40" })
	stream.Disconnect()
	s.Dir().Write("after-40", "")
	s.AwaitEntry(providers.Assistant, "70")
	stream.Connect()
	s.Dir().Write("after-70", "")
	doc := stream.Until("the turn's end", func(doc harness.Document) bool { return doc.Conversation().Outcome() != "" })
	equal(t, "the conversation", doc.Conversation(), s.Entries())

	var sent []string
	for _, frame := range stream.Frames {
		for _, op := range frame.Patch {
			value, _ := op.ValueInterface()
			if entry, ok := value.(harness.Fields); ok && entry["type"] == "assistant" {
				sent = append(sent, entry["content"].(string))
			}
		}
	}
	equal(t, "the replies on the wire", sent, numbers(100))
}

func TestStalledClientHoldsUpNobodyAndCatchesUp(t *testing.T) {
	t.Parallel()
	const entries = 100 // of 60 kB: more than a subscriber's queue and its socket hold
	_, s := fake(t, fmt.Sprintf(`prompt; for i in $(seq %d); do say "$(printf %%060000d $i)"; done; finish false; linger`, entries))
	stalled, reading := s.Stream(), s.Stream()
	stalled.Unix = true
	stalled.Connect()
	stalled.AwaitReady()
	stalled.Frames = nil
	s.Send("go")
	for _, stream := range []*harness.Stream{reading, stalled} {
		stream.AwaitFrame("the turn's end", func(frame harness.Frame) bool {
			for _, op := range frame.Patch {
				if value := op["value"]; value != nil && strings.Contains(string(*value), `"type":"turn_end"`) {
					return true
				}
			}
			return false
		})
		replies := stream.Document().Conversation().Of(providers.Assistant).Contents()
		for i := range replies {
			replies[i] = strings.TrimLeft(replies[i], "0")
		}
		equal(t, "the replies", replies, numbers(entries))
	}
	// Only a catch-up from the store replaces the messages whole.
	overflowed := slices.ContainsFunc(stalled.Frames, func(frame harness.Frame) bool {
		return slices.ContainsFunc(frame.Patch, func(op jsonpatch.Operation) bool { path, _ := op.Path(); return path == "/messages" })
	})
	equal(t, "whether the stalled client's queue overflowed", overflowed, true)
}

func TestLongSessionOpensWithOnlyItsEnd(t *testing.T) {
	t.Parallel()
	const entries = 16_000
	d, s := fake(t, fmt.Sprintf(`prompt; for i in $(seq %d); do say $i; done; finish false; linger`, entries))
	s.Send("go")
	equal(t, "the number of entries", s.Await(wire.SessionIdle).EntryCount, entries+2)
	s.Stop()
	d.Restart()
	window := s.Stream().Document().Conversation()
	equal(t, "the size of the snapshot", len(window), 200)
	equal(t, "its last reply", window.Reply(), fmt.Sprint(entries))
}

func TestEightAgentsStreamWhileHistoryIsRead(t *testing.T) {
	t.Parallel()
	const chunks = 500
	d := harness.Start(t)
	p := d.Project()
	var sessions []*harness.Session
	for i := range 8 {
		sessions = append(sessions, p.Session("demo"))
		sessions[i].Send(fmt.Sprintf("@stream %d 2", chunks))
	}
	want := streamed(chunks)
	harness.Eventually(t, "every turn to end", func() bool {
		ended := 0
		for _, s := range sessions {
			entries := s.Entries() // which fails the test on any error
			if text := strings.Join(entries.Last().Chunks, ""); !strings.HasPrefix(want, text) {
				t.Fatalf("the text so far is %q", text)
			}
			ended += len(entries.Of(providers.TurnEnd))
		}
		return ended == len(sessions)
	})
	for _, s := range sessions {
		equal(t, "the turn", outline(s.Finish())[1:], []string{"assistant " + want, "turn_end success"})
	}
	equal(t, "the log speaks of a lock", strings.Contains(d.Log(), "locked"), false)
}
