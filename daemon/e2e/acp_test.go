package e2e

import (
	"testing"

	"agentd/daemon/e2e/harness"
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
