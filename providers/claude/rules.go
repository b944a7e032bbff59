package claude

import (
	"path"
	"slices"
	"strings"

	"agentd/lazy"
	"agentd/providers"
)

const mcpPrefix = "mcp__"

type settings struct {
	Permissions permissions `json:"permissions"`
	Model       string      `json:"model"`
	PlansDir    string      `json:"plansDirectory"`
	Env         struct {
		Model string `json:"ANTHROPIC_MODEL"`
	} `json:"env"`
}

type permissions struct {
	Allow []string `json:"allow,omitempty"`
	Ask   []string `json:"ask,omitempty"`
	Deny  []string `json:"deny,omitempty"`
}

// update is a change of permissions, as the CLI accepts one.
type update struct {
	Type        string `json:"type"`
	Mode        string `json:"mode,omitempty"`
	Destination string `json:"destination"`
}

var rulePattern = lazy.Regexp(`(?s)^(?:[A-Z][A-Za-z]*|mcp__[\w.*-]+)(?:\(.+\))?$`)

// isRule reports whether text is a rule of the CLI's settings. One bad rule can void them all.
func isRule(text string) bool { return rulePattern().MatchString(text) }

// escapePath makes a folder's name literal in a pattern, and then in a rule.
var escapePath = strings.NewReplacer(`\`, `\\\\`, `*`, `\\*`, `[`, `\\[`, `]`, `\\]`, `(`, `\(`, `)`, `\)`)

// addRules adds the rules of a settings file in the folder base, for a process that works in dir.
func addRules(list, found []string, base, dir string, restricts bool) []string {
	for _, rule := range found {
		rule = anchored(rule, base, dir, restricts)
		if isRule(rule) && !slices.Contains(list, rule) {
			list = append(list, rule)
		}
	}
	return list
}

// anchored makes a rule's path absolute where it would otherwise lose its meaning on a command line.
// As in .gitignore, a lone name matches at any depth; in a rule that restricts, so does a lone folder.
func anchored(rule, base, dir string, restricts bool) string {
	tool, pattern, _ := strings.Cut(strings.TrimSuffix(rule, ")"), "(")
	starts := func(prefix string) bool { return strings.HasPrefix(pattern, prefix) }
	takesPath := slices.Contains([]providers.Action{providers.ReadFile, providers.EditFiles, providers.Search}, actions[tool])
	if !takesPath || pattern == "" || starts("//") || starts("~") || starts("!") || starts("./!") || base == dir && !starts("/") {
		return rule
	}
	name := strings.TrimSuffix(strings.TrimPrefix(pattern, "./"), "/")
	if restricts {
		name = strings.TrimSuffix(name, "/**")
	}
	if !starts("/") && !strings.Contains(name, "/") {
		pattern = "**/" + pattern
	}
	return tool + "(/" + path.Join(escapePath.Replace(base), pattern) + ")"
}
