package wire

import (
	"agentd/providers"
)

// Agent describes an agent to a user.
type Agent struct {
	Name         string                   `json:"name"`
	Protocol     string                   `json:"protocol"`
	Found        bool                     `json:"found"`
	Path         string                   `json:"path,omitempty"`
	Version      string                   `json:"version,omitempty"`
	Problem      string                   `json:"problem,omitempty" doc:"Why it cannot be started, and the fix"`
	Default      bool                     `json:"default"`
	Scripted     bool                     `json:"scripted" doc:"It follows a script; no model is behind it"`
	Takeover     bool                     `json:"takeover" doc:"Its conversations can be continued in its own terminal interface"`
	Models       []providers.Model        `json:"models" doc:"As the agent last listed them; a built-in list before its first run"`
	Commands     []providers.SlashCommand `json:"commands"`
	Capabilities providers.Capabilities   `json:"capabilities"`
}
