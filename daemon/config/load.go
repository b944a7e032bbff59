package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"agentd/daemon/wire/problem"
	"agentd/lazy"
)

// Load reads config.toml over the defaults. A missing file is no error.
func Load(path string) (Config, error) {
	cfg := Default()
	data, err := readOptional(path)
	if err != nil {
		return Config{}, err
	}
	if err := Decode(path, data, &cfg); err != nil {
		return Config{}, err
	}
	if found := cfg.check(); len(found) > 0 {
		return Config{}, invalid(path, lineOf(data, found[0].key), "%s: %v", dotted(found[0].key), found[0].err)
	}
	return cfg, nil
}

// Decode reads a TOML document strictly into the struct that v points to. Errors start with name and the line.
func Decode(name string, data []byte, v any) error {
	err := decode(data, v)
	if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := bad.Position()
		return invalid(name, line, "%s", explain(err, bad))
	}
	if err != nil {
		return problem.InvalidConfig.New("%s: %v", name, err)
	}
	return nil
}

// explain rewords those of the decoder's errors that speak of Go's types, or of one byte of a character.
func explain(err error, bad *toml.DecodeError) string {
	message := strings.TrimPrefix(bad.Error(), "toml: ")
	switch {
	case errors.As(err, new(*toml.StrictMissingError)):
		return "unknown key " + dotted(bad.Key()) + "; docs/reference/configuration.md lists the keys"
	case strings.HasPrefix(message, "cannot decode"):
		kinds := map[string]string{"string": "text in quotes", "[]string": `a list, like ["a", "b"]`, "bool": "true or false", "int": "a whole number", "float64": "a number"}
		return "expected " + cmp.Or(kinds[message[strings.LastIndex(message, " ")+1:]], "a table")
	case strings.Contains(message, "U+00C2"), strings.Contains(message, "U+00E2"):
		return "not valid TOML: it has a curly quote or an unusual space, as text from a web page may; retype the line"
	}
	return message
}

func decode(data []byte, v any) error {
	return toml.NewDecoder(strings.NewReader(plainText(data))).DisallowUnknownFields().Decode(v)
}

// lineOf finds the line of a key, or of the table that holds it: to a struct with no fields, each is an error with a position.
func lineOf(data []byte, key []string) int {
	line, longest := 1, 0
	if all, ok := errors.AsType[*toml.StrictMissingError](decode(data, &struct{}{})); ok {
		for _, found := range all.Errors {
			if n := min(len(found.Key()), len(key)); n > longest && slices.Equal(found.Key()[:n], key[:n]) {
				line, _ = found.Position()
				longest = n
			}
		}
	}
	return line
}

// Text reads a file that a user saved, or that a Windows shell redirected, with or without a byte order mark.
func Text(file io.Reader) io.Reader {
	return transform.NewReader(file, unicode.BOMOverride(transform.Nop))
}

// plainText is Text with one kind of line end: a carriage return would end up in a value, or in a script.
func plainText(data []byte) string {
	text, _ := io.ReadAll(Text(bytes.NewReader(data))) // neither reader fails
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text))
}

func invalid(name string, line int, format string, args ...any) error {
	return problem.InvalidConfig.New("%s, line %d: %s", name, line, fmt.Sprintf(format, args...))
}

func readOptional(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, problem.InvalidConfig.New("cannot read %s: %v; make it a file that you can read, or remove it", path, errors.Unwrap(err))
	}
	return data, nil
}

var bareKey = lazy.Regexp(`^[A-Za-z0-9_-]+$`)

// dotted writes a key as TOML does.
func dotted(key []string) string {
	parts := make([]string, len(key))
	for i, part := range key {
		if parts[i] = part; !bareKey().MatchString(part) {
			parts[i] = fmt.Sprintf("%.80q", part)
		}
	}
	return strings.Join(parts, ".")
}
