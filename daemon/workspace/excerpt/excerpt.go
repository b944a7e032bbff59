// Package excerpt finds what a check's log says about why it failed.
package excerpt

import (
	"bufio"
	"io"
	"regexp"
	"slices"
	"strings"

	"agentd/lazy"
)

const (
	maxFailure     = 8 << 10 // bytes
	maxFailureLine = 400     // bytes
	linesBefore    = 3
	linesAfter     = 12
)

var (
	// verdicts are how test runners mark a test that failed: TAP, Go, Jest, Vitest, pytest, cargo, RSpec and others.
	verdicts = lazy.Regexp(`^\s*(not ok\b|--- FAIL|FAIL\b|FAILED\b|panic:|[✗✕×✖●] |E {3}|Failure/Error)|\.\.\. FAILED$|panicked at`)
	// complaints are the words of compilers and linters. Tests that pass print them too, so they count only where no verdict does.
	complaints = lazy.Regexp(`(?i)\b(error|exception|traceback|failed|not found)\b|^\S+:\d+:\d+: `)
	colours    = lazy.Regexp("\x1b\\[[0-9;]*m")
)

// Failure picks the lines of a log that tell of a failure, with those around them. The first come first, since the rest often follow from them.
func Failure(log io.Reader) string {
	strong, weak := excerpt{pattern: verdicts()}, excerpt{pattern: complaints()}
	var recent []string
	reader := bufio.NewReader(log)
	for continued := false; strong.text.Len() < maxFailure; {
		piece, more, err := reader.ReadLine()
		if err != nil {
			break
		}
		if !continued {
			line := colours().ReplaceAllString(string(piece[:min(len(piece), maxFailureLine)]), "")
			strong.see(recent, line)
			weak.see(recent, line)
			recent = append(recent[max(0, len(recent)+1-linesBefore):], line)
		}
		continued = more
	}
	if strong.text.Len() == 0 {
		return weak.String()
	}
	return strong.String()
}

// FailureFirst drops what comes between the first line of a text and the first after it that tells of a failure.
// It is for where only a few lines are shown.
func FailureFirst(text string) string {
	lines := strings.Split(text, "\n")
	for _, pattern := range []*regexp.Regexp{verdicts(), complaints()} {
		if i := slices.IndexFunc(lines[1:], pattern.MatchString); i >= 0 {
			return strings.Join(slices.Delete(lines, 1, 1+i), "\n")
		}
	}
	return text
}

type excerpt struct {
	pattern *regexp.Regexp
	text    strings.Builder
	wanted  int // lines after the last match that are still to be taken
	skipped int // lines since the last that was taken
}

func (e *excerpt) see(recent []string, line string) {
	if e.text.Len() >= maxFailure {
		return
	}
	if e.pattern.MatchString(line) {
		if e.skipped > len(recent) && e.text.Len() > 0 {
			e.text.WriteString("[…]\n")
		}
		for _, earlier := range recent[max(0, len(recent)-e.skipped):] {
			e.text.WriteString(earlier + "\n")
		}
		e.wanted = linesAfter + 1
	}
	if e.wanted == 0 {
		e.skipped++
		return
	}
	e.text.WriteString(line + "\n")
	e.wanted, e.skipped = e.wanted-1, 0
}

func (e *excerpt) String() string {
	text := e.text.String()
	return strings.ToValidUTF8(strings.TrimSpace(text[:min(len(text), maxFailure)]), "")
}
