package config

import (
	"errors"
	"strings"
	"unicode/utf8"

	"agentd/lazy"
)

var variableName = lazy.Regexp(`^[A-Za-z_][A-Za-z0-9_]*$`)

// LoadEnv reads the env file as NAME=value strings, in order. A missing file is no error.
// Nothing is expanded. Errors give the line but never quote it, since it may hold a key.
func LoadEnv(path string) ([]string, error) {
	data, err := readOptional(path)
	if err != nil {
		return nil, err
	}
	var env []string
	for i, line := range strings.Split(plainText(data), "\n") {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
			continue
		}
		assignment, err := parseAssignment(line)
		if err != nil {
			return nil, invalid(path, i+1, "%v", err)
		}
		env = append(env, assignment)
	}
	return env, nil
}

func parseAssignment(line string) (string, error) {
	if !utf8.ValidString(line) || strings.Contains(line, "\x00") {
		return "", errors.New("not UTF-8 text; save the file in that encoding")
	}
	if words := strings.Fields(line); len(words) > 1 && words[0] == "export" && words[1][0] != '=' {
		line = strings.TrimPrefix(line, "export")
	}
	name, value, ok := strings.Cut(line, "=")
	name = strings.TrimSpace(name)
	if !ok || !variableName().MatchString(name) {
		return "", errors.New("expected NAME=value, with a name of letters, digits and underscores")
	}
	value, err := unquote(value)
	return name + "=" + value, err
}

var (
	trailingComment = lazy.Regexp(`\s#.*`)
	quotedValue     = lazy.Regexp(`^(?:'([^']*)'|"((?:[^"\\]|\\.)*)")\s*(?:#.*)?$`)
	escapedChar     = lazy.Regexp("\\\\([\"\\\\$`])")
)

// unquote reads a value as a shell would, short of expanding it.
func unquote(raw string) (string, error) {
	value := strings.TrimSpace(raw)
	if strings.HasPrefix(value, "“") || strings.HasPrefix(value, "‘") {
		return "", errors.New("the value is in curly quotes; retype them as plain ones")
	}
	if !strings.HasPrefix(value, `"`) && !strings.HasPrefix(value, "'") {
		return strings.TrimSpace(trailingComment().ReplaceAllString(raw, "")), nil
	}
	match := quotedValue().FindStringSubmatch(value)
	if match == nil {
		return "", errors.New("a quoted value must end with its closing quote, on the same line")
	}
	return match[1] + escapedChar().ReplaceAllString(match[2], "$1"), nil
}
