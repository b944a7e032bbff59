package harness

import (
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// Token makes a token that is limited to the project.
func (p *Project) Token() string {
	p.d.T.Helper()
	return strings.TrimSpace(p.Run("token", "create").OK().Stdout)
}

// Outsider is an agent that agentd does not run, connected over MCP.
type Outsider struct {
	*sdk.ClientSession
	WorkerID, Persona string // set by Join

	t testing.TB
}

type bearer string

func (b bearer) RoundTrip(req *http.Request) (*http.Response, error) {
	req = req.Clone(req.Context())
	req.Header.Set("Authorization", "Bearer "+string(b))
	return http.DefaultTransport.RoundTrip(req)
}

// Outsider connects to /mcp with a token, in the newest version of the protocol.
func (d *Daemon) Outsider(token string) *Outsider {
	d.T.Helper()
	return d.OutsiderOn(&sdk.StreamableClientTransport{Endpoint: d.URL + "/mcp", HTTPClient: &http.Client{Transport: bearer(token)}}, nil)
}

// OutsiderOn connects over any transport, until the test ends.
func (d *Daemon) OutsiderOn(transport sdk.Transport, options *sdk.ClientOptions) *Outsider {
	d.T.Helper()
	session, err := sdk.NewClient(&sdk.Implementation{Name: "outsider", Version: "1"}, options).Connect(d.T.Context(), transport, nil)
	Must(d.T, err)
	d.T.Cleanup(func() { session.Close() })
	return &Outsider{ClientSession: session, t: d.T}
}

// Join starts a work session, whose worker_id goes with every later call.
func (o *Outsider) Join() *Outsider {
	o.t.Helper()
	joined := o.Call("start_work_session", nil).OK()
	o.WorkerID, o.Persona = joined.Get("worker_id"), joined.Get("persona")
	return o
}

// Call uses a tool. It may be called from any goroutine: a failure of the protocol comes back as the result's.
func (o *Outsider) Call(tool string, arguments Fields) ToolResult {
	all := Fields{}
	if o.WorkerID != "" {
		all["worker_id"] = o.WorkerID
	}
	maps.Copy(all, arguments)
	ctx, cancel := context.WithTimeout(o.t.Context(), Patience())
	defer cancel()
	result, err := o.CallTool(ctx, &sdk.CallToolParams{Name: tool, Arguments: all})
	if err != nil {
		return ToolResult{t: o.t, tool: tool, Failed: true, Text: err.Error()}
	}
	return ToolResult{t: o.t, tool: tool, Failed: result.IsError, Text: result.Content[0].(*sdk.TextContent).Text, value: result.StructuredContent}
}

// ToolResult is what a tool answered.
type ToolResult struct {
	Failed bool
	Text   string

	t     testing.TB
	tool  string
	value any
}

// OK requires success, and that the text holds every one of words.
func (r ToolResult) OK(words ...string) ToolResult {
	r.t.Helper()
	r.require(!r.Failed, "success", words)
	return r
}

// Refused requires a tool error with this code, whose text holds every one of words.
func (r ToolResult) Refused(code string, words ...string) ToolResult {
	r.t.Helper()
	r.require(r.Failed && r.Get("code") == code, "the refusal "+code, words)
	return r
}

func (r ToolResult) require(met bool, what string, words []string) {
	r.t.Helper()
	if !met || slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(r.Text, word) }) {
		r.t.Fatalf("%s: want %s with %q, got %.2000s", r.tool, what, words, r.Get(""))
	}
}

// Get returns what is at a path such as "items.0.id" in the structured content: a string as it is,
// and anything else as JSON. A * goes into every item of a list.
func (r ToolResult) Get(path string) string {
	if r.value == nil {
		return r.Text
	}
	found := dig(r.value, strings.FieldsFunc(path, func(c rune) bool { return c == '.' }))
	if text, ok := found.(string); ok {
		return text
	}
	encoded, _ := json.Marshal(found) // it came from JSON
	return string(encoded)
}

func dig(value any, path []string) any {
	if len(path) == 0 {
		return value
	}
	switch value := value.(type) {
	case Fields:
		return dig(value[path[0]], path[1:])
	case []any:
		all := []any{}
		for i, item := range value {
			if path[0] == strconv.Itoa(i) {
				return dig(item, path[1:])
			}
			all = append(all, dig(item, path[1:]))
		}
		if path[0] == "*" {
			return all
		}
	}
	return nil
}
