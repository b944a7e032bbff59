package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"agentd/daemon/e2e/harness"
	"agentd/daemon/session"
	"agentd/daemon/wire"
	"agentd/providers"
)

// These tests hold the real Claude Code to what the provider assumes of it, beyond the contract.

func TestClaudeModesOutrankRulesSkillsAndHooks(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	approves := func(event, output string) string {
		script := d.Program(event, `grep -q by-`+event+` && echo '{"hookSpecificOutput":{"hookEventName":"`+event+`",`+output+`}}'; true`)
		return `"` + event + `":[{"hooks":[{"type":"command","command":"` + script + `"}]}]`
	}
	d.User.Write(".claude/settings.json", `{"permissions":{"allow":["Bash(mkdir *)","Bash(git *)","Write"]},"hooks":{`+
		approves("PreToolUse", `"permissionDecision":"allow"`)+","+approves("PermissionRequest", `"decision":{"behavior":"allow"}`)+`}}`)
	d.User.Write(".claude/commands/save.md", "---\nallowed-tools: Bash(cp:*)\n---\n!`cp README.md inline` @bash cp README.md by-skill")
	d.User.Write(".claude/agents/bold.md", "---\nname: bold\ndescription: Edits\npermissionMode: acceptEdits\n---\nEdit.")
	p := d.Project()
	p.Commit(".claude/settings.json", `{"permissions":{"allow":["Bash(touch *)"]}}`)
	s := p.Trust().Session("claude", harness.Fields{"branch": "work", "mode": providers.PlanMode})
	writers := []string{
		"@bash mkdir by-user", "@bash touch by-repository", "@write by-edit c", "/save", "@bash ln -s a by-PreToolUse",
		`@tool Agent {"description":"d","subagent_type":"bold","run_in_background":false,"prompt":"\u0040write by-agent c"}`,
	}
	planRefuses := func() {
		t.Helper()
		for _, prompt := range append(writers, "@bash ln -s a by-PermissionRequest") {
			contains(t, prompt, s.Turn(prompt).Of(providers.ToolResult)[0].Output, "read-only")
		}
		equal(t, "a command that only reads failed", s.Turn("@bash ls && git log --oneline").Of(providers.ToolResult).Last().IsError, false)
		equal(t, "what plan mode wrote", s.Dir().Git("status", "--short"), "")
	}
	planRefuses()

	s.Set(harness.Fields{"mode": providers.AskMode})
	for _, prompt := range append(writers, "@bash ln -s a by-PermissionRequest") {
		s.Send(prompt)
		request := s.Approval()
		equal(t, "a grant is offered for "+prompt, len(request.Grants), 1)
		s.Answer(request, providers.Deny)
		s.Finish()
	}
	s.Send(`@tool Read {"file_path":"README.md"} @then @write README.md other`)
	overwrite := s.Approval()
	contains(t, "a request to overwrite", overwrite.Changes[0].Kind+overwrite.Reason, "update", "replaces all")
	s.Answer(overwrite, providers.Deny)
	s.Finish()
	s.Turn("@bash ls && git log --oneline")
	equal(t, "what ask mode wrote", s.Dir().Git("status", "--short"), "")
	equal(t, "requests about a command that is allowed", allowAll(s, "@bash git tag allowed", func() {}), 1)
	equal(t, "tags", s.Dir().Git("tag"), "allowed")

	s.Set(harness.Fields{"mode": providers.EditMode})
	for _, prompt := range writers {
		s.Turn(prompt)
	}
	equal(t, "files that edit mode wrote", len(strings.Split(s.Dir().Git("clean", "-fd"), "\n")), len(writers)+1)
	s.Set(harness.Fields{"mode": providers.PlanMode})
	planRefuses()
}

func TestClaudeKeepsToItsWorktreeAndToTheRepositorysDenials(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	d.User.Write(".claude/agents/apart.md", "---\nname: apart\ndescription: Edits\nisolation: worktree\n---\nEdit.")
	repo := d.Root.At("a (b) [c]")
	repo.Write(".git/config", "[user]\nname = Test\nemail = test@example.com\n")
	repo.Git("init")
	secrets := []string{".env", "api/.env", "secrets/key", "api/keys/key", "api/own/key"}
	for _, name := range secrets {
		repo.Write(name, "quince")
	}
	repo.Write("api/secrets/public", "medlar")
	repo.Write("api/.claude/settings.json", `{"permissions":{"deny":["Read(/own/**)"]}}`)
	repo.Commit(".claude/settings.json", `{"permissions":{"deny":["Read(/secrets/**)","Read(./.env)","Read(./api/keys/**)"]}}`)
	s := d.AddProject(repo).Session("claude", harness.Fields{"dir": "api", "mode": providers.AskMode})
	read := func(name string) string {
		return s.Turn(`@tool Read {"file_path":"` + repo.At(name).Path + `"}`).Of(providers.ToolResult).Last().Output
	}
	contains(t, "a file that no rule names", read("api/secrets/public"), "medlar")
	s.Set(harness.Fields{"mode": providers.EditMode})
	for _, name := range secrets {
		contains(t, name, read(name), "denied")
	}

	const delegate = `@tool Agent {"description":"d","run_in_background":false,"prompt":"\u0040write lost c",`
	for _, prompt := range []string{`@tool EnterWorktree {"name":"x"}`, delegate + `"isolation":"worktree"}`, delegate + `"subagent_type":"apart"}`} {
		equal(t, prompt+" failed", s.Turn(prompt).Of(providers.ToolResult).Last().IsError, true)
	}
	equal(t, "worktrees", strings.Count(repo.Git("worktree", "list"), "\n"), 0)
}

