package process

import (
	"errors"
	"io/fs"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Env is a whole environment, as NAME=value. Its methods return copies.
type Env []string

// NewEnv builds an environment from what was inherited and what the user added, less the Local variables.
func NewEnv(layers ...[]string) Env {
	return Env{}.With(layers...).Only(func(name string) bool { return !Local(name) })
}

// local are the variables that speak of the repository, git command or session in which they were set.
var local = []string{
	// Those of `git rev-parse --local-env-vars`, but for GIT_CONFIG_COUNT, which is how users configure git everywhere.
	"GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_COMMON_DIR", "GIT_CONFIG", "GIT_CONFIG_PARAMETERS", "GIT_DIR", "GIT_GRAFT_FILE",
	"GIT_IMPLICIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_INTERNAL_SUPER_PREFIX", "GIT_NO_REPLACE_OBJECTS", "GIT_OBJECT_DIRECTORY",
	"GIT_PREFIX", "GIT_REPLACE_REF_BASE", "GIT_SHALLOW_FILE", "GIT_WORK_TREE",
	// Those that git sets for a hook or an alias, or that change what its arguments mean.
	"GIT_ATTR_SOURCE", "GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE", "GIT_DIFF_OPTS", "GIT_NAMESPACE", "GIT_QUARANTINE_PATH", "GIT_REFLOG_ACTION",
	"GIT_GLOB_PATHSPECS", "GIT_ICASE_PATHSPECS", "GIT_LITERAL_PATHSPECS", "GIT_NOGLOB_PATHSPECS",
	"AGENTD_BRANCH", "AGENTD_MAIN_CHECKOUT", "AGENTD_PORT", "AGENTD_SESSION", "AGENTD_TERMINAL", "AGENTD_WORKTREE", markVariable,
}

// Local reports whether a variable would mislead a process that runs anywhere else, as GIT_DIR does.
func Local(name string) bool { return slices.Contains(local, name) }

// With lays each layer over e, and sorts the result. In a PATH, the entry $PATH stands for the one below.
func (e Env) With(layers ...[]string) Env {
	values := map[string]string{}
	for _, variable := range slices.Concat(e, slices.Concat(layers...)) {
		name, value, ok := strings.Cut(variable, "=")
		if name == "PATH" {
			value = extendPath(value, values[name])
		}
		if ok {
			values[name] = value
		}
	}
	return Pairs(values)
}

func extendPath(path, below string) string {
	folders := filepath.SplitList(path)
	for i, folder := range folders {
		if below != "" && (folder == "$PATH" || folder == "${PATH}") {
			folders[i] = below
		}
	}
	return strings.Join(folders, ":")
}

// Pairs turns a table into a layer.
func Pairs(values map[string]string) []string {
	pairs := make([]string, 0, len(values))
	for _, name := range slices.Sorted(maps.Keys(values)) {
		pairs = append(pairs, name+"="+values[name])
	}
	return pairs
}

// Only returns the variables whose names keep accepts.
func (e Env) Only(keep func(name string) bool) Env {
	return slices.DeleteFunc(slices.Clone(e), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return !keep(name)
	})
}

// Get returns a variable's value, or "".
func (e Env) Get(name string) string {
	for _, variable := range slices.Backward(e) {
		if value, ok := strings.CutPrefix(variable, name+"="); ok {
			return value
		}
	}
	return ""
}

// Why Find finds no program.
var (
	ErrNotOnPath     = errors.New("is not on the daemon's PATH")
	ErrMissing       = errors.New("does not exist")
	ErrNotExecutable = errors.New("is not an executable file")
)

// ProgramError says which program Find did not find, and why.
type ProgramError struct {
	Name string
	Err  error
}

func (e *ProgramError) Error() string { return `"` + e.Name + `" ` + e.Err.Error() }
func (e *ProgramError) Unwrap() error { return e.Err }

// Find returns the path of a program, by e's own PATH. It skips the relative folders
// there, which would let the repository that a process starts in supply the program.
func (e Env) Find(name string) (string, error) {
	if filepath.IsAbs(name) {
		if _, err := exec.LookPath(name); errors.Is(err, fs.ErrNotExist) {
			return "", &ProgramError{name, ErrMissing}
		} else if err != nil {
			return "", &ProgramError{name, ErrNotExecutable}
		}
	}
	if strings.Contains(name, "/") {
		return name, nil
	}
	for _, dir := range filepath.SplitList(e.Get("PATH")) {
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil && filepath.IsAbs(dir) {
			return path, nil
		}
	}
	return "", &ProgramError{name, ErrNotOnPath}
}
