package config

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"agentd/daemon/problem"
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
	return cfg, nil
}

// Decode reads a TOML document strictly into the struct v. Errors start with name and the line.
func Decode(name string, data []byte, v any) error {
	err := toml.NewDecoder(bytes.NewReader(data)).DisallowUnknownFields().Decode(v)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		return invalid(name, line, "unknown key %q", strings.Join(unknown.Errors[0].Key(), "."))
	}
	if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := bad.Position()
		return invalid(name, line, "%s", strings.TrimPrefix(bad.Error(), "toml: "))
	}
	return err
}

func invalid(name string, line int, format string, args ...any) error {
	return problem.Invalid("invalid_config", "%s, line %d: %s", name, line, fmt.Sprintf(format, args...))
}

func readOptional(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}
