package tool

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
)

// Tool takes the fields of In as its arguments, and answers with an Out.
type Tool[In, Out any] struct{ *spec }

type spec struct {
	Name        string
	description string
	effect      effect
	schema      func() *jsonschema.Schema // built on first use: the keeper is this binary too, and must not pay for it
}

// effect is what a tool does to the board.
type effect int

const (
	writes     effect = iota
	repeatable        // it writes, and a second call changes nothing more
	reads
)

var declared []*spec

func declare[In, Out any](name string, does effect, description string) Tool[In, Out] {
	s := &spec{name, description, does, sync.OnceValue(schemaOf[In])}
	declared = append(declared, s)
	return Tool[In, Out]{s}
}

// All lists the tools with their input schemas.
func All() (tools []*sdk.Tool) {
	for _, s := range declared {
		tools = append(tools, &sdk.Tool{
			Name: s.Name, Description: s.description, InputSchema: s.schema(),
			Annotations: &sdk.ToolAnnotations{ReadOnlyHint: s.effect == reads, IdempotentHint: s.effect == repeatable},
		})
	}
	return tools
}

// Repeatable reports whether a call of a tool may be made again when nobody knows if it arrived.
func Repeatable(name string) bool {
	return slices.ContainsFunc(declared, func(s *spec) bool { return s.Name == name && s.effect != writes })
}

// Decode checks and reads a call's arguments.
func (t Tool[In, Out]) Decode(arguments json.RawMessage) (in In, err error) {
	if err := decode(t.schema(), arguments, &in); err != nil {
		return in, problem.InvalidArguments.New("%.500s; %s takes %s",
			strings.TrimPrefix(err.Error(), "validating root: "), t.Name, strings.Join(t.schema().PropertyOrder, ", "))
	}
	return in, nil
}

func schemaOf[In any]() *jsonschema.Schema {
	schema, err := jsonschema.For[In](nil)
	if err != nil {
		panic(err) // a field of a type that JSON lacks
	}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[In]()) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		property := schema.Properties[name]
		if property == nil {
			continue
		}
		if types := property.Types; len(types) > 0 { // "null" and the real one; some models' APIs refuse a list
			property.Type, property.Types = types[len(types)-1], nil
		}
		for word := range strings.FieldsFuncSeq(field.Tag.Get("enum"), func(r rune) bool { return r == ',' }) {
			property.Enum = append(property.Enum, word)
		}
	}
	return schema
}

// decode takes null for a parameter that was left out, as many models mean it.
func decode(schema *jsonschema.Schema, arguments json.RawMessage, into any) error {
	var given map[string]any
	if len(arguments) == 0 {
		arguments = json.RawMessage("{}")
	}
	if err := wire.CheckSize(arguments); err != nil {
		return err
	}
	if err := json.Unmarshal(arguments, &given); err != nil {
		return err
	}
	maps.DeleteFunc(given, func(_ string, value any) bool { return value == nil })
	resolved, err := schema.Resolve(nil)
	if err == nil {
		err = resolved.Validate(given)
	}
	if err != nil {
		return err
	}
	return json.Unmarshal(arguments, into)
}
