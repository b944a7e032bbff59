package acp

import (
	"bytes"
	"cmp"
	"path/filepath"
	"slices"

	"agentd/lazy"
	"agentd/providers"
	"agentd/providers/internal/files"
)

// Footprint implements providers.Confinable. Of an unknown agent, the user has to say what it needs.
func (p Protocol) Footprint(o providers.Options) providers.Footprint {
	switch {
	case !filepath.IsAbs(o.Getenv("HOME")):
	case p.dialect == openCode:
		return openCodeFootprint(o)
	case p.dialect == gemini:
		return geminiFootprint(o)
	}
	return providers.Footprint{Variables: []string{"OPENCODE_CONFIG_CONTENT", "OPENCODE_DB", "OPENCODE_DISABLE_*", "GEMINI_CLI_TRUST_WORKSPACE"}}
}

// vendor is a source of models that OpenCode knows without being given an address.
type vendor struct {
	id, key string
	hosts   []string
}

var vendors = []vendor{
	{"anthropic", "ANTHROPIC_API_KEY", []string{"api.anthropic.com"}},
	{"cerebras", "CEREBRAS_API_KEY", []string{"api.cerebras.ai"}},
	{"deepseek", "DEEPSEEK_API_KEY", []string{"api.deepseek.com"}},
	{"fireworks-ai", "FIREWORKS_API_KEY", []string{"api.fireworks.ai"}},
	{"github-copilot", "", []string{"api.githubcopilot.com"}},
	{"google", "GEMINI_API_KEY", []string{"generativelanguage.googleapis.com"}},
	{"google", "GOOGLE_GENERATIVE_AI_API_KEY", []string{"generativelanguage.googleapis.com"}},
	{"groq", "GROQ_API_KEY", []string{"api.groq.com"}},
	{"mistral", "MISTRAL_API_KEY", []string{"api.mistral.ai"}},
	{"moonshotai", "MOONSHOT_API_KEY", []string{"api.moonshot.ai"}},
	{"openai", "OPENAI_API_KEY", []string{"api.openai.com", "auth.openai.com", "chatgpt.com"}},
	{"opencode", "OPENCODE_API_KEY", []string{"opencode.ai"}},
	{"openrouter", "OPENROUTER_API_KEY", []string{"openrouter.ai"}},
	{"togetherai", "TOGETHER_API_KEY", []string{"api.together.xyz"}},
	{"xai", "XAI_API_KEY", []string{"api.x.ai"}},
}

// OpenCode's settings may have comments, so these find what is needed in their text.
var (
	baseURL      = lazy.Regexp(`"baseURL"\s*:\s*"([^"]+)"`)
	variableUsed = lazy.Regexp(`\{env:(\w+)\}`)
)

func openCodeFootprint(o providers.Options) providers.Footprint {
	home := o.Getenv("HOME")
	config := filepath.Join(cmp.Or(o.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "opencode")
	data := filepath.Join(cmp.Or(o.Getenv("XDG_DATA_HOME"), filepath.Join(home, ".local/share")), "opencode")
	configs := files.In(config, "config.json", "opencode.json", "opencode.jsonc")
	f := providers.Footprint{
		Folders: []providers.Folder{{Path: config, Usual: ".config/opencode"}, {Path: data, Usual: ".local/share/opencode", Conversations: true}},
		Settings: slices.Concat(configs, files.In(home, ".agents/skills", ".claude/skills"), []string{"/etc/opencode"}, files.In(config,
			"AGENTS.md", "package.json", "package-lock.json", "bun.lock", "node_modules",
			"agent", "agents", "command", "commands", "plugin", "plugins", "skill", "skills", "tool", "tools")),
		Logins:    []string{filepath.Join(data, "auth.json")},
		Variables: []string{"OPENCODE_*"},
		Env:       []string{"OPENCODE_DISABLE_AUTOUPDATE=1"},
	}
	for _, name := range []string{"OPENCODE_CONFIG", "OPENCODE_CONFIG_DIR", "OPENCODE_MODELS_PATH"} {
		if path := o.Getenv(name); filepath.IsAbs(path) {
			f.Settings = append(f.Settings, path)
		}
	}
	if o.Getenv("OPENCODE_DISABLE_MODELS_FETCH") == "" {
		f.Endpoints = []string{cmp.Or(o.Getenv("OPENCODE_MODELS_URL"), "https://models.opencode.ai")}
	}

	text := []byte(o.Getenv("OPENCODE_CONFIG_CONTENT"))
	for _, path := range append(configs, o.Getenv("OPENCODE_CONFIG")) {
		text = append(text, files.OfUser(path)...)
	}
	for _, match := range variableUsed().FindAllSubmatch(text, -1) {
		f.Variables = append(f.Variables, string(match[1]))
	}
	for _, match := range baseURL().FindAllStringSubmatch(string(text), -1) {
		f.Endpoints = append(f.Endpoints, variableUsed().ReplaceAllStringFunc(match[1], func(use string) string {
			return o.Getenv(use[len("{env:") : len(use)-1])
		}))
	}
	text = append(text, files.OfUser(f.Logins[0])...)
	for _, v := range vendors {
		hasKey := v.key != "" && o.Getenv(v.key) != ""
		if hasKey {
			f.Variables = append(f.Variables, v.key)
		}
		if hasKey || bytes.Contains(text, []byte(`"`+v.id+`"`)) || bytes.Contains(text, []byte(`"`+v.id+`/`)) {
			for _, host := range v.hosts {
				f.Endpoints = append(f.Endpoints, "https://"+host)
			}
		}
	}
	return f
}

func geminiFootprint(o providers.Options) providers.Footprint {
	dir := filepath.Join(o.Getenv("HOME"), ".gemini")
	return providers.Footprint{
		Folders:   []providers.Folder{{Path: dir, Usual: ".gemini"}},
		Settings:  files.In(dir, "settings.json", "GEMINI.md", "google_accounts.json", ".env", "commands", "extensions", "policies", "skills"),
		Logins:    files.In(dir, "oauth_creds.json"),
		Variables: []string{"GEMINI_*", "GOOGLE_*"},
		Env:       []string{"GEMINI_SANDBOX=false"},
		Endpoints: []string{
			cmp.Or(o.Getenv("GOOGLE_GEMINI_BASE_URL"), "https://generativelanguage.googleapis.com"),
			"https://cloudcode-pa.googleapis.com", "https://oauth2.googleapis.com",
		},
	}
}
