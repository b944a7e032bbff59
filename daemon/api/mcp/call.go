package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"runtime/debug"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"agentd/daemon/team/board"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/wire/quote"
	"agentd/daemon/wire/tool"
)

// call is one use of a tool.
type call struct {
	*Server
	caller board.Caller
	client string     // what the calling program calls itself
	by     wire.Actor // set for a tool whose parameters embed tool.Caller
}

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

// CallTool implements tool.Backend.
func (s *Server) CallTool(ctx context.Context, req *sdk.CallToolRequest) (result *sdk.CallToolResult, _ error) {
	defer func() { // the SDK calls on a goroutine of its own, where a panic would end the daemon
		if fault := recover(); fault != nil {
			s.Log.Error("panic", "tool", req.Params.Name, "stack", string(debug.Stack()))
			result = tool.Refusal(fmt.Errorf("%v", fault))
		}
	}()
	c := &call{Server: s, caller: callerOf(ctx), client: quote.Excerpt(tool.ClientName(req.Session), 100)}
	value, err := s.open().tools[req.Params.Name](ctx, c, req.Params.Arguments) // the SDK has refused any other name
	if err != nil {
		if problem.Code(err) == "" && ctx.Err() == nil {
			s.Log.Error("a tool failed", "tool", req.Params.Name, "error", err)
		}
		return tool.Refusal(err), nil
	}
	text := wire.EncodeString(value)
	return &sdk.CallToolResult{StructuredContent: json.RawMessage(text), Content: []sdk.Content{&sdk.TextContent{Text: text}}}, nil
}
