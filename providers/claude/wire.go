package claude

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"
	"unicode/utf8"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"agentd/providers"
)

var (
	onePass = jsonv2.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	lenient = jsonv2.JoinOptions(onePass, jsonv1.ReportErrorsWithLegacySemantics(true))
)

// unmarshal decodes in one pass, where encoding/json would scan a long text once for each level
// that has two shapes. A field of an unexpected type costs a second pass, and only that field is lost.
func unmarshal[T any](data []byte, v *T) error {
	err := jsonv2.Unmarshal(data, v, onePass)
	if _, mistyped := errors.AsType[*jsonv2.SemanticError](err); !mistyped {
		return err
	}
	*v = *new(T)
	err = jsonv2.Unmarshal(data, v, lenient)
	if _, mistyped := errors.AsType[*jsonv1.UnmarshalTypeError](err); mistyped {
		return nil
	}
	return err
}

// line has the fields of every type of line on stdout.
type line struct {
	Type      string `json:"type"`
	Subtype   string `json:"subtype"`
	UUID      string `json:"uuid"`
	SessionID string `json:"session_id"`
	Parent    string `json:"parent_tool_use_id"`

	// assistant, user, stream_event
	Message        message     `json:"message"`
	Outcome        toolOutcome `json:"tool_use_result"`
	IsReplay       bool        `json:"isReplay"`
	IsSynthetic    bool        `json:"isSynthetic"`
	Error          string      `json:"error"`
	CommandOutcome struct {
		Kind string `json:"kind"`
	} `json:"local_command_outcome"`
	Event struct {
		Type  string    `json:"type"`
		Index int       `json:"index"`
		Usage *apiUsage `json:"usage"`
		Delta struct {
			Text     string `json:"text"`
			Thinking string `json:"thinking"`
		} `json:"delta"`
	} `json:"event"`

	// system, command_lifecycle
	Model          string   `json:"model"`
	Version        string   `json:"claude_code_version"`
	PermissionMode string   `json:"permissionMode"`
	Status         string   `json:"status"`
	State          string   `json:"state"`
	CommandUUID    string   `json:"command_uuid"`
	Content        string   `json:"content"`
	Attempt        int      `json:"attempt"`
	MaxRetries     int      `json:"max_retries"`
	ErrorStatus    int      `json:"error_status"`
	CompactError   string   `json:"compact_error"`
	PreventsTurn   bool     `json:"prevent_continuation"`
	Capabilities   []string `json:"capabilities"`
	Servers        []server `json:"mcp_servers"`
	PluginErrors   []struct {
		Plugin  string `json:"plugin"`
		Message string `json:"message"`
	} `json:"plugin_errors"`
	Compaction struct {
		Before int64 `json:"pre_tokens"`
		After  int64 `json:"post_tokens"`
	} `json:"compact_metadata"`
	Tasks []task `json:"tasks"`
	task

	result

	// control_request, control_response, control_cancel_request
	RequestID string    `json:"request_id"`
	Request   *request  `json:"request"`
	Response  *response `json:"response"`

	RateLimit *rateLimit `json:"rate_limit_info"`
}

// message is a message of the model's API.
type message struct {
	ID         string   `json:"id"`
	Model      string   `json:"model"`
	Content    content  `json:"content"`
	StopReason string   `json:"stop_reason"`
	Usage      apiUsage `json:"usage"`
}

// syntheticModel marks a reply that the CLI wrote itself.
const syntheticModel = "<synthetic>"

// content is a list of blocks, or a string that stands for one text block.
type content []block

type block struct {
	Type     string `json:"type"`
	Text     string `json:"text"`
	Thinking string `json:"thinking"`

	ID    string         `json:"id"`
	Name  string         `json:"name"`
	Input jsontext.Value `json:"input"`

	ToolUseID string  `json:"tool_use_id"`
	Content   content `json:"content"`
	IsError   bool    `json:"is_error"`
	ToolName  string  `json:"tool_name"`

	Source *struct {
		MediaType string `json:"media_type"`
		Data      string `json:"data"`
	} `json:"source"`
}

// UnmarshalJSONFrom takes either shape, and skips any other.
func (c *content) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	switch dec.PeekKind() {
	case '"':
		*c = content{{Type: "text"}}
		return jsonv2.UnmarshalDecode(dec, &(*c)[0].Text)
	case '[':
		return jsonv2.UnmarshalDecode(dec, (*[]block)(c))
	default:
		return dec.SkipValue()
	}
}

// text joins the blocks, naming those that are not text. A single text is not copied.
func (c content) text() string {
	parts := make([]string, len(c))
	for i, b := range c {
		switch {
		case b.Type == "text":
			parts[i] = b.Text
		case b.ToolName != "":
			parts[i] = b.ToolName
		default:
			parts[i] = "[" + b.Type + "]"
		}
	}
	return strings.Join(parts, "\n")
}

// toolOutcome is what is needed of a tool's structured result, which can hold whole files.
type toolOutcome struct {
	Type             string `json:"type"`
	Patch            []hunk `json:"structuredPatch"`
	BackgroundTaskID string `json:"backgroundTaskId"`
	AgentID          string `json:"agentId"`
}

// UnmarshalJSONFrom skips a result that is a string or a list.
func (o *toolOutcome) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if dec.PeekKind() != '{' {
		return dec.SkipValue()
	}
	type fields toolOutcome
	return jsonv2.UnmarshalDecode(dec, (*fields)(o))
}

// rawInput is a tool's input as an entry can carry it.
func rawInput(v jsontext.Value) json.RawMessage {
	if !utf8.Valid(v) {
		return bytes.ToValidUTF8(v, []byte("\uFFFD"))
	}
	return json.RawMessage(v)
}

func put(entry providers.Entry) providers.Put { return providers.Put{Entry: entry} }

func notice(code, text string) providers.Entry {
	return providers.Entry{Type: providers.System, Code: code, Content: text}
}

func failure(code, text string) providers.Entry {
	return providers.Entry{Type: providers.Error, Code: code, Content: text}
}
