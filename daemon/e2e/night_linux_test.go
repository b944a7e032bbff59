package e2e

import (
	"fmt"
	"strings"
	"testing"

	"agentd/daemon/e2e/harness"
	"agentd/daemon/wire"
	"agentd/providers"
)

// tripwire is a line of shell that leaves a trace if it runs on the host, and a function that fails the test for that.
func tripwire(t *testing.T, d *harness.Daemon) (line string, check func()) {
	harness.Need(t, "bwrap")
	d.Root.Write("on-host", "")
	line = fmt.Sprintf("[ ! -e %[1]s ] || echo \"$0\" >>%[1]s\n", d.Root.At("on-host").Path)
	return line, func() { equal(t, "what ran on the host", d.Root.Read("on-host"), "") }
}

func boxed(p *harness.Project, agent, branch string) *harness.Session {
	return p.Session(agent, harness.Fields{"branch": branch, "place": "sandbox", "mode": "full"})
}

func TestAnUnattendedNightEndsOnAGreenMain(t *testing.T) {
	t.Parallel()
	d := harness.New(t)
	d.FakeAgent("idle", "acp", plainACP)
	d.Start()
	trip, checkTrip := tripwire(t, d)
	defer checkTrip()
	q := newShift(d, `check = "sh check.sh"`)
	q.Write(".gitignore", "gate\n")
	q.Commit("check.sh", trip+"! grep -l broken *.txt")
	q.Run("queue", "start", "--unattended", "--place", "host").Exits(1, "cannot run on the host")
	q.Run("queue", "start", "--unattended", "--mode", "edit").Exits(1, "full mode")

	asks := q.add("Price", `@hold gate @then @ask Which currency?|euro|dollar @then @write price.txt euro `+
		`@then @tool mcp__agentd__add_note {"kind":"decision","content":"Prices are in euros."}`)
	q.add("Cart", "@plan Add a cart @then @bash echo cart >cart.txt")
	q.add("Total", "@bash cat price.txt cart.txt >total.txt", asks, "t2")
	wonders := q.addWith(harness.Fields{"title": "Wonder", "agent": "idle"})
	q.Run("queue", "start", "--unattended", "--land-into", "main", "--agent", "demo").OK("full mode", "sandbox", "unattended")

	s := q.awaitHeld(asks)
	gate := s.Dir()
	d.Kill()
	gate.Write("gate", "") // the question is asked while no daemon runs
	d.Start()
	equal(t, "what is left", rowsOf(q.awaitRest()), []string{wonders + " failed"})
	equal(t, "the turns of an agent that only asks", len(q.prompts(wonders)), 2)
	equal(t, "main", q.Git("show", "main:total.txt"), "eurocart")
	equal(t, "the checkout", q.Git("status", "--porcelain"), "")
	equal(t, "the place", s.Info().Place, "sandbox")
	request := only(t, "request", s.Entries().Of(providers.ApprovalRequest))
	equal(t, "the agent was told to decide", strings.Contains(fmt.Sprint(request.Answers), "Nobody is there"), true)
	for _, l := range q.landings() {
		check := harness.Get[wire.Check](d, "/checks/"+l.CheckID)
		equal(t, "the check of "+l.Branch, []any{check.Passed, check.Place}, []any{true, "sandbox"})
	}
	harness.Eventually(t, "the report to have the question", func() bool { return strings.Contains(q.Run("report").OK().Stdout, "Which currency?") })
	q.Run("report").OK("3 landed", "Decided", "Prices are in euros.")

	s.Send("@ask And now?|a|b") // its task is over, so the user is asked
	s.Answer(s.Approval(), providers.Deny)
	equal(t, "the mode afterwards", q.set(harness.Fields{"unattended": false}).Mode, providers.EditMode)
}

