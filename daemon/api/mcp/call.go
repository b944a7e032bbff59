package mcp

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime/debug"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"agentd/daemon/team/board"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/wire/quote"
)

// call is one use of a tool.
type call struct {
	*Server
	caller board.Caller
	client string     // what the calling program calls itself
	by     wire.Actor // set for a tool whose parameters embed who
}

// who makes a tool act in a project, as a worker if there is one.
type who struct {
	WorkerID string `json:"worker_id,omitempty"`
}

func (w who) workerID() string { return w.WorkerID }

// identify counts every call of a worker as a heartbeat. A caller that is no worker is limited to its token's project.
func (c *call) identify(ctx context.Context, workerID string) error {
	c.by = wire.Actor{Kind: wire.ByAgent, Name: cmp.Or(c.client, "an outside agent"), ProjectID: c.caller.ProjectID}
	if c.caller.ProjectID != "" {
		if _, err := c.Board.FindProject(ctx, c.caller, ""); err != nil {
			return err // the user has removed it
		}
	}
	if workerID == "" && c.caller.SessionID == "" {
		return nil
	}
	w, err := c.Board.Heartbeat(ctx, c.caller, workerID, nil)
	c.by = w.Actor()
	return err
}

// project returns the id of the project that is named, or else of the worker's or the token's.
func (c *call) project(ctx context.Context, name string) (string, error) {
	p, err := c.Board.FindProject(ctx, c.caller, cmp.Or(name, c.by.ProjectID))
	return p.ID, err
}

// CallTool implements Backend.
func (s *Server) CallTool(ctx context.Context, req *sdk.CallToolRequest) (result *sdk.CallToolResult, _ error) {
	defer func() { // the SDK calls on a goroutine of its own, where a panic would end the daemon
		if fault := recover(); fault != nil {
			s.Log.Error("panic", "tool", req.Params.Name, "stack", string(debug.Stack()))
			result = Refusal(fmt.Errorf("%v", fault))
		}
	}()
	t, _ := toolNamed(req.Params.Name) // the SDK has refused any other name
	c := &call{Server: s, caller: callerOf(ctx), client: quote.Excerpt(ClientName(req.Session), 100)}
	value, err := t.run(ctx, c, req.Params.Arguments)
	if err != nil {
		if problem.Code(err) == "" && ctx.Err() == nil {
			s.Log.Error("a tool failed", "tool", t.Name, "error", err)
		}
		return Refusal(err), nil
	}
	text := encode(value)
	return &sdk.CallToolResult{StructuredContent: json.RawMessage(text), Content: []sdk.Content{&sdk.TextContent{Text: text}}}, nil
}

// ClientName is what the program at the other end calls itself, or "".
func ClientName(session *sdk.ServerSession) string {
	if params := session.InitializeParams(); params != nil && params.ClientInfo != nil {
		return params.ClientInfo.Name
	}
	return ""
}

// Refusal is a tool error that says what to do.
func Refusal(err error) *sdk.CallToolResult {
	refused, ok := errors.AsType[*problem.Error](err)
	if !ok {
		refused = problem.Internal.New("agentd could not do this: %v; try again, and tell the user if it lasts", err)
	}
	text, details := refused.Message, object{"code": refused.Code, "message": refused.Message}
	if refused.Data != nil {
		text, details["data"] = text+"\n"+encode(refused.Data), refused.Data
	}
	return &sdk.CallToolResult{IsError: true, StructuredContent: details, Content: []sdk.Content{&sdk.TextContent{Text: text}}}
}

type object = map[string]any

// encode leaves <, > and & as they are, since a model reads the result.
func encode(value any) string {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // results are plain data
	return string(bytes.TrimSpace(text.Bytes()))
}
