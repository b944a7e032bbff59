package tool

import (
	"context"
	"errors"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"agentd/daemon/version"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
)

// ServerName is what agents know the server by.
const ServerName = "agentd"

// URIPrefix begins the URI of every resource.
const URIPrefix = "agentd://projects/"

// Backend answers what the protocol asks: the daemon, or a bridge to it.
type Backend interface {
	CallTool(context.Context, *sdk.CallToolRequest) (*sdk.CallToolResult, error)
	ListResources(context.Context, *sdk.ListResourcesRequest) (*sdk.ListResourcesResult, error)
	ReadResource(context.Context, *sdk.ReadResourceRequest) (*sdk.ReadResourceResult, error)
	Subscribe(context.Context, *sdk.SubscribeRequest) error
	Unsubscribe(context.Context, *sdk.UnsubscribeRequest) error
	GetPrompt(context.Context, *sdk.GetPromptRequest) (*sdk.GetPromptResult, error)
}

// Offer returns a server that lists agentd's tools, resource and prompt, and leaves the rest to a backend.
func Offer(backend Backend) *sdk.Server {
	server := sdk.NewServer(&sdk.Implementation{Name: ServerName, Version: version.Version}, &sdk.ServerOptions{
		SubscribeHandler: backend.Subscribe, UnsubscribeHandler: backend.Unsubscribe,
		Capabilities: &sdk.ServerCapabilities{
			Tools: &sdk.ToolCapabilities{}, Prompts: &sdk.PromptCapabilities{}, Resources: &sdk.ResourceCapabilities{Subscribe: true},
		},
	})
	for _, t := range All() {
		server.AddTool(t, backend.CallTool)
	}
	server.AddResourceTemplate(handoffTemplate(), backend.ReadResource)
	server.AddPrompt(resumePrompt(), backend.GetPrompt)
	server.AddReceivingMiddleware(func(next sdk.MethodHandler) sdk.MethodHandler {
		return func(ctx context.Context, method string, req sdk.Request) (sdk.Result, error) {
			list, ok := req.(*sdk.ListResourcesRequest) // each caller has its own
			if !ok {
				return next(ctx, method, req)
			}
			result, err := backend.ListResources(ctx, list)
			if err != nil {
				return nil, err
			}
			result.CacheScope = "private"
			return result, nil
		}
	})
	return server
}

func handoffTemplate() *sdk.ResourceTemplate {
	return &sdk.ResourceTemplate{
		Name: "handoff", URITemplate: URIPrefix + "{project_id}/handoff{?branch}", MIMEType: "application/json",
		Description: "What session_load_context returns. Subscribers are told of each new version.",
	}
}

func resumePrompt() *sdk.Prompt {
	return &sdk.Prompt{
		Name: "resume_session", Description: "Take up the work where the last agent left it.",
		Arguments: []*sdk.PromptArgument{
			{Name: "project", Description: "Id, path or git URL; yours by default"},
			{Name: "branch", Description: "For a branch's own handoff"},
		},
	}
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
	details := struct {
		Code    string `json:"code"`
		Message string `json:"message"`
		Data    any    `json:"data,omitempty"`
	}{refused.Code, refused.Message, refused.Data}
	text := refused.Message
	if refused.Data != nil {
		text += "\n" + wire.EncodeString(refused.Data)
	}
	return &sdk.CallToolResult{IsError: true, StructuredContent: details, Content: []sdk.Content{&sdk.TextContent{Text: text}}}
}
