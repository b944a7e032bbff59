package e2e

import (
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"agentd/daemon/e2e/harness"
	"agentd/daemon/system/git/gittest"
	"agentd/daemon/wire"
)

var (
	gitChaosKills = flag.Int("gitchaos.kills", 24, "how often TestGitChaos kills the daemon")
	gitChaosSeed  = flag.Uint64("gitchaos.seed", 1, "the seed of TestGitChaos's choices")
)

// fullSweep is about how many kills it takes to die at every crash point of every operation once. A shorter round takes longer strides.
const fullSweep = 1000

// lines is a set of the unique lines that the test's agents and its user write.
type lines map[string]bool

var writtenLine = regexp.MustCompile(`line-\d+\b`)

func linesIn(text string) lines {
	found := lines{}
	for _, line := range writtenLine.FindAllString(text, -1) {
		found[line] = true
	}
	return found
}

func (l lines) without(others ...lines) (rest []string) {
	for _, line := range slices.Sorted(maps.Keys(l)) {
		if !slices.ContainsFunc(others, func(other lines) bool { return other[line] }) {
			rest = append(rest, line)
		}
	}
	return rest
}

// look is what a checkout holds.
type look struct {
	state                 string
	head                  string
	files, staged, landed lines
}

func lookAt(dir gittest.Dir) look {
	grep := func(args ...string) lines {
		out, _ := dir.Try(append([]string{"grep", "-h", "-e", "line-"}, args...)...) // it fails if there is none
		return linesIn(out)
	}
	state := workState(dir)
	head, _, _ := strings.Cut(state, "\n")
	return look{state, head, grep("--untracked"), grep("--cached"), grep("HEAD")}
}

type gitChaos struct {
	t       *testing.T
	d       *harness.Daemon
	p       *harness.Project
	random  *rand.Rand
	stride  int
	serial  int
	working []*harness.Session

	written lines // all that were ever seen
	rewound lines // those that a rewind was asked to take back, and that may therefore vanish from files

	kills  int
	next   map[string]int // by operation: the crash point to die at
	killed map[string]int
	sweeps map[string]int
}

// TestGitChaos does for code what TestChaos does for words.
func TestGitChaos(t *testing.T) {
	t.Parallel()
	d := harness.New(t)
	d.Install(harness.BinaryOfVersion(t, "test"))
	d.Start()
	c := &gitChaos{
		t: t, d: d, p: d.Project(), random: rand.New(rand.NewPCG(*gitChaosSeed, 0)), stride: max(1, fullSweep / *gitChaosKills),
		written: lines{}, rewound: lines{}, next: map[string]int{}, killed: map[string]int{}, sweeps: map[string]int{},
	}
	c.p.Write(".gitignore", ".env\n")
	c.p.Commit(".agentd.toml", "copy = ['.env']\ncheck = '! test -e red'")
	c.p.Write(".env", "KEY=1\n")
	c.p.Write("draft", c.line()+"\n")
	c.p.Trust()
	d.Do("PATCH", c.p.Route("/queue"), harness.Fields{"check_retries": 0}).OK()

	// The longer ones come more often, so that all get through their crash points at about the same time.
	operations := []func(){c.turn, c.add, c.update, c.update, c.merge, c.merge, c.merge, c.land, c.land, c.land, c.rewind, c.fork, c.remove}
	for round := 0; c.kills < *gitChaosKills && !t.Failed(); round++ {
		for len(c.working) < 2 {
			c.working = append(c.working, onBranch(c.p, "demo", c.name("branch")))
		}
		if len(c.working) > 4 {
			c.retire()
		}
		c.userEdits()
		operations[c.random.IntN(len(operations))]()
		if round%25 == 24 {
			c.audit()
		}
	}
	c.audit()
	t.Logf("%d kills and %d lines; kills by operation: %v; whole sweeps of its crash points: %v", c.kills, len(c.written), c.killed, c.sweeps)
}

func (c *gitChaos) name(kind string) string {
	c.serial++
	return fmt.Sprint(kind, "-", c.serial)
}

func (c *gitChaos) line() string { return c.name("line") }

func (c *gitChaos) pick() (*harness.Session, gittest.Dir) {
	s := c.working[c.random.IntN(len(c.working))]
	return s, s.Dir()
}

func (c *gitChaos) oneOf(words ...string) string { return words[c.random.IntN(len(words))] }

func (c *gitChaos) look(dir gittest.Dir) look {
	l := lookAt(dir)
	maps.Copy(c.written, l.files)
	return l
}

