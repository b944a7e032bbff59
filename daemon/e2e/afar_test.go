package e2e

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"agentd/daemon/e2e/harness"
	"agentd/daemon/place"
	"agentd/daemon/wire"
	"agentd/providers"
)

// What is here is shared by the tests of a box and those of a cluster.

// farSide is a place on another machine, as a test looks into it.
type farSide struct {
	link  string // is in the command of each process that is a link's near end
	shell func(site, script string) string
	d     *harness.Daemon
}

// siteName is what a session's worktree is called in its place.
func (f *farSide) siteName(s *harness.Session) string {
	f.d.T.Helper()
	return f.d.Root.Read(filepath.Join(f.d.Paths.Places, wire.WorktreeID(s.Info().Worktree), "name"))
}

// run runs a script in a session's copy, behind agentd's back.
func (f *farSide) run(s *harness.Session, script string) string {
	f.d.T.Helper()
	return strings.TrimSpace(f.shell(f.siteName(s), "cd work/* && "+script))
}

// standing counts the processes that a place has while nothing runs in it: the two ends of a link, and what carries or holds them.
func (f *farSide) standing(d *harness.Daemon) (n int) {
	for _, p := range d.Processes() {
		if f != nil && slices.ContainsFunc([]string{f.link, "agentd inside", `agentd" inside`, "sleep 3600"}, func(word string) bool { return strings.Contains(p.Command, word) }) {
			n++
		}
	}
	return n
}

// disturb cuts and freezes a few links, at either end. What is frozen stays so for a while, or until a new link replaces it.
func (f *farSide) disturb(d *harness.Daemon, random *rand.Rand, tally *chaosTally) {
	for range 3 {
		word := []string{f.link, "/bin/agentd inside"}[random.IntN(2)]
		var ends []harness.Process
		harness.Eventually(d.T, "a link", func() bool {
			ends = d.Processes(word)
			return len(ends) > 0
		})
		time.Sleep(10*time.Millisecond + upTo(random, 2*time.Second))
		end := ends[random.IntN(len(ends))]
		if !slices.Contains(d.Processes(word), end) {
			continue // it has ended, or it was a far end's child that had yet to become a keeper or a git
		}
		if random.IntN(2) == 0 {
			if d.TrySignal(end.Pid, syscall.SIGKILL) {
				tally.cuts++
			}
		} else if d.TrySignal(end.Pid, syscall.SIGSTOP) {
			tally.freezes++
			if time.Sleep(upTo(random, time.Second)); random.IntN(2) == 0 {
				d.TrySignal(end.Pid, syscall.SIGCONT)
			}
		}
	}
}

func chaosAfar(t *testing.T, place func(*harness.Daemon) *farSide) {
	tally := chaosTally{kills: max(1, *chaosKills/4)}
	chaosRound(t, rand.New(rand.NewPCG(*chaosSeed, 0)), tally.kills, &tally, place)
	t.Logf("seed %d: %+v", *chaosSeed, tally)
	if tally.cuts == 0 || tally.freezes == 0 {
		t.Error("no link was cut, or none was frozen, so the run shows too little")
	}
}

// awaitFiles returns once all that follows the session's turns is done.
func awaitFiles(d *harness.Daemon, s *harness.Session) {
	d.T.Helper()
	d.Do("GET", s.Route("/checkpoints"), nil).OK()
}

// shellIn has the demo agent run a script, and returns its output once the files are home.
func shellIn(d *harness.Daemon, s *harness.Session, script string) string {
	d.T.Helper()
	s.CatchUp()
	result := s.Turn("@bash " + script).Of(providers.ToolResult).Last()
	awaitFiles(d, s)
	if result.IsError {
		d.T.Fatalf("%s failed: %s", script, result.Output)
	}
	return strings.TrimSpace(result.Output)
}

var inFull = harness.Fields{"branch": "work", "mode": "full"}

