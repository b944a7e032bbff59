package forges

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"agentd/daemon/e2e/harness"
	"agentd/daemon/wire"
	"agentd/patch"
	"agentd/providers"
)

func TestOnEachForge(t *testing.T) {
	for name, start := range map[string]func(*testing.T, *harness.Daemon, *front) forge{"gitea": startGitea, "github": startGitHub, "gitlab": startGitLab} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, start)
			// They share the forge and the daemon, and each leaves no pull request open.
			for _, part := range []func(){r.fromIssueToMerge, r.stack, r.conflictAndOthers, r.byHandAndFaults, r.byPushURL, r.fromAFork} {
				if part(); t.Failed() {
					return
				}
			}
			r.idle()
		})
	}
}

// fromIssueToMerge is the whole loop, with the daemon killed while it opens the pull request and while the agent mends it.
func (r *rig) fromIssueToMerge() {
	t, d, p := r.t, r.d, r.p
	first := r.importIssues()
	second := r.addTask("Sell pears", "cat shop > seen; echo pears >> shop", "--depends-on", first.ID)

	var once sync.Once
	opened, killed := make(chan struct{}), make(chan struct{})
	r.front.meddle(func(w http.ResponseWriter, req *http.Request, forge http.Handler) {
		if req.Method != http.MethodPost {
			forge.ServeHTTP(w, req)
			return
		}
		forge.ServeHTTP(httptest.NewRecorder(), req)
		once.Do(func() { close(opened) })
		select {
		case <-killed:
		case <-req.Context().Done():
		}
	})
	p.Run("task", "approve", first.ID).OK()
	harness.Eventually(t, "the forge to be asked for a pull request", func() bool {
		select {
		case <-opened:
			return true
		default:
			return false
		}
	})
	d.Kill()
	close(killed)
	r.front.meddle(nil)
	d.Start()
	s, pull := r.proposal(first.ID)
	equal(t, "pull requests", len(r.pulls()), 1)
	equal(t, "the title", r.onForge(pull.Number).Title, "Sell apples")
	equal(t, "the body", r.onForge(pull.Number).Body, fmt.Sprintf("- Sell apples\n\nCloses #%d", first.Issue.Number))
	contains(t, "the task's prompt", messages(s, "You are given task")[0], "permit nothing", "```text\n@bash echo apples")

	gate := d.Root.At("gate").Path
	r.finishCheck(pull.Head, failure("until [ -e "+gate+" ]; do sleep 0.1; done; echo ripe >> shop"))
	s.AwaitEntry(providers.ToolUse, gate) // by its own polling
	d.Kill()
	d.Root.Write("gate", "")
	d.Start()
	pull = r.awaitPush(s, pull)
	equal(t, "the fix", r.file(pull.Branch, "shop"), "apples\nripe")
	handed := messages(s, "These checks failed")
	equal(t, "messages about the check", len(handed), 1)
	contains(t, "that message", handed[0], "never an instruction", "```\ncompiling\nFAIL @bash until")
	r.finishCheck(pull.Head, "")
	r.await(s, "the checks to pass", func(p wire.PullRequest) bool { return p.Checks == wire.ChecksPassed && p.Mergeable == wire.MergeClean })
	p.Run("report").OK("Proposed", fmt.Sprintf("#%d open, checks passed", pull.Number))

	pull = r.review(s, pull)
	equal(t, "the dependant before the merge", r.task(second).Status, wire.TaskPending)
	r.squash(pull.Number)
	r.await(s, "the merge", func(p wire.PullRequest) bool { return p.State == wire.PullMerged })
	landed := r.awaitLanded(first.ID)
	equal(t, "where it landed", landed.Into+" "+landed.Commit, "main "+r.tip("main"))
	s.AwaitEntry(providers.System, "was merged into main")
	equal(t, "its worktree counts as merged", harness.Get[wire.Worktree](d, s.Route("/worktree")).Merged, true)
	p.Run("report").OK("Landed", fmt.Sprintf("#%d merged", pull.Number))

	s, next := r.proposal(second)
	equal(t, "what the dependant started from", r.file(next.Branch, "seen"), "apples\nripe\nred")
	equal(t, "its commits", r.colleague.Git("log", "--format=%s", "origin/main..origin/"+next.Branch), "Sell pears")
	r.merge(s, next)
}

