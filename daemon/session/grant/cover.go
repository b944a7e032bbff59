package grant

import (
	"path/filepath"
	"slices"
	"strings"
)

// maxMoves is how many times a script may change its folder and still be followed.
const maxMoves = 4

var wholeWorktree = pattern{"./", "", ""}

// Covers reports whether granted rules allow a request, given the exact rules that describe it.
func Covers(granted, exact []string, worktree string) bool {
	rules, needs := ruleSet(parseAll(granted)), parseExact(exact)
	for _, need := range needs {
		subject := need.pattern[0]
		if need.kind == command && !rules.coverScript(subject, worktree) || need.kind != command && !rules.cover(need.kind, subject) {
			return false
		}
	}
	return len(needs) > 0
}

type ruleSet []Rule

func (rules ruleSet) cover(kind, subject string) bool {
	return slices.ContainsFunc(rules, func(r Rule) bool { return r.covers(kind, subject) })
}

// covers takes a command for a simple one: a wildcard must never meet a whole script.
func (r Rule) covers(kind, subject string) bool {
	isServer := strings.HasPrefix(r.kind, "mcp__") && strings.Count(r.kind, "__") == 1
	switch {
	case r.kind != kind && (!isServer || !strings.HasPrefix(kind, r.kind+"__")):
		return false
	case r.pattern == nil, r.exact() && r.pattern[0] == subject:
		return true
	case isDigest(subject):
		return false
	case kind == edit || kind == read:
		return r.pattern.matchesPath(subject)
	case kind == fetch && strings.HasPrefix(r.pattern[0], domainPrefix):
		return hostOf(subject) != "" && r.pattern.matches(domainPrefix+hostOf(subject))
	case kind == command && !r.exact(): // "go test *" is "go test" too
		return r.pattern.matches(subject) || r.pattern.matches(subject+" ")
	}
	return r.pattern.matches(subject)
}

// coverScript requires a rule for the very script, or else one for each command in it and each file that it redirects.
func (rules ruleSet) coverScript(text, worktree string) bool {
	if slices.ContainsFunc(rules, func(r Rule) bool { return len(r.pattern) <= 1 && r.covers(command, text) }) {
		return true
	}
	s := parseScript(text)
	if len(s.commands) == 0 || len(s.moves) > maxMoves || isDigest(text) {
		return false
	}
	// A change of folder may fail or be skipped, so each folder that the script could be in counts.
	folders := []string{"."}
	for _, move := range s.moves {
		for _, from := range folders {
			to := locate(worktree, joined(from, move))
			if to != "./." && !wholeWorktree.matchesPath(to) {
				return false
			}
			folders = append(folders, plainPath(to))
		}
	}
	moved := slices.ContainsFunc(folders, func(folder string) bool { return folder != "." })
	for _, c := range s.commands {
		// An exact rule is for the top of the worktree, and for no input: otherwise, the same words are another command.
		applies := func(r Rule) bool {
			return (!moved && !c.fed || !r.exact()) && r.covers(command, strings.Join(c.words, " "))
		}
		if !slices.ContainsFunc(rules, applies) {
			return false
		}
	}
	for _, file := range s.files {
		for _, folder := range folders {
			if !rules.cover(file.kind, locate(worktree, joined(folder, file.path))) {
				return false
			}
		}
	}
	return true
}

func joined(folder, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return folder + "/" + path
}
