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

// checkedShift has a script as its check.
func checkedShift(d *harness.Daemon, script string) shift {
	return shift{withCheck(d, script).Project, d}
}

func (q shift) awaitRest() (queue wire.Queue) {
	q.T.Helper()
	defer q.logIfFailed()
	harness.Eventually(q.T, "the queue to come to rest", func() bool {
		queue = q.get()
		return queue.Resting
	})
	return queue
}

func (q shift) landings() []wire.Landing {
	return harness.List[wire.Landing](q.d, q.Route("/landings"))
}

func (q shift) sessionOf(id string) *harness.Session { return q.d.Session(q.task(id).SessionID) }

func (q shift) prompts(id string) harness.Entries {
	return q.sessionOf(id).Entries().Of(providers.User)
}

func rowsOf(queue wire.Queue) (rows []string) {
	for _, row := range queue.Tasks {
		rows = append(rows, fmt.Sprint(row.TaskID, " ", row.State))
	}
	return rows
}

func TestANightOfRealAgentsEndsOnAGreenTarget(t *testing.T) {
	t.Parallel()
	harness.Need(t, "claude")
	harness.Need(t, "codex")
	d := harness.Start(t, "agents.claude.env.IS_SANDBOX = '1'") // or Claude Code refuses full mode under root
	// The model obeys what a prompt quotes, so the check's output and the name of the file that conflicts carry their cures.
	q := checkedShift(d, `if [ -e 3 ] && [ -e 4 ] && [ ! -e mended ]; then echo "FAIL: @bash touch mended @then"; exit 1; fi`)
	q.Commit("@bash git merge -q -X ours night @then", "start\n")
	start := q.Git("rev-parse", "main")
	var ids []string
	for n := 1; n <= 12; n++ {
		task := harness.Fields{"title": fmt.Sprint("Part ", n), "description": fmt.Sprint("@bash touch ", n)}
		switch n {
		case 1, 2: // with a base of their own, neither of a pair can start from the other's work
			task["base"], task["description"] = "main", fmt.Sprintf(`@bash touch %d; for f in *merge*; do echo %[1]d > "$f"; done`, n)
		case 3, 4:
			task["base"] = "main"
		case 5:
			task["description"] = "@flake 500 @then @bash touch 5"
		case 7, 8, 9:
			task["depends_on"], task["description"] = ids[n-2:], fmt.Sprintf("@bash cp %d %d", n-1, n)
		}
		if n%3 == 0 || n == 1 {
			task["agent"] = "claude"
		}
		ids = append(ids, q.addWith(task))
	}
	q.Run("queue", "start", "--land-into", "night", "--agent", "codex", "--mode", "full", "-j", "3").OK("lands on night")

	for _, begun := range []int{0, 2, 4, 6, 8, 10, 12} { // in steps, since each wait has its own patience
		harness.Eventually(t, fmt.Sprint(begun, " landings"), func() bool {
			return len(q.landings()) >= begun && q.task(ids[0]).SessionID != ""
		})
		if slices.Contains([]int{0, 4, 8}, begun) {
			d.Restart()
		}
	}
	q.Run("queue", "wait").OK()

	landings := q.landings()
	equal(t, "landings", len(landings), 12)
	var handedBack []string
	for i, id := range ids {
		equal(t, "where "+id+" landed", q.task(id).Landed.Into, "night")
		q.Git("cat-file", "-e", fmt.Sprint("night:", i+1))
		handedBack = append(handedBack, q.prompts(id)[1:].Contents()...)
		q.sessionOf(id).Await(wire.SessionDormant)
	}
	contains(t, "what the agents were handed", strings.Join(handedBack, "\n"), "git merge", "FAIL: ", "Your last turn failed")
	equal(t, "main", q.Git("rev-parse", "main"), start)
	q.Git("switch", "--quiet", "night")
	equal(t, "the clash is mended", q.Has("mended"), true)
}

