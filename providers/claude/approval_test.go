package claude_test

import (
	"strconv"
	"testing"

	"agentd/providers"
)

func asks(tool, input, fields string) string {
	return `{"type":"control_request","request_id":"q","request":{"subtype":"can_use_tool","tool_use_id":"t1","tool_name":"` +
		tool + `","input":` + input + `,` + fields + `}}`
}

func suggests(list string) string { return `"permission_suggestions":[` + list + `]` }

const aRule = `{"type":"addRules","behavior":"allow","destination":"localSettings","rules":[{"toolName":"Bash","ruleContent":"f *"}]}`

func TestNeeds(t *testing.T) {
	type need = providers.Need
	for name, tt := range map[string]struct {
		line string
		want []need
	}{
		"a command":           {asks("Bash", `{"command":"f x"}`, suggests(aRule)), []need{{Kind: providers.NeedCommand, Subject: "f x", Dir: "/repo"}}},
		"an edit":             {asks("Write", `{"file_path":"a"}`, suggests("")), []need{{Kind: providers.NeedEdit, Subject: "/repo/a"}}},
		"a file outside":      {asks("Read", `{"file_path":"/data/a"}`, suggests("")), []need{{Kind: providers.NeedRead, Subject: "/data/a"}}},
		"a file at home":      {asks("Write", `{"file_path":"~/a"}`, suggests("")), []need{{Kind: providers.NeedTool, Tool: "Write", Subject: `{"file_path":"~/a"}`}}},
		"a page":              {asks("WebFetch", `{"url":"https://go.dev"}`, suggests("")), []need{{Kind: providers.NeedFetch, Subject: "https://go.dev"}}},
		"an MCP tool":         {asks("mcp__a__b", `{"c":1}`, suggests("")), []need{{Kind: providers.NeedTool, Tool: "mcp__a__b", Subject: `{"c":1}`}}},
		"a sensitive file":    {asks("Write", `{"file_path":"a"}`, `"decision_reason_type":"safetyCheck"`), nil},
		"the user's ask rule": {asks("Bash", `{"command":"f"}`, `"decision_reason_type":"rule"`), nil},
	} {
		t.Run(name, func(t *testing.T) {
			equal(t, lastEntry(t, inTurn(t, providers.AskMode).feed(tt.line).Events).Needs, tt.want)
		})
	}
}

func TestAnswers(t *testing.T) {
	command := asks("Bash", `{"command":"f"}`, suggests(aRule))
	question := asks("AskUserQuestion", `{"questions":[{"question":"Which?"}]}`, suggests(""))
	for name, tt := range map[string]struct {
		line   string
		answer providers.Answer
		want   string
	}{
		"allow": {command, providers.Answer{Decision: "allow"}, `{"behavior":"allow","updatedInput":{"command":"f"}}`},
		"deny":  {command, providers.Answer{Decision: "deny", Message: "Later"}, `{"behavior":"deny","message":"Later"}`},
		"for the project, with no rule for the CLI": {command, providers.Answer{Decision: "allow_project"},
			`{"behavior":"allow","updatedInput":{"command":"f"}}`},
		"a question": {question, providers.Answer{Decision: "allow", Answers: map[string][]string{"Which?": {"A", "B"}}},
			`"updatedInput":{"answers":{"Which?":"A, B"},"questions":[{"question":"Which?"}]}`},
	} {
		t.Run(name, func(t *testing.T) {
			d := inTurn(t, providers.AskMode)
			wrote(t, d.answer(lastEntry(t, d.feed(tt.line).Events), tt.answer), tt.want)
		})
	}
}

func TestASubAgentAsksUnderItsParent(t *testing.T) {
	d := inTurn(t, providers.AskMode)
	d.feed(twoJobs, `{"type":"assistant","parent_tool_use_id":"t0","message":{"content":[{"type":"tool_use","id":"t1","name":"Bash"}]}}`, success)
	equal(t, lastEntry(t, d.feed(asks("Bash", `{}`, suggests(""))).Events).ParentID, "t0")
}

