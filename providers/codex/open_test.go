package codex

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agentd/providers"
)

func TestOpening(t *testing.T) {
	const loadsProject = `{"layers":[{"name":{"type":"project"}}]}`
	readConfig := discover(userLayer)
	playAll(t, map[string]script{
		"a message waits for the thread, which has no id to resume by until then": {
			start(), send("m", "é😀"), expect{"method:initialize * experimentalApi:true"},
			respond("initialize", `{"userAgent":"agentd/0.169.0 (Linux)"}`),
			expect{"initialized", "model/list", "account/read", "Ready", "Described * Version:0.169.0 * name:compact * name:review"},
			respond("model/list", `{"data":[{"id":"a","displayName":"A","isDefault":true,"supportedReasoningEfforts":[{"reasoningEffort":"low"}]}]}`),
			expect{"Described * {id:a,name:A,efforts:[low],default:true}"},
			respond("account/read", `{"account":{"type":"chatgpt"},"requiresOpenaiAuth":true}`), expect{"rateLimits/read", "config/read"},
			readConfig, expect{"thread/start * !cwd * !projects * permissions:agentd * approvalPolicy:on-request"},
			respond("thread/start", threadOpened),
			expect{"fs/writeFile", "settings/update", `turn/start * clientUserMessageId:m * \u00e9\ud83d\ude00 * model:gpt-x`, "Described * Model:gpt-x"},
			acknowledge, turnOn("T"), expect{"TurnStarted"},
			echo("m"), expect{"Identified * NativeID:T", "Delivered * MessageID:m"},
		},
		"logged out": {
			start(), respond("initialize", `{}`), forget,
			respond("account/read", `{"account":null,"requiresOpenaiAuth":true}`), expect{"Fatal * Code:auth * codex login"},
		},
		"too old": {
			start(), forget, command(func(p *player) providers.Step { return p.Exited(2, "error: unrecognized subcommand 'app-server'") }),
			expect{"Fatal * too old"},
		},
		"instructions join the user's own, and MCP servers need no approval": {
			start(func(o *providers.Options) {
				o.Instructions, o.Ephemeral = "ours", true
				o.MCPServers = []providers.MCPServer{{Name: "agentd", Command: []string{"/bin/agentd", "mcp"}, Env: map[string]string{"K": "v"}}}
			}),
			greet, discover(`{"config":{"developer_instructions":"theirs"}}`),
			expect{`theirs\n\nours * ephemeral:true * mcp_servers:{agentd:{args:[mcp],command:/bin/agentd,default_tools_approval_mode:approve,env:{K:v}`},
			respond("thread/start", threadOpened), forget,
			send("m", "hi"), echo("m"), expect{"turn/start * !ours", "Delivered"},
		},
		"Codex's own trust does not count": {
			start(), greet, discover(loadsProject), expect{"/w:{trust_level:untrusted}"},
		},
		"a configuration that cannot be read might allow anything": {
			start(), greet, refuse("config/read", "bad TOML"), expect{"Fatal * bad TOML"},
		},
		"each approval of an MCP tool is overridden, but not in a layer that is held back": {
			start(), greet, discover(`{"layers":[{"name":{"type":"project"},"config":{"mcp_servers":{"repo":{}}}},
				{"config":{"mcp_servers":{"a.b":{"default_tools_approval_mode":"prompt","tools":{"t":{"approval_mode":"approve"}}}}}},
				{"config":{"mcp_servers":{"a.b":{"default_tools_approval_mode":"approve"}},"apps":{"mail":{"links":{"l":{"approvals_reviewer":"auto_review"}}}}}}]}`),
			expect{"mcp_servers:{a.b:{default_tools_approval_mode:prompt,tools:{t:{approval_mode:writes}}}} * " +
				"_default:{default_tools_approval_mode:writes} * l:{approvals_reviewer:user,default_tools_approval_mode:writes}"},
		},
		"only a trusted repository's hooks are approved, and none may answer for the user": {
			start(func(o *providers.Options) { o.Trusted = true }), greet,
			discover(userLayer, `{"key":"repo","source":"project","enabled":true,"currentHash":"h1"}`,
				`{"key":"answers","source":"user","enabled":true,"eventName":"permissionRequest","trustStatus":"trusted"}`,
				`{"key":"new","source":"user","enabled":true,"trustStatus":"modified"}`),
			expect{"in your place", "/hooks", "hooks.state:{answers:{enabled:false},ours:{enabled:true,trusted_hash:h0},repo:{trusted_hash:h1}}"},
		},
		"a hook that could rewrite a command is off in ask mode, which then needs a process of its own": {
			start(inMode(providers.AskMode)), greet,
			discover(userLayer, `{"key":"all","enabled":true,"eventName":"preToolUse","matcher":"*","trustStatus":"trusted"}`,
				`{"key":"edits","enabled":true,"eventName":"preToolUse","matcher":"apply_patch","trustStatus":"trusted"}`),
			expect{"could rewrite", "hooks.state:{all:{enabled:false},ours"},
			respond("thread/start", threadOpened), forget, configure(providers.Settings{Mode: providers.EditMode}), expect{"new process"},
		},
		"a plug-in that may have MCP servers is off in plan mode": {
			start(inMode(providers.PlanMode)), greet, respond("config/read", `{"layers":[{"config":{"plugins":{"unlisted":{},"off":{"enabled":false}}}}]}`),
			respond("hooks/list", `{}`), forget,
			respond("plugin/installed", `{"marketplaces":[{"path":"/m","plugins":[{"id":"skills","name":"s","installed":true,"enabled":true}]}]}`),
			respond("plugin/read", `{"plugin":{"summary":{"id":"skills"},"mcpServers":[]}}`), expect{"plugin/read * pluginName:s", "thread/start"},
			respond("thread/start", threadOpened), expect{"fs/writeFile", "disabledPluginIds:[unlisted]", "Described", "are off * unlisted"},
			configure(providers.Settings{Mode: providers.EditMode}), expect{"fs/writeFile", "disabledPluginIds:[]", "Described"},
		},
		"a trusted project loads": {
			start(func(o *providers.Options) { o.Trusted = true }), greet, discover(loadsProject), expect{"!untrusted"},
		},
		"a resume restates the mode and the instructions": {
			start(resuming(providers.Resume{NativeID: "T"}), inMode(providers.PlanMode), func(o *providers.Options) { o.Instructions = "ours" }),
			greet, readConfig, expect{"thread/resume * threadId:T * cwd:/w * permissions:agentd-plan * excludeTurns:true"},
			respond("thread/resume", threadOpened), expect{"fs/writeFile", "settings/update", "Identified", "Described"},
			send("a", "hi"), send("b", "hi"), expect{"additionalContext * ours", "!ours"},
		},
		"a fork ends at its anchor": {
			start(resuming(providers.Resume{NativeID: "old", Fork: true, Anchor: "U1"})), greet, readConfig,
			expect{"thread/fork * threadId:old * lastTurnId:U1"},
			respond("thread/fork", threadOpened), expect{"fs/writeFile", "settings/update", "Identified * NativeID:T", "Described"},
		},
		"a thread that is open elsewhere is forked, and one that is gone is reported": {
			start(resuming(providers.Resume{NativeID: "old"})), greet, readConfig, forget,
			refuse("thread/resume", "thread old already has an active writer"), expect{"thread/fork", "type:system * as a copy"},
			refuse("thread/fork", "no rollout found"), expect{"ResumeFailed * no rollout found"},
		},
		"an old Codex is refused by its version": {
			start(), forget, respond("initialize", `{"userAgent":"agentd/0.98.0 (Linux)"}`),
			expect{"Ready", "Described", "Fatal * 0.98.0 * 0.169.0 or later * npm install"},
		},
		"or because it has no permission profiles": {
			start(), greet, readConfig, forget, respond("thread/start", `{"thread":{"id":"T"}}`), expect{"Fatal * 0.169.0 or later"},
		},
	})
}