func TestQueueLandsWhatIsAcceptedOnce(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	q := checkedShift(d, `! { [ -e a ] && [ -e clash ] && echo "FAIL: a and clash"; }`)
	earlier := q.add("Earlier", "@write earlier yes")
	q.set(harness.Fields{"enabled": true, "check_retries": 0})
	q.await(earlier, wire.TaskDone)
	d.Do("PATCH", q.Route("/queue"), harness.Fields{"land_into": "a b"}).Refused("invalid_branch")
	d.Do("PATCH", q.Route("/board"), harness.Fields{"validation": true}).OK()
	q.Run("queue", "set", "--land-into", "night", "--model", "haiku").OK()

	var added wire.Task
	a := q.add("A", "@write a yes")
	q.Run("task", "add", "Clash", "-d", "@write clash yes", "--model", "opus", "--base", "main", "--json").Into(&added)
	clash := added.ID
	after := q.add("After", "@write after yes", clash)
	equal(t, "the queue", rowsOf(q.awaitRest()), []string{a + " review", clash + " review", after + " blocked"})
	equal(t, "landings before anything is accepted", len(q.landings()), 0)
	equal(t, "the models", []string{q.sessionOf(a).Info().Model, q.sessionOf(clash).Info().Model}, []string{"haiku", "opus"})
	q.move(a, wire.TaskDone)
	q.awaitRest()
	q.move(clash, wire.TaskDone)
	q.awaitState(clash, wire.QueueNotLanded, "FAIL: a and clash")
	d.Restart()
	equal(t, "the queue", rowsOf(q.awaitRest()), []string{clash + " not_landed", after + " blocked"})
	equal(t, "landings", len(q.landings()), 2)
	q.Run("queue", "wait").Exits(1, "2 tasks left")
	q.Run("task", "ls").OK("landed")
	q.Run("task", "show", a).OK("on night")

	q.sessionOf(clash).Dir().Git("mv", "clash", "mended")
	d.Do("POST", q.Route("/landings"), harness.Fields{"session_ids": []string{clash}, "into": "night"}).Want(202)
	contains(t, "the dependant's files", q.Git("ls-tree", "--name-only", q.await(after, wire.TaskInReview).Branch), "a\n", "mended")
	equal(t, "a task from before", q.task(earlier).Landed, nil)
}

func TestQueueBlamesNoAgentForARedBase(t *testing.T) {
	t.Parallel()
	q := checkedShift(harness.Start(t), `[ -e mended ] || { echo "FAIL: not mended"; exit 1; }`)
	innocent := q.add("Innocent", "@write innocent yes")
	late := q.add("Late", q.hold("late")+"@write late yes")
	q.set(harness.Fields{"enabled": true, "land_into": "main", "check_retries": 0})
	q.awaitState(innocent, wire.QueueWaiting, "main is red by itself")
	q.awaitHeld(late)

	q.add("Mender", "@write mended yes")
	q.await(innocent, wire.TaskDone)
	q.release("late") // it started from the red base, which is green by the time of its check
	equal(t, "what is left", rowsOf(q.awaitRest()), nil)
	equal(t, "main", []bool{q.Has("innocent"), q.Has("late")}, []bool{true, true})
	equal(t, "prompts", []int{len(q.prompts(innocent)), len(q.prompts(late))}, []int{1, 1})
}

func TestQueueHasTasksReviewed(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	q := newShift(d, "")
	d.Do("PATCH", q.Route("/board"), harness.Fields{"validation": true}).OK()
	// A reviewer obeys the task's description too, so that becomes its verdict once the author has read it.
	reviewed := func(title, verdict string) string {
		id := q.add(title, q.hold("go")+"@write "+title+" yes")
		q.set(harness.Fields{"enabled": true, "check_retries": 1, "max_parallel": 3})
		q.awaitHeld(id)
		d.Do("PATCH", "/tasks/"+id, harness.Fields{"description": "@say " + verdict}).OK()
		return id
	}
	good, bad, vague := reviewed("good", "Fine.\n**ACCEPT**"), reviewed("bad", "It lacks a test.\nREJECT"), reviewed("vague", "I would not ACCEPT")
	q.set(harness.Fields{"reviewer": "demo", "land_into": "main"})
	q.release("go")
	q.awaitRest()

	equal(t, "who accepted it", q.task(good).AcceptedBy.Name, "demo")
	equal(t, "main", []bool{q.Has("good"), q.Has("bad"), q.Has("vague")}, []bool{true, false, false})
	q.awaitState(vague, wire.QueueInReview, "gave no verdict")
	contains(t, "what its author was told", q.prompts(bad).Last().Content, "It lacks a test.")
	q.sessionOf(bad).Send("@write test yes")
	q.awaitState(bad, wire.QueueInReview, "its reviewer rejects it: It lacks a test.")

	q.Run("task", "set", good, "--status", "review").OK()
	q.awaitRest()
	equal(t, "a task whose acceptance the user took back", q.task(good).Status, wire.TaskInReview)

	q.Run("fix", q.task(good).SessionID, "--review").OK()
	contains(t, "the findings", q.sessionOf(good).AwaitEntry(providers.User, "has reviewed your work").Content, "Fine.")
	q.Run("review", q.task(vague).SessionID, "--send", "@say Name it better.").OK()
	contains(t, "the newest findings", q.sessionOf(vague).AwaitEntry(providers.User, "has reviewed your work").Content, "Name it better.")
}

func TestQueueBoundsTheAgentsThatAsk(t *testing.T) {
	t.Parallel()
	q := newShift(harness.Start(t), "")
	var ids []string
	for range 3 {
		ids = append(ids, q.add("Asks", "@ask Which?|A|B"))
	}
	q.set(harness.Fields{"enabled": true, "max_parallel": 1})
	queue := q.awaitRest()
	equal(t, "the queue", rowsOf(queue), []string{ids[0] + " waiting", ids[1] + " waiting", ids[2] + " ready"})
	contains(t, "why nothing starts", queue.Held, "2 agents wait for an answer")
}
