package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"agentd/daemon/e2e/harness"
	"agentd/daemon/wire"
	"agentd/providers"
)

// shift is a project whose tasks the queue works on.
type shift struct {
	*harness.Project
	d *harness.Daemon
}

// newShift commits commands, if there are any, as the project's .agentd.toml, and trusts them.
func newShift(d *harness.Daemon, commands string) shift {
	p := d.Project()
	if commands != "" {
		p.Commit(".agentd.toml", commands)
		p.Trust()
	}
	return shift{p, d}
}

func (q shift) add(title, description string, dependsOn ...string) string {
	q.T.Helper()
	return q.addWith(harness.Fields{"title": title, "description": description, "depends_on": append([]string{}, dependsOn...)})
}

func (q shift) addWith(fields harness.Fields) string {
	q.T.Helper()
	return harness.Post[wire.Task](q.d, q.Route("/tasks"), fields).ID
}

func (q shift) set(fields harness.Fields) wire.Queue {
	q.T.Helper()
	return harness.Patch[wire.Queue](q.d, q.Route("/queue"), fields)
}

func (q shift) get() wire.Queue { return harness.Get[wire.Queue](q.d, q.Route("/queue")) }

func (q shift) task(id string) wire.Task { return harness.Get[wire.Task](q.d, "/tasks/"+id) }

func (q shift) move(id string, to wire.TaskStatus) {
	q.T.Helper()
	q.d.Do("PATCH", "/tasks/"+id, harness.Fields{"status": to}).OK()
}

func (q shift) await(id string, status wire.TaskStatus) (task wire.Task) {
	q.T.Helper()
	defer q.logIfFailed()
	harness.Eventually(q.T, fmt.Sprint(id, " to be ", status), func() bool {
		task = q.task(id)
		return task.Status == status
	})
	return task
}

// awaitState waits until a task has a state in the queue, with a reason that holds the words.
func (q shift) awaitState(id string, state wire.QueueState, words string) (place wire.QueuedTask) {
	q.T.Helper()
	defer q.logIfFailed()
	harness.Eventually(q.T, fmt.Sprintf("%s to be %s with %q", id, state, words), func() bool {
		return slices.ContainsFunc(q.get().Tasks, func(p wire.QueuedTask) bool {
			place = p
			return p.TaskID == id && p.State == state && strings.Contains(p.Reason, words)
		})
	})
	return place
}

func (q shift) logIfFailed() {
	if q.T.Failed() {
		q.T.Logf("%s\n%s", q.Run("queue", "status").Stdout, q.d.Do("GET", q.Route("/tasks"), nil).Body)
	}
}

// hold is a directive that stalls until release is called with its name.
func (q shift) hold(name string) string { return "@hold " + q.d.Root.At(name).Path + " @then " }

func (q shift) release(name string) { q.d.Root.Write(name, "") }

// awaitHeld waits until a task's agent is in its turn, and returns its session.
func (q shift) awaitHeld(id string) *harness.Session {
	q.T.Helper()
	s := q.d.Session(q.awaitState(id, wire.QueueWorking, "").SessionID)
	harness.Eventually(q.T, "the reply to begin", func() bool { return len(s.Entries().Of(providers.Assistant)) > 0 })
	return s
}

