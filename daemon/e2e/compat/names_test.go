package compat

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"agentd/daemon/e2e/harness"
)

var (
	word      = regexp.MustCompile(`[\w-]+`)
	wholePart = regexp.MustCompile(`^(\d+|body|arguments|answers)?$`) // a place that has no name of its own
	routeFact = regexp.MustCompile(`^(/\S*) ([A-Z]+)$`)
)

// place is what a fact is about: "200.items[].id" in "200.items[].id is string".
func (f fact) place() string {
	place, _, _ := strings.Cut(strings.TrimPrefix(f.text, demandMark), " ")
	return place
}

// name is what the docs and the changelog call the thing that a fact is about.
func (f fact) name() string {
	if _, value, ok := strings.Cut(f.text, "can be "); ok && f.place() != "arguments" {
		return value
	}
	if alias, ok := strings.CutPrefix(f.text, "is also called "); ok {
		return alias
	}
	if words := word.FindAllString(f.place(), -1); len(words) > 1 || len(words) == 1 && !wholePart.MatchString(words[0]) {
		return words[len(words)-1]
	}
	return routeFact.ReplaceAllString(f.subject, "$2 $1")
}

// names is a set of words, routes and commands.
type names map[string]bool

func (n names) addWords(text string) {
	for _, w := range word.FindAllString(text, -1) {
		n[w] = true
	}
}

// readDocs returns the words of the user's manual.
func readDocs(t *testing.T) names {
	words := names{}
	for _, pattern := range []string{"README.md", "docs/tutorial.md", "docs/performance.md", "docs/how-to/*.md", "docs/reference/*.md", "docs/explanation/*.md"} {
		pages, err := filepath.Glob(filepath.Join(harness.Source(), pattern))
		harness.Must(t, err)
		if len(pages) == 0 {
			t.Fatalf("the manual has no %s", pattern)
		}
		for _, page := range pages {
			text, err := os.ReadFile(page)
			harness.Must(t, err)
			words.addWords(string(text))
		}
	}
	return words
}

// show reports whether a fact's name is among the words. The page of every subject is generated,
// and the manual promises that every code is stable.
func (n names) show(f fact) bool {
	return n[f.name()] || f.subject == "code" || f.name() == fact{subject: f.subject}.name()
}

func readChangelog(t *testing.T) string {
	text, err := os.ReadFile(filepath.Join(harness.Source(), "CHANGELOG.md"))
	if !os.IsNotExist(err) {
		harness.Must(t, err)
	}
	return string(text)
}

var (
	versionHeading = regexp.MustCompile(`(?i)\d+\.\d+|unreleased`)
	backticked     = regexp.MustCompile("`([^`]+)`")
	flagName       = regexp.MustCompile(`--[\w-]+`)
)

// breakingNames returns what a changelog has in backticks under its newest version's heading "Breaking".
func breakingNames(changelog string) names {
	var entries strings.Builder
	versions, breaking := 0, false
	for line := range strings.Lines(changelog) {
		if !strings.HasPrefix(line, "#") {
			if breaking && versions <= 1 {
				entries.WriteString(line)
			}
			continue
		}
		if versionHeading.MatchString(line) {
			versions++
		}
		breaking = strings.HasPrefix(strings.TrimLeft(line, "# "), "Breaking")
	}
	found := names{}
	for _, match := range backticked.FindAllStringSubmatch(entries.String(), -1) {
		span := strings.Replace(strings.Join(strings.Fields(match[1]), " "), " /api/v1/", " /", 1)
		found[span] = true
		found.addWords(strings.Join(flagName.FindAllString(span, -1), " "))
		if !strings.Contains(span, " ") {
			found[span[strings.LastIndex(span, ".")+1:]] = true
		}
	}
	return found
}

// excuse reports whether a broken fact is named, or lies within a place that is broken and named.
func (n names) excuse(f fact, breaks map[fact]string) bool {
	for outer := range breaks {
		rest, within := strings.CutPrefix(f.place(), outer.place())
		within = within && outer.subject == f.subject && strings.Contains(outer.text, " is ") && (rest == "" || strings.ContainsAny(rest[:1], ".["))
		if (outer == f || within) && n[outer.name()] {
			return true
		}
	}
	return false
}

func TestOnlyAnAnnouncedBreakIsAllowed(t *testing.T) {
	const recorded = `/tasks GET
	200 is object
	200.owner is object
	200.owner.name is string
	200.owner_id is string
agentd approve
	--mode can be ask
	--mode is string
	arguments can be 1
code
	can be too_late
`
	for _, tt := range []struct{ gone, changelog, refused string }{
		{"/tasks GET", "- `GET /api/v1/tasks` is gone.", ""},
		{"/tasks GET", "- `POST /tasks` is gone.", "GET /tasks"},
		{"200.owner ,200.owner.", "- A task has no `task.owner`.", ""},
		{"200.owner ,200.owner_id", "- A task has no `owner`.", "owner_id"},
		{"200.owner.", "- `GET /tasks` has another `owner`.", "name"},
		{"--mode", "- `agentd approve\r\n  --mode` is gone.", ""},
		{"--mode is", "- `agentd approve` has changed.", "--mode"},
		{"--mode can", "- `--mode` has changed.", "ask"},
		{"arguments", "- `agentd approve` takes no id.", ""},
		{"too_late", "- `too_late` is gone.", ""},
		{"too_late", "- too_late is gone.", "too_late"},
		{"too_late", "### Fixed\n- `too_late` is gone.", "too_late"},
		{"too_late", "## 0.1.0\n### Breaking\n- `too_late` is gone.", "too_late"},
	} {
		before, now := parseFacts(recorded), newSurface()
		for f := range before {
			if !slices.ContainsFunc(strings.Split(tt.gone, ","), func(part string) bool { return strings.Contains(f.subject+" "+f.text, part) }) {
				now.stated[f] = true
			}
		}
		breaks, announced, refused := now.breaks(before), breakingNames("# Changelog\n## Unreleased\n### Breaking\n"+tt.changelog), ""
		for f := range breaks {
			if !announced.excuse(f, breaks) {
				refused += f.name()
			}
		}
		if len(breaks) == 0 || refused != tt.refused {
			t.Errorf("without %s and with %q: of %d breaks it refuses %s, want %s", tt.gone, tt.changelog, len(breaks), cmp.Or(refused, "none"), cmp.Or(tt.refused, "none"))
		}
	}
}
