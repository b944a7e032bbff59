package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agentd/daemon/e2e/harness"
	"agentd/daemon/team/board"
	"agentd/daemon/wire"
	"agentd/providers"
)

// useTool has an agent call one of agentd's tools, and returns the result. Turn fails the test if an approval is asked.
func useTool(t *testing.T, s *harness.Session, tool, arguments string) harness.Entry {
	t.Helper()
	prefix := "mcp__agentd__"
	switch s.Info().Agent {
	case "codex":
		prefix = "mcp__agentd."
	case "opencode":
		prefix = "agentd_"
	}
	return only(t, "result of "+tool, s.Turn("@tool "+prefix+tool+" "+arguments).Of(providers.ToolResult))
}

func TestClaudeAndCodexShareABoard(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	p := d.Project()
	p.Run("board", "--goal", "Sell more hats", "--instructions", "Never touch the ledger").OK()
	claude := p.Session("claude", harness.Fields{"branch": "one", "mode": "ask"})
	codex := p.Session("codex", harness.Fields{"branch": "two", "mode": "ask"})

	share := func(giver, taker *harness.Session, file, fact string) {
		t.Helper()
		contains(t, "the save", useTool(t, giver, "session_save_handoff", `{"key_context":"`+fact+`"}`).Output, `"git_branch":"`+giver.Info().Branch)
		contains(t, "the claim", useTool(t, giver, "claim_files", `{"paths":["`+file+`"]}`).Output, `"held"`, file)
		contains(t, "the handoff", useTool(t, taker, "session_load_context", `{}`).Output, fact)
		refusal := useTool(t, taker, "claim_files", `{"paths":["`+file+`"]}`)
		equal(t, "is_error", refusal.IsError, true)
		contains(t, "the refusal", refusal.Output, file+" is held by", giver.ID)
	}
	share(claude, codex, "cart.go", "prices are in cents")
	for _, request := range d.Model.Prompted("@tool") {
		contains(t, "what "+request.Model+" was told", request.Body, "Sell more hats", "Never touch the ledger", "the MCP server agentd")
	}

	bridges := d.Processes("mcp", "--token-file", "/mcp-token")
	d.Restart()
	contains(t, "the claim after the restart", useTool(t, codex, "claim_files", `{"paths":["*.go"]}`).Output, "cart.go is held by")
	share(codex, claude, "tax.go", "tax is rounded last")
	equal(t, "the processes", d.Processes("mcp", "--token-file", "/mcp-token"), bridges)

	for _, s := range []*harness.Session{claude, codex} {
		equal(t, "approvals", len(s.Entries().Of(providers.ApprovalRequest)), 0)
		equal(t, "changes to the worktree", s.Dir().Git("status", "--porcelain", "--ignored"), "")
	}
	for _, file := range []string{".claude.json", ".claude/settings.json", ".codex/config.toml"} {
		if content, _ := os.ReadFile(filepath.Join(d.User.Path, file)); strings.Contains(string(content), "mcp-token") {
			t.Errorf("the server was written to the user's %s", file)
		}
	}
}

func TestAnACPAgentHasTheBoard(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	p := d.Project()
	p.Run("board", "--goal", "Sell more hats").OK()
	s := p.Session("opencode", harness.Fields{"mode": "ask"})
	contains(t, "the work session", useTool(t, s, "start_work_session", `{}`).Output, `"worker_id":"`+s.ID)
	contains(t, "what the model was told", d.Model.Last().Body, "the MCP server agentd")
}

