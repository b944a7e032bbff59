package codex

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"agentd/providers"
	"agentd/providers/internal/wire"
)

// elicitationTool stands for an MCP server's own request, which no mode or grant answers.
const elicitationTool = "mcp_elicitation"

// formField is one field of a form that an MCP server wants filled in.
type formField struct {
	Type, Title, Description string
	choices
	Items choices
}

type choices struct {
	Enum         []string
	OneOf, AnyOf []struct{ Const, Title string }
}

// elicitationEntry covers three things that share one method:
// the approval of an MCP tool, a form, and a request to confirm or to open a page.
func elicitationEntry(a ask) providers.Entry {
	entry := providers.Entry{Kind: providers.ApproveTool, Reason: a.Message}
	fields := a.RequestedSchema.Properties
	switch {
	case a.Meta.Kind == "mcp_tool_call":
		entry.Tool, entry.Input = mcpToolName(a.ServerName, a.Meta.Tool), a.Meta.Params
		if a.Meta.Tool != "" {
			entry.Needs = toolNeeds(entry.Tool, entry.Input)
		}
	case len(fields) == 0:
		entry.Tool, entry.Input = elicitationTool, wire.Encode(object{"server": a.ServerName, "url": a.URL})
	default:
		entry.Kind = providers.ApproveQuestion
		for _, name := range slices.Sorted(maps.Keys(fields)) {
			field := fields[name]
			entry.Questions = append(entry.Questions, providers.Question{
				ID: name, Header: cmp.Or(field.Title, name), Question: cmp.Or(field.Description, a.Message),
				Options: field.options(), MultiSelect: field.Type == "array",
			})
		}
	}
	return entry
}

func (f formField) options() []providers.Option {
	if f.Type == "boolean" {
		return []providers.Option{{Label: "yes"}, {Label: "no"}}
	}
	options := []providers.Option{}
	for _, value := range slices.Concat(f.Enum, f.Items.Enum) {
		options = append(options, providers.Option{Label: value})
	}
	for _, choice := range slices.Concat(f.OneOf, f.Items.AnyOf) {
		options = append(options, providers.Option{Label: choice.Const, Description: choice.Title})
	}
	return options
}

func fieldTypes(a ask) map[string]string {
	types := map[string]string{}
	for name, field := range a.RequestedSchema.Properties {
		types[name] = field.Type
	}
	return types
}

// formContent gives each answer its field's type. One that does not fit stays text, for the server to refuse.
func formContent(types map[string]string, answers map[string][]string) object {
	content := object{}
	for name, kind := range types {
		if len(answers[name]) == 0 {
			continue
		}
		text := strings.Join(answers[name], ", ")
		content[name] = text
		switch kind {
		case "array":
			content[name] = answers[name]
		case "boolean":
			yes, _ := strconv.ParseBool(text)
			content[name] = yes || strings.EqualFold(text, "yes")
		case "number", "integer":
			if number, ok := wire.Decode[any]([]byte(text)).(float64); ok {
				content[name] = number
			}
		}
	}
	return content
}
