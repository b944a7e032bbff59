package cli

import (
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/clipperhouse/displaywidth"

	"agentd/daemon/wire/quote"
)

const (
	escape = '\x1b'
	bell   = '\a'
)

// reveal spells out what clean would drop or a terminal would not show, for text that the user must see as it is.
func reveal(text string) string {
	var out strings.Builder
	for _, r := range text {
		if r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Cf) {
			fmt.Fprintf(&out, `\u{%x}`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

func clean(text string) string { return quote.Plain(text) }

func oneLine(text string) string { return quote.Line(text) }

// textWidth is the number of columns that clean text takes.
func textWidth(text string) int { return displaywidth.String(text) }

// cut shortens clean text to width columns, ending it with an ellipsis.
func cut(text string, width int) string { return displaywidth.TruncateString(text, width, "…") }

// plural is "1 file" or "2 files".
func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// ago says roughly how long before now t was.
func ago(t time.Time) string {
	const day = 24 * time.Hour
	switch since := time.Since(t); {
	case since < time.Minute:
		return "just now"
	case since < time.Hour:
		return fmt.Sprintf("%dm ago", since/time.Minute)
	case since < day:
		return fmt.Sprintf("%dh ago", since/time.Hour)
	case since < 30*day:
		return fmt.Sprintf("%dd ago", since/day)
	}
	return t.Local().Format(time.DateOnly)
}

// dollars shows a cost that may be unknown.
func dollars(usd *float64) string {
	switch {
	case usd == nil:
		return "-"
	case *usd > 0 && *usd < 0.01:
		return fmt.Sprintf("$%.4f", *usd)
	}
	return fmt.Sprintf("$%.2f", *usd)
}

// tokens shows a count in three or four characters.
func tokens(n int64) string {
	switch {
	case n >= 1e6:
		return fmt.Sprintf("%.1fM", float64(n)/1e6)
	case n >= 1e3:
		return fmt.Sprintf("%.1fk", float64(n)/1e3)
	}
	return fmt.Sprint(n)
}

func yesNo(yes bool) string {
	if yes {
		return "yes"
	}
	return "no"
}