// attempt makes a request, and has the daemon die at the operation's next crash point. It reports whether the request succeeded.
func (c *gitChaos) attempt(operation, method, route string, body any, settle ...func()) bool {
	if _, begun := c.next[operation]; !begun {
		c.next[operation] = c.random.IntN(c.stride)
	}
	signal := syscall.SIGKILL
	if c.random.IntN(5) == 0 {
		signal = syscall.SIGTERM
	}
	c.d.CrashAfter(c.next[operation], signal)
	reply, err := c.d.Try(method, route, body)
	for _, wait := range settle {
		wait()
	}
	succeeded := err == nil && reply.Status < 300
	switch {
	case c.d.Crashed():
		c.kills++
		c.killed[operation]++
		c.next[operation] += c.stride
		c.d.Start()
	case succeeded:
		c.sweeps[operation]++
		delete(c.next, operation)
	case reply.Status != 409:
		c.t.Errorf("with no kill, %v: %v", reply, err)
	}
	return succeeded
}

// userEdits does what a user might between two commands: in a worktree, and on main.
func (c *gitChaos) userEdits() {
	_, dir := c.pick()
	switch c.random.IntN(6) {
	case 0:
		dir.Write(c.name("user"), c.line()+"\n")
	case 1:
		name := c.name("staged")
		dir.Write(name, c.line()+"\n")
		dir.Git("add", name)
		dir.Write(name, dir.Read(name)+c.line()+"\n")
	case 2, 3:
		c.commitOnMain()
	}
}

func (c *gitChaos) commitOnMain() {
	name := c.name("team/mate")
	c.p.Write(name, c.line()+"\n")
	c.p.Git("add", name)
	c.p.Git("commit", "--quiet", "-m", "Add "+name)
}

// work is a command that changes a branch's own file, adds another, and may commit.
func (c *gitChaos) work(s *harness.Session) string {
	return fmt.Sprintf("echo %s >> %s.txt; mkdir -p src; echo %s > src/%s; %s", c.line(), s.Info().Branch, c.line(), c.name("new"),
		c.oneOf("true", "true", "git add -A; git commit -qm Work"))
}

func (c *gitChaos) rest(s *harness.Session) {
	s.Await("idle", "dormant", "error")
	c.d.Do("GET", s.Route("/checkpoints"), nil).OK()
	s.CatchUp()
}

func (c *gitChaos) turn() {
	s, dir := c.pick()
	before, entries := c.look(dir), s.Info().EntryCount
	c.attempt("turn", "POST", s.Route("/messages"), harness.Fields{"content": "@bash " + c.work(s)}, func() {
		harness.Eventually(c.t, "the turn to end, or the daemon", func() bool {
			var info harness.Info
			reply, err := c.d.Try("GET", s.Route(""), nil)
			if err != nil || reply.Status != 200 {
				return true
			}
			reply.Into(&info)
			return info.EntryCount > entries && !info.Status.Busy()
		})
		_, _ = c.d.Try("GET", s.Route("/checkpoints"), nil)
	})
	c.rest(s)
	equal(c.t, "the lines that a turn lost", before.files.without(c.look(dir).files), nil)
}

func (c *gitChaos) update() {
	s, dir := c.pick()
	c.commitOnMain()
	before, main := c.look(dir), c.look(c.p.Dir)
	succeeded := c.attempt("update", "POST", s.Route("/update"), harness.Fields{"strategy": c.oneOf("merge", "rebase")})
	after := c.look(dir)
	if after.head == before.head {
		equal(c.t, "an update that moved nothing succeeded", succeeded, false)
		equal(c.t, "after no update, the worktree", after.state, before.state)
		return
	}
	equal(c.t, "the lines that an update lost", before.files.without(after.files, c.rewound), nil)
	equal(c.t, "the staged lines that it lost", before.staged.without(after.staged, c.rewound), nil)
	equal(c.t, "the lines that it staged", after.staged.without(before.staged, main.landed), nil)
	equal(c.t, "the lines that it committed", after.landed.without(before.landed, main.landed), nil)
	for _, part := range []lines{after.files, after.staged, after.landed} {
		equal(c.t, "the lines of main that it left out", main.landed.without(part, c.rewound), nil)
	}
}

