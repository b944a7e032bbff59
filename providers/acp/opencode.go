package acp

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"errors"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"agentd/beneath"
	"agentd/providers"
	"agentd/providers/internal/files"
	"agentd/providers/internal/wire"
)

// guard is the plug-in that holds OpenCode to a mode.
//
//go:embed opencode.js
var guard []byte

const guardFile = "opencode.js"

// What the plug-in adds to the protocol.
const (
	guardLoaded  = "_agentd/guarded"
	guardAsks    = "_agentd/request_permission" // as session/request_permission, but answered with a guardAnswer
	guardSpent   = "_agentd/spent"
	guardMissing = "_agentd/missing"
	guardRetry   = "_agentd/retrying"
)

type guardAnswer struct {
	Allowed bool   `json:"allowed"`
	Reason  string `json:"reason,omitempty"` // of a refusal, for the model
}

const unguarded = "OpenCode did not load agentd's plug-in, without which it would act without asking. " +
	"Take OPENCODE_PURE and --pure out of its settings, or upgrade it with `npm install -g opencode-ai@latest`."

func openCodeLaunch(o providers.Options) (providers.Launch, error) {
	usersConfig := o.Getenv("OPENCODE_CONFIG_CONTENT")
	servers, skills := []string{}, []string{}
	for _, server := range o.MCPServers {
		servers = append(servers, server.Name)
	}
	launch := providers.Launch{Files: map[string][]byte{guardFile: guard}}
	if !o.Trusted {
		launch.Env = []string{"OPENCODE_DISABLE_PROJECT_CONFIG=1", "OPENCODE_DISABLE_EXTERNAL_SKILLS=1"}
		skills = usersSkills(o)
	}
	if o.Ephemeral {
		launch.Env = append(launch.Env, "OPENCODE_DB=:memory:")
	}
	address := url.URL{Scheme: "file", Path: filepath.Join(o.RunDir, guardFile)}
	options := object{"folder": o.RunDir, "trusted": o.Trusted, "servers": servers, "skills": skills, "usersConfig": usersConfig}
	config, err := withPlugin(usersConfig, []any{address.String(), options})
	launch.Env = append(launch.Env, "OPENCODE_CONFIG_CONTENT="+config)
	return launch, err
}

// usersSkills are the user's own folders of skills, which the switch for the repository's turns off too.
func usersSkills(o providers.Options) []string {
	on := func(name string) bool { return slices.Contains([]string{"1", "true"}, strings.ToLower(o.Getenv(name))) }
	switch {
	case on("OPENCODE_DISABLE_EXTERNAL_SKILLS"):
		return []string{}
	case on("OPENCODE_DISABLE_CLAUDE_CODE"), on("OPENCODE_DISABLE_CLAUDE_CODE_SKILLS"):
		return []string{"~/.agents/skills"}
	}
	return []string{"~/.claude/skills", "~/.agents/skills"}
}

// withPlugin adds a plug-in to a configuration, whose rules keep their order.
func withPlugin(config string, plugin any) (string, error) {
	var settings map[string]json.RawMessage
	if json.Unmarshal([]byte(cmp.Or(config, "{}")), &settings) != nil || settings == nil {
		return "", errors.New("OPENCODE_CONFIG_CONTENT is not a plain JSON object, so agentd cannot add its plug-in to it; take out any comments and trailing commas")
	}
	settings["plugin"] = wire.Encode(append(wire.Decode[[]any](settings["plugin"]), plugin))
	return string(wire.Encode(settings)), nil
}

func (m *machine) onGuardLoaded(params json.RawMessage) {
	kinds := wire.Decode[struct{ HeldBack []string }](params).HeldBack
	if len(kinds) > 0 && !m.Guarded && m.Options.Resume.NativeID == "" {
		m.note(providers.CodeUntrusted, "This project is not trusted, so OpenCode runs without your setting for "+strings.Join(kinds, " and ")+
			", which would start the repository's programs. To use it, run `agentd project trust`.")
	}
	m.Guarded = true
}

// onGuardSpent counts one request to the model.
func (m *machine) onGuardSpent(params json.RawMessage) {
	spent := wire.Decode[struct {
		Model                    string
		Cost                     *float64
		Input, Output, Reasoning int64
		Cache                    struct{ Read, Write int64 }
	}](params)
	m.Counted = true
	m.Emit(providers.Spent{Model: cmp.Or(spent.Model[strings.LastIndex(spent.Model, "/")+1:], m.pricedModel()), Usage: providers.Usage{
		InputTokens: spent.Input, OutputTokens: spent.Output + spent.Reasoning,
		CacheReadTokens: spent.Cache.Read, CacheWriteTokens: spent.Cache.Write, CostUSD: spent.Cost,
	}})
}

const maxConfigBytes = 1 << 20

// openCodePlugins finds a repository's plug-ins, which OpenCode imports even with its project
// configuration turned off. A file of settings counts unless it plainly names no code.
func openCodePlugins(o providers.Options) []string {
	found := files.Present(o, []string{".opencode/[Pp][Ll][Uu]*/*"})
	namesCode := regexp.MustCompile(`"plugins?"|"npm"|"package"|\\u`)
	for _, name := range files.Present(o, []string{"opencode.json*", ".opencode/opencode.json*"}) {
		if text, err := beneath.Dir(o.Worktree).Read(name, maxConfigBytes); err != nil || namesCode.Match(text) {
			found = append(found, name)
		}
	}
	return found
}