func TestQueueRunsTenTasksThroughAFailedCheckAndKills(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	// The output of the failed check is what tells the demo agent how to mend it.
	d.Program("check", `if [ -e 4.txt ] && [ ! -e mended.txt ]; then echo '@write mended.txt yes @then'; exit 1; fi
		if [ -e 7.txt ] && [ ! -e `+d.Root.Path+`/checking ]; then touch `+d.Root.Path+`/checking; sleep 600; fi`)
	q := newShift(d, `check = "check"`)
	needs := [][]int{1: {}, 2: {}, 3: {}, 4: {1}, 5: {1, 2}, 6: {}, 7: {4, 5}, 8: {3, 6}, 9: {7}, 10: {8, 9}}
	ids := make([]string, len(needs))
	for n := 1; n <= 10; n++ {
		var dependsOn []string
		for _, before := range needs[n] {
			dependsOn = append(dependsOn, ids[before])
		}
		ids[n] = q.add(fmt.Sprint("Part ", n), fmt.Sprintf("%s@write %d.txt part %[2]d", q.hold("go"), n), dependsOn...)
	}
	q.Run("queue", "start", "--max-parallel", "3").OK("The queue is on: 3 at a time")

	for _, id := range ids[1:4] {
		q.awaitHeld(id)
	}
	equal(t, "the fourth that is ready", q.task(ids[6]).Status, wire.TaskPending)
	d.Kill()
	q.release("go") // three turns end with no daemon
	d.Start()
	q.await(ids[1], wire.TaskDone)
	d.Restart() // while the next ones are being started
	harness.Eventually(t, "the check that hangs", func() bool { return d.Root.Has("checking") })
	d.Restart()
	q.await(ids[10], wire.TaskDone)

	tasks := harness.List[wire.Task](d, q.Route("/tasks"))
	var holds func(n int) []string
	holds = func(n int) []string {
		files := []string{".agentd.toml", "README.md", fmt.Sprint(n, ".txt")}
		for _, before := range needs[n] {
			files = append(files, holds(before)...)
		}
		if n == 4 {
			files = append(files, "mended.txt")
		}
		return slices.Compact(slices.Sorted(slices.Values(files)))
	}
	mostAtOnce := 0
	for i, task := range tasks {
		n, s := i+1, d.Session(task.SessionID)
		equal(t, task.ID, task.Status, wire.TaskDone)
		equal(t, "the branch", task.Branch, fmt.Sprintf("task/%s-part-%d", task.ID, n))
		equal(t, "the files committed on "+task.Branch, strings.Fields(q.Git("ls-tree", "--name-only", task.Branch)), holds(n))
		equal(t, "uncommitted work on "+task.Branch, s.Dir().Git("status", "--porcelain"), "")
		equal(t, "its last commit", q.Git("log", "-1", "--format=%s", task.Branch), task.Title)
		prompts := s.Entries().Of(providers.User)
		only(t, "start of "+task.ID, prompts.With("# "+task.Title))
		if n == 4 {
			contains(t, "the second prompt", only(t, "follow-up", prompts[1:]).Content, "check command failed with exit status 1", "mended.txt")
		} else {
			equal(t, "prompts of "+task.ID, len(prompts), 1)
		}
		s.AwaitEntry(providers.System, "is done: the check passed")
		atOnce := 0
		for _, other := range tasks {
			if !other.StartedAt.After(task.StartedAt) && other.FinishedAt.After(task.StartedAt) {
				atOnce++
			}
		}
		mostAtOnce = max(mostAtOnce, atOnce)
	}
	equal(t, "most tasks at once", mostAtOnce, 3)
	equal(t, "sessions", len(harness.List[harness.Info](d, "/sessions")), 10)
	equal(t, "commits on main", q.Git("rev-list", "--count", "main"), "2")
}

func TestTaskOnABranchIsDoneByATurnThere(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	d.Program("check", `[ ! -e work ] || [ -e good ] || { echo '@write good yes @then'; exit 1; }`)
	q := newShift(d, `check = "check"`)
	first := q.addWith(harness.Fields{"title": "First", "branch": "feature"})
	second := q.addWith(harness.Fields{"title": "Second", "branch": "feature"})
	s := q.Session("demo", harness.Fields{"branch": "feature"})

	s.Turn("@say Which way do you want it?")
	s.Turn("@write broken no @then @fail 500")
	s.Turn("@write work 1")
	equal(t, "the reason", q.await(first, wire.TaskDone).Reason, "the check passed")
	equal(t, "prompts", len(s.Entries().Of(providers.User)), 4)
	equal(t, "the next task on the branch", q.task(second).Status, wire.TaskPending)
	equal(t, "commits, with the queue off", q.Git("rev-list", "--count", "main..feature"), "0")

	d.Do("PATCH", q.Route("/board"), harness.Fields{"validation": true}).OK()
	s.Send("@write work 2")
	q.await(second, wire.TaskInReview)

	third := q.add("Third", "@write third yes", first, second)
	q.set(harness.Fields{"enabled": true})
	q.awaitState(third, wire.QueueBlocked, second+" is in review")
	q.move(second, wire.TaskDone)
	equal(t, "work that was done outside the queue", q.Git("show", q.await(third, wire.TaskInReview).Branch+":work"), "2")
}

func TestQueueGivesUpTheSlotOfATaskThatWaits(t *testing.T) {
	t.Parallel()
	q := newShift(harness.Start(t), "")
	last := q.addWith(harness.Fields{"title": "Last", "description": "@write last yes", "priority": 5})
	asks := q.add("Asks", "@ask Which?|A|B @then @write asked yes")
	plans := q.add("Plans", "@say First I would do this, then that.")
	q.set(harness.Fields{"enabled": true, "max_parallel": 1})

	if q.await(last, wire.TaskDone).StartedAt.Before(q.task(plans).StartedAt) {
		t.Error("the least urgent task did not start last")
	}
	asking := q.d.Session(q.awaitState(asks, wire.QueueWaiting, "needs an answer").SessionID)
	planning := q.d.Session(q.awaitState(plans, wire.QueueWaiting, "changed no file").SessionID)
	q.Run("queue", "status").OK("waiting", "Asks", "changed no file")

	q.Run("queue", "stop").OK("The queue is off")
	unstarted := q.add("Unstarted", "@write never yes")
	asking.Answer(asking.Approval(), providers.Allow, harness.Fields{"answers": harness.Fields{"Which?": []string{"A"}}})
	planning.Send("@write planned yes")
	equal(t, "committed", q.Git("show", q.await(asks, wire.TaskDone).Branch+":asked"), "yes")
	equal(t, "committed", q.Git("show", q.await(plans, wire.TaskDone).Branch+":planned"), "yes")
	equal(t, "a task after the queue was stopped", q.task(unstarted).Status, wire.TaskPending)
}

