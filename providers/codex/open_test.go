package codex

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"agentd/providers"
)

func TestOpening(t *testing.T) {
	const loadsProject = `{"layers":[{"name":{"type":"project"}}]}`
	readConfig := respond("config/read", userLayer)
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
			expect{"settings/update", `turn/start * clientUserMessageId:m * \u00e9\ud83d\ude00 * model:gpt-x`, "Described * Model:gpt-x"},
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
			greet, respond("config/read", `{"config":{"developer_instructions":"theirs"}}`),
			expect{`theirs\n\nours * ephemeral:true * mcp_servers.agentd:{args:[mcp],command:/bin/agentd,default_tools_approval_mode:approve,env:{K:v}`},
			respond("thread/start", threadOpened), forget,
			send("m", "hi"), echo("m"), expect{"turn/start * !ours", "Delivered"},
		},
		"Codex's own trust does not count": {
			start(), greet, respond("config/read", loadsProject), expect{"/w:{trust_level:untrusted}"},
		},
		"nor when it cannot be read": {
			start(), greet, refuse("config/read", "unknown method"), expect{"/w:{trust_level:untrusted}"},
		},
		"a trusted project loads": {
			start(func(o *providers.Options) { o.Trusted = true }), greet, respond("config/read", loadsProject), expect{"!untrusted"},
		},
		"a resume restates the mode and the instructions": {
			start(resuming(providers.Resume{NativeID: "T"}), inMode(providers.PlanMode), func(o *providers.Options) { o.Instructions = "ours" }),
			greet, readConfig, expect{"thread/resume * threadId:T * cwd:/w * permissions:agentd-plan * excludeTurns:true"},
			respond("thread/resume", threadOpened), expect{"settings/update", "Identified", "Described"},
			send("a", "hi"), send("b", "hi"), expect{"additionalContext * ours", "!ours"},
		},
		"a fork ends at its anchor": {
			start(resuming(providers.Resume{NativeID: "old", Fork: true, Anchor: "U1"})), greet, readConfig,
			expect{"thread/fork * threadId:old * lastTurnId:U1"},
			respond("thread/fork", threadOpened), expect{"settings/update", "Identified * NativeID:T", "Described"},
		},
		"a thread that is open elsewhere is forked, and one that is gone is reported": {
			start(resuming(providers.Resume{NativeID: "old"})), greet, readConfig, forget,
			refuse("thread/resume", "thread old already has an active writer"), expect{"thread/fork", "type:system * as a copy"},
			refuse("thread/fork", "no rollout found"), expect{"ResumeFailed * no rollout found"},
		},
		"a Codex without permission profiles gets a sandbox policy": {
			start(), greet, readConfig, forget,
			refuse("thread/start", "invalid type for permissions"), expect{"sandbox:workspace-write * !permissions"},
			respond("thread/start", `{"thread":{"id":"T"}}`), forget,
			send("m", "hi"), expect{"type:workspaceWrite * /r/.git/objects * !/r/.git, * !permissions"},
		},
	})
}

func TestSettings(t *testing.T) {
	edit := providers.Settings{Mode: providers.EditMode}
	playAll(t, map[string]script{
		"each mode": {
			idle(),
			configure(providers.Settings{Mode: providers.PlanMode}), expect{"approvalPolicy:never * permissions:agentd-plan * mode:plan", "Described"},
			configure(providers.Settings{Mode: providers.AskMode}), expect{"approvalPolicy:untrusted * permissions:agentd, * mode:default", "Described"},
			configure(providers.Settings{Mode: providers.FullMode}), forget,
			send("m", "hi"), expect{"approvalPolicy:never * permissions::danger-full-access"},
		},
		"a model and effort, and back to the defaults": {
			idle(), configure(providers.Settings{Mode: providers.EditMode, Model: "big", Effort: "high"}),
			expect{"settings:{model:big,reasoning_effort:high}", "Described * Model:big"},
			configure(edit), expect{"settings:{model:gpt-x}", "Described * Model:gpt-x"},
		},
		"trust and the network need a new process": {
			idle(), configure(providers.Settings{Trusted: true}), configure(providers.Settings{Network: true}), configure(edit),
			expect{"new process", "new process"},
		},
	})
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
	if want := []string{".codex/rules", "api/.codex/config.toml"}; err != nil || !slices.Equal(launch.HeldBack, want) || len(launch.Args) != 1 {
		t.Errorf("untrusted: %+v, %v; want %q held back", launch, err, want)
	}
	o.Trusted = true
	launch, err = Protocol{}.Launch(o)
	if err != nil || launch.HeldBack != nil || !matches(launch.Args[len(launch.Args)-1], `"/my \"repo\""={trust_level="trusted"}`) {
		t.Errorf("trusted: %+v, %v", launch, err)
	}
}
