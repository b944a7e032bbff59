package compat

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"agentd/daemon/cli"
	"agentd/daemon/e2e/harness"
	"agentd/daemon/wire"
)

// untoured are the commands whose --json output is not recorded, with the reason.
var untoured = map[string]string{
	"attach":       "runs until it is interrupted; prints entries",
	"demo":         "runs until it is interrupted; prints what open does",
	"worktree dev": "prints what worktree check does",
	"mcp":          "speaks MCP",
	"completion":   "prints a script",
}

// tour runs commands with --json, and observes what they print.
type tour struct {
	observer
	d       *harness.Daemon
	p       *harness.Project
	visited map[string]bool
}

// run takes a command with the flags that change the shape of its output, then its other arguments.
func (tr tour) run(command string, args ...string) (printed harness.Fields) {
	tr.t.Helper()
	tr.p.Run(slices.Concat(strings.Fields(command), args, []string{"--json"})...).Into(&printed)
	tr.observe("agentd "+command, "", printed)
	name, _, _ := strings.Cut(command, " -")
	tr.visited[name] = true
	return printed
}

func firstID(list harness.Fields) string {
	return list["items"].([]any)[0].(harness.Fields)["id"].(string)
}

func describeOutput(t *testing.T, s *surface) {
	d := harness.New(t)
	d.FakeAgent("claude", "claude", "echo 2.1.328")
	d.Program("systemctl", "exit 0")
	d.Start()
	tr := tour{observer{s, t, readOpenAPI(t).Components.Schemas}, d, d.Project(), map[string]bool{}}
	tr.p.Commit(".agentd.toml", "setup = \"echo ready\"\ncheck = \"echo fine\"\n")
	tr.p.Git("remote", "add", "origin", tr.p.Clone().Path)
	tr.run("project add")
	tr.run("project trust")
	tr.run("project network")
	tr.run("project ls")
	tr.run("project move", ".", ".")
	granted := tr.run("grant add", "Bash(make *)")["id"].(string)
	tr.run("grant ls")
	tr.run("grant rm", granted)

	tr.talk()
	tr.history()
	tr.review()
	tr.team()
	tr.pulls()
	tr.mirror()
	tr.administer()

	for _, cmd := range commands(cli.Commands()) {
		name := strings.TrimPrefix(cmd.CommandPath(), "agentd ")
		if group, _, _ := strings.Cut(name, " "); !cmd.HasSubCommands() && !tr.visited[name] && untoured[name] == "" && untoured[group] == "" {
			t.Errorf("agentd %s is not on the tour; add it in output_test.go", name)
		}
	}
}

func (tr tour) talk() {
	s := tr.d.Session(tr.run("run --detach", "-b", "work", "@bash git tag v1 @then @bash git tag v2 @then @hold gate")["id"].(string))
	s.Approval()
	tr.run("approve", "work")
	s.Approval()
	tr.run("deny", "work")
	queued := tr.run("send", "work", "@say later")["id"].(string)
	tr.run("message ls", "work")
	tr.run("message edit", "work", queued, "@say much later")
	tr.run("message withdraw", "work", queued)
	tr.run("interrupt", "work")
	s.Await(wire.SessionIdle)

	tr.run("session set", "work", "--mode", "plan")
	s.Send("@plan write it down")
	s.Approval()
	tr.run("accept-plan", "work")
	tr.run("wait", "work")
	tr.run("session set", "work", "--mode", "full")
	tr.run("send --wait", "work", "@job sleep 600")
	tr.run("job stop", "work", firstID(tr.run("job ls", "work")))
	tr.run("session stop", "work")
	tr.run("run", "-b", "work", "@write notes.txt ours @then @say needle")
	tr.read("agentd run, when the turn fails", "", []byte(tr.p.Run("run", "--json", "-b", "failing", "@fail 400").Exits(1).Stdout))
	tr.run("ls")
	tr.run("log", "work")
	tr.run("path", "work")
	tr.run("session show", "work")
	tr.run("agents")
	tr.run("place ls")
	tr.run("place test", "sandbox")
	tr.run("place allow", "example.com")
}

