package mcp

import (
	"context"
	"encoding/json"
	"maps"
	"reflect"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"agentd/daemon/wire/problem"
)

type tool struct {
	*sdk.Tool
	run func(ctx context.Context, c *call, arguments json.RawMessage) (any, error)
}

// effect is what a tool does to the board.
type effect int

const (
	writes     effect = iota
	repeatable        // it writes, and a second call changes nothing more
	reads
)

// define makes a tool whose parameters are the fields of In. Their tags are json, jsonschema for a description, and enum.
func define[In any](name string, does effect, handle func(context.Context, *call, In) (any, error), description string) tool {
	schema := schemaOf[In]()
	return tool{
		Tool: &sdk.Tool{
			Name: name, Description: description, InputSchema: schema,
			Annotations: &sdk.ToolAnnotations{ReadOnlyHint: does == reads, IdempotentHint: does == repeatable},
		},
		run: func(ctx context.Context, c *call, arguments json.RawMessage) (any, error) {
			var in In
			if err := decode(schema, arguments, &in); err != nil {
				return nil, problem.InvalidArguments.New("%s; %s takes %s",
					strings.TrimPrefix(err.Error(), "validating root: "), name, strings.Join(schema.PropertyOrder, ", "))
			}
			if in, ok := any(in).(interface{ workerID() string }); ok {
				if err := c.identify(ctx, in.workerID()); err != nil {
					return nil, err
				}
			}
			return handle(ctx, c, in)
		},
	}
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
		for word := range strings.FieldsSeq(field.Tag.Get("enum")) {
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
