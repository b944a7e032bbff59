package compat

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"agentd/daemon/e2e/harness"
)

// TestSurface fails on each recorded fact that no longer holds, unless the changelog announces that.
func TestSurface(t *testing.T) {
	t.Parallel()
	documented, announced := readDocs(t), breakingNames(readChangelog(t))
	for name, describe := range map[string]func(*testing.T, *surface){
		"api":      describeAPI,
		"mcp":      describeMCP,
		"problems": describeProblems,
		"commands": describeCommands,
		"config":   describeConfig,
		"output":   describeOutput,
		"streams":  describeStreams,
		"programs": describePrograms,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			path := "testdata/surface/" + name + ".txt"
			text, err := os.ReadFile(path)
			if !*record || !os.IsNotExist(err) {
				harness.Must(t, err)
			}
			recorded, now := parseFacts(string(text)), newSurface()
			describe(t, now)
			breaks := now.breaks(recorded)
			for f, how := range breaks {
				if !announced.excuse(f, breaks) {
					t.Errorf("%s\n\tclients rely on %s; keep it, or put `%s` under Breaking in CHANGELOG.md", how, path, f.name())
				}
			}
			if *record && !t.Failed() {
				maps.DeleteFunc(recorded, func(f fact, _ bool) bool { return breaks[f] != "" || !now.stated[fact{subject: f.subject}] })
				for f := range now.stated {
					if documented.show(f) {
						recorded[f] = true
					}
				}
				harness.Must(t, os.WriteFile(path, []byte(recorded.String()), 0o644))
			}
		})
	}
}

// fact is one thing that a client may rely on: of the subject "GET /agents", that "200 .items is array".
type fact struct{ subject, text string }

type facts map[fact]bool

// parseFacts reads what String wrote: each subject on a line, with its facts indented below it.
func parseFacts(text string) facts {
	all, subject := facts{}, ""
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, "\r\n")
		if indented, ok := strings.CutPrefix(line, "\t"); ok {
			all[fact{subject, indented}] = true
		} else if line != "" {
			subject = line
			all[fact{subject: subject}] = true
		}
	}
	return all
}

func (fs facts) sorted() []fact {
	return slices.SortedFunc(maps.Keys(fs), func(a, b fact) int {
		return slices.Compare([]string{a.subject, a.text}, []string{b.subject, b.text})
	})
}

func (fs facts) String() string {
	var text strings.Builder
	for _, f := range fs.sorted() {
		if f.text == "" {
			fmt.Fprintln(&text, f.subject)
		} else {
			fmt.Fprintln(&text, "\t"+f.text)
		}
	}
	return text.String()
}

// surface is what this version offers.
type surface struct {
	stated  facts
	implied facts           // weaker forms of the stated ones, which an earlier version may have recorded
	demands map[fact]string // stated facts that ask something of a client, each with the place that it narrows
}

func newSurface() *surface { return &surface{facts{}, facts{}, map[fact]string{}} }

// state adds a fact, and the subject itself.
func (s *surface) state(subject, text string, weaker ...string) {
	s.stated[fact{subject: subject}], s.stated[fact{subject, text}] = true, true
	for _, text := range weaker {
		s.implied[fact{subject, text}] = true
	}
}

// demand adds a fact that breaks the clients of an earlier version, if that had the place without it.
// A place is the start of a fact; the empty one is the subject. Dropping a demand breaks nobody.
func (s *surface) demand(subject, place, text string) {
	s.state(subject, demandMark+text)
	s.demands[fact{subject, demandMark + text}] = place
}

const demandMark = "! "

// breaks says, by fact, how a client that was written against recorded could fail.
func (s *surface) breaks(recorded facts) map[fact]string {
	found, all := map[fact]string{}, recorded.sorted()
	for _, f := range all {
		kept := s.stated[f] || s.implied[f] || strings.HasPrefix(f.text, demandMark)
		if f.text == "" && !kept {
			found[f] = f.subject + " is gone"
		} else if !kept && s.stated[fact{subject: f.subject}] {
			found[f] = f.subject + ": no longer true: " + f.text
		}
	}
	for f, place := range s.demands {
		hadPlace := func(old fact) bool { return old.subject == f.subject && strings.HasPrefix(old.text, place) }
		if !recorded[f] && slices.ContainsFunc(all, hadPlace) {
			found[f] = f.subject + ": a new demand: " + strings.TrimPrefix(f.text, demandMark)
		}
	}
	return found
}