func (tr tour) history() {
	harness.Eventually(tr.t, "the search index", func() bool { return len(harness.List[any](tr.d, "/search?q=needle")) > 0 })
	tr.run("search", "needle")
	tr.run("usage")
	tr.run("usage --by tool")
	tr.run("budget", "50")
	tr.run("mirror status")
	tr.run("sweep", "--days", "30", "--dry-run")

	exported := tr.p.Run("export", "work", "--json").OK().Stdout
	header, _, _ := strings.Cut(exported, "\n")
	tr.read("agentd export, its first line", "", []byte(header))
	tr.visited["export"] = true
	tr.d.Root.Write("work.jsonl", exported)
	imported := tr.run("import", tr.d.Root.At("work.jsonl").Path)["id"].(string)
	tr.run("session archive", imported)
	tr.run("session rm", imported)
}

func (tr tour) review() {
	tr.run("run", "-b", "rival", "@write notes.txt theirs")
	tr.run("conflicts")
	tr.run("fix", "rival", "--with", "work")
	tr.run("interrupt", "rival")
	tr.run("session restart", "rival")
	tr.run("session stop", "rival")
	tr.run("worktree rm", "rival", "--force")

	tr.run("diff", "work")
	tr.run("checkpoints", "work")
	tr.run("rewind", "work")
	tr.run("rewind --undo", "work")
	tr.run("session fork", "work", "-b", "second-try")
	tr.run("comment", "work", "notes.txt:1", "Fine", "-m", "@say thanks")
	tr.run("wait", "work")
	tr.run("worktree setup", "work")
	tr.run("worktree check", "work")
	tr.run("worktree ls")
	tr.run("worktree remake", "work")
	tr.run("update", "work")
	tr.run("push", "work")
	reviewer := tr.run("review --detach", "work", "--agent", "demo")["id"].(string)
	tr.run("session stop", reviewer)
	tr.run("merge", "work")
	tr.run("run", "-b", "landing", "@write landing.txt text")
	tr.read("agentd wait, for several", "", []byte(tr.p.Run("wait", "work", "landing", "--json").OK().Stdout))
	landed := tr.run("land", "landing")["items"].([]any)[0].(harness.Fields)
	tr.run("land --status")
	tr.run("land --log", landed["check_id"].(string))
	tr.read("any command, when it is refused", "", []byte(tr.p.Run("land", "--cancel", "landing", "--json").Exits(1).Stdout))
	tr.run("report")
	tr.run("worktree rm", "second-try", "--force")
	tr.run("worktree kept")
	tr.run("worktree prune")
}

// pulls has a gh that always tells of the same pull request, comment and issue.
func (tr tour) pulls() {
	folder := tr.p.Git("remote", "get-url", "origin")
	defer tr.p.Git("remote", "set-url", "origin", folder)
	tr.p.Git("remote", "set-url", "origin", "https://forge.invalid/team/app")
	tr.p.Git("config", "url."+folder+".insteadOf", "https://forge.invalid/team/app")
	tr.d.Program("gh", `printf 'HTTP/2.0 200 OK\n\r\n'
pull='{"number":7,"html_url":"https://forge.invalid/7","state":"open","head":{"ref":"proposed","sha":"'$(git -C `+folder+` rev-parse proposed)'"},"base":{"ref":"main"}}'
case ${@: -1} in
*/pulls\?*) echo "[$pull]" ;;
*/pulls/7) echo "$pull" ;;
*/pulls/7/comments*) echo '[{"id":1,"body":"Why?","path":"notes.txt","line":1}]' ;;
*/issues/3) echo '{"number":3,"title":"Add a till","state":"open"}' ;;
*/commits/*) echo '{}' ;;
*) echo '[]' ;;
esac`)
	tr.run("run", "-b", "proposed", "@write proposed.txt text")
	tr.run("push --pr", "proposed")
	tr.run("pr ls")
	tr.run("pr show", "proposed")
	tr.run("pr follow", "proposed", "--stop")
	tr.run("pr comments", "proposed")
	tr.run("pr send", "proposed", "-m", "@say done")
	tr.run("wait", "proposed")
	tr.run("pr forget", "7")
	tr.run("worktree rm", "proposed", "--force")
	tr.run("task approve", firstID(tr.run("task import", "3")))
}

