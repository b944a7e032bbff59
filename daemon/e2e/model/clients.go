package model

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
)

// Configure writes the files under home that point Codex and OpenCode at the server, and
// returns the variables (KEY=value) that do the rest for them and for Claude Code.
// With these, HOME and PATH, each CLI runs with no account and no network.
func (s *Server) Configure(home string) ([]string, error) {
	for name, text := range map[string]string{
		".codex/config.toml":             fmt.Sprintf(codexConfig, s.URL),
		".config/opencode/opencode.json": fmt.Sprintf(openCodeConfig, s.URL),
		// These spare OpenCode a third of its start: reading its whole catalogue, and trying npm for its plug-in library.
		openCodeCatalogue:                     openCodeModels(),
		".config/opencode/node_modules/.keep": "",
		".config/opencode/package-lock.json":  `{"packages":{"":{"dependencies":{"@opencode-ai/plugin":"*"}}}}`,
	} {
		path := filepath.Join(home, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return nil, err
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			return nil, err
		}
	}
	return []string{
		"ANTHROPIC_BASE_URL=" + s.URL,
		"ANTHROPIC_API_KEY=dummy-key",
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
		"OPENCODE_DISABLE_MODELS_FETCH=1",
		"OPENCODE_MODELS_PATH=" + filepath.Join(home, openCodeCatalogue),
		"OPENCODE_DISABLE_AUTOUPDATE=1",
		"OPENCODE_DISABLE_DEFAULT_PLUGINS=1",
		"OPENCODE_DISABLE_LSP_DOWNLOAD=1",
		"npm_config_offline=true", // OpenCode would fetch its plug-in library at every first start
	}, nil
}

const codexConfig = `model = "gpt-5.5"
model_provider = "scripted"
analytics.enabled = false
features.plugins = false

[model_providers.scripted]
name = "scripted"
wire_api = "responses"
base_url = "%s/v1"
request_max_retries = 0
stream_max_retries = 0
`

const openCodeConfig = `{
  "model": "anthropic/claude-sonnet-4-5",
  "enabled_providers": ["anthropic"],
  "provider": {"anthropic": {"options": {"baseURL": "%s/v1"}}}
}
`

const openCodeCatalogue = ".config/opencode/catalogue.json"

func openCodeModels() string {
	models := object{}
	for _, id := range []string{"claude-haiku-4-5", "claude-sonnet-4-5", "claude-opus-4-5"} {
		models[id] = object{
			"id": id, "name": id, "release_date": "2025-11-01", "attachment": true, "reasoning": true, "temperature": true, "tool_call": true,
			"modalities": object{"input": []string{"text", "image"}, "output": []string{"text"}},
			"limit":      object{"context": 200000, "output": 64000},
			"cost":       object{"input": 3, "output": 15, "cache_read": 0.3},
		}
	}
	catalogue, _ := json.Marshal(object{"anthropic": object{ // cannot fail
		"id": "anthropic", "name": "Anthropic", "env": []string{"ANTHROPIC_API_KEY"}, "npm": "@ai-sdk/anthropic", "models": models,
	}})
	return string(catalogue)
}
