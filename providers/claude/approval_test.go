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
		"a command":                         {asks("Bash", `{"command":"f x"}`, suggests(aRule)), []need{{Kind: providers.NeedCommand, Subject: "f x", Dir: "/repo"}}},
		"an edit":                           {asks("Write", `{"file_path":"a"}`, suggests("")), []need{{Kind: providers.NeedEdit, Subject: "/repo/a"}}},
		"a file outside":                    {asks("Read", `{"file_path":"/data/a"}`, suggests("")), []need{{Kind: providers.NeedRead, Subject: "/data/a"}}},
		"a file at home":                    {asks("Write", `{"file_path":"~/a"}`, suggests("")), []need{{Kind: providers.NeedTool, Tool: "Write", Subject: `{"file_path":"~/a"}`}}},
		"a page":                            {asks("WebFetch", `{"url":"https://go.dev"}`, suggests("")), []need{{Kind: providers.NeedFetch, Subject: "https://go.dev"}}},
		"an MCP tool":                       {asks("mcp__a__b", `{"c":1}`, suggests("")), []need{{Kind: providers.NeedTool, Tool: "mcp__a__b", Subject: `{"c":1}`}}},
		"a sensitive file":                  {asks("Write", `{"file_path":"a"}`, `"decision_reason_type":"safetyCheck"`), nil},
		"an ask rule beside another reason": {asks("Bash", `{"command":"f"}`, `"decision_reason_type":"other","matched_ask_rule":{"tool_name":"Bash"}`), nil},
		"the user's ask rule":               {asks("Bash", `{"command":"f"}`, `"decision_reason_type":"rule"`), nil},
	} {
		t.Run(name, func(t *testing.T) {
			equal(t, lastEntry(t, inTurn(t, providers.AskMode).feed(tt.line).Events).Needs, tt.want)
		})
	}
}

