package providers

import (
	"fmt"
	"strings"
)

const maxSummary = 200 // characters

// Summary is the start of text's first line, with an ellipsis if there is more.
func Summary(text string) string {
	line, _, more := strings.Cut(strings.TrimSpace(text), "\n")
	if short := fmt.Sprintf("%.*s", maxSummary, line); short != line {
		return short + "…"
	} else if more {
		return line + " …"
	}
	return line
}
