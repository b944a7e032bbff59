package e2e

import (
	"fmt"
	"os"
	"testing"

	"agentd/daemon/e2e/harness"
	"agentd/daemon/wire"
	"agentd/providers"
)

func TestQueueExplainsFailuresAndRecoversFromThem(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	d.Program("check", `[ ! -e hangs ] || { echo '@bash rm hangs @then'; sleep 600; }; [ ! -e bad ] || { echo '@say it is fine @then'; exit 3; }`)
	q := newShift(d, `check = "check"`)
	crashes := q.add("Crashes", "@write half yes @then @exit 7")
	after := q.add("After", "@write after yes", crashes)
	later := q.add("Later", "@write later yes", after)
	stubborn := q.add("Stubborn", "@write bad yes")
	q.set(harness.Fields{"enabled": true, "check_retries": 1, "turn_retries": 1, "mode": "full"})

	contains(t, "the reason", q.await(crashes, wire.TaskFailed).Reason, "exited with code 7", "agentd task retry "+crashes)
	equal(t, "tries", len(q.prompts(crashes)), 2)
	q.Run("task", "ls", "--open").OK("Crashes")
	q.awaitState(crashes, wire.QueueFailed, "exited with code 7")
	q.awaitState(later, wire.QueueBlocked, "waits for "+after+"; "+crashes+" failed")
	failed := q.await(stubborn, wire.TaskFailed)
	contains(t, "the reason", failed.Reason, "check command failed with exit status 3", "it is fine")
	s := d.Session(failed.SessionID)
	equal(t, "prompts", len(s.Entries().Of(providers.User)), 2)
	equal(t, "commits of work that failed", q.Git("rev-list", "--count", "main.."+failed.Branch), "0")

	s.Send("@bash mv bad good")
	equal(t, "mended by a message", q.Git("show", q.await(stubborn, wire.TaskDone).Branch+":good"), "yes")

	q.move(after, wire.TaskCancelled)
	q.awaitState(later, wire.QueueBlocked, after+" was cancelled")
	d.Do("PATCH", "/tasks/"+crashes, harness.Fields{"description": "@write whole yes"}).OK()
	q.Run("task", "retry", crashes).OK()
	equal(t, "the first attempt's work", q.Git("show", q.await(crashes, wire.TaskDone).Branch+":half"), "yes")

	q.Run("queue", "set", "--check-timeout", "8s").OK()
	slow := q.await(q.add("Slow", "@write hangs yes @then @write kept yes"), wire.TaskDone)
	contains(t, "the follow-up", d.Session(slow.SessionID).Entries().Of(providers.User)[1].Content, "did not end within 8s")
}

func TestQueueHandsConflictingDependenciesToTheAgent(t *testing.T) {
	t.Parallel()
	q := newShift(harness.Start(t), "")
	left, right := q.add("Left", "@write shared left"), q.add("Right", "@write shared right")
	merges := q.add("Merges", "@bash git merge task/"+right+"-right; echo both > shared; git add shared", left, right)
	ignores := q.add("Ignores", "@write own yes", left, right)
	q.set(harness.Fields{"enabled": true, "check_retries": 0, "mode": "full"})

	merged := q.await(merges, wire.TaskDone)
	contains(t, "the prompt", q.d.Session(merged.SessionID).Entries().Of(providers.User)[0].Content, `conflicts in "shared"`, "git merge "+q.Git("rev-parse", q.task(right).Branch))
	equal(t, "the resolution", q.Git("show", merged.Branch+":shared"), "both")
	q.Git("merge-base", "--is-ancestor", q.task(right).Branch, merged.Branch)
	contains(t, "the reason", q.await(ignores, wire.TaskFailed).Reason, "did not merge "+q.task(right).Branch, `"shared"`)
}

