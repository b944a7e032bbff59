package api

import (
	"cmp"
	"encoding/json"
	"reflect"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"agentd/daemon/wire"
)

// maxBytesKey is where the OpenAPI document gives a field's maxBytes tag.
const maxBytesKey = "x-max-bytes"

// boundedJSON is the format of bodies.
var boundedJSON = huma.Format{
	Marshal: huma.DefaultJSONFormat.Marshal,
	Unmarshal: func(data []byte, into any) error {
		if err := wire.CheckSize(data); err != nil {
			return err
		}
		return json.Unmarshal(data, into)
	},
}

// limitInputs gives every text and list that a route takes a limit, so that a new field cannot lack one.
func limitInputs(document *huma.OpenAPI, op *huma.Operation) {
	limit(document.Components.Schemas, jsonBody(op))
	for _, parameter := range op.Parameters {
		limit(document.Components.Schemas, parameter.Schema)
	}
}

func limit(registry huma.Registry, schema *huma.Schema) {
	if schema == nil || schema.Extensions[maxBytesKey] != nil {
		return
	}
	if schema.Ref != "" {
		stateBytes(registry.TypeFromRef(schema.Ref), registry.SchemaFromRef(schema.Ref))
	}
	schema = resolve(registry, schema)
	switch {
	case schema.Type == huma.TypeString && schema.Enum == nil && schema.Format == "":
		schema.MaxLength = cmp.Or(schema.MaxLength, new(wire.MaxField))
	case schema.Type == huma.TypeArray:
		schema.MaxItems = cmp.Or(schema.MaxItems, new(wire.MaxItems))
		limit(registry, schema.Items)
	}
	for _, property := range schema.Properties {
		limit(registry, property)
	}
	schema.PrecomputeMessages()
}

func stateBytes(object reflect.Type, schema *huma.Schema) {
	for _, field := range reflect.VisibleFields(object) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if bytes, err := strconv.Atoi(field.Tag.Get("maxBytes")); err == nil {
			schema.Properties[name].Extensions = map[string]any{maxBytesKey: bytes}
		}
	}
}
