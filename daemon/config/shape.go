package config

import (
	"encoding"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// misfit finds a key that want does not have, or a value of the wrong kind.
func misfit(key []string, value any, want reflect.Type) *fault {
	for want.Kind() == reflect.Pointer {
		want = want.Elem()
	}
	wrong := func(expected string) *fault {
		return &fault{key, fmt.Errorf("%s must be %s", dotted(key), expected)}
	}
	if parser, ok := reflect.TypeAssert[encoding.TextUnmarshaler](reflect.New(want)); ok {
		if err := parser.UnmarshalText(fmt.Append(nil, value)); err != nil {
			return &fault{key, fmt.Errorf("%s: %w", dotted(key), err)}
		}
		return nil
	}
	switch got := reflect.ValueOf(value).Kind(); want.Kind() {
	case reflect.Struct, reflect.Map:
		if got != reflect.Map {
			return wrong("a table, like [" + dotted(key) + "]")
		}
		return misfitIn(key, value.(map[string]any), want)
	case reflect.Slice:
		if got != reflect.Slice {
			return wrong(`a list, like ["a", "b"]`)
		}
		for _, item := range value.([]any) {
			if found := misfit(key, item, want.Elem()); found != nil {
				return &fault{found.key, fmt.Errorf("in a list, %w", found.err)}
			}
		}
	case reflect.String:
		if got != reflect.String {
			return wrong("text in quotes")
		}
	case reflect.Bool:
		if got != reflect.Bool {
			return wrong("true or false")
		}
	case reflect.Int, reflect.Int64:
		if got != reflect.Int64 {
			return wrong("a whole number")
		}
	case reflect.Float64:
		if number, _ := value.(float64); (got != reflect.Int64 && got != reflect.Float64) || math.IsNaN(number) || math.IsInf(number, 0) {
			return wrong("a number")
		}
	}
	return nil
}

func misfitIn(key []string, table map[string]any, want reflect.Type) *fault {
	for _, name := range slices.Sorted(maps.Keys(table)) {
		inner := append(slices.Clone(key), name)
		var element reflect.Type
		if want.Kind() == reflect.Map {
			element = want.Elem()
		} else if known := keysOf(want); known[name] != nil {
			element = known[name]
		} else {
			return &fault{inner, fmt.Errorf("unknown key %s; the keys here are %s", dotted(inner), strings.Join(slices.Sorted(maps.Keys(known)), ", "))}
		}
		if found := misfit(inner, table[name], element); found != nil {
			return found
		}
	}
	return nil
}

// keysOf returns the type of each TOML key of a struct.
func keysOf(table reflect.Type) map[string]reflect.Type {
	keys := map[string]reflect.Type{}
	for _, field := range reflect.VisibleFields(table) {
		if name, _, _ := strings.Cut(field.Tag.Get("toml"), ","); name != "" && name != "-" {
			keys[name] = field.Type
		}
	}
	return keys
}

// lineOf finds the line that sets key, or else the inline table that holds it.
func lineOf(data []byte, key []string) int {
	var parser unstable.Parser
	parser.Reset(tidy(data))
	var table []string
	line, longest := 1, 0
	for parser.NextExpression() {
		expression := parser.Expression()
		var path []string
		var first unstable.Range
		for parts := expression.Key(); parts.Next(); {
			path, first = append(path, string(parts.Node().Data)), parts.Node().Raw
		}
		if expression.Kind == unstable.KeyValue {
			path = slices.Concat(table, path)
		} else {
			table = path
		}
		if n := min(len(path), len(key)); n > longest && slices.Equal(path[:n], key[:n]) {
			line, longest = parser.Shape(first).Start.Line, n
		}
	}
	return line
}
