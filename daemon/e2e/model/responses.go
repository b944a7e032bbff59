package model

import (
	"encoding/json"
	"fmt"
	"strings"
)

// responsesAPI is OpenAI's, which Codex uses.
type responsesAPI struct{}

func (responsesAPI) read(body []byte) (Request, *toolbox, error) {
	var wire struct {
		Model string
		Input []struct {
			Type, Role string
			Content    content
		}
	}
	if err := json.Unmarshal(body, &wire); err != nil {
		return Request{}, nil, fmt.Errorf("not a Responses request: %w", err)
	}
	request := Request{Model: wire.Model}
	inRound := false // parallel calls are answered by adjacent items
	for _, item := range wire.Input {
		isResult := strings.HasSuffix(item.Type, "_output")
		if isResult && !inRound {
			request.Rounds++
		}
		inRound = isResult
		if item.Role == "user" || item.Type == "agent_message" {
			request.hear(item.Content)
		}
	}
	return request, codexTools(wire.Model), nil
}

func (api responsesAPI) answer(out *response, _ Request, parts []part) {
	reply := object{"id": newID("resp")}
	out.event("response.created", object{"response": reply})
	for _, p := range parts {
		switch {
		case p.isCall():
			api.calls(out, p)
		case p.thinking:
			api.reasoning(out, p)
		default:
			api.message(out, p)
		}
	}
	reply["usage"] = object{
		"input_tokens":          InputTokens + CacheReadTokens,
		"input_tokens_details":  object{"cached_tokens": CacheReadTokens},
		"output_tokens":         OutputTokens,
		"output_tokens_details": object{"reasoning_tokens": 0},
		"total_tokens":          InputTokens + CacheReadTokens + OutputTokens,
	}
	out.event("response.completed", object{"response": reply})
}

func (responsesAPI) message(out *response, p part) {
	item := object{"type": "message", "id": newID("msg"), "role": "assistant", "content": []any{}}
	out.event("response.output_item.added", object{"item": item})
	out.pace(p, func(text string) {
		out.event("response.output_text.delta", object{"item_id": item["id"], "delta": text})
	})
	item["content"] = []any{object{"type": "output_text", "text": p.text()}}
	out.event("response.output_item.done", object{"item": item})
}

func (responsesAPI) reasoning(out *response, p part) {
	item := object{"type": "reasoning", "id": newID("rs"), "summary": []any{}}
	out.event("response.output_item.added", object{"item": item})
	out.event("response.reasoning_summary_part.added", object{"item_id": item["id"], "summary_index": 0})
	out.event("response.reasoning_summary_text.delta", object{"item_id": item["id"], "summary_index": 0, "delta": p.text()})
	item["summary"] = []any{object{"type": "summary_text", "text": p.text()}}
	out.event("response.output_item.done", object{"item": item})
}

func (responsesAPI) calls(out *response, p part) {
	for _, input := range p.inputs {
		item := object{"call_id": newID("call"), "name": p.tool}
		if namespace, name, ok := strings.Cut(p.tool, "."); ok {
			item["namespace"], item["name"] = namespace, name
		}
		if text, ok := input.(string); ok {
			item["type"], item["input"] = "custom_tool_call", text
		} else {
			item["type"], item["arguments"] = "function_call", encode(input)
		}
		out.event("response.output_item.done", object{"item": item})
	}
}
