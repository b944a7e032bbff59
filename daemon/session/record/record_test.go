package record

import (
	"testing"

	"agentd/daemon/wire"
	"agentd/providers"
)

func TestNextMessage(t *testing.T) {
	in := func(id string, state wire.MessageState, steer bool) *Message {
		return &Message{Message: wire.Message{ID: id, State: state, Steer: steer}}
	}
	for name, tt := range map[string]struct {
		messages []*Message
		inTurn   bool
		want     string
	}{
		"the oldest goes first":             {[]*Message{in("a", wire.MessageQueued, false), in("b", wire.MessageQueued, true)}, false, "a"},
		"a failed one blocks nothing":       {[]*Message{in("a", wire.MessageFailed, false), in("b", wire.MessageQueued, false)}, false, "b"},
		"a turn holds back an ordinary one": {[]*Message{in("a", wire.MessageQueued, false)}, true, ""},
		"a steer overtakes":                 {[]*Message{in("a", wire.MessageQueued, false), in("b", wire.MessageQueued, true)}, true, "b"},
		"an unread steer is a turn to come": {[]*Message{in("a", wire.MessageSent, true), in("b", wire.MessageQueued, false)}, false, ""},
	} {
		got := ""
		if next := NextMessage(tt.messages, tt.inTurn); next != nil {
			got = next.ID
		}
		if got != tt.want {
			t.Errorf("%s: got %q, want %q", name, got, tt.want)
		}
	}
}

func TestReplayReason(t *testing.T) {
	known := Memory{Agent: "one", Resume: providers.Resume{NativeID: "n"}}
	for name, tt := range map[string]struct {
		memory Memory
		agent  string
		always bool
		want   string
	}{
		"its own record": {known, "one", false, ""},
		"configured":     {known, "one", true, `the configuration says resume = "replay"`},
		"another agent":  {known, "two", false, "the agent changed from one to two"},
		"a lost record":  {Memory{Agent: "one", Lost: "it is gone"}, "one", false, "it is gone"},
		"never had one":  {Memory{}, "one", false, "the agent has no record of its own"},
	} {
		if got := ReplayReason(tt.memory, tt.agent, tt.always); got != tt.want {
			t.Errorf("%s: got %q, want %q", name, got, tt.want)
		}
	}
}

func TestCursorsOfALostPastAreRefused(t *testing.T) {
	r := Record{Session: wire.Session{ID: "abcdef"}}
	r.AdvanceRevision("first")
	kept, backup := r.Cursor(), r
	r.AdvanceRevision("first")
	lost := r.Cursor()

	restored := backup
	for range 5 {
		restored.AdvanceRevision("second")
	}
	if rev, ok := restored.RevisionOf(kept); !ok || rev != 1 {
		t.Errorf("a cursor from before the backup gives %d, %v", rev, ok)
	}
	for _, cursor := range []string{lost, "", "junk", ".0", "secondabcd.99"} {
		if _, ok := restored.RevisionOf(cursor); ok {
			t.Errorf("the cursor %q was accepted", cursor)
		}
	}
	restored.State.Epochs.Floor = restored.Rev
	if _, ok := restored.RevisionOf(kept); ok {
		t.Error("a cursor from before a restart was accepted")
	}
}
