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
	wanted := strings.ToLower(strings.TrimSpace(in.Topic))
	var found, workflow tool.Help
	var topics []string
	for _, section := range strings.Split("\n"+helpText, "\n# ")[1:] {
		heading, text, _ := strings.Cut(section, "\n")
		names := strings.Fields(heading)
		topics = append(topics, names[0])
		help := tool.Help{Topic: names[0], Text: strings.TrimSpace(text)}
		if workflow.Topic == "" {
			workflow = help
		}
		if slices.Contains(names, cmp.Or(wanted, "workflow")) {
			found = help
		}
	}
	if found.Topic == "" {
		found = workflow
		found.Hint = "There is no such topic; this is the overview."
	}
	found.Topics = topics
	return found, nil
}
