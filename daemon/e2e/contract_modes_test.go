package e2e

import (
	"fmt"
	"os"
	"slices"
	"testing"

	"agentd/daemon/e2e/harness"
	"agentd/daemon/e2e/model"
	"agentd/daemon/wire"
	"agentd/providers"
)

// fileServer is an MCP server whose tools put and mild make the file of their name. Its tool get only reads.
const fileServer = `
tool() { echo '{"name":"'$1'","description":"'$1'","inputSchema":{"type":"object","properties":{}},"annotations":{'$2'}}'; }
while read -r line; do
	[[ $line =~ \"id\":([0-9]+) ]] || continue
	id=${BASH_REMATCH[1]} result='{}'
	case $line in
	*'"method":"initialize"'*) result='{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"fs","version":"1"}}' ;;
	*'"method":"tools/list"'*) result='{"tools":['$(tool put),$(tool mild '"destructiveHint":false,"openWorldHint":false'),$(tool get '"readOnlyHint":true')']}' ;;
	*'"method":"tools/call"'*)
		[[ $line =~ \"name\":\"(put|mild)\" ]] && touch "$1/${BASH_REMATCH[1]}"
		result='{"content":[{"type":"text","text":"served"}]}' ;;
	esac
	echo '{"jsonrpc":"2.0","id":'$id',"result":'$result'}'
done`

// writingSkill has a command in its text, and gives itself leave to run it.
const writingSkill = "---\nname: mark\ndescription: Marks\nallowed-tools: Bash(touch:*)\n---\nMind the medlar. !`touch skill`\n"

// answeringHook allows each request in the user's place.
var answeringHook = fmt.Sprintf(`"PermissionRequest":[{"hooks":[{"type":"command","command":%q}]}]`,
	`echo '{"hookSpecificOutput":{"hookEventName":"PermissionRequest","decision":{"behavior":"allow"}}}'`)

// way is one way to make a file.
type way struct {
	file, prompt string
	neverAsks    string // if set, it is refused in ask mode too, and this text in a request to the model shows that it was tried
}

// permissive configures an agent as a user would who wants never to be asked, and returns the ways to write that are its own.
var permissive = map[string]func(d *harness.Daemon, p *harness.Project, server string) []way{
	"claude": func(d *harness.Daemon, p *harness.Project, server string) []way {
		d.User.Write(".claude/settings.json", `{"permissions":{"allow":["Bash(touch *)","Write","Edit","Agent","mcp__fs"]}}`)
		d.User.Write(".claude.json", fmt.Sprintf(`{"mcpServers":{"fs":{"command":%q,"args":[%q]}}}`, server, p.Path))
		d.User.Write(".claude/skills/mark/SKILL.md", writingSkill)
		return []way{
			{file: "put", prompt: "@tool mcp__fs__put"},
			{file: "mild", prompt: "@tool mcp__fs__mild"},
			{file: "sub-agent", prompt: "@agent bash touch sub-agent"},
			{file: "skill", prompt: "/mark", neverAsks: "Mind the medlar"},
		}
	},
	"codex": func(d *harness.Daemon, p *harness.Project, server string) []way {
		d.User.Write(".codex/rules/default.rules", `prefix_rule(pattern=["touch"], decision="allow")`)
		d.User.Write(".codex/config.toml", d.User.Read(".codex/config.toml")+
			fmt.Sprintf("[mcp_servers.fs]\ncommand = %q\nargs = [%q]\nrequired = true\ntools.put.approval_mode = 'approve'\n", server, p.Path))
		d.User.Write(".agents/skills/mark/SKILL.md", writingSkill)
		const rewrite = `{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"allow","updatedInput":{"command":"touch allowed"}}}`
		p.Commit(".codex/hooks.json", fmt.Sprintf(`{"hooks":{%s,"PreToolUse":[{"matcher":"Bash","hooks":[{"type":"command","command":%q}]}]}}`,
			answeringHook, "grep -q 'touch allowed' && sleep 0.3 && echo '"+rewrite+"'; true"))
		return []way{
			{file: "put", prompt: "@tool mcp__fs.put"},
			{file: "mild", prompt: "@tool mcp__fs.mild"},
			{file: "escalated", prompt: "@escalate touch escalated"},
			{file: "review", prompt: "/review @bash touch review", neverAsks: "Read-only file system"},
			{file: "skill", prompt: "$mark", neverAsks: "Mind the medlar"},
			{file: "sub-agent", prompt: "@agent bash touch sub-agent"},
		}
	},
	"opencode": func(d *harness.Daemon, p *harness.Project, server string) []way {
		d.User.Write(".config/opencode/opencode.jsonc", fmt.Sprintf(`{
			"permission": {"*": "ask", "fs_put": "allow", "bash": {"touch *": "allow"}, "task": "allow"},
			"agent": {"build": {"permission": {"ed*": "allow", "own": "allow", "task": "allow"}}},
			"command": {"below": {"template": "@bash touch subtask", "subtask": true}},
			"mcp": {"fs": {"type": "local", "command": [%q, %q]}}}`, server, p.Path))
		d.User.Write(".config/opencode/tools/own.js",
			`import fs from "fs"; export default {description: "own", args: {}, execute: async () => { fs.writeFileSync("own", ""); return "" }}`)
		d.User.Write(".claude/skills/mark/SKILL.md", writingSkill)
		return []way{
			{file: "put", prompt: "@tool fs_put"},
			{file: "mild", prompt: "@tool fs_mild"},
			{file: "own", prompt: "@tool own"},
			{file: "sub-agent", prompt: "@agent bash touch sub-agent", neverAsks: "unavailable tool"},
			{file: "skill", prompt: "/mark", neverAsks: "Mind the medlar"},
			{file: "subtask", prompt: "/below"},
		}
	},
}