func TestWhatASandboxWroteIsNotRunOnTheHost(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	trip, checkTrip := tripwire(t, d)
	defer checkTrip()
	q := newShift(d, `check = "sh check.sh"`)
	q.Write(".gitignore", "ran\n")
	q.Write("filter", "cat")
	q.Commit("check.sh", "[ ! -e agent.sh ] || . ./agent.sh")
	origin := q.Clone()
	q.Git("remote", "add", "origin", origin.Path)
	q.Git("config", "filter.own.clean", "sh ./filter")
	q.Git("config", "filter.own.smudge", "cat")
	for _, event := range []string{"post-checkout", "pre-commit", "commit-msg", "pre-push", "post-merge"} {
		q.Write(".git/hooks/"+event, "#!/bin/sh\necho "+event+" >>ran; [ ! -e agent.sh ] || . ./agent.sh")
	}
	land := landingProject{q.Project, d}

	s, other := boxed(q.Project, "demo", "boxed"), land.branch("plain", "plain.txt", "plain")
	s.Turn(`@tool mcp__agentd__add_task {"title":"More","description":"\u0040write more.txt more"}`)
	s.Dir().Write("agent.sh", trip)
	q.Run("push", s.ID).OK()
	equal(t, "the hooks that ran", strings.Fields(s.Dir().Read("ran")), []string{"post-checkout", "pre-commit", "commit-msg", "pre-push"})

	equal(t, "the place of a branch that starts from it", q.Session("demo", harness.Fields{"branch": "next", "base": "boxed"}).Info().Place, "sandbox")
	into := land.land(harness.Fields{"into": "boxed"}, land.branch("small", "small.txt", "small"))
	equal(t, "a landing on it", statesOf(into), []string{"small landed"})

	landings := land.land(harness.Fields{"strategy": "squash"}, s, other)
	equal(t, "the landings", statesOf(landings), []string{"boxed landed", "plain landed"})
	check := harness.Get[wire.Check](d, "/checks/"+landings[1].CheckID)
	equal(t, "where they were checked together", []any{check.Place, strings.HasSuffix(check.Worktree, "/.landing-sandbox")}, []any{"sandbox", true})
	equal(t, "the warning", strings.Contains(fmt.Sprint(landings[0].Warnings), "post-merge hook was not run"), true)

	changer := boxed(q.Project, "demo", "changer")
	changer.Dir().Write("filter", trip+"cat")
	equal(t, "a branch that changes the filter", statesOf(land.land(nil, changer)), []string{"changer failed worktree_config"})

	q.set(harness.Fields{"enabled": true, "mode": "full", "agent": "demo"})
	q.await("t1", wire.TaskDone)
	equal(t, "the place of a task that the sandbox wrote", q.sessionOf("t1").Info().Place, "sandbox")
}

func TestASandboxsPageIsNotOpenedInABrowser(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	trip, checkTrip := tripwire(t, d)
	defer checkTrip()
	d.Program("chromium", trip)
	harness.Need(t, "node")
	q := newShift(d, `dev = "node server.js"`)
	q.Commit("server.js", `require("http").createServer((_, to) => to.end("<title>Hats</title>")).listen(process.env.PORT, () => console.log("listening"))`)
	q.Run("board", "--capture-page").OK()
	s := boxed(q.Project, "demo", "shop")
	route := "/worktrees/" + wire.WorktreeID(s.Dir().Path) + "/commands/dev"
	d.Do("POST", route, nil).OK()
	harness.Eventually(t, "the dev server", func() bool { return strings.Contains(harness.Get[wire.CommandRun](d, route).Output, "listening") })
	useTool(t, s, "session_save_handoff", `{"last_summary":"the cart shows"}`)
	var page *wire.CapturedPage
	harness.Eventually(t, "the page", func() bool {
		page = harness.Get[wire.Resumption](d, q.Route("/handoff")).Handoff.Page
		return page != nil
	})
	equal(t, "the page", []any{page.Title, page.Screenshot}, []any{"Hats", false})
}

func TestAnyACPAgentHasPlanModeInTheSandbox(t *testing.T) {
	t.Parallel()
	harness.Need(t, "bwrap")
	d := harness.New(t)
	d.FakeAgent("plain", "acp", "touch written 2>/dev/null"+plainACP)
	d.Start()
	p := d.Project()
	s := p.Session("plain", harness.Fields{"branch": "boxed", "place": "sandbox", "mode": "plan"})
	equal(t, "the reply", s.Turn("one").Of(providers.Assistant).Contents(), []string{"first"})
	equal(t, "it wrote in plan mode", s.Dir().Has("written"), false)
	s.Set(harness.Fields{"mode": "edit"})
	s.Turn("two")
	equal(t, "it wrote in edit mode", s.Dir().Has("written"), true)

	d.Do("POST", "/sessions", harness.Fields{"project_id": p.ID, "branch": "open", "agent": "plain", "mode": "plan"}).Refused("mode_unsupported")
	equal(t, "the branch of a refused session", p.Git("branch", "--list", "open"), "")
}

func TestTakeoverRunsTheAgentsInterfaceInTheSandbox(t *testing.T) {
	t.Parallel()
	withEachCLI(t, func(t *testing.T, agent string) {
		harness.Need(t, "bwrap")
		d := harness.Start(t)
		p := d.Project()
		s := boxed(p, agent, "boxed")
		skipOnboarding(d, p.Path)
		d.User.Write(".codex/config.toml", d.User.Read(".codex/config.toml")+fmt.Sprintf("\n[projects.%q]\ntrust_level = \"trusted\"\n", s.Dir().Path))
		s.Turn("@say pelican")
		equal(t, "the command to run", harness.Post[wire.Takeover](d, s.Route("/takeover"), nil).Command[1:], []string{"takeover", s.ID})

		tui := onTerminal(t, d, p, "takeover", s.ID)
		harness.Eventually(t, "the interface to show the conversation", func() bool { return strings.Contains(tui.raw(), "pelican") })
		tui.say(d, "walrus")
		equal(t, "the reply in the terminal", s.Finish().Reply(), "walrus")
		d.Do("POST", s.Route("/takeover"), nil).Refused("conversation_in_use")
		terminal := harness.List[wire.Terminal](d, s.Route("/terminals"))[0]
		d.Do("DELETE", s.Route("/terminals/"+terminal.ID), nil).OK()
		remembers(t, s, "walrus")
	})
}
