package bridge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"agentd/daemon/cli/client"
	"agentd/daemon/version"
	"agentd/daemon/wire/problem"
)

// endpoint only has to name a host that the daemon accepts: the dialer decides where requests go.
const endpoint = "http://localhost/mcp"

func httpClient(dial client.Dialer, token string) *http.Client {
	return &http.Client{Transport: bearer{token, &http.Transport{
		DialContext:       func(ctx context.Context, _, _ string) (net.Conn, error) { return dial(ctx) },
		DisableKeepAlives: true, DisableCompression: true,
	}}}
}

// bearer sends the token, and keeps the daemon's refusal of it, which the SDK would reduce to a status.
type bearer struct {
	token string
	next  http.RoundTripper
}

func (b bearer) RoundTrip(req *http.Request) (*http.Response, error) {
	if b.token != "" {
		req = req.Clone(req.Context())
		req.Header.Set("Authorization", "Bearer "+b.token)
	}
	response, err := b.next.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	switch response.StatusCode {
	case http.StatusUnauthorized:
		err = problem.InvalidToken.New("the token is wrong or was revoked; ask the user for one from `agentd token create`")
	case http.StatusRequestEntityTooLarge:
		err = problem.TooLarge.New("the arguments are far too long; no text may have more than 1 MiB")
	default:
		return response, nil
	}
	response.Body.Close()
	return nil, err
}

// connect opens a session in the name of the agent's own client. An empty protocol is the newest.
func (b *bridge) connect(ctx context.Context, name, protocol string, options *sdk.ClientOptions) (*sdk.ClientSession, error) {
	session, err := sdk.NewClient(&sdk.Implementation{Name: cmp.Or(name, "agentd mcp"), Version: version.Version}, options).Connect(ctx,
		&sdk.StreamableClientTransport{Endpoint: endpoint, HTTPClient: b.http, MaxRetries: -1},
		&sdk.ClientSessionOptions{ProtocolVersion: protocol})
	return session, classify(err)
}

// classify sorts the SDK's errors into the daemon's refusals, ErrNoDaemon and ErrDisconnected.
func classify(err error) error {
	if refusal, ok := errors.AsType[*problem.Error](err); ok {
		return refusal
	}
	if answer, ok := errors.AsType[*jsonrpc.Error](err); ok && (answer.Code == jsonrpc.CodeInvalidParams || answer.Code == jsonrpc.CodeInternalError) {
		return answer
	}
	switch {
	case err == nil:
		return nil
	case errors.Is(err, client.ErrNoDaemon):
		return client.ErrNoDaemon
	}
	return fmt.Errorf("%w: %s", client.ErrDisconnected, err.Error())
}