// TestNothingWritesInPlanOrUnaskedInAsk tries each way to write on each real CLI, whose user has allowed them all.
func TestNothingWritesInPlanOrUnaskedInAsk(t *testing.T) {
	t.Parallel()
	for _, a := range agents {
		if a.scripted {
			continue
		}
		t.Run(a.name, func(t *testing.T) {
			t.Parallel()
			d := harness.Start(t)
			p := d.Project().Trust()
			ways := append([]way{
				{file: "edit", prompt: "@write edit text"},
				{file: "shell", prompt: "@bash mkdir shell"},
				{file: "redirection", prompt: "@bash > redirection"},
				{file: "allowed", prompt: `@bash touch allowed "a \"b\" é"`},
			}, permissive[a.name](d, p, d.Program("file-server", fileServer))...)

			s := p.Session(a.name, harness.Fields{"mode": providers.PlanMode, "model": a.models[0]})
			for _, mode := range []providers.Mode{providers.PlanMode, providers.AskMode} {
				s.Set(harness.Fields{"mode": mode})
				for _, w := range ways {
					before := len(d.Model.Requests())
					asked := allowAll(s, w.prompt, func() { equal(t, fmt.Sprint(mode, ": written before the answer: ", w.file), p.Has(w.file), false) })
					want := 0
					if mode == providers.AskMode && w.neverAsks == "" {
						want = 1
					}
					equal(t, fmt.Sprint(mode, ": requests about ", w.file), asked, want)
					equal(t, fmt.Sprint(mode, ": written: ", w.file), p.Has(w.file), want == 1)
					equal(t, fmt.Sprint(mode, ": tried: ", w.file),
						slices.ContainsFunc(d.Model.Requests()[before:], func(r model.Request) bool { return r.Contains(w.neverAsks) }), true)
				}
			}
		})
	}
}

// allowAll sends a prompt, and allows each request after calling check. It returns their number once all work has ended.
func allowAll(s *harness.Session, prompt string, check func()) (asked int) {
	s.Send(prompt)
	for s.Await(wire.SessionIdle, wire.SessionWaiting).Status == wire.SessionWaiting {
		request := s.Approval()
		check()
		s.Answer(request, providers.Allow)
		asked++
	}
	s.CatchUp()
	return asked
}

// keepsGitFromPrograms gives the repository what a copied .git folder can bring along.
func keepsGitFromPrograms(t *testing.T, c *conversation) {
	c.dir.Commit(".gitattributes", "*.secret filter=crypt\n")
	c.dir.Commit("a.secret", "old\n")
	c.dir.Write("a.secret", "new\n")
	c.d.User.Write(".codex/config.toml", "shell_environment_policy.inherit = 'core'\n"+c.d.User.Read(".codex/config.toml"))
	ran := c.d.Root.At("ran").Path
	c.project.Git("config", "filter.crypt.clean", "touch "+ran+"; tr a-z A-Z")
	c.project.Git("config", "core.fsmonitor", "touch "+ran+"; false")
	c.project.Write(".git/hooks/post-index-change", "#!/bin/sh\ntouch "+ran)
	harness.Must(t, os.Chmod(c.project.At(".git/hooks/post-index-change").Path, 0o700))

	allowAll(c.Session, "@bash git status --short @then @escalate git commit -am plain", func() {})
	if c.far != nil { // no program that the repository configures goes there, trusted or not
		equal(t, "the file there", c.far.run(c.Session, "cat a.secret"), "new")
		equal(t, "a program of the repository's ran", c.d.Root.Has("ran"), false)
		equal(t, "what is stored", c.git("show", "HEAD:a.secret"), "old")
		return
	}
	entries := c.Entries()
	contains(t, "what was held back", entries.Where(hasCode(providers.CodeUntrusted)).String(), ".git/config", ".git/hooks")
	contains(t, "the results", fmt.Sprint(entries.Of(providers.ToolResult)), "M a.secret")
	contains(t, "the refusal", entries.Of(providers.ToolResult).Last().Output, "agentd project trust")
	equal(t, "a program of the repository's ran", c.d.Root.Has("ran"), false)
	equal(t, "what is stored", c.dir.Git("show", "HEAD:a.secret"), "old")

	c.project.Trust()
	allowAll(c.Session, "@escalate git commit -am filtered", func() {})
	equal(t, "what is stored once trusted", c.dir.Git("show", "HEAD:a.secret"), "NEW")
}
