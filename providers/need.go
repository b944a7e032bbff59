package providers

import (
	"slices"
	"strings"
)

// Need is one thing that an approval request asks leave for. The user's grants are judged against
// a request's needs, so they must say all that allowing it would allow. A request without any always asks.
type Need struct {
	Kind    NeedKind
	Subject string
	Dir     string // NeedCommand: where it runs
	Tool    string // NeedTool: its name
	Routine bool   // NeedEdit: the mode allows it, if the file turns out to be in the worktree and is not Obeyed
}

// NeedKind says what a Need's subject is.
type NeedKind int

// The kinds of need.
const (
	NeedCommand NeedKind = iota + 1 // a line of shell
	NeedEdit                        // the absolute path of a file
	NeedRead                        // the absolute path of a file or a folder
	NeedFetch                       // a URL
	NeedNetwork                     // a host
	NeedTool                        // a tool's input, as JSON
)

// Obeyed reports whether a path in a worktree is one from which git, agentd or an agent takes orders.
func Obeyed(path string) bool {
	obeyed := []string{".git", ".agentd.toml", ".agents", ".claude", ".codex", ".gemini", ".mcp.json", ".opencode", "opencode.json", "opencode.jsonc"}
	return slices.ContainsFunc(strings.Split(strings.ToLower(path), "/"), func(name string) bool { return slices.Contains(obeyed, name) })
}
