package entrylog

import (
	"bytes"
	"encoding/json"
	"errors"
	"runtime/debug"
	"slices"
	"strings"
	"unicode/utf8"

	jsonv1 "github.com/go-json-experiment/json/v1"

	"agentd/daemon/wire"
	"agentd/providers"
	"agentd/store"
	"agentd/xslices"
)

// fieldLimit is where lists and streams cut a field of an entry.
const fieldLimit = 64 << 10

// hugeEntry is the size from which an entry's copies outweigh the rest of the daemon's memory.
const hugeEntry = 8 << 20

// wireEntry spells out the fields that a type of entry always has, even when they are empty.
type wireEntry struct {
	*providers.Entry
	Content    *string            `json:"content,omitempty"`
	Images     *[]providers.Image `json:"images,omitempty"`
	Output     *string            `json:"output,omitempty"`
	IsError    *bool              `json:"is_error,omitempty"`
	DurationMS *int64             `json:"duration_ms,omitempty"`
}

func encodeEntry(e providers.Entry, growing bool) []byte {
	full := wireEntry{Entry: &e}
	switch e.Type {
	case providers.User:
		if e.Images == nil {
			e.Images = []providers.Image{}
		}
		full.Content, full.Images = &e.Content, &e.Images
	case providers.Assistant, providers.Thinking, providers.System, providers.Error:
		full.Content = &e.Content
	case providers.ToolResult:
		full.Output, full.IsError = &e.Output, &e.IsError
	case providers.TurnEnd:
		full.DurationMS = &e.DurationMS
	case providers.ToolUse, providers.ApprovalRequest:
	}
	if growing {
		full.Content, full.Output = nil, nil
	}
	if size := len(e.Content) + len(e.Input) + len(e.Output); size > hugeEntry {
		debug.FreeOSMemory() // or the line that it came in would be a third copy
		return wire.EncodeLarge(full, size)
	}
	return wire.Encode(full)
}

// validInput makes an agent's JSON safe to embed: a browser drops a socket that carries invalid UTF-8.
func validInput(e providers.Entry) json.RawMessage {
	switch {
	case len(e.Input) == 0 && e.Type == providers.ToolUse:
		return json.RawMessage("{}")
	case len(e.Input) == 0:
		return nil
	case !jsonv1.Valid(e.Input):
		return wire.Encode(string(e.Input))
	case !utf8.Valid(e.Input):
		return bytes.ToValidUTF8(e.Input, []byte("\uFFFD"))
	}
	return e.Input
}

// cutEntry returns the entry as lists and streams carry it, with Truncated set if that is not all of it.
func cutEntry(e providers.Entry) providers.Entry {
	e.Truncated = false
	for _, field := range []*string{&e.Content, &e.Output, &e.Command, &e.Plan, &e.Reason, &e.Summary, &e.Message} {
		if len(*field) > fieldLimit {
			*field, e.Truncated = Prefix(*field, fieldLimit), true
		}
	}
	if len(e.Input) > fieldLimit {
		e.Input, e.Truncated = cutJSON(e.Input), true
	}
	room := fieldLimit
	e.Changes = slices.Clone(e.Changes)
	for i, change := range e.Changes {
		if len(change.Diff) > room {
			e.Changes[i].Diff, e.Truncated = Prefix(change.Diff, room), true
		}
		room -= len(e.Changes[i].Diff)
	}
	room = fieldLimit
	e.Images = slices.Clone(e.Images)
	for i, image := range e.Images {
		room -= len(image.Data)
		if room < 0 {
			e.Images[i].Data, e.Truncated = "", true
		}
	}
	return e
}

// cutJSON shortens the strings and lists inside a value, so that it keeps its shape.
func cutJSON(whole json.RawMessage) json.RawMessage {
	var value any
	if wire.Decode(whole, &value) == nil {
		for limit := fieldLimit - 1024; limit > 0; limit /= 4 {
			value = shorten(value, limit)
			if cut := wire.Encode(value); len(cut) <= fieldLimit {
				return cut
			}
		}
	}
	return json.RawMessage("{}")
}

func shorten(value any, limit int) any {
	switch v := value.(type) {
	case string:
		return Prefix(v, limit)
	case []any:
		return xslices.Map(v[:min(len(v), limit)], func(item any) any { return shorten(item, limit) })
	case map[string]any:
		for key := range v {
			v[key] = shorten(v[key], limit)
		}
	}
	return value
}

// Prefix returns at most limit bytes of text, and no part of a character.
func Prefix(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for limit > 0 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return text[:limit]
}

// Headline returns the start of the first line that has text, as a string of its own.
func Headline(text string, limit int) string {
	line, _, _ := strings.Cut(strings.TrimSpace(Prefix(text, 4096)), "\n")
	line = strings.TrimSpace(line)
	if len(line) <= limit {
		return strings.Clone(line)
	}
	line = Prefix(line, limit)
	if space := strings.LastIndexByte(line, ' '); space > limit/2 {
		line = line[:space]
	}
	return line + "…"
}

// Whole undoes the cut of a row.
func Whole(tx *store.Tx, id string, row store.Entry) ([]byte, error) {
	if !bytes.Contains(row.Data, []byte(`"truncated":true`)) {
		return row.Data, nil
	}
	var cut providers.Entry
	if err := wire.Decode(row.Data, &cut); err != nil || !cut.Truncated {
		return row.Data, err
	}
	if row.Phase == store.Growing {
		chunks, err := tx.Chunks(id, row.Index)
		cut.Truncated, cut.Chunks = false, make([]string, len(chunks))
		for i, chunk := range chunks {
			err = errors.Join(err, wire.Decode(chunk, &cut.Chunks[i]))
		}
		return encodeEntry(cut, true), err
	}
	whole, err := tx.WholeEntry(id, row.Index)
	if err == nil && cut.Undone { // a rewind marks only the row
		whole = append(whole[:len(whole)-1], `,"undone":true}`...)
	}
	return whole, err
}
