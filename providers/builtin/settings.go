package builtin

import (
	"slices"
	"strings"
)

// settingPrefixes start the variables that give an agent its account, endpoint or configuration.
var settingPrefixes = []string{"ANTHROPIC_", "AWS_", "AZURE_OPENAI_", "CLAUDE_", "CODEX_", "GEMINI_", "GOOGLE_", "OPENAI_", "OPENCODE_"}

// IsSetting reports whether a built-in agent may read the variable with this name.
func IsSetting(name string) bool {
	return slices.ContainsFunc(settingPrefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}
