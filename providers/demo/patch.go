package demo

import (
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// hunk is a piece of a patch as Claude Code reports one.
type hunk struct {
	OldStart int      `json:"oldStart"`
	OldLines int      `json:"oldLines"`
	NewStart int      `json:"newStart"`
	NewLines int      `json:"newLines"`
	Lines    []string `json:"lines"`
}

func patch(before, after string) []hunk {
	var hunks []hunk
	for line := range strings.Lines(udiff.Unified("a", "b", before, after)) {
		var from, to string
		if n, _ := fmt.Sscanf(line, "@@ -%s +%s @@", &from, &to); n == 2 {
			var h hunk
			h.OldStart, h.OldLines = lineRange(from)
			h.NewStart, h.NewLines = lineRange(to)
			hunks = append(hunks, h)
		} else if len(hunks) > 0 {
			last := &hunks[len(hunks)-1]
			last.Lines = append(last.Lines, strings.TrimSuffix(line, "\n"))
		}
	}
	return hunks
}

// lineRange reads "START,COUNT", or "START" for one line.
func lineRange(text string) (start, count int) {
	count = 1
	_, _ = fmt.Sscanf(text, "%d,%d", &start, &count)
	return start, count
}
