// Package builtin is the only place that knows protocols and built-in agents by name.
package builtin

import (
	"path/filepath"
	"slices"
	"strings"

	"agentd/providers"
	"agentd/providers/acp"
	"agentd/providers/claude"
	"agentd/providers/codex"
)

// DemoAgent needs no account, and does no real work.
const DemoAgent = "demo"

// DemoDir is where the demo agent keeps its conversations, a file for each, given agentd's home.
func DemoDir(home string) string { return filepath.Join(home, "demo") }

// Preferred lists the real agents in the order in which one becomes the default.
func Preferred() []string { return []string{"claude", "codex", "opencode", "gemini"} }

// Agent is one that works without configuration.
type Agent struct {
	Protocol string
	Command  []string
	Env      map[string]string
	Install  string            // the command that installs it
	Scripted bool              // it is agentd itself, and no model is behind it
	Models   []providers.Model // offered until the agent has listed its own
}

// Protocols returns every protocol by the name that config.toml gives it.
func Protocols() map[string]providers.Protocol {
	return map[string]providers.Protocol{
		"acp":    acp.Protocol{},
		"claude": claude.Protocol{},
		"codex":  codex.Protocol{},
	}
}

// Agents returns the built-in agents by name, given agentd's own executable and home.
func Agents(executable, home string) map[string]Agent {
	efforts := []string{"low", "medium", "high", "xhigh", "max"}
	return map[string]Agent{
		"claude": {
			Protocol: "claude",
			Command:  []string{"claude"},
			Install:  "npm install -g @anthropic-ai/claude-code",
			Models: []providers.Model{ // aliases, which follow new releases
				{ID: "opus", Name: "Opus", Efforts: efforts, Default: true},
				{ID: "fable", Name: "Fable", Efforts: efforts},
				{ID: "sonnet", Name: "Sonnet", Efforts: efforts},
				{ID: "haiku", Name: "Haiku"},
			},
		},
		"codex": {
			Protocol: "codex",
			Command:  []string{"codex"},
			Install:  "npm install -g @openai/codex",
			Models: []providers.Model{
				{ID: "gpt-6.1-sol", Name: "GPT-6.1 Sol", Efforts: efforts, Default: true},
				{ID: "gpt-6.1-terra", Name: "GPT-6.1 Terra", Efforts: efforts},
				{ID: "gpt-6-astra", Name: "GPT-6 Astra", Efforts: efforts},
				{ID: "gpt-6-luna", Name: "GPT-6 Luna", Efforts: efforts},
				{ID: "gpt-5.5", Name: "GPT-5.5", Efforts: efforts[:4]},
			},
		},
		"gemini":   {Protocol: "acp", Command: []string{"gemini", "--acp"}, Install: "npm install -g @google/gemini-cli"},
		"opencode": {Protocol: "acp", Command: []string{"opencode", "acp"}, Install: "npm install -g opencode-ai"},
		"demo": {
			Protocol: "claude",
			Command:  []string{executable, "demo-agent"},
			Env:      map[string]string{demoState: DemoDir(home)},
			Scripted: true,
		},
	}
}

// parentMarkers are what an agent sets for the commands that it runs. They are listed
// one by one because the user's own settings, such as CLAUDE_CONFIG_DIR, share their prefixes.
var parentMarkers = []string{
	"AI_AGENT",
	"CLAUDECODE", "CLAUDE_AGENT_SDK_VERSION", "CLAUDE_CODE_CHILD_SESSION", "CLAUDE_CODE_ENTRYPOINT",
	"CLAUDE_CODE_EXECPATH", "CLAUDE_CODE_LAUNCHED_BY_SESSION_IDS", "CLAUDE_CODE_SESSION_ATTENDED",
	"CLAUDE_CODE_SESSION_ID", "CLAUDE_CODE_SSE_PORT", "CLAUDE_EFFORT", "CLAUDE_ENV_FILE", "CLAUDE_PID", "CLAUDE_PROJECT_DIR",
	"CODEX_CI", "CODEX_INTERNAL_ORIGINATOR_OVERRIDE", "CODEX_PERMISSION_PROFILE", "CODEX_SANDBOX",
	"CODEX_SANDBOX_NETWORK_DISABLED", "CODEX_SESSION_ID", "CODEX_THREAD_ID", "CODEX_VERSION",
	"GEMINI_CLI", "OPENCODE", "OPENCODE_PID",
}

// WithoutParentAgent returns a copy of env without the variables that would
// make an agent think that it runs inside another one.
func WithoutParentAgent(env []string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(parentMarkers, name)
	})
}