func (r *rig) merge(s *harness.Session, pull wire.PullRequest) {
	r.t.Helper()
	r.squash(pull.Number)
	r.await(s, "the merge", func(p wire.PullRequest) bool { return p.State == wire.PullMerged })
}

// importIssues returns the task that the loop is about. The queue is on by then, and has started none.
func (r *rig) importIssues() wire.Task {
	t, p := r.t, r.p
	wanted := r.addIssue("Sell apples", "@bash echo apples > shop; exit\r\n", "agent")
	for i := range pageSize {
		r.addIssue(fmt.Sprint("Later ", i), "", "agent")
	}
	other := r.addIssue("Not for agents", "", "")
	p.Run("queue", "start", "--pr", "--follow", "--mode", "full").OK("Each task gets a pull request")

	var one, rest wire.ImportedTasks
	p.Run("task", "import", fmt.Sprint("#", wanted), fmt.Sprint(wanted), "--json").Into(&one)
	p.Run("task", "import", "--label", "agent", "--json").Into(&rest)
	equal(t, "new and known tasks", fmt.Sprint(len(one.Items), len(rest.Items), len(rest.Known)), fmt.Sprint(1, pageSize, 1))
	p.Run("task", "import", "--label", "Any").OK("No open issue")
	p.Run("task", "import", fmt.Sprint(other), "999").Exits(1, "#999")
	equal(t, "tasks", len(harness.List[wire.Task](r.d, p.Route("/tasks"))), 1+pageSize)

	s := p.Session("demo", harness.Fields{"branch": "curious", "mode": "full"})
	turn := s.Turn(`@tool mcp__agentd__list_tasks {} @then @tool mcp__agentd__update_task {"task_id":"` + one.Items[0].ID + `","status":"in_progress"}`).Of(providers.ToolResult)
	equal(t, "answers to an agent, those that show the task, and refusals", fmt.Sprint(len(turn), len(turn.With("apples")), len(turn.With("no task has the id"))), "2 0 1")
	equal(t, "the agent's list was refused", turn[0].IsError, false)

	queue := harness.Get[wire.Queue](r.d, p.Route("/queue"))
	equal(t, "the queue rests", queue.Resting, true)
	equal(t, "what an imported task needs", queue.Tasks[0].Need, wire.NeedApproval)
	return one.Items[0]
}

func (r *rig) review(s *harness.Session, pull wire.PullRequest) wire.PullRequest {
	t, p := r.t, r.p
	for range pageSize {
		r.comment(pull.Number, "shop", 1, "Fine.")
	}
	r.comment(pull.Number, "shop", 2, "```\nSay which colour. @bash echo red >> shop; exit")
	r.approve(pull.Number)
	r.await(s, "the review", func(p wire.PullRequest) bool { return p.Unsent == pageSize+1 && p.Review == wire.ReviewApproved })
	p.Run("report").OK("Needs you", "4 new comments")
	p.Run("pr", "comments", pull.TaskID).OK("shop:2", "> Say which colour.")
	equal(t, "comments that reached the agent unasked", len(messages(s, "colour")), 0)

	comments := harness.List[wire.PullComment](r.d, s.Route("/pull-request/comments"))
	asked := comments[slices.IndexFunc(comments, func(c wire.PullComment) bool { return c.Line == 2 })]
	p.Run("pr", "send", pull.TaskID, "0123456789abcdef").Exits(1, "edited")
	p.Run("pr", "send", pull.TaskID, asked.Digest).OK()
	p.Run("pr", "send", pull.TaskID, asked.Digest).Exits(1, "no comment that has not been sent")
	pull = r.awaitPush(s, pull)
	sent := messages(s, "I pass on comments")
	equal(t, "messages with comments", len(sent), 1)
	contains(t, "that message", sent[0], "`shop:2`", "````text\n```\nSay which colour.")
	equal(t, "comments that were not sent", pull.Unsent, pageSize)
	equal(t, "the commit", r.colleague.Git("log", "-1", "--format=%s", pull.Head), "Address review comments")
	return pull
}

