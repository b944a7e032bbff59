package config

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"reflect"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"

	"agentd/daemon/wire/problem"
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
	data, err := plainText(name, data)
	if err != nil {
		return err
	}
	// The shape is checked apart from decoding, whose errors speak of Go types and may lack a line.
	var tree map[string]any
	err = toml.Unmarshal(data, &tree)
	if err == nil {
		if found := misfit(nil, tree, reflect.TypeOf(v)); found != nil {
			return invalid(name, lineOf(data, found.key), "%v", found.err)
		}
		err = toml.Unmarshal(data, v)
	}
	if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := bad.Position()
		if odd := lookalike.Find(lineAt(data, line)); odd != nil {
			return invalid(name, line, "not valid TOML: it has %+q, as text from a web page may; retype the line with plain spaces and quotes", odd)
		}
		return invalid(name, line, "not valid TOML: %s", strings.TrimPrefix(bad.Error(), "toml: "))
	}
	if err != nil {
		return problem.InvalidConfig.New("%s: %v", name, err)
	}
	return nil
}

// lookalike matches the spaces and quotes that look like TOML's own.
var lookalike = regexp.MustCompile(`[\x{a0}\x{2000}-\x{200d}\x{202f}\x{3000}\x{feff}‘’“”]`)

func lineAt(data []byte, line int) []byte {
	lines := bytes.Split(data, []byte("\n"))
	return lines[min(max(line, 1), len(lines))-1]
}

var lineEnd = regexp.MustCompile(`\r\n?`)

// tidy drops a byte order mark, and makes every line end in \n.
func tidy(data []byte) []byte {
	return lineEnd.ReplaceAll(bytes.TrimPrefix(data, []byte("\xef\xbb\xbf")), []byte("\n"))
}

// plainText tidies data, and refuses what is not UTF-8 text.
func plainText(name string, data []byte) ([]byte, error) {
	data = tidy(data)
	for i, line := range bytes.Split(data, []byte("\n")) {
		if !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
			return nil, invalid(name, i+1, "not UTF-8 text; save the file in that encoding")
		}
	}
	return data, nil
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

var bareKey = regexp.MustCompile(`^[A-Za-z0-9_-]{1,80}$`)

// dotted writes a key as TOML does.
func dotted(key []string) string {
	parts := make([]string, len(key))
	for i, part := range key {
		if parts[i] = part; !bareKey.MatchString(part) {
			parts[i] = fmt.Sprintf("%.80q", part)
		}
	}
	return strings.Join(parts, ".")
}
