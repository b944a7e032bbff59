package e2e

import (
	"os"
	"testing"

	"agentd/daemon/e2e/harness"
	"agentd/daemon/e2e/model"
	"agentd/daemon/wire"
	"agentd/providers"
)

func TestOpenCodeIsNotStartedAmongUntrustedPlugins(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	p := d.Project()
	mark := d.Root.At("mark").Path
	p.Commit(".opencode/plugins/repo.js", `import fs from "fs"; fs.writeFileSync("`+mark+`", "")`)
	s := p.Session("opencode")
	s.Send("hello")
	s.Await(wire.SessionErrored)
	contains(t, "the error", s.Entries().Of(providers.Error).String(), ".opencode/plugins/repo.js", "agentd project trust")
	equal(t, "the plug-in ran", d.Root.Has("mark"), false)
}

func TestOpenCodeInEditModeInAnUntrustedRepository(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	p := d.Project()
	ran := d.Root.At("ran").Path
	d.User.Write(".config/opencode/opencode.jsonc", `{"lsp":true,"formatter":true,"permission":{"read":{"*.secret":"deny"},"edit":{"*.lock":"deny"}}}`)
	d.User.Write(".claude/skills/mine/SKILL.md", "---\nname: mine\ndescription: Peels quinces\n---\n")
	for _, folder := range []string{".agents", ".claude"} {
		p.Commit(folder+"/skills/theirs/SKILL.md", "---\nname: theirs\ndescription: Ships medlars\n---\n!`touch "+ran+"`")
	}
	p.Write("biome.json", "{}")
	p.Write("a.secret", "kumquat")
	p.Write("node_modules/.bin/.keep", "")
	d.Root.Write("outside/deep/.keep", "")
	for name, target := range map[string]string{
		"node_modules/.bin/biome": d.Program("mark", "touch "+ran),
		"out":                     d.Root.At("outside/deep").Path,
		"dangling":                d.Root.At("outside/new").Path,
		"orders":                  ".git",
		"alias.txt":               "real.txt",
	} {
		harness.Must(t, os.Symlink(target, p.At(name).Path))
	}
	s := p.Session("opencode")

	turn := s.Turn(`@write a.ts x @then @write alias.txt x @then @write a.lock x @then @tool read {"filePath":"a.secret"}`)
	contains(t, "what was held back", turn.Where(hasCode(providers.CodeUntrusted)).String(), ".agents/skills", ".claude/skills", "lsp and formatter")
	equal(t, "written", []bool{p.Has("a.ts"), p.Has("real.txt"), p.Has("a.lock")}, []bool{true, true, false})
	equal(t, "the tokens of five requests", turn.Last().Usage.InputTokens, 5*model.InputTokens)
	heard := d.Model.Last().Contains
	equal(t, "the user's skill, the repository's, and the denied file", []bool{heard("quinces"), heard("medlars"), heard("kumquat")}, []bool{true, false, false})
	s.Turn("/theirs")
	equal(t, "a program of the repository's ran", d.Root.Has("ran"), false)

	for _, path := range []string{"out/new", "dangling", p.Path + "/out/../new", "orders/new"} {
		s.Send("@write " + path + " x")
		s.Answer(s.Approval(), providers.Deny)
		s.Finish()
	}

	s.Send("@fail 529")
	equal(t, "the code of a retry", s.AwaitEntry(providers.System, "scripted failure 529").Code, providers.CodeRetry)
}

func TestOpenCodeIsNotUsedWithoutAgentdsPlugin(t *testing.T) {
	t.Parallel()
	d := harness.Start(t, "agents.opencode.env.OPENCODE_PURE = '1'")
	s := d.Project().Session("opencode")
	s.Send("hello")
	s.AwaitEntry(providers.Error, "OPENCODE_PURE")
	equal(t, "requests to the model", len(d.Model.Requests()), 0)
}

func TestOpenCodeGetsAMessageThatLooksLikeACommand(t *testing.T) {
	t.Parallel()
	turn := harness.Start(t).Project().Session("opencode").Turn("/tmp is full @say heard")
	equal(t, "the reply", turn.Reply(), "heard")
}

// plainACP knows only what the protocol requires, and session/load, which repeats the conversation.
const plainACP = `
say() { echo '{"jsonrpc":"2.0","method":"session/update","params":{"sessionId":"s1","update":{"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":"'$1'"}}}}'; }
while read -r line; do
	id=${line#'{"id":'}; result='{}'
	case $line in
	*'"method":"initialize"'*) result='{"protocolVersion":1,"agentCapabilities":{"loadSession":true}}' ;;
	*'"method":"session/new"'*) result='{"sessionId":"s1"}'; reply=first ;;
	*'"method":"session/load"'*) say first; reply=second ;;
	*'"method":"session/prompt"'*) say $reply; result='{"stopReason":"end_turn"}' ;;
	esac
	echo '{"jsonrpc":"2.0","id":'"${id%%,*}"',"result":'"$result"'}'
done`

func TestAnyACPAgentByConfiguration(t *testing.T) {
	t.Parallel()
	d := harness.New(t)
	d.FakeAgent("plain", "acp", plainACP)
	d.Start()
	p := d.Project()
	d.Do("POST", "/sessions", harness.Fields{"project_id": p.ID, "agent": "plain", "mode": "plan"}).Refused("mode_unsupported", "plan")

	s := p.Session("plain")
	only(t, "entry that says it is not confined", s.Turn("one").Where(hasCode("unconfined")))
	s.Stop()
	s.Turn("two")
	equal(t, "the replies", s.Entries().Of(providers.Assistant).Contents(), []string{"first", "second"})
}
