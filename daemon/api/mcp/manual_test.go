package mcp

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"agentd/daemon/e2e/manual"
)

func TestManual(t *testing.T) {
	manual.Check(t, "mcp", "the tools", reference())
}

func reference() string {
	var page strings.Builder
	page.WriteString("\n## Tools\n\nAn argument with `?` may be left out. `get_help` tells agents more.\n\n| Tool | Arguments | |\n|---|---|---|\n")
	for _, tool := range Tools() {
		schema := tool.InputSchema.(*jsonschema.Schema)
		var arguments []string
		for _, name := range schema.PropertyOrder {
			arguments = append(arguments, argument(name, schema.Properties[name], slices.Contains(schema.Required, name)))
		}
		fmt.Fprintf(&page, "| `%s` | %s | %s |\n", tool.Name, strings.Join(arguments, "<br>"), tool.Description)
	}
	return page.String()
}

func argument(name string, schema *jsonschema.Schema, required bool) string {
	if !required {
		name += "?"
	}
	kind := schema.Type
	if schema.Enum != nil {
		kind = strings.ReplaceAll(strings.Trim(fmt.Sprint(schema.Enum), "[]"), " ", ", ")
	}
	return strings.TrimSuffix(fmt.Sprintf("`%s` %s. %s", name, kind, schema.Description), ". ")
}

// Every turn of every agent pays for the tools. Compact JSON takes more than three bytes a token.
func TestToolsTakeUnder3000Tokens(t *testing.T) {
	size := 0
	for _, tool := range Tools() {
		size += len(encode(object{"name": tool.Name, "description": tool.Description, "input_schema": tool.InputSchema}))
	}
	t.Logf("%d bytes", size)
	if size > 3*3000 {
		t.Errorf("the tools' names, descriptions and schemas have %d bytes, and may have 9,000; move details to help.md", size)
	}
}
