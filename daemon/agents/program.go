package agents

import (
	"errors"
	"io/fs"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

var (
	errNotOnPath     = errors.New("is not on the daemon's PATH")
	errMissing       = errors.New("does not exist")
	errNotExecutable = errors.New("is not an executable file")
	errRelative      = errors.New("is a relative path")
)

// Getenv returns a variable of the agent's environment, or "".
func (a Agent) Getenv(name string) string {
	for _, variable := range a.Env {
		if value, ok := strings.CutPrefix(variable, name+"="); ok {
			return value
		}
	}
	return ""
}

// program finds the agent's executable by the agent's own PATH. It never takes a
// relative path, which would let the repository that the agent starts in supply it.
func (a Agent) program() (string, error) {
	name := a.Command[0]
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		name = filepath.Join(a.Getenv("HOME"), rest)
	}
	switch {
	case filepath.IsAbs(name):
		_, err := exec.LookPath(name)
		if errors.Is(err, fs.ErrNotExist) {
			return "", errMissing
		} else if err != nil {
			return "", errNotExecutable
		}
		return name, nil
	case strings.Contains(name, "/"):
		return "", errRelative
	}
	for _, dir := range filepath.SplitList(a.Getenv("PATH")) {
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil && filepath.IsAbs(dir) {
			return path, nil
		}
	}
	return "", errNotOnPath
}

// environment lays each layer over base. The last value of a name wins.
func environment(base []string, layers ...map[string]string) []string {
	values := map[string]string{}
	for _, variable := range base {
		if name, value, ok := strings.Cut(variable, "="); ok {
			values[name] = value
		}
	}
	for _, layer := range layers {
		maps.Copy(values, layer)
	}
	env := make([]string, 0, len(values)) // never nil, which would mean the daemon's own
	for _, name := range slices.Sorted(maps.Keys(values)) {
		env = append(env, name+"="+values[name])
	}
	return env
}
