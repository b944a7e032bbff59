package compat

import (
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"agentd/daemon/api"
	"agentd/daemon/cli"
	"agentd/daemon/config"
	"agentd/daemon/e2e/harness"
	"agentd/daemon/team/notify"
	"agentd/daemon/wire/tool"
)

type openAPI struct {
	Paths      map[string]map[string]operation
	Components struct{ Schemas map[string]*schema }
}

type operation struct {
	Parameters []struct {
		Name, In string
		Required bool
		Schema   *schema
	}
	RequestBody body
	Responses   map[string]body
}

type body struct {
	Required bool
	Content  map[string]struct{ Schema *schema }
}

func readOpenAPI(t *testing.T) (document openAPI) {
	text, err := api.OpenAPI()
	harness.Must(t, err)
	harness.Must(t, json.Unmarshal(text, &document))
	return document
}

func describeAPI(t *testing.T, s *surface) {
	document := readOpenAPI(t)
	named := document.Components.Schemas
	shape{surface: s, subject: "any refusal", named: named}.describe("body", named["Problem"], true)
	shape{surface: s, subject: "the overview", named: named}.describe("document", named["Overview"], true)
	for path, methods := range document.Paths {
		for method, op := range methods {
			op.describe(shape{surface: s, subject: path + " " + strings.ToUpper(method), named: named})
		}
	}
}

func (op operation) describe(sh shape) {
	for status, response := range op.Responses {
		if status == "default" {
			continue // a refusal
		}
		sh.state(sh.subject, "answers "+status)
		for _, content := range response.Content {
			sh.describe(status, content.Schema, true)
		}
	}
	sh.input = true
	for _, p := range op.Parameters {
		if p.In == "path" {
			continue // part of the subject
		}
		sh.describe(p.In+"."+p.Name, p.Schema, p.Required)
		if p.Required {
			sh.demand(sh.subject, "", p.In+"."+p.Name+" is required")
		}
	}
	for _, content := range op.RequestBody.Content {
		sh.describe("body", content.Schema, true)
	}
	if op.RequestBody.Required {
		sh.demand(sh.subject, "", "body is required")
	}
}

func describeMCP(t *testing.T, s *surface) {
	for _, spec := range tool.All() {
		var arguments schema
		encoded, err := json.Marshal(spec.InputSchema)
		harness.Must(t, errors.Join(err, json.Unmarshal(encoded, &arguments)))
		shape{surface: s, subject: spec.Name, input: true}.describe("arguments", &arguments, true)
	}
}

// A refusal's code is declared in package problem, and an entry's is a constant whose name starts with "code".
var problemCode = regexp.MustCompile(`(?:\b(?:invalid\(|notFound\(|conflict\(|Kind\{http\.\w+, )|\b[cC]ode[A-Z]\w* += )"([a-z_]+)"`)

// describeProblems reads the codes of refusals and entries from the source.
func describeProblems(t *testing.T, s *surface) { describeSource(t, s, "code", problemCode) }

// describePrograms lists what agentd gives the user's own commands and hooks, and reads from them.
func describePrograms(t *testing.T, s *surface) {
	describeSource(t, s, "variable", regexp.MustCompile(`"(AGENTD_[A-Z_]+)[="]`))
	text, err := json.Marshal(notify.Notification{})
	harness.Must(t, err)
	observer{surface: s, t: t}.read("a notification", "", text)
}

// describeSource states each name that pattern finds in the product's source.
func describeSource(t *testing.T, s *surface, subject string, pattern *regexp.Regexp) {
	source := os.DirFS(harness.Source())
	for _, top := range []string{"daemon", "providers"} {
		harness.Must(t, fs.WalkDir(source, top, func(path string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") || strings.HasPrefix(path, "daemon/e2e/") {
				return err
			}
			text, err := fs.ReadFile(source, path)
			for _, match := range pattern.FindAllSubmatch(text, -1) {
				s.state(subject, "can be "+string(match[1]))
			}
			return err
		}))
	}
}

// commands lists cmd and those below it, without the hidden ones.
func commands(cmd *cobra.Command) []*cobra.Command {
	all := []*cobra.Command{cmd}
	for _, sub := range cmd.Commands() {
		if !sub.Hidden {
			all = append(all, commands(sub)...)
		}
	}
	return all
}

func describeCommands(_ *testing.T, s *surface) {
	const mostArguments = 4
	for _, cmd := range commands(cli.Commands()) {
		subject := cmd.CommandPath()
		s.state(subject, "")
		for _, alias := range cmd.Aliases {
			s.state(subject, "is also called "+alias)
		}
		for n := range mostArguments + 1 {
			if !cmd.HasSubCommands() && cmd.ValidateArgs(slices.Repeat([]string{"1"}, n)) == nil {
				s.state(subject, fmt.Sprint("arguments can be ", n))
			}
		}
		cmd.NonInheritedFlags().VisitAll(func(f *pflag.Flag) { describeFlag(s, subject, f) })
	}
}

func describeFlag(s *surface, subject string, f *pflag.Flag) {
	name := "--" + f.Name
	s.state(subject, name+" is "+f.Value.Type())
	if f.Shorthand != "" {
		s.state(subject, name+" is also -"+f.Shorthand)
	}
	if f.Annotations[cobra.BashCompOneRequiredFlag] != nil {
		s.demand(subject, "", name+" is required")
	}
	// A flag that takes one of a few words names them when it refuses another.
	if _, words, ok := strings.Cut(fmt.Sprint(f.Value.Set("?")), "use one of "); ok {
		for word := range strings.SplitSeq(words, ", ") {
			s.state(subject, name+" can be "+word)
		}
	}
}

func describeConfig(_ *testing.T, s *surface) {
	describeKey(s, "config.toml", "", reflect.TypeFor[config.Config]())
	describeKey(s, ".agentd.toml", "", reflect.TypeFor[config.Commands]())
}

func describeKey(s *surface, file, key string, t reflect.Type) {
	switch {
	case reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]()):
		s.state(file, key+" is string")
	case t.Kind() == reflect.Pointer:
		describeKey(s, file, key, t.Elem())
	case t.Kind() == reflect.Slice:
		describeKey(s, file, key+"[]", t.Elem())
	case t.Kind() == reflect.Map:
		describeKey(s, file, key+".*", t.Elem())
	case t.Kind() == reflect.Struct:
		for _, field := range reflect.VisibleFields(t) {
			if name, _, _ := strings.Cut(field.Tag.Get("toml"), ","); name != "" && name != "-" {
				describeKey(s, file, strings.TrimPrefix(key+"."+name, "."), field.Type)
			}
		}
	default:
		s.state(file, key+" is "+strings.TrimRight(t.Kind().String(), "0123456789"))
	}
}
