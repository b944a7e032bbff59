package acp

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"agentd/providers"
	"agentd/providers/internal/files"
	"agentd/providers/internal/wire"
)

// openCodeEnv leaves OPENCODE_CONFIG_CONTENT alone, since the user may have settings of their own in it.
func openCodeEnv(o providers.Options) []string {
	// The last rule that matches wins, so these cannot be a map.
	rules := []string{`"*":"ask"`, `"bash":"ask"`, `"edit":"ask"`, `"read":{"*":"allow","*.env":"ask","*.env.*":"ask","*.env.example":"allow"}`}
	allowed := []string{"glob", "grep", "list", "lsp", "skill", "todowrite", "invalid"}
	for _, server := range o.MCPServers {
		allowed = append(allowed, server.Name+"_*")
	}
	for _, tool := range allowed {
		rules = append(rules, fmt.Sprintf(`%s:"allow"`, wire.Encode(tool)))
	}
	// It passes on neither questions nor what a sub-agent asks for, and would wait for ever.
	rules = append(rules, `"task":"deny"`, `"question":"deny"`, `"plan_enter":"deny"`, `"plan_exit":"deny"`)

	env := []string{"OPENCODE_PERMISSION={" + strings.Join(rules, ",") + "}"}
	if !o.Trusted {
		env = append(env, "OPENCODE_DISABLE_PROJECT_CONFIG=1")
	}
	if o.Ephemeral {
		env = append(env, "OPENCODE_DB=:memory:")
	}
	return env
}

const maxConfigBytes = 1 << 20

// openCodePlugins finds a repository's plug-ins, which OpenCode imports even with its project
// configuration turned off. A file of settings counts unless it plainly names no code.
func openCodePlugins(o providers.Options) []string {
	found := files.Present(o, []string{".opencode/[Pp][Ll][Uu]*/*"})
	namesCode := regexp.MustCompile(`"plugins?"|"npm"|"package"|\\u`)
	for _, name := range files.Present(o, []string{"opencode.json*", ".opencode/opencode.json*"}) {
		path := filepath.Join(o.Worktree, name)
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxConfigBytes {
			found = append(found, name)
		} else if text, err := os.ReadFile(path); err != nil || namesCode.Match(text) {
			found = append(found, name)
		}
	}
	return found
}
