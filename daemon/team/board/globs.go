package board

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"agentd/daemon/system/fspath"
	"agentd/daemon/wire/problem"
	"agentd/daemon/wire/quote"
	"agentd/daemon/workspace"
	"agentd/xslices"
)

// maxAlternatives bounds what the braces of one glob stand for.
const maxAlternatives = 32

// relative spells paths from the top of the repository, so that they mean the same in every worktree.
func (s *Service) relative(ctx context.Context, projectID string, paths []string) ([]string, error) {
	project, err := s.Workspace.Project(ctx, projectID)
	if err != nil {
		return nil, err
	}
	var top string // of the checkout that held the last absolute path
	cleaned := make([]string, len(paths))
	for i, given := range paths {
		path := filepath.Clean(given)
		if filepath.IsAbs(path) {
			path = fspath.Real(path)
			if _, inside := fspath.Below(top, path); !inside {
				top = checkoutAround(ctx, project, path)
			}
			path, _ = fspath.Below(top, path)
		}
		if strings.TrimSpace(given) == "" || !filepath.IsLocal(path) {
			return nil, problem.InvalidPaths.New("%q is not in the repository; give paths from its top, such as src/main.go or src/**", given)
		}
		if path == "." {
			path = "**"
		}
		if len(path) > MaxLine || !doublestar.ValidatePattern(asGlob(path)) || len(alternatives(path)) > maxAlternatives {
			return nil, problem.InvalidPaths.New("%q is too long or no valid glob; use *, **, ? and a few {a,b}", quote.Excerpt(given, 100))
		}
		cleaned[i] = path
	}
	return distinct(cleaned), nil
}

// checkoutAround returns the top of the project's checkout that holds a path, which need not exist, or "".
func checkoutAround(ctx context.Context, project workspace.Project, path string) string {
	for !fspath.Exists(path) && path != filepath.Dir(path) {
		path = filepath.Dir(path)
	}
	if at, err := workspace.Locate(ctx, path); err == nil && at.ProjectPath == project.Path {
		return at.Worktree
	}
	return ""
}

// asGlob takes brackets as they stand: app/[id]/page.tsx is far more common than a character class.
func asGlob(pattern string) string {
	return strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`).Replace(pattern)
}

// covers reports whether a pattern names a path, or a folder above it.
func covers(pattern, path string) bool {
	glob := asGlob(pattern)
	return pattern == path || doublestar.MatchUnvalidated(glob, path) || !isGlob(pattern) && strings.HasPrefix(path, pattern+"/")
}

func isGlob(pattern string) bool { return strings.ContainsAny(pattern, "*?{") }

// pattern is a path or a glob, taken apart once for many comparisons.
type pattern struct {
	text  string
	globs [][]segment
}

// segment is the part of a glob between two slashes.
type segment []rune

func patternOf(text string) pattern {
	p := pattern{text: text}
	for _, glob := range expand(text) {
		p.globs = append(p.globs, xslices.Map(strings.Split(glob, "/"), func(name string) segment { return segment(name) }))
	}
	return p
}

func (s segment) anyDepth() bool { return len(s) == 2 && s[0] == '*' && s[1] == '*' }

func (s segment) meets(other segment) bool {
	return intersect(s, other, func(r rune) bool { return r == '*' }, func(x, y rune) bool { return x == y || x == '?' || y == '?' })
}

// overlap reports whether one file, existing or not, could be under both patterns.
func overlap(a, b pattern) bool {
	if !isGlob(a.text) && covers(a.text, b.text) || !isGlob(b.text) && covers(b.text, a.text) {
		return true
	}
	for _, x := range a.globs {
		for _, y := range b.globs {
			if intersect(x, y, segment.anyDepth, segment.meets) {
				return true
			}
		}
	}
	return false
}

// expand lists globs without braces that together mean the pattern. Against a glob, a plain
// name without an extension is taken for a folder; otherwise **/*.go would collide with README.md.
func expand(pattern string) []string {
	if !isGlob(pattern) && filepath.Ext(strings.TrimPrefix(filepath.Base(pattern), ".")) == "" {
		return []string{pattern + "/**"}
	}
	return alternatives(pattern)
}

// intersect reports whether some sequence matches both a and b, in which a star stands for any run of elements.
func intersect[T any](a, b []T, star func(T) bool, same func(x, y T) bool) bool {
	// Most globs differ before their first star or after their last.
	for ; len(a) > 0 && len(b) > 0 && !star(a[0]) && !star(b[0]); a, b = a[1:], b[1:] {
		if !same(a[0], b[0]) {
			return false
		}
	}
	for ; len(a) > 0 && len(b) > 0 && !star(a[len(a)-1]) && !star(b[len(b)-1]); a, b = a[:len(a)-1], b[:len(b)-1] {
		if !same(a[len(a)-1], b[len(b)-1]) {
			return false
		}
	}
	// After row i, met[j] says whether a[i:] meets b[j:].
	met, later := make([]bool, len(b)+1), make([]bool, len(b)+1)
	for i := len(a); i >= 0; i-- {
		met, later = later, met
		for j := len(b); j >= 0; j-- {
			moreA, moreB := i < len(a), j < len(b)
			switch {
			case moreA && star(a[i]) || moreB && star(b[j]):
				met[j] = moreA && later[j] || moreB && met[j+1]
			case moreA && moreB:
				met[j] = later[j+1] && same(a[i], b[j])
			default:
				met[j] = !moreA && !moreB
			}
		}
	}
	return met[0]
}

// alternatives expands braces, and stops once there are too many.
func alternatives(pattern string) []string {
	open := strings.LastIndex(pattern, "{")
	choices, tail, closed := strings.Cut(pattern[open+1:], "}")
	if open < 0 || !closed {
		return []string{pattern}
	}
	var all []string
	for choice := range strings.SplitSeq(choices, ",") {
		all = append(all, alternatives(pattern[:open]+choice+tail)...)
		if len(all) > maxAlternatives {
			break
		}
	}
	return all
}
