package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"agentd/daemon/e2e/harness"
	"agentd/daemon/session"
	"agentd/daemon/wire"
	"agentd/providers"
)

func sessionIDs(d *harness.Daemon, query string) (ids []string) {
	d.T.Helper()
	for _, info := range harness.List[harness.Info](d, "/sessions?"+query) {
		ids = append(ids, info.ID)
	}
	return ids
}

func TestRacingRequestsGetOneSession(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	p := d.Project()
	request := harness.Fields{"project_id": p.ID, "branch": "fix/login"}
	replies, errs := make([]harness.Reply, 20), make([]error, 20)
	var racers sync.WaitGroup
	for i := range replies {
		racers.Go(func() { replies[i], errs[i] = d.Try("POST", "/sessions", request) })
	}
	racers.Wait()

	var info harness.Info
	statuses, ids := map[int]int{}, map[string]int{}
	for i, reply := range replies {
		harness.Must(t, errs[i])
		reply.Into(&info)
		statuses[reply.Status]++
		ids[info.ID]++
	}
	equal(t, "statuses", statuses, map[int]int{http.StatusCreated: 1, http.StatusOK: 19})
	equal(t, "sessions", ids, map[string]int{info.ID: 20})
	equal(t, "worktrees", strings.Count(p.Git("worktree", "list"), "[fix/login]"), 1)

	request["mode"] = providers.AskMode
	var again harness.Info
	d.Do("POST", "/sessions", request).Want(http.StatusOK).Into(&again)
	equal(t, "the session and its mode", []any{again.ID, again.Mode}, []any{info.ID, providers.AskMode})

	second := p.Session("demo", harness.Fields{"branch": "fix/login"})
	equal(t, "a new session's folder", second.Info().Cwd, info.Cwd)
	equal(t, "sessions, newest first", sessionIDs(d, ""), []string{second.ID, info.ID})
	equal(t, "the branch's current session", harness.Post[harness.Info](d, "/sessions", request).ID, second.ID)
}

func TestSessionWorksWhereItWasAsked(t *testing.T) {
	t.Parallel()
	p := harness.Start(t).Project()
	first := p.Git("rev-parse", "HEAD")
	p.Commit("services/api/main.go", "package main\n")

	onMain := p.Session("demo").Info()
	equal(t, "with no branch, the branch and folder", []string{onMain.Branch, onMain.Cwd}, []string{"main", p.Path})
	equal(t, "the commit of a branch with a base", p.Session("demo", harness.Fields{"branch": "old", "base": first}).Dir().Git("rev-parse", "HEAD"), first)

	s := p.Session("demo", harness.Fields{"branch": "api", "dir": "services/api"})
	s.Turn("@write here.txt hi")
	equal(t, "the folder", s.Info().Cwd, filepath.Join(s.Info().Worktree, "services/api"))
	equal(t, "what changed", s.Dir().Git("status", "--porcelain"), "?? services/api/here.txt")
}

func TestMissingFolderSaysWhatToDo(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	s := d.Project().Session("demo") // in the main checkout, since a worktree would be made again
	dir := s.Dir()
	harness.Must(t, os.Rename(dir.Path, dir.Path+".moved"))

	message := s.Send("@say hello")
	contains(t, "the error", s.AwaitEntry(providers.Error, "").Content, dir.Path, "agentd")
	s.Await(wire.SessionErrored)
	failed := harness.List[wire.Message](d, s.Route("/messages"))
	if len(failed) != 1 || failed[0].ID != message.ID || failed[0].State != wire.MessageFailed {
		t.Fatalf("messages = %+v, want the one that failed", failed)
	}

	harness.Must(t, os.Rename(dir.Path+".moved", dir.Path))
	d.Do("PATCH", s.Route("/messages/"+message.ID), harness.Fields{"content": message.Content}).OK()
	equal(t, "the reply once the folder is back", s.Finish().Reply(), "hello")
}

func TestRestartEmptiesAndKeepsTheOldConversation(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	harness.Need(t, "codex")
	s := d.Project().Session("demo")
	stream := s.Stream()
	s.Turn("@say the word is quince")

	s.Restart(harness.Fields{"agent": "codex"})
	equal(t, "prompts", s.Entries().Of(providers.User).String(), "")
	equal(t, "the agent", s.Info().Agent, "codex")
	equal(t, "the new agent's memory", s.Turn("@recall quince").Reply(), "recall:no")
	doc := stream.Until("the new reply", func(doc harness.Document) bool { return doc.Conversation().Reply() == "recall:no" })
	equal(t, "streamed prompts", doc.Conversation().Of(providers.User).Contents(), []string{"@recall quince"})

	archived := sessionIDs(d, "archived=true")
	if len(archived) != 1 || archived[0] == s.ID {
		t.Fatalf("archived sessions = %q, want one with a new id", archived)
	}
	old := d.Session(archived[0])
	equal(t, "its prompts", old.Entries().Of(providers.User).Contents(), []string{"@say the word is quince"})
	equal(t, "its agent", old.Info().Agent, "demo")
}

