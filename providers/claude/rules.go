package claude

import "regexp"

const mcpPrefix = "mcp__"

type settings struct {
	Permissions permissions `json:"permissions"`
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

var rulePattern = regexp.MustCompile(`(?s)^(?:[A-Z][A-Za-z]*|mcp__[\w.*-]+)(?:\(.+\))?$`)

// isRule reports whether text is a rule of the CLI's settings. One bad rule can void them all.
func isRule(text string) bool { return rulePattern.MatchString(text) }
