package board

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"agentd/daemon/wire/problem"
	"agentd/daemon/wire/quote"
	"agentd/daemon/workspace"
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
			path = workspace.RealPath(path)
			if _, inside := below(top, path); !inside {
				top = checkoutAround(ctx, project, path)
			}
			path, _ = below(top, path)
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

func below(top, path string) (rest string, inside bool) {
	if rest, err := filepath.Rel(top, path); err == nil && filepath.IsLocal(rest) {
		return rest, true
	}
	return "", false
}

// checkoutAround returns the top of the project's checkout that holds a path, which need not exist, or "".
func checkoutAround(ctx context.Context, project workspace.Project, path string) string {
	for !exists(path) && path != filepath.Dir(path) {
		path = filepath.Dir(path)
	}
	if at, err := workspace.Locate(ctx, path); err == nil && at.ProjectPath == project.Path {
		return at.Worktree
	}
	return ""
}

func exists(path string) bool {
	_, err := filepath.EvalSymlinks(path)
	return err == nil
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

// overlap reports whether one file, existing or not, could be under both patterns.
func overlap(a, b string) bool {
	if !isGlob(a) && covers(a, b) || !isGlob(b) && covers(b, a) {
		return true
	}
	for _, x := range expand(a) {
		for _, y := range expand(b) {
			if intersect(strings.Split(x, "/"), strings.Split(y, "/"), "**", segmentsIntersect) {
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

func segmentsIntersect(a, b string) bool {
	return intersect([]rune(a), []rune(b), '*', func(x, y rune) bool { return x == y || x == '?' || y == '?' })
}

// intersect reports whether some sequence matches both a and b, in which star stands for any run of elements.
func intersect[T comparable](a, b []T, star T, same func(x, y T) bool) bool {
	// After row i, met[j] says whether a[i:] meets b[j:].
	met, later := make([]bool, len(b)+1), make([]bool, len(b)+1)
	for i := len(a); i >= 0; i-- {
		met, later = later, met
		for j := len(b); j >= 0; j-- {
			moreA, moreB := i < len(a), j < len(b)
			switch {
			case moreA && a[i] == star || moreB && b[j] == star:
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
