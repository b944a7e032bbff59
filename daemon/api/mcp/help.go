package mcp

import (
	"cmp"
	"context"
	_ "embed"
	"slices"
	"strings"

	"agentd/daemon/wire/tool"
)

//go:embed help.md
var helpText string

// getHelp returns one section of help.md. A heading is the topic, followed by the tools that it explains.
func getHelp(_ context.Context, _ *call, in tool.HelpInput) (tool.Help, error) {
	wanted := cmp.Or(strings.ToLower(strings.TrimSpace(in.Topic)), "workflow")
	help := tool.Help{Hint: "There is no such topic; this is the overview."}
	for i, section := range strings.Split("\n"+helpText, "\n# ")[1:] {
		heading, text, _ := strings.Cut(section, "\n")
		names := strings.Fields(heading)
		help.Topics = append(help.Topics, names[0])
		matches := slices.Contains(names, wanted)
		if matches || i == 0 {
			help.Topic, help.Text = names[0], strings.TrimSpace(text)
		}
		if matches {
			help.Hint = ""
		}
	}
	return help, nil
}