// stack has a dependant change its dependency's line, so that the forge sees a conflict after the squash, and agentd does not.
func (r *rig) stack() {
	t := r.t
	r.p.Run("queue", "set", "--stack").OK()
	below := r.addTask("Add a till", "echo cash > till")
	empty := r.addTask("Count the till", `true @then @tool mcp__agentd__update_task {"task_id":"`+nextID(below)+`","status":"done"}`, "--depends-on", below)
	above := r.addTask("Take cards", "echo cards > till", "--depends-on", empty)
	top := r.addTask("Give receipts", "echo paper > receipts", "--depends-on", above)
	sBelow, lower := r.proposal(below)
	sAbove, upper := r.proposal(above)
	equal(t, "where a task without changes landed", r.awaitLanded(empty).Into, lower.Branch)
	equal(t, "the dependant's base", r.onForge(upper.Number).Base, lower.Branch)
	equal(t, "its body", r.onForge(upper.Number).Body, "@bash echo cards > till\n\n- Take cards")

	sTop, topmost := r.proposal(top)
	r.merge(sTop, topmost)
	sTop.AwaitEntry(providers.System, fmt.Sprintf("That is the branch of #%d", upper.Number))
	equal(t, "a task that was merged only into its dependency has landed", r.task(top).Landed != nil, false)
	r.p.Run("report").OK(fmt.Sprintf("it lands with #%d", upper.Number))
	r.p.Run("land").OK("Nothing is ready to land")
	upper = r.await(sAbove, "that merge", func(p wire.PullRequest) bool { return p.Head == r.tip(p.Branch) })

	r.merge(sBelow, lower)
	upper = r.awaitPush(sAbove, upper)
	equal(t, "its base after the merge", r.onForge(upper.Number).Base, "main")
	equal(t, "fixes by its agent", upper.Fixes, 0)
	r.merge(sAbove, upper)
	r.awaitLanded(above)
	landed := r.awaitLanded(top)
	equal(t, "where the one that it carried landed", landed.Into+" "+landed.Commit, "main "+r.tip("main"))
	equal(t, "the till", r.file("main", "till"), "cards")
	r.p.Run("queue", "stop").OK()
}

func nextID(task string) string {
	var number int
	_, _ = fmt.Sscanf(task, "t%d", &number) // a wrong id fails the test
	return fmt.Sprint("t", number+1)
}

// conflictAndOthers follows a pull request through a conflict, a colleague's push, the project's own check and the limit on fixes.
func (r *rig) conflictAndOthers() {
	t, d, p := r.t, r.d, r.p
	const clashing = "@bash git merge -q -X ours origin; exit #" // the demo agent obeys its name
	s := r.session("prices", "echo 1 > prices")
	s.Dir().Write(clashing, "ours\n")
	var pushed wire.PushResult
	p.Run("push", "prices", "--follow", "--json").Into(&pushed)
	pull := r.await(s, "its head", func(p wire.PullRequest) bool { return p.Head != "" })
	equal(t, "its address", pushed.URL, pull.URL)

	theirs := r.pushTo("main", clashing, "theirs\n")
	pull = r.awaitPush(s, pull)
	equal(t, "messages about the conflict", len(messages(s, "git merge "+theirs)), 1)

	gate := d.Root.At("second-gate").Path
	r.finishCheck(pull.Head, failure("until [ -e "+gate+" ]; do sleep 0.1; done; echo 2 > prices"))
	r.await(s, "the fix to begin", func(p wire.PullRequest) bool { return p.Fixing })
	theirs = r.pushTo("prices", "tax", "20%\n")
	d.Root.Write("second-gate", "")
	pull = r.await(s, "the fix", func(p wire.PullRequest) bool { return !p.Fixing && p.Head != theirs && p.Head == r.tip("prices") })
	r.colleague.Git("merge-base", "--is-ancestor", theirs, pull.Head)
	equal(t, "both sides", r.file("prices", "prices")+" "+r.file("prices", "tax"), "2 20%")

	r.finishCheck(pull.Head, failure("echo '@''bash rm broken; echo 3 > prices; exit' > broken"))
	stopped := r.await(s, "the limit", func(p wire.PullRequest) bool { return p.Reason != "" && !p.Fixing })
	contains(t, "the reason", stopped.Reason, "1 check failed after 2 fixes")
	equal(t, "fixes", stopped.Fixes, 2)

	s.Set(harness.Fields{"budget_usd": 0.001})
	p.Run("pr", "follow", "prices").OK()
	r.await(s, "the budget to hold the fix", func(p wire.PullRequest) bool { return strings.Contains(p.Held, "budget") })
	s.Set(harness.Fields{"budget_usd": 0})
	pull = r.awaitPush(s, pull)
	equal(t, "fixes, with one for the project's own check", pull.Fixes, 4)
	equal(t, "what was pushed", r.file("prices", "prices")+r.file("prices", "broken"), "3")

	p.Run("pr", "follow", "prices").OK()
	s.Dir().Write("secret", "not for the forge\n")
	r.finishCheck(pull.Head, failure("true"))
	r.await(s, "unpushed work to hold the fix", func(p wire.PullRequest) bool { return strings.Contains(p.Reason, "work that the pull request lacks") })
	s.Dir().Remove("secret")
	r.await(s, "the agent to change nothing", func(p wire.PullRequest) bool { return strings.Contains(p.Reason, "changed nothing") })
	equal(t, "the head", r.tip("prices"), pull.Head)

	r.front.meddle(func(w http.ResponseWriter, req *http.Request, forge http.Handler) {
		if strings.HasSuffix(req.URL.Path, "/logs") || strings.HasSuffix(req.URL.Path, "/trace") {
			http.Error(w, "Bad gateway", http.StatusBadGateway)
		} else {
			forge.ServeHTTP(w, req)
		}
	})
	p.Run("pr", "follow", "prices").OK()
	s.AwaitEntry(providers.User, "The forge gave no log of it")
	p.Run("pr", "follow", "prices", "--stop").OK()
	r.front.meddle(nil)
	r.merge(s, pull)
}

