package quote

import (
	"strings"
	"unicode"
)

// Cleaner strips terminal control sequences from text, also when one is split between two chunks.
// Only colour codes vanish whole. Of any other sequence the printable part stays, so that nothing
// can be hidden in one, least of all in a command that the user is asked to approve.
type Cleaner struct {
	held []rune // what may yet turn out to be a colour code
}

// Clean returns the next chunk, less what it holds back.
func (c *Cleaner) Clean(text string) string {
	var out strings.Builder
	for _, r := range text {
		switch {
		case len(c.held) == 1 && r == '[', len(c.held) > 1 && strings.ContainsRune("0123456789;:?", r):
			c.held = append(c.held, r)
			continue
		case len(c.held) > 1 && (r == 'm' || r == 'K'):
			c.held = nil
			continue
		}
		out.WriteString(c.Flush())
		switch {
		case r == '\x1b':
			c.held = []rune{r}
		case r == '\n' || r == '\t' || !unicode.IsControl(r) && !reordersText(r):
			out.WriteRune(r)
		}
	}
	return out.String()
}

// Flush gives up on the sequence that is being held.
func (c *Cleaner) Flush() string {
	if len(c.held) == 0 {
		return ""
	}
	rest := string(c.held[1:])
	c.held = nil
	return rest
}

// reordersText reports whether r is a bidirectional override or isolate.
func reordersText(r rune) bool {
	return r >= '\u202a' && r <= '\u202e' || r >= '\u2066' && r <= '\u2069'
}

// Plain strips terminal control sequences from text. Newlines and tabs stay.
func Plain(text string) string {
	var c Cleaner
	return c.Clean(text) + c.Flush()
}

// Line is Plain on one line, as for a title.
func Line(text string) string { return strings.Join(strings.Fields(Plain(text)), " ") }
