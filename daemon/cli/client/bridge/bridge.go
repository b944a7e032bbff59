// Package bridge is `agentd mcp`: an MCP server on stdio that has the daemon do the work.
//
// It lists the tools itself, so an agent can start while the daemon is down. A call waits for a
// daemon that restarts, and is repeated only if that cannot do a thing twice. Subscriptions are renewed.
package bridge

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"agentd/daemon/cli/client"
	"agentd/daemon/wire/problem"
	"agentd/daemon/wire/tool"
)

// patience is how long a call waits for the daemon. Many clients give up after a minute, and would not hear why.
const patience = 50 * time.Second

type bridge struct {
	http   *http.Client
	server *sdk.Server
	life   context.Context

	mu            sync.Mutex
	subscriptions map[string]context.CancelFunc // by URI
}

// Run serves on stdin and stdout until the client leaves. Without a token it acts as the user.
func Run(ctx context.Context, dial client.Dialer, token string) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	b := &bridge{http: httpClient(dial, token), life: ctx, subscriptions: map[string]context.CancelFunc{}}
	b.server = tool.Offer(b)
	return b.server.Run(ctx, &sdk.StdioTransport{})
}

// forward makes one call, on a connection of its own so that none outlives its daemon.
func forward[T any](ctx context.Context, b *bridge, from *sdk.ServerSession, repeatable bool, call func(*sdk.ClientSession) (T, error)) (T, error) {
	return client.Retry(ctx, patience, func() (result T, err error) {
		daemon, err := b.connect(ctx, tool.ClientName(from), "", nil)
		if err != nil {
			return result, err
		}
		defer daemon.Close()
		result, err = call(daemon)
		if err = classify(err); errors.Is(err, client.ErrDisconnected) && !repeatable {
			err = problem.Interrupted.New("agentd went away during this call, which may or may not have taken effect; look before you repeat it")
		}
		return result, err
	})
}

func (b *bridge) CallTool(ctx context.Context, req *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
	params := &sdk.CallToolParams{Name: req.Params.Name}
	if len(req.Params.Arguments) > 0 {
		params.Arguments = req.Params.Arguments
	}
	result, err := forward(ctx, b, req.Session, tool.Repeatable(params.Name), func(daemon *sdk.ClientSession) (*sdk.CallToolResult, error) {
		return daemon.CallTool(ctx, params)
	})
	if client.Transient(err) {
		err = problem.NoDaemon.New("agentd is not running; go on without it, and tell the user, who can run `agentd start --detach`")
	}
	if err != nil {
		return tool.Refusal(err), nil
	}
	return &sdk.CallToolResult{Content: result.Content, StructuredContent: result.StructuredContent, IsError: result.IsError}, nil
}

func (b *bridge) ListResources(ctx context.Context, req *sdk.ListResourcesRequest) (*sdk.ListResourcesResult, error) {
	return forward(ctx, b, req.Session, true, func(daemon *sdk.ClientSession) (*sdk.ListResourcesResult, error) {
		return daemon.ListResources(ctx, &sdk.ListResourcesParams{})
	})
}

func (b *bridge) ReadResource(ctx context.Context, req *sdk.ReadResourceRequest) (*sdk.ReadResourceResult, error) {
	return forward(ctx, b, req.Session, true, func(daemon *sdk.ClientSession) (*sdk.ReadResourceResult, error) {
		return daemon.ReadResource(ctx, &sdk.ReadResourceParams{URI: req.Params.URI})
	})
}

func (b *bridge) GetPrompt(ctx context.Context, req *sdk.GetPromptRequest) (*sdk.GetPromptResult, error) {
	return forward(ctx, b, req.Session, true, func(daemon *sdk.ClientSession) (*sdk.GetPromptResult, error) {
		return daemon.GetPrompt(ctx, &sdk.GetPromptParams{Name: req.Params.Name, Arguments: req.Params.Arguments})
	})
}