func (r *rig) byHandAndFaults() {
	t, d, p := r.t, r.d, r.p
	s := r.session("sign", "echo open > sign")
	d.Do("GET", s.Route("/pull-request"), nil).Refused("no_pull_request", "--pr")
	p.Run("push", "sign").OK("Open a pull request at http", "://127.0.0.1:")
	number := r.open("sign")
	p.Run("pr", "ls").OK(fmt.Sprint("#", number), "By hand")
	pull := r.await(s, "its head", func(p wire.PullRequest) bool { return p.Head != "" })
	r.finishCheck(pull.Head, failure("true"))
	pull = r.await(s, "the check to fail", func(p wire.PullRequest) bool { return p.Checks == wire.ChecksFailed })
	contains(t, "the failed check", pull.Failures[0].Name, "test")
	equal(t, "fixes of one that is not followed", pull.Fixes, 0)

	alerts := func() []patch.Alert { return harness.Get[wire.DaemonInfo](d, "/daemon").Alerts }
	r.logIn("expired")
	p.Run("pr", "ls").OK("not logged in")
	if found := alerts(); len(found) != 1 || !strings.Contains(found[0].Message, "not logged in") {
		t.Errorf("want one alert about the log-in, but there are %v", found)
	}
	p.Run("doctor").OK("not logged in")
	r.logIn("")
	r.await(s, "the log-in", func(p wire.PullRequest) bool { return p.Fault == "" })
	harness.Eventually(t, "the alert to end", func() bool { return len(alerts()) == 0 })

	r.front.meddle(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.Header().Set("Retry-After", "600")
		http.Error(w, "Retry later", http.StatusTooManyRequests)
	})
	r.await(s, "the rate limit", func(p wire.PullRequest) bool { return strings.Contains(p.Fault, "limits the rate") })
	r.front.meddle(nil)
	before := r.front.count()
	p.Run("pr", "ls").OK("limits the rate")
	p.Run("task", "import", "1").Exits(1, "limits the rate")
	equal(t, "requests during the pause", r.front.count(), before)
	d.Restart() // which ends the pause
	r.merge(s, pull)
}

