package render

import (
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/clipperhouse/displaywidth"
)

// reveal spells out what quote.Plain would drop or a terminal would not show, for text that the user must see as it is.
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

// Width is the number of columns that clean text takes.
func Width(text string) int { return displaywidth.String(text) }

// Cut shortens clean text to width columns, ending it with an ellipsis.
func Cut(text string, width int) string { return displaywidth.TruncateString(text, width, "…") }

// Plural is "1 file" or "2 files".
func Plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Ago says roughly how long before now t was.
func Ago(t time.Time) string {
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

// Dollars shows a cost that may be unknown.
func Dollars(usd *float64) string {
	switch {
	case usd == nil:
		return "-"
	case *usd > 0 && *usd < 0.01:
		return fmt.Sprintf("$%.4f", *usd)
	}
	return fmt.Sprintf("$%.2f", *usd)
}

// Tokens shows a count in three or four characters.
func Tokens(n int64) string {
	switch {
	case n >= 1e6:
		return fmt.Sprintf("%.1fM", float64(n)/1e6)
	case n >= 1e3:
		return fmt.Sprintf("%.1fk", float64(n)/1e3)
	}
	return fmt.Sprint(n)
}

// YesNo shows a boolean.
func YesNo(yes bool) string {
	if yes {
		return "yes"
	}
	return "no"
}
