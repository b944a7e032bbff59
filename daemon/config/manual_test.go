package config

import (
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
)

var codeSpan = regexp.MustCompile("`([^`]+)`")

// TestManual holds the tables of docs/reference/configuration.md to the types, and their defaults to Default.
func TestManual(t *testing.T) {
	manual, err := os.ReadFile("../../docs/reference/configuration.md")
	if err != nil {
		t.Fatal(err)
	}
	keys := map[string]bool{} // whether each must have a row
	collectKeys(reflect.TypeFor[Config](), keys)

	described, defaults := map[string]bool{}, ""
	for table := range strings.SplitSeq(string(manual), "\n\n") {
		if !strings.HasPrefix(table, "| Key |") {
			continue
		}
		prefix, hasDefaults := "", strings.Contains(table, "\n| `listen` |")
		if strings.Contains(table, "\n| `webhook` |") {
			prefix, hasDefaults = "notify.", true
		}
		for row := range strings.Lines(table) {
			cells := strings.Split(row, "|")
			for _, span := range codeSpan.FindAllStringSubmatch(cells[1], -1) {
				key := span[1][strings.LastIndex(span[1], ".")+1:]
				if _, known := keys[key]; !known {
					t.Errorf("docs/reference/configuration.md describes %s, which is no key", span[1])
				}
				described[key] = true
				if value := codeSpan.FindStringSubmatch(cells[2]); value != nil && hasDefaults {
					defaults += prefix + span[1] + " = " + value[1] + "\n"
				}
			}
		}
	}
	for key, needsRow := range keys {
		if needsRow && !described[key] {
			t.Errorf("docs/reference/configuration.md has no row for %s", key)
		}
	}

	documented := Default()
	if err := toml.Unmarshal([]byte(defaults), &documented); err != nil {
		t.Fatalf("%v in the defaults:\n%s", err, defaults)
	}
	got, _ := toml.Marshal(documented)
	if want, _ := toml.Marshal(Default()); defaults == "" || string(got) != string(want) {
		t.Errorf("docs/reference/configuration.md gives the defaults\n%s\nbut they are\n%s", got, want)
	}
}

// collectKeys notes every key in t, and reports whether there is any. A table needs no row of its own.
func collectKeys(t reflect.Type, keys map[string]bool) (isTable bool) {
	for t.Kind() == reflect.Map || t.Kind() == reflect.Slice || t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct {
		return false
	}
	for _, field := range reflect.VisibleFields(t) {
		if name, _, _ := strings.Cut(field.Tag.Get("toml"), ","); name != "" && name != "-" {
			keys[name], isTable = !collectKeys(field.Type, keys), true
		}
	}
	return isTable
}
