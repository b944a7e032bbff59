package codex

import (
	"encoding/json"
	"fmt"
	"unicode/utf16"
	"unicode/utf8"
)

// object is JSON on its way to Codex.
type object = map[string]any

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
	Details      string          `json:"details"`
	Run          hookRun         `json:"run"`
	ToModel      string          `json:"toModel"`
}

type turn struct {
	ID         string     `json:"id"`
	Status     string     `json:"status"`
	Error      *turnError `json:"error"`
	DurationMS int64      `json:"durationMs"`
	Items      []item     `json:"items"` // only the last message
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
