package codex

import (
	"slices"
	"testing"

	"agentd/providers"
)

func askToRun(id int) string {
	return asks(id, askCommand, `"itemId":"c","command":"/bin/bash -lc 'npm test'","cwd":"/w","reason":"why"`)
}

func TestApprovals(t *testing.T) {
	allow, deny := answer(providers.Answer{Decision: providers.Allow}), answer(providers.Answer{Decision: providers.Deny})
	needs := func(want ...providers.Need) command {
		return func(p *player) providers.Step {
			if !slices.Equal(p.request.Needs, want) {
				t.Errorf("the request needs %+v, want %+v", p.request.Needs, want)
			}
			return providers.Step{}
		}
	}
	patch := script{
		started(`"type":"fileChange","id":"f","changes":[{"path":"/w/a","kind":{"type":"update","move_path":"/etc/a"},"diff":"@@"}]`),
		forget, asks(0, askFileChange, `"itemId":"f"`),
	}
	propose := script{running(inMode(providers.PlanMode)), completed(`"type":"plan","text":"Do it"`), turnOff("T", "completed")}
	playAll(t, map[string]script{
		"once": {
			running(), askToRun(0), askToRun(0), expect{"request_id:ask-R-0 * kind:command * command:npm test * reason:why"},
			needs(providers.Need{Kind: providers.NeedCommand, Subject: "npm test", Dir: "/w"}),
			allow, allow, on("T", "serverRequest/resolved", `"requestId":0`), expect{"> {id:0,result:{decision:accept}}"},
			askToRun(1), expect{"approval_request"},
		},
		"for the session, Codex is told no more": {
			running(), askToRun(0), forget, answer(providers.Answer{Decision: providers.AllowSession}), expect{"> {id:0,result:{decision:accept}}"},
			askToRun(1), expect{"approval_request"},
		},
		"a command shows all that it would get": {
			running(), asks(0, askCommand, `"command":"make","reason":"why","networkApprovalContext":{"host":"a.example"},"additionalPermissions":{"write":["/etc"]}`),
			expect{"why * reach a.example * /etc"}, needs(),
		},
		"a patch shows its diff, and needs a grant for every path": {
			running(), patch, expect{"kind:file_change * diff:@@"},
			needs(providers.Need{Kind: providers.NeedEdit, Subject: "/w/a"}, providers.Need{Kind: providers.NeedEdit, Subject: "/etc/a"}),
			deny, expect{"decision:decline"},
		},
		"the reason goes in before the denial": {
			running(), askToRun(0), forget, answer(providers.Answer{Decision: providers.Deny, Message: "use make"}), expect{"inject_items * use make"},
			respond("thread/inject_items", `{}`), expect{"> {id:0,result:{decision:decline}}"},
		},
		"plan mode refuses escalation": {running(inMode(providers.PlanMode)), askToRun(0), expect{"decision:decline"}},
		"the end of the turn withdraws it once": {
			running(), askToRun(0), forget, turnOff("T", "interrupted"), on("T", "serverRequest/resolved", `"requestId":0`), allow,
			expect{"list", "Settled * ask-R-0", "TurnEnded"},
		},
		"an unknown request is refused": {running(), asks(7, "item/teleport", `"x":1`), expect{"code:-32601 * id:7"}},
		"permissions": {
			running(), asks(0, askPermissions, `"permissions":{"network":{"enabled":true}}`), allow,
			expect{"kind:tool", "result:{permissions:{network:{enabled:true}}}"},
		},
		"a question": {
			running(inMode(providers.FullMode)), asks(0, askQuestions, `"questions":[{"id":"db","question":"Which?","options":[{"label":"A"}]}]`),
			answer(providers.Answer{Decision: providers.Allow, Answers: map[string][]string{"db": {"A"}}}),
			expect{"kind:question * options:[{label:A}]", "result:{answers:{db:{answers:[A]}}}"},
		},
		"an MCP tool": {
			running(), asks(0, askForMCP, `"serverName":"s","_meta":{"codex_approval_kind":"mcp_tool_call","tool_name":"t","tool_params":{"a":1}}`), allow,
			expect{"kind:tool * tool:mcp__s__t * input:{a:1}", "result:{action:accept,content:{}}"},
		},
		"an MCP form": {
			running(), asks(0, askForMCP, `"message":"Hm?","requestedSchema":{"properties":{"n":{"type":"integer"},"ok":{"type":"boolean"}}}`),
			answer(providers.Answer{Decision: providers.Allow, Answers: map[string][]string{"n": {"3.0"}, "ok": {"yes"}}}),
			expect{"kind:question * id:n * id:ok", "content:{n:3,ok:true}"},
		},
		"an accepted plan goes on in edit mode": {
			propose, expect{"TurnEnded", "kind:plan * plan:Do it"},
			answer(providers.Answer{Decision: providers.Allow, Plan: "Do less"}), expect{"ModeChanged * edit", "FollowUp * Do less"},
			send("go", "x"), expect{"permissions:agentd, * mode:default"},
		},
		"a denied plan is planned again": {
			propose, forget, answer(providers.Answer{Decision: providers.Deny, Message: "shorter"}), expect{"FollowUp * shorter"},
			send("go", "x"), expect{"mode:plan"},
		},
		"a new message settles a plan": {propose, forget, send("m2", "no"), expect{"turn/start", "Settled * plan-R-U"}},
	})
}
