package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"agentd/daemon/e2e/harness"
	"agentd/daemon/wire"
)

// landingProject is a trusted project whose check is a script that each run adds a line to a file for.
type landingProject struct {
	*harness.Project
	d *harness.Daemon
}

func withCheck(d *harness.Daemon, script string) landingProject {
	p := landingProject{d.Project(), d}
	p.Write(".agentd.toml", fmt.Sprintf("check = 'echo run >> %s; sh check.sh'", p.counter()))
	p.Commit("check.sh", script)
	p.Trust()
	d.Root.Write(p.counter(), "")
	return p
}

func (p landingProject) counter() string { return p.d.Root.At("checks-" + p.ID).Path }

func (p landingProject) checks() int { return strings.Count(p.d.Root.Read(p.counter()), "\n") }

// branch makes a session whose branch has one file more than its base, uncommitted.
func (p landingProject) branch(name, file, content string) *harness.Session {
	s := onBranch(p.Project, "demo", name)
	s.Dir().Write(file, content)
	return s
}

func (p landingProject) start(fields harness.Fields, sessions ...*harness.Session) []wire.Landing {
	p.T.Helper()
	ids := []string{}
	for _, s := range sessions {
		ids = append(ids, s.ID)
	}
	if fields == nil {
		fields = harness.Fields{}
	}
	fields["session_ids"] = ids
	var started wire.List[wire.Landing]
	p.d.Do("POST", p.Route("/landings"), fields).Want(202).Into(&started)
	return started.Items
}

// await returns landings once they have all ended.
func (p landingProject) await(landings []wire.Landing) []wire.Landing {
	p.T.Helper()
	for i := range landings {
		harness.Eventually(p.T, "the landing of "+landings[i].Branch+" to end", func() bool {
			landings[i] = harness.Get[wire.Landing](p.d, "/landings/"+landings[i].ID)
			return !landings[i].State.Live()
		})
	}
	return landings
}

func (p landingProject) land(fields harness.Fields, sessions ...*harness.Session) []wire.Landing {
	p.T.Helper()
	return p.await(p.start(fields, sessions...))
}

func (p landingProject) retries(n int) {
	p.d.Do("PATCH", p.Route("/queue"), harness.Fields{"check_retries": n}).OK()
}

func statesOf(landings []wire.Landing) (states []string) {
	for _, l := range landings {
		states = append(states, strings.TrimSpace(fmt.Sprint(l.Branch, " ", l.State, " ", l.Code)))
	}
	return states
}

func TestBranchesThatFailTogetherNeverBothLand(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	const script = `if [ -e a ] && [ -e b ]; then echo "not ok 62 - a and b"; seq 300; exit 1; fi`
	p := withCheck(d, script)
	p.retries(0)
	a, b := p.branch("a", "a", "text\n"), p.branch("b", "b", "text\n")
	landings := p.land(nil, a, b)
	equal(t, "the landings", statesOf(landings), []string{"a landed", "b failed check_failed"})
	contains(t, "the reason", landings[1].Reason, "not ok 62", "300")
	log := harness.Get[wire.CheckLog](d, "/checks/"+landings[1].CheckID+"/log")
	equal(t, "the lines of the stored log", strings.Count(log.Text, "\n"), 301)
	equal(t, "main", []bool{p.Has("a"), p.Has("b")}, []bool{true, false})

	// A merge checks what would land too, and tells the agent nothing unasked.
	d.Do("POST", b.Route("/merge"), nil).Refused("check_failed", "not ok 62", "agentd fix")
	equal(t, "the messages to its agent", len(b.Entries().Of("user")), 0)
	p.Run("fix", "b", "--check").OK()
	contains(t, "the message", b.AwaitEntry("user", "not ok 62").Content, "git merge "+p.Git("rev-parse", "main"))
}

func TestBatchesKeepTheChecksFew(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	for _, tt := range []struct{ branches, bad, checks int }{{20, -1, 1}, {32, 11, 14}} {
		p := withCheck(d, `! cat file-* 2>/dev/null | grep bad`)
		p.retries(0)
		var sessions []*harness.Session
		var want []string
		for i := range tt.branches {
			name, content, state := fmt.Sprint("b", i), "good\n", " landed"
			if i == tt.bad {
				content, state = "bad\n", " failed check_failed"
			}
			sessions, want = append(sessions, p.branch(name, "file-"+name, content)), append(want, name+state)
		}
		equal(t, "the landings", statesOf(p.land(nil, sessions...)), want)
		if t.Logf("%d branches took %d checks", tt.branches, p.checks()); p.checks() > tt.checks {
			t.Errorf("want at most %d", tt.checks)
		}
		equal(t, "the files on main", strings.Count(p.Git("ls-files"), "file-"), tt.branches-min(1, tt.bad+1))
	}
}