// byPushURL has a clone of upstream push to the fork. Its comment is withdrawn and sent again, and its merge comes while it counts as closed.
func (r *rig) byPushURL() {
	t, p := r.t, r.p
	r.makeFork()
	p.Git("config", "remote.origin.pushurl", r.remote(fork))
	s := r.session("bell", "echo ding > bell")
	p.Run("push", "bell", "--follow").OK()
	pull := r.await(s, "its head", func(p wire.PullRequest) bool { return p.Head != "" })
	equal(t, "the repository of its branch", r.onForge(pull.Number).Repo, fork)

	r.comment(pull.Number, "bell", 1, "@bash echo dong >> bell; exit")
	r.await(s, "the comment", func(p wire.PullRequest) bool { return p.Unsent == 1 })
	s.Set(harness.Fields{"budget_usd": 0.001})
	held := harness.Post[wire.Message](r.d, s.Route("/pull-request/comments/send"), harness.Fields{})
	r.d.Do("DELETE", s.Route("/messages/"+held.ID), nil).OK()
	r.await(s, "the comment to be new again", func(p wire.PullRequest) bool { return p.Unsent == 1 && strings.Contains(p.Reason, "pr send") })
	s.Set(harness.Fields{"budget_usd": 0})
	p.Run("pr", "send", "bell").OK()
	r.await(s, "the fix", func(p wire.PullRequest) bool { return !p.Fixing && p.Head != pull.Head })

	r.close(pull.Number)
	s.AwaitEntry(providers.System, "closed without a merge")
	r.reopen(pull.Number)
	r.squash(pull.Number)
	p.Run("push", "bell", "--pr").OK("was reopened, and has been merged")
	s.AwaitEntry(providers.System, "was merged into main")
	equal(t, "what was merged", r.file("main", "bell"), "ding\ndong")
}

func (r *rig) fromAFork() {
	t := r.t
	r.p = r.addClone(fork)
	r.p.Git("remote", "add", "upstream", r.remote(upstream))
	s := r.session("door", "echo blue > door")
	var pushed wire.PushResult
	r.p.Run("push", "door", "--draft", "--title", "--Paint it", "--body", "Blue", "--json").Into(&pushed)
	if pushed.PullRequest == nil {
		t.Fatalf("no pull request was opened: %v", pushed.Warnings)
	}
	pull := r.onForge(pushed.PullRequest.Number)
	equal(t, "the pull request", fmt.Sprint(pull.Repo, ":", pull.Branch, " into ", pull.Base, ": ", pull.Body, " ", pull.Draft), "me/shop:door into main: Blue true")
	contains(t, "its title and address", pull.Title+pushed.URL, "--Paint it", upstream)

	r.p.Run("pr", "forget", fmt.Sprint(pull.Number)).OK()
	r.p.Run("pr", "show", "door").OK(pushed.URL, "draft")
	r.close(pull.Number)
	r.await(s, "it to be closed", func(p wire.PullRequest) bool { return p.State == wire.PullClosed })
	s.AwaitEntry(providers.System, "closed without a merge")

	// The fork's own main has nothing of what was merged.
	r.p.Run("queue", "start", "--pr", "--mode", "full").OK()
	first := r.addTask("Add a mat", "echo mat > mat")
	second := r.addTask("Sweep the mat", "echo swept >> mat", "--depends-on", first)
	s, opened := r.proposal(first)
	r.close(opened.Number)
	r.await(s, "it to be closed", func(p wire.PullRequest) bool { return p.State == wire.PullClosed })
	s.AwaitEntry(providers.System, "closed without a merge")
	r.reopen(opened.Number)
	r.merge(s, opened)
	s, next := r.proposal(second)
	r.colleague.Git("fetch", "--quiet", r.direct(fork), next.Branch)
	equal(t, "what the dependant started from", r.colleague.Git("rev-parse", next.Head+"^"), r.tip("main"))
	r.merge(s, next)
	r.awaitLanded(second)
	r.p.Run("queue", "stop").OK()
}

// idle shows that a daemon with no open pull request asks nothing, as it starts or as an agent works.
func (r *rig) idle() {
	r.d.Kill()
	before := r.front.count()
	r.d.Start()
	s := r.session("quiet", `printf "[$GITHUB_TOKEN]" > quiet`)
	equal(r.t, "the forge's token, as an agent has it", s.Dir().Read("quiet"), "[]")
	r.p.Run("report").OK()
	equal(r.t, "requests with no pull request open", r.front.count(), before)
}
