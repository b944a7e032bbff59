package compat

import (
	"fmt"
	"slices"
	"strings"

	"agentd/daemon/e2e/harness"
	"agentd/daemon/system/git/gittest"
	"agentd/providers"
)

// What the sessions of the kept folders did, so these never change.
const (
	grantedCommand = "@bash git tag --force granted"
	unreadReply    = "written while no daemon ran"
	queuedReply    = "sent by a later daemon"
)

// playDemo fills the board and has three sessions of the demo agent, of which one ends its turn unseen.
func playDemo(d *harness.Daemon, p *harness.Project) answers {
	fillBoard(d, p)
	d.Do("PATCH", "/budget", harness.Fields{"daily_usd": 25}).OK()

	finished := p.Session("demo", harness.Fields{"branch": "finished"})
	finished.Send("@think about marmalade @then " + grantedCommand)
	finished.Answer(finished.Approval(), providers.AllowSession)
	finished.Finish()
	finished.Turn("@write notes.txt première @then @say 完了")
	finished.Set(harness.Fields{"title": "Finished work", "pinned": true, "budget_usd": 5})
	finished.Stop()

	long := p.Session("demo", harness.Fields{"branch": "long"})
	long.Turn("@bigline 0.0625") // just more than a list shows
	long.Stop()

	busy := p.Session("demo", harness.Fields{"branch": "busy"})
	busy.Send("@hold gate @then @say " + unreadReply)
	busy.AwaitEntry(providers.Assistant, "before")
	busy.Send("@say " + queuedReply)

	search := "/search?q=marmalade"
	harness.Eventually(d.T, "the search index", func() bool { return len(harness.List[any](d, search)) == 2 })
	answered := ask(d,
		"/projects", search, "/usage?by=session&session_id="+finished.ID, "/usage/tools?session_id="+finished.ID,
		finished.Route(""), finished.Route("/entries"), finished.Route("/checkpoints"),
		p.Route("/board"), p.Route("/tasks"), p.Route("/notes"), p.Route("/records"), p.Route("/handoff/versions"),
	)

	gate := busy.Dir()
	d.Kill()
	gate.Write("gate", "")
	awaitOutput(d, 1, `"type":"result"`)
	return answered
}

func fillBoard(d *harness.Daemon, p *harness.Project) {
	first := harness.Post[harness.Fields](d, p.Route("/tasks"), harness.Fields{"title": "Add a basket", "priority": 1})
	d.Do("POST", p.Route("/tasks"), harness.Fields{"title": "Take payments", "description": "By card", "depends_on": []any{first["id"]}}).OK()
	d.Do("POST", p.Route("/notes"), harness.Fields{"kind": "decision", "content": "Prices are in cents"}).OK()
	d.Do("POST", p.Route("/handoff"), harness.Fields{"last_summary": "The basket is planned"}).OK()
	d.Do("POST", p.Route("/handoff"), harness.Fields{"open_todos": []string{"Round the tax"}}).OK()
}

func checkDemo(d *harness.Daemon, kept gittest.Dir) {
	t := d.T
	busy := on(d, "busy")
	busy.AwaitEntry(providers.Assistant, queuedReply)
	want := []string{"before after", unreadReply, queuedReply}
	harness.Eventually(t, "the last reply to be whole", func() bool { return busy.Entries().Reply() == queuedReply })
	if got := busy.Entries().Of(providers.Assistant).Contents(); !slices.Equal(got, want) {
		t.Errorf("the run that was cut off has the replies %q, want %q", got, want)
	}

	long := on(d, "long")
	cut := long.Entries().With("BIG<").Last()
	whole := harness.Get[harness.Entry](d, long.Route(fmt.Sprint("/entries/", cut.Index))).Content
	if want := len("BIG<>BIG") + 64<<10; !cut.Truncated || len(whole) != want || !strings.HasSuffix(whole, ">BIG") {
		t.Errorf("the long reply has %d bytes, want %d, and fewer in a list", len(whole), want)
	}

	finished := on(d, "finished")
	finished.Dir().Write("notes.txt", "première") // as its turn left it; the folder of 0.1.0 has no worktrees
	finished.Dir().Write("mine.txt", "written by hand")
	finished.CatchUp()
	if reply := finished.Turn("@recall marmalade").Reply(); reply != "recall:yes" {
		t.Errorf("the agent woke without its memory: %q", reply)
	}
	if turn := finished.Turn(grantedCommand); len(turn.Of(providers.ToolResult)) != 1 { // Turn fails if it asks
		t.Errorf("the granted command did not run: %v", turn)
	}
	wrote := finished.Entries().Of(providers.User).With("@write").Last()
	d.Run("rewind", finished.ID, fmt.Sprint(wrote.Index), "--files-only").OK()
	if dir := finished.Dir(); dir.Has("notes.txt") || !dir.Has("mine.txt") {
		t.Errorf("a rewind of an old turn must take its file and leave the user's, but left:\n%s", dir.Git("status", "--short"))
	}
	next := harness.Post[harness.Fields](d, "/projects/"+finished.Info().ProjectID+"/tasks", harness.Fields{"title": "Ship"})
	if strings.Contains(kept.Read(answersFile), fmt.Sprintf(`"id": %q`, next["id"])) {
		t.Errorf("a new task got the id of an old one, %v", next["id"])
	}
}