func TestNoGrantAnswersForAnAskRuleInAListOfCommands(t *testing.T) {
	d := inTurn(t, providers.EditMode)
	d.feed(replies("get_settings", `{"effective":{"permissions":{"ask":["Read","Bash(git push:*)"]}}}`))
	for line, want := range map[string]int{"make && git  push origin": 0, "make && git tag a": 1} {
		step := d.feed(asks("Bash", `{"command":"`+line+`"}`, `"decision_reason_type":"subcommandResults"`))
		equal(t, len(lastEntry(t, step.Events).Needs), want)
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

func replies(kind, body string) string {
	return `{"type":"control_response","response":{"subtype":"success","request_id":"` + kind + `:run-1","response":` + body + `}}`
}

func calls(tool, input string) string {
	return `{"type":"control_request","request_id":"h","request":{"subtype":"hook_callback","callback_id":"guard","input":{"tool_name":"` +
		tool + `","tool_input":` + input + `}}}`
}

func TestTheGuardIsOnBeforeAnyMessageAndEndsWithThePlan(t *testing.T) {
	d := &driver{t: t, state: []byte("{}")}
	step := d.do(func(m providers.Machine) providers.Step { return m.Start(options(providers.PlanMode)) })
	wrote(t, step, "PreToolUse", "get_hooks_listing", "get_settings", `"disableSkillShellExecution":true`, "set_permission_mode")
	wrote(t, d.send("m1"))
	wrote(t, d.feed(modeConfirmed), `"uuid":"m1"`)

	request := lastEntry(t, d.feed(asks("ExitPlanMode", `{"plan":"Do it"}`, suggests(""))).Events)
	equal(t, request.Plan, "Do it")
	step = d.answer(request, providers.Answer{Decision: "allow", Plan: "Do it well"})
	wrote(t, step, `"hooks":{"WorktreeCreate"`, `"disableSkillShellExecution":null`,
		`{"plan":"Do it well"},"updatedPermissions":[{"type":"setMode","mode":"acceptEdits"`)
	equal(t, step.Events, events{providers.ModeChanged{Mode: "edit"}})
}

func TestAModeThatCannotBeEnforcedIsRefused(t *testing.T) {
	for line, want := range map[string]string{
		replies("get_hooks_listing", `{"bareMode":{}}`):                                                                    "--bare",
		replies("get_hooks_listing", `{"policy":{"disabledByPolicy":true}}`):                                               "policy",
		`{"type":"control_response","response":{"subtype":"error","request_id":"apply_flag_settings:run-4","error":"no"}}`: "claude update",
	} {
		d := start(t, options(providers.AskMode))
		d.send("m1")
		step := d.feed(line, modeConfirmed)
		contains(t, only[providers.Fatal](step.Events)[0].Reason, "ask mode", want)
		wrote(t, step)
	}

	d := start(t, options(providers.EditMode))
	d.feed(replies("initialize", `{}`))
	_, err := d.configure(providers.Settings{Mode: providers.PlanMode})
	equal(t, err, providers.ErrRelaunch)
}

func TestTheGuardStopsWhatMayWrite(t *testing.T) {
	const passes = `"response":{}`
	servers := replies("mcp_status", `{"mcpServers":[{"name":"my db","tools":[{"name":"drop"},{"name":"list","annotations":{"readOnly":true}}]}]}`)
	for mode, stops := range map[providers.Mode]string{providers.PlanMode: `"deny"`, providers.AskMode: `"ask"`} {
		o := options(mode)
		o.MCPServers = []providers.MCPServer{{Name: "own"}}
		d := start(t, o)
		wrote(t, d.feed(calls("Write", `{"file_path":"/repo/a.md"}`), calls("PowerShell", `{"command":"ls"}`), calls("Bash", `42`)), stops, stops, stops)
		wrote(t, d.feed(calls("mcp__own__claim", `{}`)), passes)
		wrote(t, d.feed(calls("mcp__my_db__drop", `{}`), calls("mcp__my_db__list", `{}`), servers, servers), "mcp_status", "mcp_status", stops, passes)
		for verdict, commands := range map[string][]string{
			passes: {
				"ls", "git log -3 | head -1", `find . -name '*.go'`, `grep -rn "a b" src 2>/dev/null`, "cd api && ls *.go; git branch -a 2>&1",
				`wc -l $(git ls-files) "$HOME"/a`, "sed -n 1,20p a.go | sort | uniq -c", "rg foo src/*.go",
				"sed -n '1,$p' 'my notes'", "git --no-pager log --grep 'a b'", "git stash list", "git tag",
			},
			stops: {
				"", "touch a", "ls; touch a", "ls > a", "> a", "ls >& a", "ls | sh", "ls || touch a", "cat $(touch a)", "cat `touch a`", "lsblk",
				"git diff --output=a", "git -c x=y log", "git branch x", "git grep -nOsh x", `find . '-del'ete`, `find . \-delete`, `find . $'-delete'`,
				"find . -exec rm +", "find *", `find ""*`, "find . -{delete,print}", "find $(echo -delete)", "rg --pre rm x", "ls\ntouch a", "ls &",
				"PAGER=sh git log", "A=b", "sed -n 1p -i a", "sed -i 1d a", "sort -ro a", "uniq a b", "echo ${a:=b}", "echo $((a))", "cat <(touch a)", "./ls",
				"sed -n '1p ;w a.txt' b", "sed -n '1p w' b", "sed '-n 1p' b", "git 'log x'", "git 'stash list'", "git stash", "git tag x", "git",
				"uniq '-c -d'", "git grep -3Osh x", "true {PATH}>/dev/null; ls",
			},
		} {
			for _, command := range commands {
				step := d.feed(calls("Bash", `{"command":`+strconv.Quote(command)+`}`))
				t.Run(command, func(t *testing.T) { wrote(t, step, verdict) })
			}
		}
	}
	d := inTurn(t, providers.PlanMode)
	wrote(t, d.feed(asks("Write", `{}`, suggests("")), asks("Bash", `{"command":"cat /etc/shadow"}`, suggests(""))), `"deny"`, `"deny"`)
}

func TestPlanModeWritesOnlyInThePlansFolder(t *testing.T) {
	for _, tt := range []struct {
		env, setting, path string
		passes             bool
	}{
		{"HOME=/u", "", "/u/.claude/plans/a.md", true},
		{"CLAUDE_CONFIG_DIR=/work/", "", "/work/plans/a.md", true},
		{"HOME=/u", "./notes", "/repo/notes/a.md", true},
		{"HOME=/u", "", "/u/.claude/plans/a.sh", false},
		{"HOME=/u", "", "/repo/docs/plans/a.md", false},
		{"HOME=/u", "", "plans/a.md", false},
		{"HOME=/u", "notes", "/repo/docs/notes/a.md", false},
		{"HOME=/u", "../notes", "/notes/a.md", false},
		{"", "", "/repo/plans/a.md", false},
	} {
		t.Run(tt.path, func(t *testing.T) {
			o := options(providers.PlanMode)
			o.Env = []string{tt.env}
			d := start(t, o)
			d.feed(replies("get_settings", `{"effective":{"plansDirectory":"`+tt.setting+`"}}`))
			verdict := map[bool]string{true: `"response":{}`, false: `"deny"`}[tt.passes]
			wrote(t, d.feed(calls("Write", `{"file_path":"`+tt.path+`"}`)), verdict)
		})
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
	wrote(t, step, "PreToolUse", "get_hooks_listing", "disableSkillShellExecution")
}
