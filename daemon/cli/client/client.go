// Package client is how every command talks to the daemon.
//
// A refusal comes back as a *problem.Error, a daemon that is not there as ErrNoDaemon, and
// one that went away mid-request as ErrDisconnected. A followed session loses nothing:
// the follower reconnects by itself, and fetches whatever it missed.
package client

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"syscall"
	"time"

	"agentd/daemon/wire/problem"
	"agentd/daemon/wire/route"
)

// The dialer decides where requests go, so the host only has to be one that the daemon accepts.
const apiRoot = "localhost" + route.Prefix

const maxProblemSize = 1 << 20

var (
	// ErrNoDaemon means that nothing listens, so the request had no effect.
	ErrNoDaemon = errors.New("agentd is not running; start it with `agentd start --detach`")
	// ErrDisconnected means that no answer came, so the request may or may not have taken effect.
	ErrDisconnected = errors.New("lost the connection to agentd")
)

// Dialer opens a connection to the daemon's private door, which needs no token.
type Dialer func(context.Context) (net.Conn, error)

// Unix dials the daemon's socket.
func Unix(socket string) Dialer {
	return func(ctx context.Context) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(ctx, "unix", socket)
		if errors.Is(err, syscall.ENOENT) || errors.Is(err, syscall.ECONNREFUSED) {
			return nil, ErrNoDaemon
		}
		return conn, err
	}
}

// dialError marks a failure from before anything was sent.
type dialError struct{ error }

func (d Dialer) dialContext(ctx context.Context, _, _ string) (net.Conn, error) {
	conn, err := d(ctx)
	if err != nil {
		return nil, dialError{err}
	}
	return conn, nil
}

// Client calls one daemon. It is safe for concurrent use.
type Client struct {
	dial Dialer
	http *http.Client
}

// New returns a client that connects when it is first used.
func New(dial Dialer) *Client {
	// A fresh connection costs microseconds, and never belongs to a daemon that has since restarted.
	transport := &http.Transport{DialContext: dial.dialContext, DisableKeepAlives: true, DisableCompression: true}
	return &Client{dial: dial, http: &http.Client{Transport: transport}}
}

// Do is what [Call] is built on: it sends a request to a path under /api/v1.
// A body is sent as JSON, unless it is an io.Reader.
// The caller closes the response, whose status is always a success.
func (c *Client) Do(ctx context.Context, method, path string, body any) (*http.Response, error) {
	content, isReader := body.(io.Reader)
	if body != nil && !isReader {
		encoded, err := json.Marshal(body)
		if err != nil {
			return nil, err
		}
		content = bytes.NewReader(encoded)
	}
	request, err := http.NewRequestWithContext(ctx, method, "http://"+apiRoot+path, content)
	if err != nil {
		return nil, err
	}
	if content != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	response, err := c.http.Do(request)
	if err != nil {
		return nil, transportError(ctx, err)
	}
	if response.StatusCode >= http.StatusMultipleChoices {
		defer response.Body.Close()
		return nil, refusal(response)
	}
	return response, nil
}

func transportError(ctx context.Context, err error) error {
	if deadline, ok := ctx.Deadline(); ok && !time.Now().Before(deadline) {
		<-ctx.Done() // a dial may see the deadline pass before the context's timer does
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if failed, ok := errors.AsType[dialError](err); ok {
		return failed.error
	}
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err // the address in it is not a real one
	}
	return fmt.Errorf("%w: %w", ErrDisconnected, err)
}

// refusal reads a problem document. Its Data, if any, is a json.RawMessage.
func refusal(response *http.Response) error {
	var document struct {
		Code   string          `json:"code"`
		Detail string          `json:"detail"`
		Data   json.RawMessage `json:"data"`
		Remedy *problem.Remedy `json:"remedy"`
	}
	// Anything that is not a problem document is reported by its status alone.
	_ = json.NewDecoder(io.LimitReader(response.Body, maxProblemSize)).Decode(&document)
	if document.Code == problem.UnknownRoute.Code {
		document.Detail = "the daemon is older than this command; `agentd restart` replaces it, and the agents go on"
	}
	err := problem.New(response.StatusCode, document.Code, "%s", cmp.Or(document.Detail, "agentd answered "+response.Status))
	err.Remedy = document.Remedy
	if document.Data != nil {
		return err.With(document.Data)
	}
	return err
}

// Status returns the HTTP status of the refusal in err's chain, or 0 if there is none.
func Status(err error) int {
	if refused, ok := errors.AsType[*problem.Error](err); ok {
		return refused.Status
	}
	return 0
}

// Transient reports whether err is what a restart of the daemon looks like.
func Transient(err error) bool {
	return errors.Is(err, ErrNoDaemon) || errors.Is(err, ErrDisconnected) || Status(err) == http.StatusServiceUnavailable
}
