package harness

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"agentd/providers"
)

// Entry is one item of a conversation, as the API shows it.
type Entry = providers.Entry

// Entries is a stretch of a conversation.
type Entries []Entry

// Where keeps the entries that match.
func (es Entries) Where(match func(Entry) bool) Entries {
	return slices.DeleteFunc(slices.Clone(es), func(e Entry) bool { return !match(e) })
}

// Of keeps the entries of these types.
func (es Entries) Of(kinds ...providers.EntryType) Entries {
	return es.Where(func(e Entry) bool { return slices.Contains(kinds, e.Type) })
}

// With keeps the entries whose content, output, input, command or plan holds text.
func (es Entries) With(text string) Entries {
	return es.Where(func(e Entry) bool {
		return strings.Contains(strings.Join(e.Chunks, "")+e.Content+e.Output+string(e.Input)+e.Command+e.Plan, text)
	})
}

// Last returns the last entry, or the zero Entry if there is none.
func (es Entries) Last() Entry {
	if len(es) == 0 {
		return Entry{}
	}
	return es[len(es)-1]
}

// Contents returns each entry's content.
func (es Entries) Contents() []string {
	contents := make([]string, len(es))
	for i, e := range es {
		contents[i] = e.Content
	}
	return contents
}

// Reply is the last thing that the main agent said.
func (es Entries) Reply() string {
	return es.Where(func(e Entry) bool { return e.Type == providers.Assistant && e.ParentID == "" }).Last().Content
}

// Outcome is how the last turn ended.
func (es Entries) Outcome() providers.Outcome { return es.Of(providers.TurnEnd).Last().Outcome }

// String shows an entry a line, for a failure's message.
func (es Entries) String() string {
	var lines strings.Builder
	for _, e := range es {
		e.Time = time.Time{}
		encoded, _ := json.Marshal(e)
		fmt.Fprintf(&lines, "\n  %.500s", strings.Replace(string(encoded), `"time":"0001-01-01T00:00:00Z",`, "", 1))
	}
	return lines.String()
}