func (c *gitChaos) merge() {
	s, dir := c.pick()
	dir.Write(c.name("user"), c.line()+"\n")
	red := c.random.IntN(8) == 0
	if red {
		dir.Write("red", "")
		defer dir.Remove("red")
	}
	before, main := c.look(dir), c.look(c.p.Dir)
	strategy := c.oneOf("merge", "squash", "rebase")
	succeeded := c.attempt("merge", "POST", s.Route("/merge"), harness.Fields{"strategy": strategy})
	after, landed := c.look(dir), c.look(c.p.Dir)
	equal(c.t, "the status of the main checkout", c.p.Git("status", "--porcelain"), "?? draft")
	if landed.head == main.head {
		equal(c.t, "a merge that moved nothing succeeded", succeeded, false)
		equal(c.t, "after no merge, the worktree", after.state, before.state)
		return
	}
	equal(c.t, "it landed with a failing check", red, false)
	equal(c.t, "the lines that a merge left out", before.files.without(landed.landed, c.rewound), nil)
	equal(c.t, "the lines that it took from main", main.landed.without(landed.landed, c.rewound), nil)
	equal(c.t, "the lines that it made up", landed.landed.without(main.landed, before.files), nil)
	equal(c.t, "after a merge, the worktree's status", dir.Git("status", "--porcelain"), "")
	if strategy != "merge" {
		equal(c.t, "the branch has caught up", after.landed, landed.landed)
	}
}

// land lands two branches in one batch. Whenever the daemon dies, the next one finishes that.
func (c *gitChaos) land() {
	c.random.Shuffle(len(c.working), func(i, j int) { c.working[i], c.working[j] = c.working[j], c.working[i] })
	main, before := c.look(c.p.Dir), map[string]look{}
	began := time.Now()
	var ids []string
	for _, s := range c.working[:2] {
		s.Dir().Write(c.name("user"), c.line()+"\n")
		before[s.ID], ids = c.look(s.Dir()), append(ids, s.ID)
	}
	// It is over when nothing is left to do for any landing, or the daemon is.
	var landings wire.List[wire.Landing]
	over := func() {
		harness.Eventually(c.t, "the landings to end, or the daemon", func() bool {
			reply, err := c.d.Try("GET", c.p.Route("/landings"), nil)
			if err != nil || reply.Status != 200 {
				return true
			}
			reply.Into(&landings)
			return !slices.ContainsFunc(landings.Items, func(l wire.Landing) bool { return l.State.Live() })
		})
	}
	c.attempt("land", "POST", c.p.Route("/landings"), harness.Fields{"session_ids": ids, "strategy": c.oneOf("merge", "squash", "rebase")}, over)
	over()

	after, allowed := c.look(c.p.Dir), []lines{main.landed}
	for _, l := range landings.Items {
		if l.CreatedAt.Before(began) {
			continue
		}
		if was, ours := before[l.SessionID]; ours && l.State == wire.LandingLanded {
			equal(c.t, "the lines that a landing left out", was.files.without(after.landed, c.rewound), nil)
			allowed = append(allowed, was.files)
		} else if ours && l.Code != "merge_conflict" && l.Code != "dependency_failed" {
			c.t.Errorf("the landing of %s is %s: %s", l.Branch, l.State, l.Reason)
		}
	}
	for _, s := range c.working[:2] {
		equal(c.t, "the lines that it took from a worktree", before[s.ID].files.without(c.look(s.Dir()).files, c.rewound), nil)
	}
	equal(c.t, "the lines that it took from main", main.landed.without(after.landed, c.rewound), nil)
	equal(c.t, "the lines that it made up", after.landed.without(allowed...), nil)
	equal(c.t, "the status of the main checkout", c.p.Git("status", "--porcelain"), "?? draft")
}

func (c *gitChaos) rewind() {
	s, dir := c.pick()
	earlier := c.look(dir)
	index := messageOf(shell(c.t, s, c.work(s)))
	c.rest(s)
	turn := c.look(dir).files.without(earlier.files)
	dir.Write(c.name("user"), c.line()+"\n")
	before := c.look(dir)
	for _, line := range turn {
		c.rewound[line] = true
	}
	check := func(what string, undone bool) {
		after, want := c.look(dir), []string(nil)
		if undone {
			want = turn
		}
		equal(c.t, "the lines that are gone after "+what, before.files.without(after.files), want)
		equal(c.t, "after "+what+", the commit and the index", []any{after.head, after.staged}, []any{before.head, before.staged})
	}
	isUndone := func() bool { return harness.Get[harness.Entry](c.d, s.Route(fmt.Sprint("/entries/", index))).Undone }
	c.attempt("rewind", "POST", s.Route("/rewind"), harness.Fields{"index": index})
	if check("a rewind", isUndone()); isUndone() {
		rewinds := harness.List[wire.Rewind](c.d, s.Route("/rewinds"))
		c.attempt("undo", "POST", s.Route("/rewind/undo"), harness.Fields{"id": rewinds[len(rewinds)-1].ID})
		check("an undo", isUndone())
	}
	c.rest(s)
}