func TestLandingHandsBackWhatDoesNotLand(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	// The demo agent does what the last directive of its prompt says, so the evidence carries the cure.
	p := withCheck(d, `if [ -e a ] && [ -e clash ]; then echo "FAIL: @bash git rm -q clash; touch mended; exit"; exit 1; fi`)
	p.Commit("@bash git merge -q -X ours main; exit #", "one\n")
	a := p.branch("a", "a", "text\n")
	a.Dir().Write("@bash git merge -q -X ours main; exit #", "a\n")
	conflict, clash := p.branch("conflict", "@bash git merge -q -X ours main; exit #", "conflict\n"), p.branch("clash", "clash", "text\n")
	after, other := onBranch(p.Project, "demo", "after"), p.branch("other", "other", "text\n")
	clash.Dir().Commit("clash", "text\n")
	after.Dir().Git("merge", "--quiet", "clash")
	after.Dir().Write("after", "text\n")

	started := p.start(harness.Fields{"strategy": "squash"}, after, a, conflict, clash, other)
	for _, s := range []*harness.Session{conflict, clash} {
		contains(t, "the message", s.AwaitEntry("user", "does not land as it is").Content, "landed since it started", "`a`")
	}
	landings := p.await(started)
	equal(t, "the landings", statesOf(landings), []string{"after landed", "a landed", "conflict landed", "clash landed", "other landed"})
	equal(t, "how often each went back", []int{landings[0].Fixes, landings[2].Fixes, landings[3].Fixes}, []int{0, 1, 1})
	equal(t, "main", []bool{p.Has("after"), p.Has("mended"), p.Has("clash"), p.Has("other")}, []bool{true, true, false, true})
	equal(t, "what the others' agents were told", len(after.Entries().Of("user"))+len(other.Entries().Of("user")), 0)
}

func TestLandingDoesNotFollowAUserWhoSwitchesBranch(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	p := landingProject{d.Project(), d}
	p.Git("branch", "old")
	p.Commit(".agentd.toml", fmt.Sprintf(`check = "test ! -e bad || { cd %s; touch checking; until [ -s verdict ]; do sleep 0.02; done; false; }"`, d.Root.Path))
	p.Trust()
	p.Git("worktree", "add", "--quiet", "../mine")
	s := onBranch(p.Project, "demo", "mine")
	s.Dir().Commit("bad", "text\n")
	p.Commit("news", "text\n")

	p.Git("switch", "--quiet", "old")
	d.Do("POST", s.Route("/merge"), nil).Refused("no_command", "has a check", "--no-check")
	p.Git("switch", "--quiet", "main")

	var landings []wire.Landing
	old, check := p.Git("rev-parse", "old"), gatedCheck{d}
	check.during(func() { landings = p.start(nil, s) })
	s.Dir().Git("switch", "--quiet", "old")
	check.exit(1)
	contains(t, "the reason", p.await(landings)[0].Reason, "no longer on mine")
	equal(t, "the other branch, and the messages", []any{p.Git("rev-parse", "old"), len(s.Entries().Of("user"))}, []any{old, 0})
}

func TestRedTargetBlamesNoAgent(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	p := withCheck(d, `test -e mended || { echo error: it is broken; exit 1; }`)
	a, b := p.branch("a", "a", "text\n"), p.branch("b", "b", "text\n")
	landings := p.land(nil, a, b)
	equal(t, "the landings", statesOf(landings), []string{"a failed target_red", "b failed target_red"})
	contains(t, "the reason", landings[0].Reason, "main is red by itself", "it is broken")
	d.Do("POST", a.Route("/merge"), nil).Refused("check_failed", "main is red by itself")
	equal(t, "the messages to the agents", len(a.Entries().Of("user"))+len(b.Entries().Of("user")), 0)

	p.retries(0)
	bad, mender := p.branch("bad", "check.sh", "exit 1\n"), p.branch("mender", "mended", "text\n")
	equal(t, "with a mender", statesOf(p.land(nil, a, bad, mender)), []string{"a landed", "bad failed check_failed", "mender landed"})

	needy := withCheck(d, `test -d node_modules`)
	needy.Commit(".gitignore", "node_modules\n")
	needy.Write("node_modules/package", "text\n")
	contains(t, "without a set-up, the reason", needy.land(nil, needy.branch("a", "a", "text\n"))[0].Reason, "lacks node_modules", "add a setup")
}

