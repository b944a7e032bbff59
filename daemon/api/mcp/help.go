package mcp

import (
	"cmp"
	"context"
	_ "embed"
	"slices"
	"strings"
)

//go:embed help.md
var helpText string

type helpInput struct {
	Topic    string `json:"topic,omitempty" jsonschema:"workflow, tasks, notes, claims, handoff, history, usage, or a tool"`
	WorkerID string `json:"worker_id,omitempty"` // outside agents pass it to every tool
}

// getHelp returns one section of help.md. A heading is the topic, followed by the tools that it explains.
func getHelp(_ context.Context, _ *call, in helpInput) (any, error) {
	wanted := strings.ToLower(strings.TrimSpace(in.Topic))
	var topics []string
	var found, workflow object
	for _, section := range strings.Split("\n"+helpText, "\n# ")[1:] {
		heading, text, _ := strings.Cut(section, "\n")
		names := strings.Fields(heading)
		topics = append(topics, names[0])
		help := object{"topic": names[0], "text": strings.TrimSpace(text)}
		if workflow == nil {
			workflow = help
		}
		if slices.Contains(names, cmp.Or(wanted, "workflow")) {
			found = help
		}
	}
	if found == nil {
		found = workflow
		found["hint"] = "There is no such topic; this is the overview."
	}
	found["topics"] = topics
	return found, nil
}