// worksAfar takes one worktree through all that must work wherever it is.
func worksAfar(t *testing.T, d *harness.Daemon, far *farSide) {
	d.Env = append(d.Env, "USERS_OWN_KEY=stays-home", "SHARED=goes-along")
	d.Configure(`places.` + d.Setting("default_place") + `.pass_env = ["SHAR*"]` + "\nagents.demo.env.AGENTS_KEY = 'stays-home'")
	d.Start()
	p := d.Project()
	p.Write(".gitignore", ".env\nbuilt\n")
	p.Write(".gitattributes", "*.secret filter=crypt\n")
	p.Git("config", "filter.crypt.clean", "tr a-z A-Z")
	p.Git("config", "filter.crypt.smudge", "tr A-Z a-z")
	p.Git("config", "credential.helper", "store --file stays-home")
	p.Write("plan.secret", "quince\n")
	p.Write("large", strings.Repeat("x", 33<<20))
	p.Write(".env", "TOKEN=copied\n")
	p.Commit(".agentd.toml", "copy = ['.env']\nsetup = 'cp .env built'\ncheck = 'test -e built && test -e made'")
	p.Trust()
	s := p.Session("demo", inFull)
	home := s.Dir()

	equal(t, "what the copy has", shellIn(d, s, "cat built plan.secret; wc -c < large; git status --short; git log --format=%s -1 main"),
		fmt.Sprint("TOKEN=copied\nquince\n", 33<<20, "\nWrite .agentd.toml"))
	equal(t, "the set-up ran at home", home.Has("built"), false)
	if there := shellIn(d, s, "env; git config --list"); strings.Contains(there, "stays-home") || !strings.Contains(there, "SHARED=goes-along") {
		t.Errorf("the place has the wrong variables or settings:\n%s", there)
	}
	equal(t, "the agent's folder, as home shows it", shellIn(d, s, "pwd"), home.Path)

	// Files, commits and what is staged come home. Edits at home go out.
	shellIn(d, s, "echo 1 > made && echo y >> large && git add . && git commit -qm Made && echo 2 > staged && git add staged && ln -s made link && echo sorb > plan.secret")
	equal(t, "the status at home", home.Git("status", "--short"), "M plan.secret\nA  staged\n?? link")
	equal(t, "the commit", home.Git("log", "--format=%s", "-1"), "Made")
	home.Write("README.md", "ONE\ntwo\nthree\n")
	home.Write(".env", "TOKEN=edited\n")
	home.Git("commit", "--quiet", "-m", "Staged")
	equal(t, "home's changes there", shellIn(d, s, "head -n 1 README.md; cat .env; git log --format=%s -1"), "ONE\nTOKEN=edited\nStaged")

	// In the middle of a turn, a look fetches, and both sides change the same files.
	s.Send("@bash sed -i s/three/THREE/ README.md; echo theirs > made; echo x > early @then @hold go-on @then @bash echo again > made; sed -i s/THREE/3/ README.md")
	s.AwaitEntry(providers.Assistant, "before")
	harness.Eventually(t, "a look that the place answers in time", func() bool { return strings.Contains(p.Run("diff", "work").OK().Stdout, "early") })
	p.Run("diff", "work").OK("early", "+THREE")
	home.Write("made", "ours\n")
	home.Write("README.md", "1\ntwo\nTHREE\n")
	far.run(s, "touch go-on")
	s.Finish()
	awaitFiles(d, s)
	equal(t, "the merged file, at home and there", []string{home.Read("README.md"), far.run(s, "cat README.md made")}, []string{"1\ntwo\n3\n", "1\ntwo\n3\nours"})
	note := only(t, "note of the conflict", s.Entries().Where(hasCode(place.CodeDiverged)))
	kept := p.Git("for-each-ref", "--format=%(refname)", "refs/agentd/removed")
	contains(t, "the note", note.Content, `"made"`, kept)
	equal(t, "the place's version", p.Git("show", kept+":made"), "again")

	shellIn(d, s, "echo regret > regret; head -c 34000000 /dev/zero > huge")
	contains(t, "what stays there", only(t, "note", s.Entries().Where(hasCode(place.CodeLeftThere))).Content, `"huge"`)
	p.Run("rewind", "work").OK()
	equal(t, "what is left after the rewind", shellIn(d, s, "rm huge; ls regret early 2>/dev/null || true"), "early")
	shellIn(d, s, "git rm -q large && git commit -qm Smaller -- large && git branch aside")
	equal(t, "a large file that a commit has deleted", home.Has("large"), false)
	contains(t, "what stays there", s.Entries().Where(hasCode(place.CodeLeftThere)).Last().Content, "refs/heads/aside")
	home.Git("init", "--quiet", "nested")
	for _, name := range []string{".gitignore", "key", "code"} {
		home.Write("nested/"+name, "key\n")
	}
	equal(t, "the files of a nested repository", shellIn(d, s, "ls nested; rm -r nested"), "code")
	harness.Must(t, os.RemoveAll(home.At("nested").Path))

	s.CatchUp()
	s.Turn(`@tool mcp__agentd__add_task {"title":"From afar"}`)
	p.Run("task", "ls").OK("From afar")
	route, terminal := openTerminal(t, d, s)
	terminal.enter(`echo "$(cat built) on $(git branch --show-current)"`)
	terminal.await("TOKEN=copied on work")
	d.Do("DELETE", route, nil).OK()

	p.Commit("news", "from main\n")
	p.Run("update", "work").OK()
	equal(t, "the update there", shellIn(d, s, "cat news; git merge-base --is-ancestor main HEAD"), "from main")
	p.Run("merge", "work").OK()
	equal(t, "what has landed", []string{p.Git("show", "main:plan.secret"), p.Read("made")}, []string{"SORB", "ours\n"})
	p.Run("worktree", "rm", "work").OK()
	equal(t, "the refs of copies", p.Git("for-each-ref", place.BaseRefs), "")
}