func TestAnUnknownRequestIsNotLeftWaiting(t *testing.T) {
	step := inTurn(t, providers.AskMode).feed(`{"type":"control_request","request_id":"q","request":{"subtype":"elicitation"}}`)
	wrote(t, step, `"request_id":"q","subtype":"error"`)
}

func TestPlanModeOutranksAllowRulesBeforeAnyMessage(t *testing.T) {
	o := options(providers.PlanMode)
	o.MCPServers = []providers.MCPServer{{Name: "own"}}
	d := start(t, o)
	wrote(t, d.send("m1"))
	wrote(t, d.feed(`{"type":"control_response","response":{"request_id":"get_settings:run-2","response":{"effective":{"permissions":{
		"allow":["Bash","Read(/etc/**)","mcp__own","mcp__db__drop"]}}}}}`, modeConfirmed),
		`"ask":["EnterWorktree","Bash","mcp__db__drop"]`, `"uuid":"m1"`)

	request := lastEntry(t, d.feed(asks("ExitPlanMode", `{"plan":"Do it"}`, suggests(""))).Events)
	equal(t, request.Plan, "Do it")
	step := d.answer(request, providers.Answer{Decision: "allow", Plan: "Do it well"})
	wrote(t, step, `"permissions":{}`, `{"plan":"Do it well"},"updatedPermissions":[{"type":"setMode","mode":"acceptEdits"`)
	equal(t, step.Events, events{providers.ModeChanged{Mode: "edit"}})
}

func TestPlanModeRefusesWhatMayWrite(t *testing.T) {
	d := inTurn(t, providers.PlanMode)
	wrote(t, d.feed(asks("Write", `{}`, suggests(""))), `"deny"`)
	wrote(t, d.feed(asks("Bash", `{"command":"cat /etc/shadow"}`, suggests(""))), `"deny"`)
	for verdict, commands := range map[string][]string{
		`"allow"`: {"ls", "git log -3 | head -1", `find . -name '*.go'`, `grep -rn "a b" src`},
		`"deny"`: {"", "touch a", "ls; touch a", "ls > a", "ls | sh", "ls || touch a", "cat $(touch a)", "lsblk", "git diff --output=a",
			"git -c x=y log", `find . '-del'ete`, "find . -exec rm +", "find *", "rg --pre rm x", "ls\ntouch a"},
	} {
		for _, command := range commands {
			step := d.feed(asks("Bash", `{"command":`+strconv.Quote(command)+`}`, `"decision_reason_rule_source":"flagSettings"`))
			t.Run(command, func(t *testing.T) { wrote(t, step, verdict) })
			equal(t, step.Events, nil)
		}
	}
}

func TestARequestFromBeforePlanModeCannotWrite(t *testing.T) {
	d := inTurn(t, providers.AskMode)
	request := lastEntry(t, d.feed(asks("Write", `{}`, suggests(""))).Events)
	_, err := d.configure(providers.Settings{Mode: providers.PlanMode})
	must(t, err)
	wrote(t, d.answer(request, providers.Answer{Decision: "allow"}), `"deny"`)
}

func TestOnlyTheAgentsOwnChangeOfModeIsReported(t *testing.T) {
	status := func(mode string) string { return system("status", `"permissionMode":"`+mode+`"`) }
	d := inTurn(t, providers.EditMode)
	for _, mode := range []providers.Mode{providers.AskMode, providers.EditMode} {
		_, err := d.configure(providers.Settings{Mode: mode})
		must(t, err)
	}
	equal(t, d.feed(modeConfirmed, status("default"), modeConfirmed, status("acceptEdits")).Events, nil)

	step := d.feed(status("plan"))
	equal(t, step.Events, events{providers.ModeChanged{Mode: "plan"}})
	wrote(t, step, "get_settings")
}
