// Package quote puts someone's text into a message, a prompt or a page, so that it stays a quotation.
package quote

import (
	"fmt"
	"strings"
)

// Excerpt cuts text to at most limit characters and an ellipsis.
func Excerpt(text string, limit int) string {
	for i := range text {
		if limit--; limit < 0 {
			return text[:i] + "…"
		}
	}
	return text
}

// Block is a Markdown code block that nothing in text can close. No text gives no block.
func Block(language, text string) string {
	if text == "" {
		return ""
	}
	fence := backticks(text, 3)
	return fence + language + "\n" + strings.TrimSuffix(text, "\n") + "\n" + fence
}

// Span is Block for within a line.
func Span(text string) string {
	fence := backticks(text, 1)
	if text = strings.NewReplacer("\n", `\n`, "\r", `\r`).Replace(text); len(fence) > 1 {
		text = " " + text + " "
	}
	return fence + text + fence
}

func backticks(text string, atLeast int) string {
	run := 0
	for _, c := range []byte(text) {
		if run++; c != '`' {
			run = 0
		}
		atLeast = max(atLeast, run+1)
	}
	return strings.Repeat("`", atLeast)
}

// Some lists the first few of some names, and says how many more there are.
func Some(names []string, most int) string {
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
