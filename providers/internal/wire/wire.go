// Package wire reads and writes the lines of JSON that agents speak.
// It forgives what another version of an agent may do differently.
package wire

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"

	"agentd/providers"
)

const damageShown = 2000 // bytes of a line that is not the protocol

// Frame is a JSON-RPC message: a request has ID and Method, a response ID alone, a notification Method alone.
type Frame struct {
	ID     json.RawMessage `json:"id"`
	Method string          `json:"method"`
	Params json.RawMessage `json:"params"`
	Result json.RawMessage `json:"result"`
	Error  *Error          `json:"error"`
}

// Error is why a request failed.
type Error struct {
	Code    int             `json:"code"`
	Message string          `json:"message"`
	Data    json.RawMessage `json:"data"`
}

// Empty reports whether the frame is none of the three.
func (f Frame) Empty() bool { return f.Method == "" && f.Result == nil && f.Error == nil }

// Peer is the part of a machine that every agent with JSON-RPC needs.
type Peer struct {
	Spoke bool `json:"spoke,omitempty"`

	providers.Step `json:"-"` // what the present line or command has led to
}

// Read decodes a line, or reports it as damage. The first message shows that the agent is ready.
func (p *Peer) Read(line []byte) (f Frame, ok bool) {
	if damage := ReadLine(line, &f); damage != nil {
		p.Emit(*damage)
		return f, false
	}
	if !p.Spoke && !f.Empty() {
		p.Spoke = true
		p.Emit(providers.Ready{})
	}
	return f, true
}

// Flush hands the step over, and begins the next.
func (p *Peer) Flush() providers.Step {
	step := p.Step
	p.Step = providers.Step{}
	return step
}

// ReadLine fills value with what fits, or returns the damage if the line is not a JSON object. A blank line is neither.
func ReadLine(line []byte, value any) *providers.Damaged {
	line = bytes.TrimSpace(line)
	if len(line) == 0 {
		return nil
	}
	if _, broken := errors.AsType[*json.SyntaxError](json.Unmarshal(line, value)); broken || line[0] != '{' {
		return new(Damage(line))
	}
	return nil
}

// Damage quotes the start of a line that is not the protocol.
func Damage(line []byte) providers.Damaged {
	line = bytes.TrimSpace(line)
	return providers.Damaged{Text: strings.ToValidUTF8(string(line[:min(len(line), damageShown)]), "\uFFFD")}
}

// Decode reads what fits. A field of another type than expected is left zero, and does not cost the others.
func Decode[T any](data []byte) (value T) {
	_ = json.Unmarshal(data, &value)
	return value
}

// Encode is for values built from strings, numbers and JSON that was parsed before, and so cannot fail.
func Encode(value any) json.RawMessage {
	data, _ := json.Marshal(value)
	return data
}