func TestAnAgentsTokenIsLimitedAndEndsWithItsProcess(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	p, other := d.Project(), d.Project()
	s := p.Session("demo")
	useTool(t, s, "claim_files", `{"paths":["a.go"]}`)
	files, _ := filepath.Glob(filepath.Join(d.Paths.Runs, "*", "mcp-token"))
	if len(files) != 1 {
		t.Fatalf("token files: %v", files)
	}
	token, err := os.ReadFile(files[0])
	harness.Must(t, err)

	agent := overStdio(d, string(token), nil)
	equal(t, "the worker", agent.Call("start_work_session", nil).OK().Get("worker_id"), s.ID)
	agent.Call("session_load_context", harness.Fields{"project": other.ID}).Refused("unknown_project")
	agent.Call("heartbeat", harness.Fields{"worker_id": d.Outsider(p.Token()).Join().WorkerID}).Refused("foreign_worker")
	usage := agent.Call("get_token_usage", nil).OK()
	equal(t, "the tools", usage.Get("by_tool.*.tool"), `["mcp__agentd__claim_files"]`)
	equal(t, "the tokens", usage.Get("by_model.0.output_tokens"), fmt.Sprint(s.Info().Usage.OutputTokens))

	request := d.Request("GET", s.Route(""), nil)
	request.Header.Set("Authorization", "Bearer "+strings.TrimSpace(string(token)))
	reply, err := d.Send(request)
	harness.Must(t, err)
	reply.Refused("invalid_token")

	s.Stop()
	agent.Call("list_tasks", nil).Refused("invalid_token")
	harness.Eventually(t, "the claim to end", func() bool { return len(harness.List[wire.Claim](d, p.Route("/claims"))) == 0 })
	s.Turn("@say awake again")
	agent.Call("list_tasks", nil).Refused("invalid_token")
}

func TestAnEditToAClaimedFileWarnsBothSessions(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	p := d.Project()
	holder, editor := p.Session("demo", harness.Fields{"branch": "one"}), p.Session("demo", harness.Fields{"branch": "two"})
	useTool(t, holder, "claim_files", `{"paths":["`+filepath.Join(holder.Dir().Path, "*.txt")+`"]}`)

	holder.Turn("@write mine.txt by its holder")
	editor.Turn("@write free.md by anyone @then @write a.txt once @then @write a.txt twice @then @write b.txt last")
	for s, words := range map[*harness.Session]string{holder: "on the branch two", editor: "worker " + holder.ID} {
		warnings := func() harness.Entries {
			return s.Entries().Where(func(e harness.Entry) bool { return e.Code == board.CodeClaimedFile })
		}
		harness.Eventually(t, "the last warning", func() bool { return len(warnings().With("b.txt")) > 0 })
		equal(t, "warnings", len(warnings()), 2)
		contains(t, "the warning", warnings()[0].Content, "a.txt", words)
	}
	contains(t, "the editor's heartbeat", useTool(t, editor, "heartbeat", `{}`).Output, "You have edited a.txt")
}

func TestAnAgentMarksItsTaskDone(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	p := d.Project()
	p.Run("board", "--validation").OK()
	p.Run("task", "add", "Find the leak").OK("t1")
	p.Run("task", "add", "Not here", "-b", "elsewhere", "-p", "1").OK("t2")
	s := p.Session("demo", harness.Fields{"branch": "leak"})
	status := func() wire.TaskStatus { return harness.Get[wire.Task](d, "/tasks/t1").Status }

	contains(t, "the next action", useTool(t, s, "start_work_session", `{}`).Output, `"task":{"id":"t1"`)
	contains(t, "another branch's task", useTool(t, s, "update_task", `{"task_id":"t2","status":"in_progress"}`).Output, "is for the branch elsewhere")
	contains(t, "the claim", useTool(t, s, "update_task", `{"task_id":"t1","status":"in_progress"}`).Output, `"branch":"leak"`)
	contains(t, "the mark", useTool(t, s, "update_task", `{"task_id":"t1","status":"done"}`).Output, `"status":"in_progress"`, "Marked done")
	harness.Eventually(t, "the task to be in review", func() bool { return status() == wire.TaskInReview })
	contains(t, "accepting its own", useTool(t, s, "update_task", `{"task_id":"t1","status":"done"}`).Output, "a different agent")
	useTool(t, p.Session("demo", harness.Fields{"branch": "second"}), "update_task", `{"task_id":"t1","status":"done"}`)
	equal(t, "the status", status(), wire.TaskDone)
}
