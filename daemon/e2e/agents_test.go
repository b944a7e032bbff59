package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agentd/daemon/e2e/harness"
	"agentd/daemon/system/git/gittest"
	"agentd/daemon/wire"
	"agentd/providers"
)

// What is particular to one CLI; TestContract has what they share.

func TestCodexCommitsInItsSandbox(t *testing.T) {
	t.Parallel()
	d := harness.New(t)
	// The sandbox leaves /tmp writable, so a repository in there would prove too little.
	outside, err := os.MkdirTemp("/var/tmp", "agentd-e2e-")
	harness.Must(t, err)
	t.Cleanup(func() { os.RemoveAll(outside) })
	gittest.New(t).Git("clone", "--quiet", ".", outside)
	d.Start()
	p := d.AddProject(gittest.Dir{T: t, Path: outside})
	s := p.Session("codex", harness.Fields{"branch": "work"})

	s.Turn("@write a.txt hi @then @bash git add a.txt && git commit -m 'Add a'")
	equal(t, "the branch's last commit", p.Git("log", "-1", "--format=%s", "work"), "Add a")

	s.Turn("@bash touch " + p.At("escaped").Path + " " + p.At(".git/hooks/post-commit").Path)
	equal(t, "it wrote to the main checkout", p.Has("escaped"), false)
	equal(t, "it wrote a hook", p.Has(".git/hooks/post-commit"), false)

	connect := "@bash exec 3<>/dev/tcp/" + strings.Replace(strings.TrimPrefix(d.Model.URL, "http://"), ":", "/", 1) + " && touch connected"
	s.Turn(connect)
	equal(t, "it connected by default", s.Dir().Has("connected"), false)
	d.Do("PATCH", p.Route(""), harness.Fields{"network": true}).OK()
	s.Turn(connect)
	equal(t, "it connected once the project allows it", s.Dir().Has("connected"), true)
}

func TestCodexShowsOutputWhileACommandRuns(t *testing.T) {
	t.Parallel()
	s := harness.Start(t).Project().Session("codex")
	s.Send("@bash until test -e enough; do echo tick; sleep 0.05; done; echo last")
	if growing := s.AwaitEntry(providers.ToolResult, "tick"); len(growing.Chunks) == 0 {
		t.Errorf("the result of a running command has no chunks: %+v", growing)
	}
	s.Dir().Write("enough", "")
	contains(t, "the output", only(t, "result", s.Finish().Of(providers.ToolResult)).Output, "tick", "last")
}

func TestFullMode(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"claude", "codex"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := harness.Start(t).Project().Session(name, harness.Fields{"mode": providers.FullMode})
			if name == "claude" && os.Geteuid() == 0 {
				s.Send("@bash git tag v1")
				s.Await(wire.SessionErrored)
				contains(t, "the error", only(t, "error", s.Entries().Of(providers.Error)).Content, "root/sudo privileges", "another mode")
				return
			}
			s.Turn("@bash git tag v1")
			equal(t, "tags", s.Dir().Git("tag"), "v1")
		})
	}
}

func TestClaudeHonoursATrustedAllowList(t *testing.T) {
	t.Parallel()
	p := harness.Start(t).Project()
	p.Commit(".claude/settings.json", `{"permissions":{"allow":["Bash(git tag *)"]}}`)
	s := p.Session("claude")
	s.Send("@bash git tag v1")
	s.Answer(s.Approval(), providers.Deny)
	s.Finish()

	p.Trust()
	s.Turn("@bash git tag v2")
	s.Set(harness.Fields{"mode": providers.PlanMode})
	s.Turn("@bash git tag v3")
	equal(t, "tags", p.Git("tag"), "v2")
}

func TestEphemeralSessionLeavesNothing(t *testing.T) {
	t.Parallel()
	for _, a := range agents {
		t.Run(a.name, func(t *testing.T) {
			t.Parallel()
			d := harness.Start(t)
			s := d.Project().Session(a.name, harness.Fields{"ephemeral": true})
			s.Turn("@say the word is quince")
			remembers(t, s, "quince")

			d.Do("POST", s.Route("/stop"), nil).OK()
			harness.Eventually(t, "the session to be erased", func() bool { return d.Do("GET", s.Route(""), nil).Status == 404 })
			d.Stop()
			found := d.Exec("grep", "-rlF", "the word is quince", d.User.Path, d.Paths.Home)
			equal(t, "files that hold the prompt", strings.ReplaceAll(found.Stdout, d.Root.Path+string(filepath.Separator), ""), "")
		})
	}
}