func TestQueueLetsGoOfWhatTheUserTakesAway(t *testing.T) {
	t.Parallel()
	q := newShift(harness.Start(t), "")
	work := q.hold("never") + "@write work yes"
	archived, deleted, cancelled, interrupted := q.add("Archived", work), q.add("Deleted", work), q.add("Cancelled", work), q.add("Interrupted", work)
	q.Write("mine.txt", "not committed")
	onMain := q.addWith(harness.Fields{"title": "On main", "branch": "main"})
	q.set(harness.Fields{"enabled": true, "max_parallel": 1})

	q.awaitHeld(archived).Set(harness.Fields{"archived": true})
	contains(t, "the reason", q.await(archived, wire.TaskFailed).Reason, "session was archived")
	q.d.Do("DELETE", q.awaitHeld(deleted).Route(""), nil).OK()
	contains(t, "the reason", q.await(deleted, wire.TaskFailed).Reason, "session was deleted")
	s := q.awaitHeld(cancelled)
	q.move(cancelled, wire.TaskCancelled)
	equal(t, "the turn of a cancelled task", s.Finish().Outcome(), providers.Interrupted)
	q.awaitHeld(interrupted).Interrupt()
	q.awaitState(interrupted, wire.QueueWaiting, "interrupted")
	contains(t, "the reason", q.await(onMain, wire.TaskFailed).Reason, "uncommitted work of yours")
	equal(t, "the user's work", q.Git("status", "--porcelain"), "?? mine.txt")
}

func TestQueueWaitsForTrustAndFailsOnSetup(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	q := newShift(d, "")
	q.Commit(".agentd.toml", fmt.Sprintf("check = 'true'\nsetup = 'cat %s/registry'", d.Root.Path))
	id := q.add("Work", "@write work yes")
	contains(t, "why nothing starts", q.set(harness.Fields{"enabled": true}).Held, "setup and check", "agentd project trust")

	own := q.addWith(harness.Fields{"title": "Own", "branch": "own"})
	q.Session("demo", harness.Fields{"branch": "own"}).Turn("@write own yes")
	q.awaitState(own, wire.QueueWaiting, "agentd project trust")
	equal(t, "a task of an untrusted project", q.task(id).Status, wire.TaskPending)

	q.Trust()
	q.await(own, wire.TaskDone)
	failed := q.await(id, wire.TaskFailed)
	contains(t, "the reason", failed.Reason, "setup command failed with exit status 1", "registry")
	equal(t, "prompts", len(d.Session(failed.SessionID).Entries().Of(providers.User)), 0)

	d.Root.Write("registry", "is back")
	q.move(id, wire.TaskPending)
	q.await(id, wire.TaskDone)
}

// goesOn configures an agent that is the demo agent, and takes any request to go on for one to write a file.
func goesOn(d *harness.Daemon) {
	d.FakeAgent("steady", "claude", `sed -u 's/See what is already done,/@write rest yes @then/' | agentd demo-agent "$@"`)
}

func TestQueueRespectsTheBudget(t *testing.T) {
	t.Parallel()
	d := harness.New(t, "daily_budget_usd = 0.001").AtNoon()
	goesOn(d)
	d.Start()
	q := newShift(d, "")
	spends := q.add("Spends", q.hold("spend")+"@write spent yes")
	cut := q.addWith(harness.Fields{"title": "Cut short", "description": q.hold("never"), "agent": "steady"})
	next := q.add("Next", "@write next yes")
	q.set(harness.Fields{"enabled": true})
	q.awaitHeld(spends)
	q.awaitHeld(cut)
	q.release("spend")

	q.await(spends, wire.TaskDone)
	q.awaitState(cut, wire.QueuePaused, "daily budget")
	contains(t, "why nothing starts", q.get().Held, "budget is spent", "agentd budget")
	equal(t, "the next task", q.task(next).Status, wire.TaskPending)
	q.Run("queue", "wait").Exits(1, "what to do about "+cut)
	q.Run("report").OK("2 need you", "Cut short", "The queue starts nothing", "agentd budget USD")
	d.Run("budget", "5").OK()
	q.await(cut, wire.TaskDone)
	q.await(next, wire.TaskDone)
}

func TestQueueGoesOnAfterTheAgentsWereStopped(t *testing.T) {
	t.Parallel()
	d := harness.New(t)
	goesOn(d)
	d.Start()
	q := newShift(d, "")
	q.set(harness.Fields{"enabled": true})
	for name, outage := range map[string]func(){"stop": func() { d.Stop() }, "power cut": d.PowerOff} {
		id := q.addWith(harness.Fields{"title": name, "description": q.hold("never"), "agent": "steady"})
		s := q.awaitHeld(id)
		outage()
		d.Start()
		equal(t, "the session after a "+name, q.await(id, wire.TaskDone).SessionID, s.ID)
		equal(t, "prompts", len(s.Entries().Of(providers.User)), 2)
	}
}