// worktreeOf returns a branch's worktree, if agentd lists one.
func (c *gitChaos) worktreeOf(branch string) (gittest.Dir, bool) {
	for _, w := range harness.List[wire.Worktree](c.d, c.p.Route("/worktrees")) {
		if w.Branch == branch {
			equal(c.t, "what is wrong with the worktree", w.Error, "")
			return c.p.At(w.Path), true
		}
	}
	return gittest.Dir{}, false
}

func (c *gitChaos) add() {
	branch := c.name("branch")
	c.attempt("add", "POST", "/sessions", harness.Fields{"project_id": c.p.ID, "branch": branch})
	if _, made := c.worktreeOf(branch); !made {
		equal(c.t, "the branch of a worktree that was not made", c.p.Git("branch", "--list", branch), "")
	}
	s := onBranch(c.p, "demo", branch)
	equal(c.t, "a new worktree", c.look(s.Dir()).files, c.look(c.p.Dir).landed)
	equal(c.t, "its status", s.Dir().Git("status", "--porcelain"), "")
	c.working = append(c.working, s)
}

func (c *gitChaos) fork() {
	s, dir := c.pick()
	dir.Write(c.name("user"), c.line()+"\n")
	before, branch := c.look(dir), c.name("fork")
	c.attempt("fork", "POST", s.Route("/fork"), harness.Fields{"branch": branch})
	equal(c.t, "after a fork, its source", c.look(dir).state, before.state)
	if fork, made := c.worktreeOf(branch); made {
		equal(c.t, "a fork's files", c.look(fork).files, before.files)
		c.working = append(c.working, onBranch(c.p, "demo", branch))
	} else {
		equal(c.t, "the branch of a fork that was not made", c.p.Git("branch", "--list", branch), "")
	}
}

func (c *gitChaos) remove() {
	s, dir := c.pick()
	before, branch := c.look(dir), s.Info().Branch
	c.attempt("remove", "DELETE", "/worktrees/"+wire.WorktreeID(dir.Path)+"?force=true", nil)
	if _, listed := c.worktreeOf(branch); listed {
		equal(c.t, "after no removal, the worktree", c.look(dir).state, before.state)
		return
	}
	equal(c.t, "the folder of a removed worktree is there", dir.Has("."), false)
	kept := linesIn(c.p.Git("log", "-p", "-m", branch, "--glob=refs/agentd/removed/*"))
	equal(c.t, "the lines that a removal lost", append(before.files.without(kept), before.staged.without(kept)...), nil)
	c.forget(s)
}

// retire keeps the number of worktrees down, with no kill.
func (c *gitChaos) retire() {
	s := c.working[0]
	c.look(s.Dir())
	c.p.Run("worktree", "rm", s.ID, "--force").OK()
	c.forget(s)
}

func (c *gitChaos) forget(s *harness.Session) {
	s.Set(harness.Fields{"archived": true})
	c.working = slices.DeleteFunc(c.working, func(other *harness.Session) bool { return other == s })
}

// audit requires that every line is still to be had, and that nothing half made is left.
func (c *gitChaos) audit() {
	reachable := []lines{c.look(c.p.Dir).files, linesIn(c.p.Git("log", "-p", "-m", "--branches", "--glob=refs/agentd/removed/*"))}
	for _, s := range c.working {
		reachable = append(reachable, c.look(s.Dir()).files)
	}
	saved := linesIn(c.p.Git("log", "-p", "-m", "--glob=refs/agentd/checkpoints/*"))
	for _, line := range c.written.without(reachable...) {
		if !c.rewound[line] || !saved[line] {
			c.t.Errorf("%s is lost", line)
		}
	}
	equal(c.t, "the user's draft", len(linesIn(c.p.Read("draft"))), 1)
	equal(c.t, "the worktrees", len(harness.List[wire.Worktree](c.d, c.p.Route("/worktrees"))), 1+len(c.working))
	c.p.Git("fsck", "--no-dangling", "--connectivity-only")
	for _, top := range []string{c.p.Path, c.d.Paths.Worktrees} {
		_ = filepath.WalkDir(top, func(path string, _ fs.DirEntry, _ error) error {
			if filepath.Base(path) == ".cache" {
				return fs.SkipDir
			}
			if strings.HasSuffix(path, ".lock") || strings.Contains(path, "/.agentd-") || strings.Contains(path, "/.trash-") {
				c.t.Errorf("%s is left", path)
			}
			return nil
		})
	}
}
