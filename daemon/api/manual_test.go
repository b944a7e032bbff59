package api

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/danielgtaylor/huma/v2"

	"github.com/dustin/go-humanize"

	"agentd/daemon/e2e/manual"
	"agentd/daemon/wire"
)

func TestManual(t *testing.T) {
	manual.Check(t, "api", "the OpenAPI document", reference(idleRouter().describe()))
}

// page writes the routes, and then each type that they link to.
type page struct {
	strings.Builder
	registry huma.Registry
	linked   map[string]bool
}

func reference(document *huma.OpenAPI) string {
	m := &page{registry: document.Components.Schemas, linked: map[string]bool{}}
	area := ""
	for _, route := range slices.Sorted(maps.Keys(document.Paths)) {
		item := document.Paths[route]
		for _, op := range []*huma.Operation{item.Get, item.Post, item.Put, item.Patch, item.Delete} {
			if op == nil {
				continue
			}
			if op.Tags[0] != area {
				area = op.Tags[0]
				fmt.Fprintf(m, "\n## Routes under /%s\n", area)
			}
			m.route(op)
		}
	}

	m.linked["Problem"], m.linked["Overview"] = true, true
	tables := map[string]string{}
	for len(tables) < len(m.linked) { // a table can link to further types
		for _, name := range slices.Collect(maps.Keys(m.linked)) {
			tables[name] = table("Field", m.fields(m.registry.Map()[name], "", "?"))
		}
	}
	m.WriteString("\n## Types\n\nA field with `?` may be absent.\n")
	for _, name := range slices.Sorted(maps.Keys(tables)) {
		fmt.Fprintf(m, "\n### %s\n%s", name, tables[name])
	}
	return m.String()
}

func (m *page) route(op *huma.Operation) {
	fmt.Fprintf(m, "\n### %s %s\n\n%s.", op.Method, op.Path, op.Summary)
	for _, status := range slices.Sorted(maps.Keys(op.Responses)) {
		content := op.Responses[status].Content["application/json"]
		switch {
		case status == "default":
		case status == "101":
			m.WriteString(" A WebSocket.")
		case content == nil:
			fmt.Fprintf(m, " → %s", status)
		default:
			fmt.Fprintf(m, " → %s, %s", status, m.typeOf(content.Schema))
		}
	}
	var rows []string
	for _, p := range op.Parameters {
		if p.In == "query" {
			rows = append(rows, m.row("`?"+p.Name+"`"+mark(p.Required, " (required)"), p.Schema))
		}
	}
	if body := resolve(m.registry, jsonBody(op)); body != nil {
		rows = append(rows, m.fields(body, " (required)", "")...)
	}
	m.WriteString("\n" + table("Takes", rows))
}

func (m *page) fields(object *huma.Schema, ifRequired, ifOptional string) (rows []string) {
	for _, name := range slices.Sorted(maps.Keys(object.Properties)) {
		required := slices.Contains(object.Required, name)
		rows = append(rows, m.row("`"+name+"`"+mark(required, ifRequired)+mark(!required, ifOptional), object.Properties[name]))
	}
	return rows
}

func (m *page) row(name string, s *huma.Schema) string {
	kind := m.typeOf(s)
	if bytes, stated := s.Extensions[maxBytesKey].(int); stated {
		kind += ", up to " + humanize.Comma(int64(bytes)) + " bytes"
	} else if s.MaxLength != nil && *s.MaxLength != wire.MaxField {
		kind += ", up to " + humanize.Comma(int64(*s.MaxLength)) + " characters"
	}
	if s.Minimum != nil {
		kind += fmt.Sprint(", from ", *s.Minimum)
	}
	if s.Maximum != nil {
		kind += fmt.Sprint(", up to ", *s.Maximum)
	}
	if s.Default != nil {
		kind += fmt.Sprintf("; `%v` by default", s.Default)
	}
	return fmt.Sprintf("| %s | %s | %s |\n", name, kind, strings.NewReplacer("|", `\|`, "<", `\<`, "*", `\*`).Replace(s.Description))
}

func (m *page) typeOf(s *huma.Schema) string {
	var choices []string
	for _, value := range s.Enum {
		choices = append(choices, fmt.Sprintf("`%v`", value))
	}
	for _, alternative := range s.OneOf {
		choices = append(choices, m.typeOf(alternative))
	}
	values, isMap := s.AdditionalProperties.(*huma.Schema)
	switch name := path.Base(s.Ref); {
	case s.Ref != "" && strings.HasPrefix(name, "List"):
		return "`items`: " + m.typeOf(resolve(m.registry, s).Properties["items"])
	case s.Ref != "":
		m.linked[name] = true
		return fmt.Sprintf("[%s](#%s)", name, strings.ToLower(name))
	case choices != nil:
		return strings.Join(choices, ", ")
	case s.Items != nil:
		return "list of " + m.typeOf(s.Items)
	case isMap:
		return "map of " + m.typeOf(values)
	case s.Format == "date-time":
		return "time" + mark(s.Nullable, " or null")
	case s.ContentEncoding != "":
		return s.ContentEncoding
	case s.Type == "":
		return "any JSON"
	}
	return s.Type + mark(s.Nullable, " or null")
}

func table(heading string, rows []string) string {
	return mark(len(rows) > 0, "\n| "+heading+" | Type | |\n|---|---|---|\n"+strings.Join(rows, ""))
}

func mark(on bool, text string) string {
	if on {
		return text
	}
	return ""
}
