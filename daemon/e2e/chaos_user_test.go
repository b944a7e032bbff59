package e2e

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"agentd/daemon/cli/client"
	"agentd/daemon/e2e/harness"
	"agentd/daemon/session"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/providers"
)

// afterTool is what every scripted agent answers to a tool's result.
var afterTool = "done"

// chaosUser works with one session through the product's own client. Like any careful
// client, it repeats a request whose answer was lost.
type chaosUser struct {
	t       *testing.T
	agent   string
	session *harness.Session
	daemon  *client.Client
	random  *rand.Rand
	acting  chan<- struct{} // told just before a request, if anyone listens

	sent  []chaosMessage
	stops int

	mu     sync.Mutex
	latest client.Update
	shown  map[int]providers.Entry
}

// chaosMessage asks for a streamed text, or for a command that needs approval.
type chaosMessage struct {
	id       string
	words    int
	decision providers.Decision
}

func (m chaosMessage) prompt() string {
	if m.decision != "" {
		return "@escalate sh -c 'echo " + m.id + " >> ran'"
	}
	return fmt.Sprintf("%s @stream %d 8", m.id, m.words)
}

const chaosWords = 60

// streamed is the answer to "@stream n".
func streamed(n int) string {
	words := make([]string, n)
	for i := range words {
		words[i] = fmt.Sprint("w", i)
	}
	return strings.Join(words, " ")
}

// watch follows the session through every restart, and checks each thing as it is shown.
func (u *chaosUser) watch(ctx context.Context) {
	longest := streamed(chaosWords)
	for update, err := range u.daemon.Follow(ctx, u.session.ID, 0) {
		if ctx.Err() != nil {
			return
		}
		if err != nil || update.Restarted {
			u.t.Errorf("%s: the stream broke (%v) or lost its history (%v)", u.agent, err, update.Restarted)
		}
		u.mu.Lock()
		u.latest = update
		for _, change := range update.Changes {
			before, known := u.shown[change.Index]
			now := before
			if change.Entry != nil {
				now = *change.Entry
			} else {
				now.Chunks = append(now.Chunks, change.Chunk)
			}
			text := strings.Join(now.Chunks, "") + now.Content
			switch {
			case !known && change.Index != len(u.shown):
				u.t.Errorf("%s: entry %d was shown after %d others", u.agent, change.Index, len(u.shown))
			case known && (now.Type != before.Type || !strings.HasPrefix(text, strings.Join(before.Chunks, "")+before.Content)):
				u.t.Errorf("%s: what was shown was taken back: %v", u.agent, harness.Entries{before, now})
			case now.Type == providers.Assistant && now.Chunks != nil && !strings.HasPrefix(longest, text) && !strings.HasPrefix(afterTool, text):
				u.t.Errorf("%s: a chunk was lost or repeated: %q", u.agent, text)
			}
			u.shown[change.Index] = now
		}
		u.mu.Unlock()
	}
}

// work sends a few messages at a time, sees them through, and now and then stops the agent.
func (u *chaosUser) work(ctx context.Context, enough <-chan struct{}) {
	for ctx.Err() == nil && !u.t.Failed() {
		for range 1 + u.random.IntN(3) {
			m := chaosMessage{id: fmt.Sprintf("%s-%04d", u.agent, len(u.sent)), words: 1 + u.random.IntN(chaosWords)}
			m.decision = []providers.Decision{"", "", "", providers.Allow, providers.Allow, providers.Deny}[u.random.IntN(6)]
			u.sent = append(u.sent, m)
			u.post(ctx, "/messages", harness.Fields{"id": m.id, "content": m.prompt()})
		}
		u.seeThrough(ctx)
		select {
		case <-enough:
			return
		default:
		}
		if u.random.IntN(4) == 0 {
			u.post(ctx, "/stop", nil)
			u.stops++
		}
	}
}

// seeThrough answers approvals until every message has had its turn.
func (u *chaosUser) seeThrough(ctx context.Context) {
	answered := -1
	for deadline := time.Now().Add(harness.Patience()); ctx.Err() == nil && !u.t.Failed(); time.Sleep(5 * time.Millisecond) {
		turns, request := 0, providers.Entry{Index: answered}
		u.mu.Lock()
		latest := u.latest
		for _, e := range u.shown {
			if e.Type == providers.TurnEnd {
				turns++
			} else if e.Type == providers.ApprovalRequest && e.Decision == "" {
				request = e
			}
		}
		u.mu.Unlock()
		switch {
		case turns >= len(u.sent):
			return
		case request.Index != answered:
			answered = request.Index
			time.Sleep(time.Duration(answered%5) * 40 * time.Millisecond) // it takes a person a while
			u.post(ctx, "/approvals/"+url.PathEscape(request.RequestID), harness.Fields{"decision": u.sent[turns].decision})
		case time.Now().After(deadline):
			u.t.Errorf("%s is stuck after %d of %d turns: %+v", u.agent, turns, len(u.sent), latest)
		}
	}
}

