package builtin

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agentd/providers"
)

func TestAnAgentNeedsOnlyItsOwnModelAndKeys(t *testing.T) {
	for name, tt := range map[string]struct {
		agent, file, text, env string
		endpoints              string
		has, lacks             string // variables
	}{
		"Claude Code by default":   {agent: "claude", endpoints: "https://api.anthropic.com", has: "ANTHROPIC_*", lacks: "AWS_*"},
		"Claude Code, logged in":   {agent: "claude", file: ".claude/.credentials.json", endpoints: "https://api.anthropic.com https://platform.claude.com", has: "CLAUDE_*"},
		"Claude Code's settings":   {agent: "claude", file: ".claude/settings.json", text: "\uFEFF" + `{"env":{"ANTHROPIC_BASE_URL":"https://a.test"}}`, env: "ANTHROPIC_BASE_URL=https://b.test", endpoints: "https://a.test", has: "CLAUDE_*"},
		"Claude Code with Bedrock": {agent: "claude", env: "CLAUDE_CODE_USE_BEDROCK=1 AWS_REGION=r", endpoints: "https://bedrock-runtime.r.amazonaws.com https://bedrock.r.amazonaws.com", has: "AWS_*"},
		"Claude Code with Vertex":  {agent: "claude", env: "CLAUDE_CODE_USE_VERTEX=1 CLOUD_ML_REGION=global", endpoints: "https://aiplatform.googleapis.com https://oauth2.googleapis.com", has: "GOOGLE_*"},
		"Codex by default":         {agent: "codex", endpoints: "https://api.openai.com https://chatgpt.com https://auth.openai.com", has: "OPENAI_*", lacks: "ANTHROPIC_*"},
		"Codex with a provider": {
			agent: "codex", file: ".codex/config.toml", endpoints: "https://a.test", has: "A_KEY", lacks: "B_KEY",
			text: "model_provider = 'a'\r\n[model_providers]\r\na = {base_url = 'https://a.test', env_key = 'A_KEY'}\r\nb = {base_url = 'https://b.test', env_key = 'B_KEY'}\r\n",
		},
		"OpenCode with a key": {agent: "opencode", env: "GROQ_API_KEY=dummy", endpoints: "https://models.opencode.ai https://api.groq.com", has: "GROQ_API_KEY", lacks: "XAI_API_KEY"},
		"OpenCode's settings": {
			agent: "opencode", file: ".config/opencode/opencode.jsonc", env: "OPENCODE_DISABLE_MODELS_FETCH=1 AT=a.test", endpoints: "https://a.test/v1", has: "OWN_KEY",
			text: `{"provider": {"own": {"options": {"baseURL": "https://{env:AT}/v1", "apiKey": "{env:OWN_KEY}"}}}} // mine`,
		},
		"the demo agent": {agent: "demo", file: ".claude/.credentials.json", has: demoState, lacks: "ANTHROPIC_*"},
	} {
		home := t.TempDir()
		if path := filepath.Join(home, tt.file); tt.file != "" {
			if os.MkdirAll(filepath.Dir(path), 0o700) != nil || os.WriteFile(path, []byte(tt.text), 0o600) != nil {
				t.Fatal("cannot write", path)
			}
		}
		agent := Agents("agentd", home)[tt.agent]
		protocol := Protocols()[agent.Protocol]
		if tailored, ok := protocol.(providers.Tailored); ok {
			protocol = tailored.For(agent.Command)
		}
		f := Footprint(protocol, agent.Scripted, providers.Options{Worktree: "/w", Env: append(strings.Fields(tt.env), "HOME="+home)})
		if got := strings.Join(f.Endpoints, " "); got != tt.endpoints || !slices.Contains(f.Variables, tt.has) || slices.Contains(f.Variables, tt.lacks) {
			t.Errorf("%s needs %s and %v; want %s, with %s and without %s", name, got, f.Variables, tt.endpoints, tt.has, tt.lacks)
		}
	}
}
