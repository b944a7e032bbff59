package mcp

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"agentd/daemon/e2e/manual"
	"agentd/daemon/wire"
	"agentd/daemon/wire/tool"
)

func TestManual(t *testing.T) {
	manual.Check(t, "mcp", "the tools", reference())
}

func reference() string {
	var page strings.Builder
	page.WriteString("\n## Tools\n\nAn argument with `?` may be left out. `get_help` tells agents more.\n\n| Tool | Arguments | |\n|---|---|---|\n")
	for _, spec := range tool.All() {
		schema := spec.InputSchema.(*jsonschema.Schema)
		var arguments []string
		for _, name := range schema.PropertyOrder {
			arguments = append(arguments, argument(name, schema.Properties[name], slices.Contains(schema.Required, name)))
		}
		fmt.Fprintf(&page, "| `%s` | %s | %s |\n", spec.Name, strings.Join(arguments, "<br>"), spec.Description)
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

func TestEveryToolHasAHandler(t *testing.T) {
	known := newHandlers()
	for _, spec := range tool.All() {
		if known[spec.Name] == nil {
			t.Errorf("%s is declared, but newHandlers lacks it", spec.Name)
		}
	}
}

// Every turn of every agent pays for the tools. Compact JSON takes more than three bytes a token.
func TestToolsTakeUnder3000Tokens(t *testing.T) {
	size := 0
	for _, spec := range tool.All() {
		size += len(wire.EncodeString(map[string]any{"name": spec.Name, "description": spec.Description, "input_schema": spec.InputSchema}))
	}
	t.Logf("%d bytes", size)
	if size > 3*3000 {
		t.Errorf("the tools' names, descriptions and schemas have %d bytes, and may have 9,000; move details to help.md", size)
	}
}