func TestLandingRemembersPassesAndReportsFlakes(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	once := d.Root.At("once").Path
	p := withCheck(d, fmt.Sprintf(`test -e %s || { touch %[1]s; exit 1; }`, once))
	landing := p.land(nil, p.branch("flaky", "flaky", "text\n"))[0]
	equal(t, "the landing", []any{landing.State, landing.Flaky, landing.Fixes, p.checks()}, []any{wire.LandingLanded, true, 0, 2})

	checked := p.branch("checked", "checked", "text\n")
	p.Run("worktree", "check", "checked").OK()
	reviewer := harness.Post[harness.Info](d, checked.Route("/review"), harness.Fields{"agent": "demo"})
	d.Session(reviewer.ID).Await("idle", "waiting")
	d.Session(reviewer.ID).Stop()
	landing = p.land(harness.Fields{"archive": true, "delete_branch": true}, checked)[0]
	equal(t, "the checks", p.checks(), 3)
	harness.Eventually(t, "the branch to go", func() bool { return p.Git("branch", "--list", "checked") == "" })
	equal(t, "the sessions are archived", []bool{checked.Info().Archived, d.Session(reviewer.ID).Info().Archived}, []bool{true, true})
	equal(t, "the warnings", landing.Warnings, []string{})
}

func TestLandingKeepsTheUsersWorkThroughKillsAndCancels(t *testing.T) {
	t.Parallel()
	d := pausable(t)
	p := landingProject{d.Project(), d}
	check := withGatedCheck(d, p.Project)
	a, b, c := p.branch("a", "a", "text\n"), p.branch("b", "b", "text\n"), p.branch("c", "draft", "the agent's\n")
	gone := p.branch("gone", "gone", "text\n")
	p.Write("draft", "the user's\n")

	var landings []wire.Landing
	check.during(func() { landings = p.start(nil, a, gone, b, c) })
	equal(t, "the same request again", p.start(nil, a)[0].ID, landings[0].ID)
	check.during(func() { d.Do("POST", "/landings/"+landings[1].ID+"/cancel", nil).OK() })
	check.during(d.Restart)
	p.Write("mine", "text\n")
	p.Git("add", "mine")
	p.Git("commit", "--quiet", "-m", "Mine")
	resume := d.PauseGit("after", "update-ref -m agentd:?merge*", func() { check.exit(0) })
	d.Kill()
	resume()
	d.Start()

	equal(t, "the landings", statesOf(p.await(landings)), []string{"a landed", "gone cancelled", "b landed", "c failed base_dirty"})
	equal(t, "main", p.Git("ls-files")+p.Git("status", "--porcelain")+p.Read("draft"), ".agentd.toml\nREADME.md\na\nb\nmine?? draftthe user's\n")
	d.Do("POST", "/landings/"+landings[0].ID+"/cancel", nil).Refused("landing_over")
	a.AwaitEntry("system", "Merged a into main")
	equal(t, "how often that is said", len(a.Entries().With("Merged a")), 1)
}

func TestUnacceptedWorkDoesNotLandInsideItsDependant(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	p := withCheck(d, "true")
	add := func(title string, after ...string) wire.Task {
		return harness.Post[wire.Task](d, p.Route("/tasks"), harness.Fields{"title": title, "description": "@bash echo text > " + title, "depends_on": append([]string{}, after...)})
	}
	first := add("first")
	second := add("second", first.ID)
	third := add("third", second.ID)
	d.Do("PATCH", p.Route("/queue"), harness.Fields{"enabled": true, "mode": "full"}).OK()
	task := func(t wire.Task) wire.Task { return harness.Get[wire.Task](d, "/tasks/"+t.ID) }
	harness.Eventually(t, "the tasks to be done", func() bool { return task(third).Status == wire.TaskDone })
	d.Do("PATCH", "/tasks/"+second.ID, harness.Fields{"status": "cancelled"}).OK()

	landings := p.land(nil)
	equal(t, "all that is ready", []wire.LandingState{landings[0].State, landings[1].State}, []wire.LandingState{wire.LandingLanded, wire.LandingFailed})
	contains(t, "the reason", landings[1].Reason, second.ID, "cancelled", "--include-unaccepted")
	harness.Eventually(t, "the task to show that it landed", func() bool { return task(first).Landed != nil })
	route := "/sessions/" + task(third).SessionID + "/merge"
	d.Do("POST", route, nil).Refused("unaccepted_work")
	d.Do("POST", route, harness.Fields{"include_unaccepted": true}).OK()
	equal(t, "after a merge, where the task landed", task(third).Landed.Commit, p.Git("rev-parse", "main"))
	equal(t, "what is left to land", slices.Clip(statesOf(p.start(nil))), nil)
}