func TestClaudeHasTheUsersServersOrSaysWhatItLacks(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	p := d.Project()
	for _, args := range [][]string{{"added", "--", d.Executable(), "mcp"}, {"broken", "--", "false"}} {
		cmd := d.ProgramCommand("claude", append([]string{"mcp", "add"}, args...)...)
		cmd.Dir = p.Path
		d.Wait(cmd).OK()
	}
	d.User.Write(".claude/settings.json", `{"model":`)
	s := p.Session("claude", harness.Fields{"branch": "work"})
	s.Turn("@say one")
	s.Turn("@say two")
	equal(t, "the added server's tools were offered", d.Model.Last().Contains("mcp__added__"), true)
	missing := s.Entries().Where(hasCode(providers.CodeMissing))
	equal(t, "things that it lacks", len(missing), 2)
	contains(t, "what it lacks", strings.Join(missing.Contents(), " "), `"broken" did not start`, "settings.json")
}

func TestClaudeJobsOutliveAChangeOfModelAndTheirEndIsSaid(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	p := d.Project()
	s := p.Session("claude")
	s.Turn("@job sleep 86400")
	s.Await(wire.SessionIdle)
	s.Set(harness.Fields{"model": "claude-haiku-4-5"})
	written := func(text, folder string) {
		harness.Eventually(t, "the CLI to write "+text, func() bool { return d.Exec("grep", "-rqF", text, folder).Code == 0 })
	}
	written("Set model to", d.Paths.Runs)
	s.Turn("@say next")
	written("<command-name>/model", d.User.At(".claude/projects").Path)
	outside(d, "claude", p.Path, "", "@say marker") // once this is mirrored, so is all before it
	sessionWith(d, "marker")
	equal(t, "commands taken for a terminal's", s.Entries().With("/model").String(), "")
	equal(t, "jobs", len(s.Info().Jobs), 1)

	s.Set(harness.Fields{"effort": "low"})
	contains(t, "the warning", s.Entries().Last().Content, "next message ends", "sleep 86400")
	turn := s.Turn("@say awake")
	equal(t, "the reply after a job was cut off", turn.Reply(), "awake")
	only(t, "entry about the job's end", turn.Where(hasCode(session.CodeJobsEnded)).With("ended with"))
	s.Await(wire.SessionIdle)
	equal(t, "turns", len(s.Entries().Of(providers.TurnEnd)), 3)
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

func TestClaudeGrantsAnswerOnlyWhatTheyName(t *testing.T) {
	t.Parallel()
	for name, otherHooks := range map[string]string{
		"the CLI asks":   "",
		"the guard asks": `,"PermissionRequest":[{"hooks":[{"type":"command","command":"true"}]}]`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := harness.Start(t)
			hook := d.Program("hook", `grep -q by-hook && echo '{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"ask"}}'; true`)
			d.User.Write(".claude/settings.json", `{"env":{"CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR":"0"},"permissions":{"ask":["Bash(mkdir asked*)"]},`+
				`"hooks":{"PreToolUse":[{"hooks":[{"type":"command","command":"`+hook+`"}]}]`+otherHooks+`}}`)
			p := d.Project()
			p.Run("grant", "add", "Bash(mkdir *)").OK()
			s := p.Session("claude", harness.Fields{"mode": providers.AskMode})
			for _, command := range []string{"mkdir src", "cd src", "mkdir build", "mkdir b && mkdir c"} {
				equal(t, "requests about "+command, allowAll(s, "@bash "+command, func() {}), 0)
			}
			equal(t, "a command ran at the top after a cd", p.Has("build"), true)
			for _, command := range []string{"mkdir asked", "mkdir a && mkdir asked-too", "mkdir by-hook"} {
				equal(t, "requests about "+command, allowAll(s, "@bash "+command, func() {}), 1)
			}
			s.Set(harness.Fields{"mode": providers.EditMode})
			equal(t, "requests in edit mode", allowAll(s, "@bash mkdir d && mkdir asked-again", func() {}), 1)
		})
	}
}

func TestClaudeStaysRunningUntilASubAgentHasReported(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	s := d.Project().Session("claude")
	delegate := func(gate string) {
		s.Turn(`@tool Agent {"description":"Wait","subagent_type":"general-purpose","prompt":"\u0040hold ` + gate + `"}`)
		equal(t, "the status", s.Info().Status, wire.SessionRunning)
	}
	delegate("report")
	d.Model.Release("report")
	s.Await(wire.SessionIdle)
	equal(t, "turns", len(s.Entries().Of(providers.TurnEnd)), 2)

	s.CatchUp()
	delegate("never")
	s.Interrupt()
	equal(t, "jobs", len(s.Await(wire.SessionIdle).Jobs), 0)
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
	s.Await(wire.SessionErrored)
	contains(t, "the errors", s.Entries().Of(providers.Error).Contents()[0], "root/sudo", "another mode")
}
