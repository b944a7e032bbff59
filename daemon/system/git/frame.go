package git

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentd/daemon/system/git/gitconfig"
	"agentd/xslices"
)

// What is here serves a worktree that is in a place, whose agents use a git folder of their own.

// unfinishedFile names, in home's git folder, what the place's is in the middle of, and on which commit.
const unfinishedFile = "AGENTD_UNFINISHED"

// NoteUnfinished has Unfinished name an operation for as long as HEAD is at a commit. None takes the note away.
func (r *Repo) NoteUnfinished(operation, head string) error {
	path := filepath.Join(r.GitDir, unfinishedFile)
	if operation == "" {
		return os.RemoveAll(path)
	}
	return os.WriteFile(path, []byte(operation+" "+head), 0o600)
}

func (r *Repo) unfinishedInPlace(ctx context.Context) string {
	note, _ := os.ReadFile(filepath.Join(r.GitDir, unfinishedFile)) // there rarely is one
	operation, head, noted := strings.Cut(string(note), " ")
	if noted {
		if now, _ := r.Resolve(ctx, "HEAD"); now == head {
			return operation
		}
	}
	return ""
}

// Trusted reports whether the programs that the repository configures may run.
func (r *Repo) Trusted() bool { return r.trusted }

// Getenv returns one of the variables that git gets.
func (r *Repo) Getenv(name string) string { return r.base.Get(name) }

// Identity is who the user's commits are by. Where git has no name for the user, it is agentd.
func (r *Repo) Identity(ctx context.Context) (name, email string) {
	ident, _ := r.line(ctx, "var", "GIT_AUTHOR_IDENT")
	name, rest, _ := strings.Cut(ident, " <")
	email, _, _ = strings.Cut(rest, ">")
	return cmp.Or(name, "agentd"), cmp.Or(email, "agentd@localhost")
}

// Filters names those that are configured.
func (r *Repo) Filters() []string {
	names := namesOf(xslices.Filter(r.programs, func(p gitconfig.Program) bool { return p.Role() == gitconfig.Filter }))
	slices.Sort(names)
	return slices.Compact(names)
}

// HookFiles returns the hooks in a trusted repository's git folder, by name.
func (r *Repo) HookFiles() map[string][]byte {
	const maxHook = 1 << 20
	hooks, folder := map[string][]byte{}, filepath.Join(r.CommonDir, "hooks")
	if !r.trusted || slices.ContainsFunc(r.programs, func(p gitconfig.Program) bool { return p.Role() == gitconfig.HooksFolder }) {
		return hooks
	}
	files, _ := os.ReadDir(folder) // no folder, no hooks
	for _, file := range files {
		path := filepath.Join(folder, file.Name())
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Mode()&0o100 != 0 && info.Size() <= maxHook && filepath.Ext(path) != ".sample" {
			hooks[file.Name()], _ = os.ReadFile(path)
		}
	}
	return hooks
}