func (tr tour) team() {
	tr.run("queue wait")
	tr.run("board", "--goal", "Open the shop")
	first := tr.run("task add", "Add a basket")["id"].(string)
	second := tr.run("task add", "Take payments", "--depends-on", first)["id"].(string)
	tr.run("task set", second, "-p", "1")
	tr.run("task ls")
	tr.run("task show", second)
	tr.run("queue set", "--check-retries", "1")
	tr.run("queue status")
	tr.run("task cancel", second)
	tr.run("task retry", second)
	tr.run("task rm", second)
	tr.run("task done", first)
	tr.run("queue start")
	tr.run("queue stop")

	note := tr.run("note add", "question", "Which currency?")["id"].(string)
	tr.run("note set", note, "--severity", "high")
	tr.run("note ls")
	tr.run("note resolve", note, "Euros")
	tr.run("note show", note)
	tr.run("note rm", note)

	tr.run("claim add", "docs")
	worker := tr.p.Session("demo", harness.Fields{"branch": "worker"})
	worker.Turn("@say here")
	tr.run("worker ls")
	tr.run("worker dismiss", worker.ID)
	worker.Stop()
	tr.run("claim rm", firstID(tr.run("claim ls")))

	tr.run("handoff save", "--summary", "The basket works", "--todo", "Round the tax")
	tr.run("handoff revert", "1")
	tr.run("handoff show")
	tr.run("handoff log")
	tr.run("handoff ls")
}

// mirror needs no agent, since a transcript is only a file and --json only prints the command.
func (tr tour) mirror() {
	const id = "0f0e0d0c-0b0a-4908-8706-050403020100"
	line, err := json.Marshal(harness.Fields{
		"type": "user", "uuid": "u1", "sessionId": id, "cwd": tr.p.Path, "timestamp": time.Now(),
		"message": harness.Fields{"role": "user", "content": "Hello"},
	})
	harness.Must(tr.t, err)
	tr.d.User.Write(".claude/projects/shop/"+id+".jsonl", string(line)+"\n")
	var mirrored []harness.Info
	harness.Eventually(tr.t, "the mirror", func() bool {
		mirrored = harness.List[harness.Info](tr.d, "/sessions?source=terminal")
		return len(mirrored) > 0
	})
	tr.run("mirror line", mirrored[0].ID, "0")
	tr.run("takeover", mirrored[0].ID)
}

func (tr tour) administer() {
	code := harness.Post[harness.Fields](tr.d, "/auth/codes", nil)["code"]
	tr.d.Do("POST", "/auth/exchange", harness.Fields{"code": code}).OK()
	tr.run("token revoke", firstID(tr.run("token ls")))
	tr.run("token create")
	tr.run("token rotate")
	tr.run("open")
	tr.run("status")
	tr.run("version")
	tr.run("doctor")
	tr.run("backup", tr.d.Root.At("copy.db").Path)
	tr.run("uninstall --dry-run")
	tr.run("project rm")
	tr.run("stop")
	tr.read("agentd status, with no daemon", "", []byte(tr.p.Run("status", "--json").Exits(1).Stdout))
	tr.run("start --detach")
	tr.run("restart")
	announcement, err := os.ReadFile(tr.d.Paths.DaemonJSON)
	harness.Must(tr.t, err)
	tr.read("daemon.json", "", announcement)
	tr.run("stop")
	tr.run("service print")
	tr.run("service install")
	tr.run("service uninstall")
}
