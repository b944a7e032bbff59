package compat

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"

	"agentd/daemon/e2e/harness"
)

// schema is the part of JSON Schema that gives a value its shape.
type schema struct {
	Ref        string `json:"$ref"`
	Type       any    // one name, or a list
	Format     string
	Enum       []any
	Default    any
	Required   []string
	Properties map[string]*schema
	Items      *schema
	Values     *schema `json:"additionalProperties"`
	OneOf      []*schema
}

// UnmarshalJSON reads the schemas true and false as empty ones.
func (s *schema) UnmarshalJSON(data []byte) error {
	type plain schema
	if data[0] != '{' {
		return nil
	}
	return json.Unmarshal(data, (*plain)(s))
}

// kind names the schema's type, and says whether it may be null as well.
func (s *schema) kind() (name string, nullable bool) {
	names, isList := s.Type.([]any)
	if !isList {
		names = []any{s.Type}
	}
	name = "anything"
	for _, n := range names {
		if n == "null" {
			nullable = true
		} else if n != nil {
			name = fmt.Sprint(n)
		}
	}
	if s.Format == "date-time" {
		name = "time"
	}
	return name, nullable
}

// shape turns a schema into facts. It follows references, so a type's name is free to change.
type shape struct {
	*surface
	subject string
	named   map[string]*schema
	input   bool     // the client sends it
	within  []string // the references that led here
}

// describe states the facts of a value and of all that is in it. A "?" marks one that may be missing or null.
func (sh shape) describe(at string, s *schema, required bool) {
	if s.Ref != "" {
		if slices.Contains(sh.within, s.Ref) {
			return
		}
		sh.within, s = append(slices.Clip(sh.within), s.Ref), sh.named[path.Base(s.Ref)]
	}
	for _, alternative := range s.OneOf {
		sh.describe(at, alternative, required)
	}
	if len(s.OneOf) > 0 {
		return
	}
	kind, nullable := s.kind()
	if is := at + " is " + kind; sh.input || required && !nullable {
		sh.state(sh.subject, is, is+"?")
	} else {
		sh.state(sh.subject, is+"?")
	}
	for _, value := range s.Enum {
		sh.state(sh.subject, fmt.Sprint(at, " can be ", value))
	}
	if sh.input && s.Default != nil {
		sh.state(sh.subject, fmt.Sprint(at, " defaults to ", s.Default))
	}
	for name, field := range s.Properties {
		required := slices.Contains(s.Required, name)
		if sh.input && required {
			sh.demand(sh.subject, at+" is ", at+"."+name+" is required")
		}
		sh.describe(at+"."+name, field, required)
	}
	if s.Items != nil {
		sh.describe(at+"[]", s.Items, true)
	}
	if s.Values != nil && (s.Values.Type != nil || s.Values.Ref != "" || s.Values.OneOf != nil) {
		sh.describe(at+".*", s.Values, true)
	}
}

func TestOnlyAdditionsAreCompatible(t *testing.T) {
	const before = `{"type":"object","required":["id"],"properties":{"id":{"type":"string"},"mode":{"type":"string","enum":["ask"]}}}`
	for name, tt := range map[string]struct{ old, now, inRequest, inResponse string }{
		"nothing changes":         {"", "", "", ""},
		"a field is added":        {`"properties":{`, `"properties":{"new":{"type":"integer"},`, "", ""},
		"a value is added":        {`["ask"]`, `["ask","edit"]`, "", ""},
		"a field is renamed":      {`"mode"`, `"manner"`, "x.mode is string", "x.mode is string?"},
		"a value goes":            {`["ask"]`, `["edit"]`, "x.mode can be ask", "x.mode can be ask"},
		"a type changes":          {`"id":{"type":"string"}`, `"id":{"type":"integer"}`, "x.id is string", "x.id is string"},
		"a field can be left out": {`["id"]`, `[]`, "", "x.id is string"},
		"a field can be null":     {`"id":{"type":"string"}`, `"id":{"type":["string","null"]}`, "", "x.id is string"},
		"a field is required":     {`["id"]`, `["id","mode"]`, "x.mode is required", ""},
		"a new object has a required field": {
			`"properties":{`, `"properties":{"new":{"type":"object","required":["a"],"properties":{"a":{}}},`, "", "",
		},
	} {
		t.Run(name, func(t *testing.T) {
			for input, want := range map[bool]string{true: tt.inRequest, false: tt.inResponse} {
				surfaceOf := func(text string) *surface {
					var s schema
					harness.Must(t, json.Unmarshal([]byte(text), &s))
					sh := shape{surface: newSurface(), subject: "route", input: input}
					sh.describe("x", &s, true)
					return sh.surface
				}
				recorded := parseFacts(surfaceOf(before).stated.String())
				got := strings.Join(slices.Sorted(maps.Values(surfaceOf(strings.Replace(before, tt.old, tt.now, 1)).breaks(recorded))), "\n")
				if (got == "") != (want == "") || !strings.Contains(got, want) {
					t.Errorf("as input: %v, it breaks %q; want %q", input, got, want)
				}
			}
		})
	}
}