func TestTitleArchiveAndDelete(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	p := d.Project()
	s := p.Session("demo", harness.Fields{"branch": "work"})
	s.Turn("Fix the login form\n\n@write draft.txt unsaved")
	s.Turn("@say and then this")
	contains(t, "the title", s.Info().Title, "Fix the login form")
	s.Set(harness.Fields{"title": "Login <b>"})
	s.Turn("@say more")
	equal(t, "the title after a rename", s.Info().Title, "Login <b>")

	s.Set(harness.Fields{"archived": true})
	var next harness.Info
	d.Do("POST", "/sessions", harness.Fields{"project_id": p.ID, "branch": "work"}).Want(http.StatusCreated).Into(&next)
	equal(t, "sessions that are not archived", sessionIDs(d, "archived=false"), []string{next.ID})
	equal(t, "the archived one's last reply", s.Entries().Reply(), "more")

	busy := d.Session(next.ID)
	busy.Send(endless)
	busy.AwaitEntry(providers.Assistant, "w1")
	for _, doomed := range []*harness.Session{busy, s} {
		d.Do("DELETE", doomed.Route(""), nil).OK()
		d.Do("GET", doomed.Route("/entries"), nil).Refused("unknown_session")
	}
	harness.Eventually(t, "the agents to end", func() bool { return len(d.Processes()) == 1 })
	equal(t, "the work in the worktree", strings.TrimSpace(p.At(next.Cwd).Read("draft.txt")), "unsaved")
}

func TestMessagesWaitForTheTurn(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	s := d.Project().Session("claude")
	first := s.Send("@hold first")
	s.AwaitEntry(providers.Assistant, "before")
	edited, withdrawn := s.Send("@say draft"), s.Send("@say never")
	s.Send("@say once", harness.Fields{"id": "mine"})
	s.Send("@say once", harness.Fields{"id": "mine"})
	equal(t, "the state", edited.State, wire.MessageQueued)

	d.Do("PATCH", s.Route("/messages/"+edited.ID), harness.Fields{"content": "@say final"}).OK()
	d.Do("DELETE", s.Route("/messages/"+withdrawn.ID), nil).OK()
	d.Do("DELETE", s.Route("/messages/"+first.ID), nil).Want(http.StatusConflict)
	var waiting []string
	for _, message := range harness.List[wire.Message](d, s.Route("/messages")) {
		waiting = append(waiting, message.Content)
	}
	equal(t, "what waits", waiting, []string{"@say final", "@say once"})
	equal(t, "what waits in the stream", len(s.Stream().Document().Messages), 2)
	equal(t, "prompts so far", s.Entries().Of(providers.User).Contents(), []string{"@hold first"})

	d.Model.Release("first")
	for _, reply := range []string{"before after", "final", "once"} {
		equal(t, "the reply", s.Finish().Reply(), reply)
	}
	equal(t, "the state of an id that is sent again", s.Send("@say once", harness.Fields{"id": "mine"}).State, wire.MessageDelivered)
	s.Await(wire.SessionIdle)
	equal(t, "prompts", s.Entries().Of(providers.User).Contents(), []string{"@hold first", "@say final", "@say once"})
	equal(t, "requests to the model", len(d.Model.Prompted("@")), 3)
}

func TestQueuedMessagesOutlastAUsageLimit(t *testing.T) {
	t.Parallel()
	d := harness.New(t)
	d.FakeAgent("fake", "claude", claudeLines+`prompt; until [ -e go ]; do sleep 0.02; done; finish true "API Error: 429"
		for reply in two three four; do prompt; say $reply; finish false; done; linger`)
	d.Start()
	s := d.Project().Session("fake")
	for _, text := range []string{"one", "two", "three"} {
		s.Send(text)
	}
	s.Dir().Write("go", "")
	only(t, "entry about the pause", s.Finish().Where(hasCode(session.CodePaused)))
	d.Kill()
	d.Start()
	s.Await(wire.SessionIdle)
	waiting := harness.List[wire.Message](d, s.Route("/messages"))
	equal(t, "messages that wait", len(waiting), 2)
	equal(t, "the state of the first", waiting[0].State, wire.MessageQueued)

	s.Send("four")
	for _, want := range []string{"two", "three", "four"} {
		equal(t, "the next turn's message", only(t, "message", s.Finish().Of(providers.User)).Content, want)
	}
}

func TestAStricterModeStopsAProcessThatCannotTakeIt(t *testing.T) {
	t.Parallel()
	d := harness.New(t)
	d.FakeAgent("fake", "claude", claudeLines+`prompt; say working; linger`)
	d.Start()
	s := d.Project().Session("fake", harness.Fields{"mode": providers.FullMode})
	s.Send("go")
	s.AwaitEntry(providers.Assistant, "working")
	s.Set(harness.Fields{"mode": providers.PlanMode})
	equal(t, "the outcome", s.Finish().Outcome(), providers.Interrupted)
	s.Await(wire.SessionDormant)
}
