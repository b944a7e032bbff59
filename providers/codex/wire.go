package codex

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"agentd/providers"
)

const damageShown = 2000 // bytes of a line that is not the protocol

// object is JSON on its way to Codex.
type object = map[string]any

// frame is a line from Codex: a request has ID and Method, a response ID alone, a notification Method alone.
type frame struct {
	ID     json.RawMessage `json:"id"`
	Method string          `json:"method"`
	Params json.RawMessage `json:"params"`
	Result json.RawMessage `json:"result"`
	Error  *rpcError       `json:"error"`
}

type rpcError struct {
	Message string `json:"message"`
}

// notice holds the parameters of every notification that is acted on.
type notice struct {
	ThreadID     string          `json:"threadId"`
	TurnID       string          `json:"turnId"`
	ItemID       string          `json:"itemId"`
	Delta        string          `json:"delta"`
	SummaryIndex int             `json:"summaryIndex"`
	Item         item            `json:"item"`
	Turn         turn            `json:"turn"`
	Plan         []planStep      `json:"plan"`
	TokenUsage   tokenUsage      `json:"tokenUsage"`
	RateLimits   rateLimits      `json:"rateLimits"`
	RequestID    json.RawMessage `json:"requestId"`
	Error        json.RawMessage `json:"error"` // an object for a turn, a string for an MCP server
	WillRetry    bool            `json:"willRetry"`
	Name         string          `json:"name"`
	Message      string          `json:"message"`
	Summary      string          `json:"summary"`
	ToModel      string          `json:"toModel"`
}

type turn struct {
	ID         string     `json:"id"`
	Status     string     `json:"status"`
	Error      *turnError `json:"error"`
	DurationMS int64      `json:"durationMs"`
	Items      []item     `json:"items"` // only the last message
}

// readLine decodes a line into value, or returns the damage if it is neither blank nor a JSON object.
func readLine(line []byte, value any) *providers.Damaged {
	line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF")))
	if len(line) == 0 {
		return nil
	}
	if _, broken := errors.AsType[*json.SyntaxError](json.Unmarshal(line, value)); !broken && line[0] == '{' {
		return nil
	}
	return &providers.Damaged{Text: strings.ToValidUTF8(string(line[:min(len(line), damageShown)]), "\uFFFD")}
}

// decode reads what fits. A field that another version of Codex
// gives another type is left zero, and does not cost the others.
func decode[T any](data []byte) (value T) {
	_ = json.Unmarshal(data, &value)
	return value
}

// encode is for values that were built here from JSON's own types, and so cannot fail.
func encode(value any) json.RawMessage {
	data, _ := json.Marshal(value)
	return data
}

// asciiOnly escapes the rest: Codex exits, with status 0, on a line that is torn inside a character.
func asciiOnly(data []byte) []byte {
	line := make([]byte, 0, len(data))
	for _, r := range string(data) {
		if r < utf8.RuneSelf {
			line = append(line, byte(r))
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			line = fmt.Appendf(line, `\u%04x`, unit)
		}
	}
	return line
}
