package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/uuid"

	"agentd/daemon/cli/doctor"
	"agentd/daemon/e2e/harness"
)

// examine runs doctor, and requires that it exits 1 just if a check failed.
func examine(d *harness.Daemon) map[string]doctor.Finding {
	d.T.Helper()
	result := d.Run("doctor", "--json")
	var report struct{ Items []doctor.Finding }
	harness.Must(d.T, json.Unmarshal([]byte(result.Stdout), &report))
	found, code := map[string]doctor.Finding{}, 0
	for _, finding := range report.Items {
		found[finding.Check] = finding
		if finding.Status == doctor.Failed {
			code = 1
		}
		if finding.Status != doctor.OK && finding.Fix == "" {
			d.T.Errorf("no fix for %+v", finding)
		}
	}
	result.Exits(code)
	return found
}

func expectFinding(t *testing.T, found map[string]doctor.Finding, check string, status doctor.Status, words ...string) {
	t.Helper()
	if found[check].Status != status {
		t.Errorf("want %s to be %s, got %+v", check, status, found[check])
	}
	contains(t, check, found[check].Detail+" "+found[check].Fix, words...)
}

func TestDoctorAsksTheRealAgents(t *testing.T) {
	t.Parallel()
	d := harness.New(t)
	d.Root.Write("fresh/config.toml", "analytics.enabled = false\nfeatures.plugins = false\nopenai_base_url = '"+d.Model.URL+"/v1'\n")
	d.Root.Write(d.Paths.ConfigFile, fmt.Sprintf(`listen = "127.0.0.1:0"
default_agent = "claude-out"
[agents]
claude = { command = [%[1]q] }
codex = { command = [%[2]q] }
claude-out = { protocol = "claude", command = [%[1]q], env = { ANTHROPIC_API_KEY = "" } }
codex-out = { protocol = "codex", command = [%[2]q], env = { CODEX_HOME = %[3]q } }
`, harness.Need(t, "claude"), harness.Need(t, "codex"), d.Root.At("fresh").Path))
	found := examine(d)
	expectFinding(t, found, "agent claude", doctor.OK, ", logged in")
	expectFinding(t, found, "agent codex", doctor.OK, ", logged in")
	expectFinding(t, found, "agent claude-out", doctor.Failed, "not logged in", "claude auth login")
	expectFinding(t, found, "agent codex-out", doctor.Warning, "not logged in", "codex login")
}

func TestDoctorGivesTheFixForEachFault(t *testing.T) {
	t.Parallel()
	d := harness.New(t)
	d.Root.Write(d.Paths.ConfigFile, "listen = '127.0.0.1:0'\nlow_disk_mb = 0\n")
	d.Start()
	heldTurn(t, d)
	for _, finding := range examine(d) {
		if finding.Status != doctor.OK && finding.Status != doctor.Absent {
			t.Errorf("a sound installation has %+v", finding)
		}
	}

	d.Root.Write(d.Paths.Runs+"/"+uuid.NewString()+"/out.jsonl", "")
	d.Env = append(d.Env, "OPENAI_API_KEY=dummy-key")
	found := examine(d)
	expectFinding(t, found, "runs", doctor.Warning, "belong to no session: 1", "agentd restart")
	expectFinding(t, found, "environment", doctor.Warning, "lack OPENAI_API_KEY")
	d.Run("restart").OK()
	d.Connect()
	found = examine(d)
	expectFinding(t, found, "runs", doctor.OK, "1 alive")
	expectFinding(t, found, "environment", doctor.OK)

	d.Stop("--keep-agents")
	taken := heldPort(t).Addr().String()
	d.Root.Write(d.Paths.ConfigFile, fmt.Sprintf("listen = %q\nlow_disk_mb = 1000000000000\n[agents.codex]\ncommand = ['/no/codex']\n", taken))
	d.Program("git", "echo git version 2.30.1")
	harness.Must(t, os.Chmod(d.Paths.Token, 0o644))
	damaged := d.Root.Read(d.Paths.Database)[:4096] + strings.Repeat("x", 8192)
	d.Root.Write(d.Paths.Database, damaged)
	found = examine(d)
	expectFinding(t, found, "git", doctor.Failed, "2.30.1 is too old", "2.39")
	expectFinding(t, found, "agent codex", doctor.Failed, "/no/codex", "npm install")
	expectFinding(t, found, "agent claude", doctor.Absent, "npm install")
	expectFinding(t, found, "port", doctor.Failed, taken, "--listen")
	expectFinding(t, found, "permissions", doctor.Failed, d.Paths.Token, "chmod")
	expectFinding(t, found, "database", doctor.Failed, "damaged", "agentd backup")
	expectFinding(t, found, "disk", doctor.Warning, "prune")
	expectFinding(t, found, "runs", doctor.Warning, "no daemon: 1", "agentd stop")
	equal(t, "the database is untouched", d.Root.Read(d.Paths.Database) == damaged, true)

	d.Root.Write(d.Paths.ConfigFile, "\nlisen = 1")
	d.Run("doctor").Exits(1, "line 2", "lisen", "fix:")
	d.Stop().OK("Stopped 1 agent")
}