func (u *chaosUser) post(ctx context.Context, route string, body any) {
	select {
	case u.acting <- struct{}{}:
	default:
	}
	attempts := 0
	_, err := client.Retry(ctx, harness.Patience(), func() (struct{}, error) {
		attempts++
		response, err := u.daemon.Do(ctx, http.MethodPost, u.session.Route(route), body)
		if err != nil {
			return struct{}{}, err
		}
		return struct{}{}, response.Body.Close()
	})
	if took := attempts > 1 && problem.Is(err, problem.ApprovalSettled); err != nil && !took && ctx.Err() == nil {
		u.t.Errorf("%s: POST %s: %v", u.agent, route, err)
	}
}

// verify compares what the user did with the store, the agent's side and the stream.
func (u *chaosUser) verify(d *harness.Daemon, tally *chaosTally) {
	t := u.t
	u.session.Await(wire.SessionIdle)
	awaitFiles(d, u.session)
	stored := u.session.Entries()
	for i, e := range stored {
		equal(t, "an entry's index", e.Index, i)
	}
	if notes := stored.Of(providers.System); len(notes) != 2*u.stops ||
		len(notes.Where(hasCode(session.CodeStopped))) != u.stops || len(notes.Where(hasCode(session.CodeResumed))) != u.stops {
		t.Errorf("%s was stopped and woken %d times, but the conversation says: %v", u.agent, u.stops, notes)
	}

	var prompts, ran string
	if u.agent == "recorded" {
		answers := 0
		for line := range strings.Lines(u.session.Dir().Read("received")) {
			if strings.Contains(line, `"type":"control_response"`) {
				answers++
			} else {
				prompts += line
			}
		}
		equal(t, "the answers that the agent got", answers, len(stored.Of(providers.ApprovalRequest)))
	}
	rest := stored.Where(func(e harness.Entry) bool { return e.Type != providers.System })
	for _, m := range u.sent {
		length := slices.IndexFunc(rest, func(e harness.Entry) bool { return e.Type == providers.TurnEnd }) + 1
		if got, want := outline(rest[:length]), m.outline(); !slices.Equal(got, want) {
			t.Fatalf("the turn of %s is\n%q, want\n%q: %v", m.id, got, want, rest[:length])
		}
		rest = rest[length:]

		deliveries := strings.Count(prompts, m.id)
		if u.agent != "recorded" {
			deliveries = len(d.Model.Prompted(m.id))
			tally.toRealCLIs++
		}
		equal(t, "deliveries of "+m.id, deliveries, 1)
		equal(t, "the state of "+m.id, harness.Get[wire.Message](d, u.session.Route("/messages/"+m.id)).State, wire.MessageDelivered)
		if m.decision == providers.Allow {
			ran += m.id + "\n"
		}
	}
	equal(t, "the number of entries after the last turn", len(rest), 0)
	if dir := u.session.Dir(); ran != "" || dir.Has("ran") {
		equal(t, "the commands that ran", dir.Read("ran"), ran)
	}

	harness.Eventually(t, "the client to have what is stored", func() bool {
		u.mu.Lock()
		defer u.mu.Unlock()
		shown := slices.SortedFunc(maps.Values(u.shown), func(a, b harness.Entry) int { return a.Index - b.Index })
		return reflect.DeepEqual(harness.Entries(shown), stored)
	})
	tally.messages += len(u.sent)
	tally.approvals += len(stored.Of(providers.ApprovalRequest))
	tally.stops += u.stops
	tally.entries += len(stored)
}

// outline reduces entries to what is the same with every agent.
func outline(entries harness.Entries) (lines []string) {
	for _, e := range entries {
		lines = append(lines, strings.TrimSpace(fmt.Sprint(e.Type, " ", e.Content, e.Decision, e.Outcome)))
	}
	return lines
}

func (m chaosMessage) outline() []string {
	answer := []string{"assistant " + streamed(m.words)}
	if m.decision != "" {
		answer = []string{"tool_use", "approval_request " + string(m.decision), "tool_result", "assistant done"}
	}
	return slices.Concat([]string{"user " + m.prompt()}, answer, []string{"turn_end success"})
}
