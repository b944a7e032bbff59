package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"agentd/daemon/e2e/harness"
	"agentd/daemon/system/git/gittest"
)

func TestEveryProcessOfAProjectGetsItsEnvironment(t *testing.T) {
	t.Parallel()
	d := harness.New(t)
	repo, other := gittest.New(t), gittest.New(t)
	d.Env = append(d.Env, "GIT_DIR="+other.At(".git").Path, "GIT_INDEX_FILE=elsewhere")
	d.Root.Write(d.Paths.EnvFile, "SHARED=file\nOWN=file\n")
	const show = `$SHARED,$OWN,${PATH%%:*}`
	d.FakeAgent("fake", "claude", `[[ $1 = --resume=* ]] && exec echo "taken over: $OWN"
`+claudeLines+`prompt; say "`+show+`,$GIT_DIR$GIT_INDEX_FILE"; finish false; linger`)
	d.Configure(fmt.Sprintf("[projects.%q]\ncheck = 'echo \"%s,$GIT_DIR.\"'\nenv = { OWN = 'project', PATH = '/own:$PATH' }", repo.Path, show))
	seen := d.Root.At("seen").Path
	repo.Write(".git/hooks/pre-commit", "#!/bin/sh\necho \"$SHARED,$OWN\" > "+seen+"\n")
	d.Start()
	p := d.AddProject(repo).Trust()

	s := p.Session("fake", harness.Fields{"branch": "work"})
	equal(t, "the agent's", s.Turn("go").Reply(), "file,project,/own,")
	equal(t, "another project's agent's", d.AddProject(other).Session("fake").Turn("go").Reply(), "file,file,"+d.Root.At("bin").Path+",")
	_, shell := openTerminal(t, d, s)
	shell.enter(`echo "` + show + `,$GIT_DIR."`)
	shell.await("file,project,/own,.")
	p.Run("worktree", "check", "work").OK("file,project,/own,.")
	tui := onTerminal(t, d, p, "takeover", s.ID)
	harness.Eventually(t, "the agent's own interface", func() bool { return strings.Contains(tui.raw(), "taken over: project") })
	s.Dir().Write("new", "text\n")
	p.Run("merge", "work").OK()
	equal(t, "the hook's", d.Root.Read("seen"), "file,project\n")

	d.Configure(fmt.Sprintf("[projects.%q.env]\nCLAUDE_CONFIG_DIR = '/elsewhere'", repo.Path))
	d.Run("restart").Exits(1, "keeps its conversations", "[agents.")
}

func TestWhatOutlivesAKilledDaemonIsEnded(t *testing.T) {
	t.Parallel()
	d := harness.New(t)
	repo := gittest.New(t)
	d.Configure(fmt.Sprintf(`[projects.%q]
setup = 'case $AGENTD_BRANCH in slow) setsid sleep 86401;; *) sleep 86409 & esac'`, repo.Path))
	d.Start()
	p := d.AddProject(repo).Trust()
	s := p.Session("demo", harness.Fields{"branch": "work"})
	s.Turn("@say hi")
	s.Stop()
	s.Dir().Write("new", "text\n")
	awaitProcesses(d, 1, "sleep 86409") // now, since the slow set-up's shell has these words too
	p.Session("demo", harness.Fields{"branch": "slow"}).Send("@say hi")
	_, shell := openTerminal(t, d, s)
	shell.enter("nohup sleep $((86400+3)) >/dev/null &")
	// Git holds the branch's lock while this hook runs.
	repo.Write(".git/hooks/reference-transaction", "#!/bin/sh\ngrep -q refs/heads/work || exit 0\nrm \"$0\"\nexec sleep 86404\n")
	merge := d.Command("merge", s.ID)
	harness.Must(t, merge.Start())
	awaitProcesses(d, 1, "sleep 86404")
	awaitProcesses(d, 1, "sleep 86403")
	harness.Eventually(t, "the set-up", func() bool { return len(d.Processes("sleep 86401")) > 0 })
	locks := func() []string {
		found, err := filepath.Glob(repo.At(".git/refs/heads/*.lock").Path)
		harness.Must(t, err)
		return found
	}
	equal(t, "the locks that git holds", len(locks()), 1)

	d.Kill()
	_ = merge.Wait() // it has lost its daemon
	d.Configure(fmt.Sprintf("[projects.%q]\nsetup = ''", repo.Path))
	d.Start()
	equal(t, "git's locks", locks(), nil)
	left := d.Processes("sleep 8640")
	if len(left) != 1 || left[0].Command != "sleep 86409" {
		t.Fatalf("left are %v; want only what the finished set-up started", left)
	}

	p.Run("worktree", "rm", "--force", "work").OK()
	_, shell = openTerminal(t, d, p.Session("demo"))
	shell.enter("nohup sleep $((86400+3)) >/dev/null &")
	awaitProcesses(d, 1, "sleep 86403")
	d.Kill()
	d.Run("stop").OK()
	equal(t, "what a stop with no daemon left", d.Processes("sleep"), nil)
}

func TestADaemonThatStartsByItselfLeavesTheProjectsVariablesBehind(t *testing.T) {
	t.Parallel()
	d := harness.New(t)
	d.FakeAgent("fake", "claude", claudeLines+`prompt; say "$(env | tr '\n' ' ')"; finish false; linger`)
	a, b := gittest.New(t), gittest.New(t)
	path := strings.TrimSpace(d.Exec("printenv", "PATH").Stdout)
	d.Env = append(d.Env, "HTTPS_PROXY=http://127.0.0.1:1", "OPENROUTER_API_KEY=mine", "PATH="+a.Path+"/bin:/of-a/bin:"+path, "VIRTUAL_ENV=/of-a",
		"DATABASE_URL=of-a", "GIT_AUTHOR_NAME=of-a", "STRIPE_API_KEY=of-a", "AWS_SECRET_ACCESS_KEY=of-a")
	inA := func(args ...string) harness.Result {
		cmd := d.Command(args...)
		cmd.Dir = a.Path
		defer d.Connect()
		return d.Wait(cmd)
	}
	seenInB := func() string { return d.AddProject(b).Session("fake").Turn("go").Reply() }

	for _, start := range [][]string{{"open", "--print"}, {"restart"}} {
		if said := inA(start...).OK().Stderr; strings.Contains(said, d.Paths.EnvFile) != (start[0] == "open") {
			t.Errorf("only the first start says how to pass more, but %s said %q", start[0], said)
		}
		seen := " " + seenInB()
		contains(t, "the environment", seen, " PATH="+path+" ", "HTTPS_PROXY=http", "OPENROUTER_API_KEY=mine", "ANTHROPIC_API_KEY=", "LANG=C.UTF-8")
		if strings.Contains(seen, "of-a") {
			t.Errorf("after %s, another project's agent has %s", start[0], seen)
		}
	}

	d.Stop()
	inA("start", "--detach").OK()
	inA("restart").OK()
	contains(t, "the environment of a daemon that was started by hand", seenInB(), "DATABASE_URL=of-a")
}
