package codex

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"

	"github.com/pelletier/go-toml/v2"

	"agentd/providers"
	"agentd/providers/internal/files"
)

// Footprint implements providers.Confinable. Codex files all its rollouts by date, but finds one
// by its id at any depth. So a worktree's are a tree of their own among the user's.
func (Protocol) Footprint(o providers.Options) providers.Footprint {
	dir := home(o.Getenv)
	if !filepath.IsAbs(dir) {
		return providers.Footprint{}
	}
	own, sessions := providers.Folder{Path: dir}, filepath.Join(dir, "sessions")
	if o.Getenv("CODEX_HOME") == "" {
		own.Usual = ".codex"
	}
	f := providers.Footprint{
		Folders: []providers.Folder{own, {Path: sessions, Shared: filepath.Join(sessions, "agentd", files.Digest(o.Worktree))}},
		Settings: append(files.In(dir, "config.toml", "hooks.json", "AGENTS.md", "AGENTS.override.md", "agents", "hooks", "plugins", "prompts", "rules", "skills"),
			filepath.Join(o.Getenv("HOME"), ".agents", "skills"), "/etc/codex"),
		Logins:    []string{filepath.Join(dir, "auth.json")},
		Variables: []string{"CODEX_*", "OPENAI_*"},
		Env:       []string{"CODEX_HOME=" + dir},
	}

	var config struct {
		Provider  string `toml:"model_provider"`
		OpenAI    string `toml:"openai_base_url"`
		ChatGPT   string `toml:"chatgpt_base_url"`
		Providers map[string]struct {
			URL     string            `toml:"base_url"`
			Key     string            `toml:"env_key"`
			Headers map[string]string `toml:"env_http_headers"`
			Login   bool              `toml:"requires_openai_auth"`
		} `toml:"model_providers"`
	}
	_ = toml.Unmarshal(files.OfUser(filepath.Join(dir, "config.toml")), &config) // Codex reports a broken file
	provider, custom := config.Providers[config.Provider]
	local := map[string]string{"ollama": "http://localhost:11434", "lmstudio": "http://localhost:1234"}[config.Provider]
	f.Endpoints = []string{cmp.Or(provider.URL, local, config.OpenAI, o.Getenv("OPENAI_BASE_URL"), "https://api.openai.com")}
	if provider.Login || !custom && local == "" {
		f.Endpoints = append(f.Endpoints, cmp.Or(config.ChatGPT, "https://chatgpt.com"), "https://auth.openai.com")
	}
	f.Variables = slices.AppendSeq(f.Variables, maps.Values(provider.Headers))
	if provider.Key != "" {
		f.Variables = append(f.Variables, provider.Key)
	}
	return f
}
