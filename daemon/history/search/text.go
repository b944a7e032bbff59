package search

import (
	"maps"
	"slices"
	"strings"

	"agentd/daemon/wire"
	"agentd/lazy"
	"agentd/providers"
)

var colourCodes = lazy.Regexp("\x1b\\[[0-9;?]*[A-Za-z]")

// textOf is all that an entry can be found by.
func textOf(e providers.Entry) string {
	var texts []string
	switch e.Type {
	case providers.ToolUse:
		var input any
		_ = wire.Decode(e.Input, &input) // an entry without one has no more to give
		texts = stringsIn(input, nil)
		if len(texts) == 0 {
			texts = []string{e.Summary, e.Command}
		}
	case providers.ToolResult:
		texts = []string{e.Output}
	case providers.ApprovalRequest: // its command or edit is in the tool call too
		texts = []string{e.Plan, e.Message}
		for _, q := range e.Questions {
			texts = append(append(texts, q.Question), e.Answers[q.ID]...)
		}
	default:
		texts = []string{e.Content}
	}
	text := strings.TrimSpace(strings.Join(texts, "\n"))
	if strings.Contains(text, "\x1b") {
		return colourCodes().ReplaceAllString(text, "")
	}
	return text
}

func stringsIn(value any, found []string) []string {
	switch v := value.(type) {
	case string:
		found = append(found, v)
	case []any:
		for _, item := range v {
			found = stringsIn(item, found)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			found = stringsIn(v[key], found)
		}
	}
	return found
}
