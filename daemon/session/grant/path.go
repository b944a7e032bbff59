package grant

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"agentd/providers"
)

// maxLinks ends a circle of symbolic links, as the kernel does.
const maxLinks = 40

var globEscaper = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`, `]`, `\]`, `{`, `\{`, `}`, `\}`)

// locate spells a path as rules do: "./a" in the worktree, and "//etc/a" outside it. It follows
// symbolic links, so that a rule for the worktree does not reach through one.
func locate(worktree, path string) string {
	if !filepath.IsAbs(path) {
		path = worktree + "/" + path // not cleaned: after a link, ".." is the parent of its target
	}
	path = resolve(path)
	if inside, err := filepath.Rel(resolve(worktree), path); err == nil && filepath.IsLocal(inside) {
		return "./" + inside
	}
	return "/" + path
}

// Routine reports whether the mode allows all the needs, wherever their paths really lead.
func Routine(needs []providers.Need, worktree string) bool {
	for _, need := range needs {
		if !need.Routine {
			return false
		}
		located := locate(worktree, need.Subject)
		if !strings.HasPrefix(located, "./") || providers.Obeyed(located) || providers.Obeyed(strings.TrimPrefix(need.Subject, worktree)) {
			return false
		}
	}
	return len(needs) > 0
}

// plainPath turns a located path into a shell's.
func plainPath(located string) string {
	return strings.TrimPrefix(strings.TrimPrefix(located, "/"), "./")
}

// resolve is filepath.EvalSymlinks for a file that may be about to be created, perhaps through a dangling link.
func resolve(path string) string {
	resolved, names := "/", strings.Split(path, "/")
	for links := 0; len(names) > 0; {
		next := filepath.Join(resolved, names[0])
		names = names[1:]
		target, err := os.Readlink(next)
		if err != nil || links == maxLinks {
			resolved = next
			continue
		}
		links++
		names = append(strings.Split(target, "/"), names...)
		if filepath.IsAbs(target) {
			resolved = "/"
		}
	}
	return resolved
}

// matchesPath lets * stand for part of a name, and ** for any folders. As in a shell, neither
// stands for a hidden name: git and the agents keep there what they would later obey.
func (p pattern) matchesPath(located string) bool {
	glob := p.spell(globEscaper)
	return strings.Count(located, "/.") <= strings.Count(glob, "/.") && doublestar.MatchUnvalidated(glob, located)
}