func TestQueueSettings(t *testing.T) {
	t.Parallel()
	q := newShift(harness.Start(t), "")
	equal(t, "defaults", q.get().QueueSettings, wire.QueueSettings{MaxParallel: 2, Mode: providers.EditMode, TurnRetries: 3, CheckRetries: 2, CheckTimeoutMinutes: 60})
	for field, value := range map[string]any{"max_parallel": 0, "mode": "yolo", "check_retries": -1, "fallback_agent": "nobody", "reviewer": "nobody", "agent": "nobody"} {
		reply := q.d.Do("PATCH", q.Route("/queue"), harness.Fields{field: value, "enabled": true})
		equal(t, "the class of the status", reply.Status/100, 4)
		contains(t, "the refusal", string(reply.Body), field)
	}
	equal(t, "enabled by a refused request", q.get().Enabled, false)
	q.d.Do("GET", "/projects/nothing/queue", nil).Want(404)
	q.Run("queue", "set").Exits(2, "give a setting")

	feed := q.d.Stream("/stream")
	q.Run("queue", "set", "--mode", "plan", "-j", "5").OK("5 at a time, in plan mode")
	feed.AwaitFrame("the queue", func(harness.Frame) bool { return strings.Contains(string(feed.JSON()), `"max_parallel":5`) })
}

func TestQueueWithRealAgents(t *testing.T) {
	t.Parallel()
	harness.Need(t, "claude")
	harness.Need(t, "codex")
	q := newShift(harness.Start(t), "check = 'test -s first.txt'")
	first := q.addWith(harness.Fields{"title": "First", "description": "@write first.txt one", "agent": "claude"})
	second := q.addWith(harness.Fields{"title": "Second", "description": "@write second.txt two", "agent": "codex", "depends_on": []string{first}})
	q.set(harness.Fields{"enabled": true})
	contains(t, "the committed files", q.Git("ls-tree", "--name-only", q.await(second, wire.TaskDone).Branch), "first.txt", "second.txt")
}

func TestQueueTakesAnAgentsWord(t *testing.T) {
	t.Parallel()
	q := newShift(harness.Start(t), "")
	says := func(status string) string {
		id := q.add("Says "+status, "")
		call := fmt.Sprintf(`@tool mcp__agentd__update_task {"task_id":%q,"status":%q}`, id, status)
		if status == "pending" {
			call += " @then " + q.hold("never")
		}
		q.d.Do("PATCH", "/tasks/"+id, harness.Fields{"description": call}).OK()
		return id
	}
	done, failed, handedBack := says("done"), says("failed"), says("pending")
	q.set(harness.Fields{"enabled": true})

	equal(t, "commits of a task that changed nothing", q.Git("rev-list", "--count", "main.."+q.await(done, wire.TaskDone).Branch), "0")
	q.d.Session(q.await(failed, wire.TaskFailed).SessionID).AwaitEntry(providers.System, failed+" failed")
	contains(t, "the reason", q.await(handedBack, wire.TaskFailed).Reason, "set back to pending 3 times")
}

func TestAnAgentCannotGetRoundItsModeThroughTheQueue(t *testing.T) {
	t.Parallel()
	q := newShift(harness.Start(t), "")
	q.set(harness.Fields{"enabled": true})
	add := func(mode providers.Mode) {
		q.Session("demo", harness.Fields{"mode": mode, "branch": "by-" + string(mode)}).
			Turn(`@tool mcp__agentd__add_task {"title":"Write","description":"\u0040write a.txt a"}`)
	}
	add(providers.PlanMode)
	add(providers.EditMode)
	q.await("t2", wire.TaskDone)
	held := q.get().Tasks[0]
	equal(t, "the planner's task", []any{held.TaskID, held.State}, []any{"t1", wire.QueueBlocked})
	contains(t, "the reason", held.Reason, "plan mode", "agentd queue start")
	q.Run("queue", "start").OK()
	q.await("t1", wire.TaskDone)
}
