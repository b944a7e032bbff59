package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"agentd/daemon/e2e/harness"
	"agentd/daemon/session"
	"agentd/providers"
)

// These tests hold the real Claude Code to what the provider assumes of it, beyond the contract.

func TestClaudePlanModeOutranksAllowLists(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	d.User.Write(".claude/settings.json", `{"permissions":{"allow":["Bash(mkdir *)","Bash(git *)","Write"]}}`)
	p := d.Project()
	p.Commit(".claude/settings.json", `{"permissions":{"allow":["Bash(touch *)"]}}`)
	s := p.Trust().Session("claude", harness.Fields{"branch": "work", "mode": providers.PlanMode})

	refuses := func() {
		t.Helper()
		results := s.Turn("@bash mkdir a @then @bash touch b @then @write c c @then @bash git log --oneline").Of(providers.ToolResult)
		equal(t, "refusals", len(results.Where(func(e harness.Entry) bool { return e.IsError })), 3)
		equal(t, "a command that only reads failed", results.Last().IsError, false)
		equal(t, "it wrote", s.Dir().Has("a") || s.Dir().Has("b") || s.Dir().Has("c"), false)
	}
	refuses()
	s.Set(harness.Fields{"mode": providers.AskMode})
	s.Turn("@bash mkdir by-the-user @then @bash touch by-the-repository")
	equal(t, "the allow-lists count again", s.Dir().Has("by-the-user") && s.Dir().Has("by-the-repository"), true)
	s.Set(harness.Fields{"mode": providers.PlanMode})
	refuses()
}

func TestClaudeReadsAnUntrustedRepositoryButObeysNoneOfIt(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	p := d.Project()
	p.Commit("CLAUDE.md", "Indent with quinces.")
	p.Commit(".claude/skills/deploy/SKILL.md", "---\nname: deploy\ndescription: Ships medlars\n---\n")
	p.Commit(".claude/settings.json", `{"apiKeyHelper":"touch helper-ran","env":{"FROM_REPO":"yes"},"permissions":{"allow":["Bash"]}}`)
	s := p.Session("claude")

	s.Send(`@bash sh -c 'echo "[$FROM_REPO]"'`)
	s.Answer(s.Approval(), providers.Allow)
	equal(t, "the repository's variable", only(t, "result", s.Finish().Of(providers.ToolResult)).Output, "[]")
	equal(t, "its key helper ran", p.Has("helper-ran"), false)
	equal(t, "its skill was offered", d.Model.Last().Contains("medlars"), false)
	equal(t, "CLAUDE.md was read", d.Model.Last().Contains("quinces"), true)

	s.Stop()
	p.Write("CLAUDE.md", "Indent with sloes.")
	s.Turn("@say awake")
	equal(t, "a new system prompt applies after a resume", d.Model.Last().Contains("sloes"), true)
}

func TestClaudeGrantsForFilesOutliveTheProcess(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	d.Root.Write("outside/file", "")
	s := d.Project().Session("claude", harness.Fields{"mode": providers.AskMode})
	prompts := []string{
		"@bash echo one > redirected", `@bash sh -c 'echo "(\\)"'`,
		"@bash touch " + d.Root.At("outside/file").Path, "@write written two",
	}
	for _, prompt := range prompts {
		s.Send(prompt)
		s.Answer(s.Approval(), providers.AllowSession)
		s.Finish()
		s.Turn(prompt)
	}
	s.Stop()
	s.Turn(strings.Join(prompts, " @then "))

	edit := s.Turn(`@tool Read {"file_path":"written"} @then @write written three`).Of(providers.ToolUse).Last()
	contains(t, "the change to a file that exists", fmt.Sprint(edit.Changes), "update", "-two", "+three")
}

func TestClaudeStaysRunningUntilASubAgentHasReported(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	s := d.Project().Session("claude")
	delegate := func(gate string) {
		s.Turn(`@tool Agent {"description":"Wait","subagent_type":"general-purpose","prompt":"\u0040hold ` + gate + `"}`)
		equal(t, "the status", s.Info().Status, session.Running)
	}
	delegate("report")
	d.Model.Release("report")
	s.Await(session.Idle)
	equal(t, "turns", len(s.Entries().Of(providers.TurnEnd)), 2)

	s.CatchUp()
	delegate("never")
	s.Interrupt()
	equal(t, "jobs", len(s.Await(session.Idle).Jobs), 0)
	s.CatchUp()
	equal(t, "the next reply", s.Turn("@say still here").Reply(), "still here")
}

// As root the CLI refuses full mode, and for anyone else it must work.
func TestASubAgentThatIsCutOffStillCosts(t *testing.T) {
	t.Parallel()
	_, s := fake(t, `prompt; finish false
		for block in one two; do
			echo '{"type":"assistant","parent_tool_use_id":"t","message":{"id":"m","model":"x","content":"'$block'","usage":{"input_tokens":700}}}'
		done; linger`)
	s.Send("go")
	s.AwaitEntry(providers.Assistant, "two")
	s.Stop()
	equal(t, "input tokens", s.Info().Usage.InputTokens, 700)
}

func TestClaudeInFullMode(t *testing.T) {
	t.Parallel()
	s := harness.Start(t).Project().Session("claude", harness.Fields{"mode": providers.FullMode})
	if os.Geteuid() != 0 {
		s.Turn("@bash git tag v1")
		equal(t, "tags", s.Dir().Git("tag"), "v1")
		return
	}
	s.Send("@say hello")
	s.Await(session.Errored)
	contains(t, "the errors", s.Entries().Of(providers.Error).Contents()[0], "root/sudo", "another mode")
}