func TestUninstallLosesNoWork(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	p, forgotten := d.Project(), d.Project()
	s := p.Session("demo", harness.Fields{"branch": "work"})
	s.Turn("@write notes.txt precious")
	d.Root.Write(d.Paths.Checks+"/0123456789ab.log", "ok\n")
	worktree := s.Dir()
	forgottenTree := forgotten.Session("demo", harness.Fields{"branch": "old"}).Dir()
	d.Do("DELETE", forgotten.Route(""), nil).OK()
	own := d.Root.At("own")
	p.Git("worktree", "add", "-b", "mine", own.Path)
	rescued := own.Commit("rescued.txt", "from a worktree that was removed by force")
	p.Git("update-ref", "refs/agentd/removed/earlier", rescued)

	d.Run("uninstall", "--data").Exits(1, "nothing was removed", worktree.Path, "uncommitted")
	worktree.Commit("notes.txt", "precious")
	d.Run("uninstall", "--dry-run").Exits(1, worktree.Path, "commits that main lacks")
	p.Git("merge", "work")
	d.Run("uninstall", "--dry-run", "--data").OK("Would remove the worktree "+worktree.Path, forgottenTree.Path, d.Paths.Database)
	d.Run("status").OK()
	equal(t, "the worktree after a dry run", worktree.Has("notes.txt"), true)

	d.Run("uninstall").OK("Removed the worktree "+worktree.Path, "Kept the conversations")
	harness.Eventually(t, "every process to end", func() bool { return len(d.Processes()) == 0 })
	equal(t, "agentd's refs", p.Git("for-each-ref", "refs/agentd/"), "")
	equal(t, "the rescued work", p.Git("rev-parse", "agentd-kept/earlier"), rescued)
	equal(t, "the branch", p.Git("show", "work:notes.txt"), "precious")
	if listed := p.Git("worktree", "list") + forgotten.Git("worktree", "list"); strings.Contains(listed, d.Paths.Home) || !strings.Contains(listed, own.Path) {
		t.Errorf("want only the user's own worktrees, got:\n%s", listed)
	}

	stranded := d.Paths.Worktrees + "/gone-repository/branch"
	d.Root.Write(stranded+"/only-copy.txt", "precious")
	d.Run("uninstall", "--data").Exits(1, stranded, "no repository accounts for")
	d.Root.Remove(stranded)
	theirs := []string{"agentd.db.bak", "diary.txt", "runs/march/results.csv"}
	for _, name := range theirs {
		d.Root.Write(d.Paths.Home+"/"+name, "the user's own")
	}
	d.Start()
	d.Run("uninstall", "--data").Exits(2, "--yes")
	d.Run("uninstall", "--data", "--yes").OK("diary.txt")
	for _, name := range theirs {
		equal(t, name, d.Root.Read(d.Paths.Home+"/"+name), "the user's own")
	}
	left, err := os.ReadDir(d.Paths.Home)
	harness.Must(t, err)
	if len(left) != len(theirs) {
		t.Errorf("want only %v left, got %v; is a new file missing from ownFiles?", theirs, left)
	}
}
