package claude

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"agentd/providers"
	"agentd/providers/internal/files"
	"agentd/providers/internal/wire"
)

// confinedProject is where under projects a confined CLI keeps its conversations, whichever folder it works in.
const confinedProject = "agentd"

// Footprint implements providers.Confinable.
func (Protocol) Footprint(o providers.Options) providers.Footprint {
	dir := configDir(o.Getenv)
	if !filepath.IsAbs(dir) {
		return providers.Footprint{}
	}
	own, state := providers.Folder{Path: dir}, filepath.Join(dir, ".claude.json")
	usersState := state
	if o.Getenv("CLAUDE_CONFIG_DIR") == "" {
		own.Usual, usersState = ".claude", dir+".json"
	}
	transcripts, login := filepath.Join(dir, "projects", projectName(o.Worktree)), filepath.Join(dir, ".credentials.json")
	f := providers.Footprint{
		Folders: []providers.Folder{
			own,
			{Path: filepath.Join(dir, "plans"), Conversations: true},
			{Path: filepath.Join(dir, "projects", confinedProject), Shared: transcripts},
			{Path: transcripts, Shared: transcripts}, // for a CLI that cannot be told a name
		},
		Settings: append(files.In(dir, "settings.json", "CLAUDE.md", "agents", "commands", "hooks", "output-styles", "plugins", "rules", "skills"), "/etc/claude-code"),
		Made:     func() map[string][]byte { return map[string][]byte{state: stateFor(o, files.OfUser(usersState))} },
		Logins:   []string{login},
		Variables: []string{
			"ANTHROPIC_*", "CLAUDE_*", "API_TIMEOUT_MS", "BASH_DEFAULT_TIMEOUT_MS", "BASH_MAX_*", "DISABLE_*", "ENABLE_TOOL_SEARCH",
			"MAX_MCP_OUTPUT_TOKENS", "MAX_THINKING_TOKENS", "MCP_TIMEOUT", "MCP_TOOL_TIMEOUT",
		},
		Env: []string{"CLAUDE_CONFIG_DIR=" + dir, "CLAUDE_CODE_PROJECT_DIR_NAME=" + confinedProject, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1"},
	}

	var settings struct {
		Env map[string]string `json:"env"`
	}
	_ = unmarshal(files.OfUser(filepath.Join(dir, "settings.json")), &settings) // the CLI reports a broken file
	get := func(name string) string { return cmp.Or(settings.Env[name], o.Getenv(name)) }
	switch {
	case get("CLAUDE_CODE_USE_BEDROCK") != "":
		region := cmp.Or(get("AWS_REGION"), "us-east-1") + ".amazonaws.com"
		f.Variables = append(f.Variables, "AWS_*")
		f.Endpoints = []string{cmp.Or(get("ANTHROPIC_BEDROCK_BASE_URL"), "https://bedrock-runtime."+region), "https://bedrock." + region}
	case get("CLAUDE_CODE_USE_VERTEX") != "":
		region := strings.TrimPrefix(cmp.Or(get("CLOUD_ML_REGION"), "us-east5")+"-", "global-")
		f.Variables = append(f.Variables, "GOOGLE_*", "VERTEX_*", "CLOUD_ML_REGION")
		f.Endpoints = []string{cmp.Or(get("ANTHROPIC_VERTEX_BASE_URL"), "https://"+region+"aiplatform.googleapis.com"), "https://oauth2.googleapis.com"}
	default:
		f.Endpoints = []string{cmp.Or(get("ANTHROPIC_BASE_URL"), "https://api.anthropic.com")}
	}
	if exists(dir, filepath.Base(login)) {
		f.Endpoints = append(f.Endpoints, "https://platform.claude.com")
	}
	return f
}

// projectName spells a path as the CLI does, in which a character beyond 16 bits counts twice.
func projectName(path string) string {
	const longest = 200 // the CLI finds a longer one by its start
	var name strings.Builder
	for _, r := range path {
		switch {
		case r >= 'a' && r <= 'z', r >= 'A' && r <= 'Z', r >= '0' && r <= '9':
			name.WriteRune(r)
		case r > 0xffff:
			name.WriteString("--")
		default:
			name.WriteByte('-')
		}
	}
	if name.Len() > longest {
		return name.String()[:longest] + "-" + files.Digest(path)
	}
	return name.String()
}

// stateFor is the user's .claude.json without what it says of other projects.
func stateFor(o providers.Options, users []byte) []byte {
	state := map[string]jsontext.Value{}
	var projects map[string]jsontext.Value
	if unmarshal(users, &state) != nil || state == nil {
		return []byte("{}")
	}
	_ = unmarshal(state["projects"], &projects) // there may be none
	delete(state, "projects")
	delete(state, "githubRepoPaths")
	if project := projects[o.MainCheckout]; project != nil { // a confined CLI takes the worktree for a repository of its own
		state["projects"] = jsontext.Value(wire.Encode(map[string]jsontext.Value{o.Worktree: project}))
	}
	return wire.Encode(state)
}