func TestQueueOutlastsAUsageLimit(t *testing.T) {
	t.Parallel()
	d := harness.New(t)
	goesOn(d)
	d.Start()
	q := newShift(d, "")
	// A reset that has passed when the daemon reads it counts as unknown, so this one outlasts a stall.
	resumes := q.addWith(harness.Fields{"title": "Resumes", "description": "@limit 6", "agent": "steady"})
	moves := q.add("Moves", "@limit 86400")
	q.set(harness.Fields{"enabled": true, "max_parallel": 1})

	equal(t, "a time to go on, unasked", q.awaitState(resumes, wire.QueuePaused, "usage limit").ResumeAt.IsZero(), true)
	equal(t, "the task behind a paused one", q.task(moves).Status, wire.TaskPending)
	q.Run("queue", "set", "--resume-after-limit").OK("goes on when that resets")
	q.await(resumes, wire.TaskDone)

	harness.Eventually(t, "a time to go on", func() bool { return !q.awaitState(moves, wire.QueuePaused, "usage limit").ResumeAt.IsZero() })
	d.Restart()
	q.set(harness.Fields{"fallback_agent": "steady"})
	equal(t, "the agent", d.Session(q.await(moves, wire.TaskDone).SessionID).Info().Agent, "steady")

	s := q.Session("demo", harness.Fields{"branch": "no-task"})
	s.Turn("@limit 86400")
	contains(t, "the next turn", s.Finish().String(), "fallback agent steady goes on")
}

func TestQueueHandsARefusedCommitToTheAgent(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	q := newShift(d, "check = 'true'")
	hook := d.Program("pre-commit", `[ -e tidy ] || { echo '@write tidy yes @then'; exit 1; }`)
	harness.Must(t, os.MkdirAll(q.At(".git/hooks").Path, 0o700))
	harness.Must(t, os.Symlink(hook, q.At(".git/hooks/pre-commit").Path))
	id := q.add("Work", "@write work yes")
	q.set(harness.Fields{"enabled": true})
	contains(t, "the committed files", q.Git("ls-tree", "--name-only", q.await(id, wire.TaskDone).Branch), "tidy", "work")
}

func TestQueueKeepsAnAgentsTaskOffTheUsersBranches(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	q := newShift(d, "")
	q.Git("switch", "--quiet", "-c", "mine")
	agent := d.Outsider(q.Token()).Join()
	add := func(branch string) string {
		return agent.Call("add_task", harness.Fields{"title": "Work", "description": "@write work yes", "branch": branch}).OK().Get("id")
	}
	q.set(harness.Fields{"enabled": true})
	for _, branch := range []string{"main", "mine"} {
		contains(t, "the reason", q.await(add(branch), wire.TaskFailed).Reason, agent.Persona, "another branch")
	}
	s := d.Session(q.await(add("side"), wire.TaskDone).SessionID)
	contains(t, "the prompt", s.Entries().Of(providers.User)[0].Content, agent.Persona, "not by the user")
}

func TestQueueStartsNothingWithoutItsDependencysWork(t *testing.T) {
	t.Parallel()
	q := newShift(harness.Start(t), "")
	q.Session("demo", harness.Fields{"branch": "by-hand"}).Dir().Write("draft", "not committed")
	first := q.addWith(harness.Fields{"title": "By hand", "branch": "by-hand"})
	q.move(first, wire.TaskDone)
	q.set(harness.Fields{"enabled": true})
	contains(t, "the reason", q.await(q.add("Second", "@write second yes", first), wire.TaskFailed).Reason, "by-hand has uncommitted work")
}

func TestQueueChecksOnlyOnceAWorktreeIsQuiet(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	q := newShift(d, fmt.Sprintf("check = 'echo ran >> %s/checks'", d.Root.Path))
	id := q.add("Work", q.hold("work")+"@write work yes")
	q.set(harness.Fields{"enabled": true})
	other := q.Session("demo", harness.Fields{"branch": q.awaitHeld(id).Info().Branch, "new": true})
	other.Send(q.hold("other"))
	other.Await(wire.SessionRunning)
	q.release("work")
	q.awaitState(id, wire.QueueWorking, other.ID+" is running")
	q.release("other")
	q.await(id, wire.TaskDone)
	equal(t, "checks", d.Root.Read("checks"), "ran\n")
}