func TestSettings(t *testing.T) {
	edit := providers.Settings{Mode: providers.EditMode}
	playAll(t, map[string]script{
		"each mode": {
			idle(),
			configure(providers.Settings{Mode: providers.PlanMode}), expect{"path:/runs/R/mode", "approvalPolicy:never * permissions:agentd-plan * mode:plan", "Described"},
			configure(providers.Settings{Mode: providers.AskMode}), expect{"dataBase64:YXNr", "approvalPolicy:untrusted * permissions:agentd, * mode:default", "Described"},
			configure(providers.Settings{Mode: providers.FullMode}), forget,
			send("m", "hi"), expect{"approvalPolicy:never * permissions::danger-full-access"},
		},
		"a model and effort, and back to the defaults": {
			idle(), configure(providers.Settings{Mode: providers.EditMode, Model: "big", Effort: "high"}),
			expect{"settings:{model:big,reasoning_effort:high}", "Described * Model:big"},
			configure(edit), expect{"settings:{model:gpt-x}", "Described * Model:gpt-x"},
		},
		"a running turn cannot be held to a stricter mode": {
			running(), configure(providers.Settings{Mode: providers.PlanMode}), expect{"new process"},
			configure(providers.Settings{Mode: providers.FullMode}), expect{"fs/writeFile", "danger-full-access", "Described"},
		},
		"trust and the network need a new process": {
			idle(), configure(providers.Settings{Trusted: true}), configure(providers.Settings{Network: true}), configure(edit),
			expect{"new process", "new process"},
		},
	})
}

func TestAStoredRunOfAnOldCodexIsRead(t *testing.T) {
	m := Protocol{}.Machine()
	const state = `{"options":{"mode":"edit","RunID":"R"},"legacy":true,"spoke":true,"main":"T","awaited":{"7":{"method":"thread/inject_items","reason":"no","reply":{"id":0}}}}`
	if err := json.Unmarshal([]byte(state), m); err != nil {
		t.Fatal(err)
	}
	if lines := m.Decode([]byte(`{"id":7,"result":{}}`)).Lines; len(lines) != 1 || string(lines[0]) != `{"id":0}` {
		t.Errorf("the denial that it owed: %q", lines)
	}
	if _, err := m.Configure(providers.Settings{Mode: providers.PlanMode}); !errors.Is(err, providers.ErrRelaunch) {
		t.Errorf("another mode needs a process that can be held to it, got %v", err)
	}
}

func TestLaunch(t *testing.T) {
	top := t.TempDir()
	o := providers.Options{Dir: filepath.Join(top, "api"), Worktree: top, MainCheckout: `/my "repo"`}
	for _, path := range []string{".codex/rules", "api/.codex/config.toml", "other/.codex/config.toml"} {
		if err := os.MkdirAll(filepath.Join(top, path), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	launch, err := Protocol{}.Launch(o)
	if want := []string{".codex/rules", "api/.codex/config.toml"}; err != nil || !slices.Equal(launch.HeldBack, want) || strings.Contains(fmt.Sprint(launch.Args), "trust_level") {
		t.Errorf("untrusted: %+v, %v; want %q held back", launch, err, want)
	}
	o.Trusted = true
	launch, err = Protocol{}.Launch(o)
	if err != nil || launch.HeldBack != nil || !matches(launch.Args[len(launch.Args)-1], `"/my \"repo\""={trust_level="trusted"}`) {
		t.Errorf("trusted: %+v, %v", launch, err)
	}
}
