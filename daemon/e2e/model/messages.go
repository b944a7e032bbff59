package model

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
)

// messagesAPI is Anthropic's, which Claude Code and OpenCode use.
type messagesAPI struct{}

type block struct {
	Type, Text string
	Task       string `json:"encrypted_content"` // what Codex hands a sub-agent; here it is plain text
}

// content is a list of blocks, or a bare string that stands for one.
type content []block

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		*c = content{{Type: "text"}}
		return json.Unmarshal(data, &(*c)[0].Text)
	}
	return json.Unmarshal(data, (*[]block)(c))
}

// jobEnded is the news with which Claude Code starts a turn by itself. It counts as a prompt.
var jobEnded = regexp.MustCompile(`(?s)<task-notification>.*<summary>(.*)</summary>`)

// hear takes in a user-role message; the newest typed text becomes the prompt.
func (r *Request) hear(message content) {
	for _, b := range message {
		if b.Type == "image" || b.Type == "input_image" {
			r.Images++
		}
		if prompt := typed(b.Text + b.Task); prompt != "" {
			r.Prompt, r.Rounds = prompt, 0
		}
	}
}

func (messagesAPI) read(body []byte) (Request, *toolbox, error) {
	type tool struct{ Name string }
	var wire struct {
		Model    string
		Tools    []tool
		Messages []struct {
			Role    string
			Content content
		}
	}
	if err := json.Unmarshal(body, &wire); err != nil {
		return Request{}, nil, fmt.Errorf("not a Messages request: %w", err)
	}
	request := Request{Model: wire.Model}
	for _, message := range wire.Messages {
		if message.Role != "user" {
			continue
		}
		if slices.ContainsFunc(message.Content, func(b block) bool { return b.Type == "tool_result" }) {
			request.Rounds++
		} else if news := jobEnded.FindStringSubmatch(fmt.Sprint(message.Content)); news != nil {
			request.Prompt, request.Rounds = news[1], 0
		}
		request.hear(message.Content)
	}
	switch {
	case len(wire.Tools) == 0:
		return request, nil, nil
	case slices.Contains(wire.Tools, tool{"read"}):
		return request, openCodeTools(), nil
	}
	return request, claudeTools(), nil
}

func (api messagesAPI) answer(out *response, request Request, parts []part) {
	stop := "end_turn"
	if parts[len(parts)-1].isCall() {
		stop = "tool_use"
	}
	usage := object{
		"input_tokens": InputTokens, "output_tokens": OutputTokens,
		"cache_read_input_tokens": CacheReadTokens, "cache_creation_input_tokens": 0,
	}
	message := object{"id": newID("msg"), "type": "message", "role": "assistant", "model": request.Model, "usage": usage}

	var mode struct{ Stream bool }
	if json.Unmarshal([]byte(request.Body), &mode) == nil && !mode.Stream {
		message["content"], message["stop_reason"] = api.whole(parts), stop
		writeJSON(out.w, http.StatusOK, message)
		return
	}

	usage["output_tokens"] = 1 // as the real API does, it opens with a count that is not final
	message["content"], message["stop_reason"] = []any{}, nil
	out.event("message_start", object{"message": message})
	index := 0
	for _, p := range parts {
		index = api.stream(out, p, index)
	}
	usage["output_tokens"] = OutputTokens
	if advisor := parts[len(parts)-1].advisor; advisor != "" {
		own := maps.Clone(usage)
		own["type"] = "message"
		usage["iterations"] = []object{own, {
			"type": "advisor_message", "model": advisor,
			"input_tokens": 0, "output_tokens": AdvisorTokens, "cache_read_input_tokens": 0, "cache_creation_input_tokens": 0,
		}}
	}
	out.event("message_delta", object{"delta": object{"stop_reason": stop, "stop_sequence": nil}, "usage": usage})
	out.event("message_stop", object{})
}

const signature = "c2NyaXB0ZWQ="

// stream sends a part as blocks numbered from index, and returns the next number.
func (messagesAPI) stream(out *response, p part, index int) int {
	start := func(b object) { out.event("content_block_start", object{"index": index, "content_block": b}) }
	delta := func(kind, field, text string) {
		out.event("content_block_delta", object{"index": index, "delta": object{"type": kind, field: text}})
	}
	stop := func() {
		out.event("content_block_stop", object{"index": index})
		index++
	}
	switch {
	case p.isCall():
		for _, input := range p.inputs {
			start(object{"type": "tool_use", "id": newID("toolu"), "name": p.tool, "input": object{}})
			delta("input_json_delta", "partial_json", encode(input))
			stop()
		}
	case p.thinking:
		start(object{"type": "thinking", "thinking": "", "signature": ""})
		delta("thinking_delta", "thinking", p.text())
		delta("signature_delta", "signature", signature)
		stop()
	default:
		start(object{"type": "text", "text": ""})
		out.pace(p, func(text string) { delta("text_delta", "text", text) })
		stop()
	}
	return index
}

func (messagesAPI) whole(parts []part) []object {
	var blocks []object
	for _, p := range parts {
		switch {
		case p.isCall():
			for _, input := range p.inputs {
				blocks = append(blocks, object{"type": "tool_use", "id": newID("toolu"), "name": p.tool, "input": input})
			}
		case p.thinking:
			blocks = append(blocks, object{"type": "thinking", "thinking": p.text(), "signature": signature})
		default:
			blocks = append(blocks, object{"type": "text", "text": p.text()})
		}
	}
	return blocks
}
