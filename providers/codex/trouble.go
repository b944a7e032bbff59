package codex

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"agentd/providers"
	"agentd/providers/internal/wire"
)

const howToLogIn = "Run `codex login` on the machine that agentd runs on (add --device-auth if it has no browser, or --with-api-key), then send the message again."

type turnError struct {
	Message, AdditionalDetails string
	CodexErrorInfo             json.RawMessage // a name, or an object under a name
}

// code says whether the user can do something about the error.
func (e turnError) code() string {
	info := bytes.ToLower(bytes.ReplaceAll(e.CodexErrorInfo, []byte("_"), nil)) // a rollout has it in snake case
	name, status := wire.Decode[string](info), 0
	for _, detail := range wire.Decode[map[string]struct{ HTTPStatusCode int }](info) {
		status = detail.HTTPStatusCode
	}
	switch {
	case name == "unauthorized" || status == http.StatusUnauthorized:
		return providers.CodeAuth
	case name == "usagelimitexceeded" || name == "ratelimitexceeded" || status == http.StatusTooManyRequests:
		return providers.CodeUsageLimit
	case name == "badrequest" || name == "contextwindowexceeded" || providers.Refuses(status),
		name == "other" && json.Valid([]byte(e.Message)): // an HTTP 400, which is told by its body alone
		return providers.CodeRefused
	}
	return ""
}

func (e turnError) entry() providers.Entry {
	// The body of a refused request is passed on as it came.
	text := cmp.Or(wire.Decode[struct{ Error wire.Error }]([]byte(e.Message)).Error.Message, e.Message, "Codex gave no reason for failing.")
	if e.AdditionalDetails != "" {
		text += " (" + e.AdditionalDetails + ")"
	}
	if e.code() == providers.CodeAuth {
		text += "\nThe login or key was not accepted. " + howToLogIn
	}
	return providers.Entry{Type: providers.Error, Code: e.code(), Content: text}
}

// failed shows an error once, although the end of the turn repeats it, and a run of retries by its first.
func (m *machine) failed(t *thread, e turnError, willRetry bool) {
	entry := e.entry()
	trouble := entry.Content
	if willRetry {
		entry.Type, entry.Code, trouble = providers.System, providers.CodeRetry, providers.CodeRetry+string(e.CodexErrorInfo)
		m.fold(t) // the reply starts over
	}
	if trouble != t.Trouble {
		t.Trouble = trouble
		m.put(t, entry)
	}
}

// warning returns what the user should read of a warning, if anything.
func warning(n notice) string {
	if reason := wire.Decode[string](n.Error); reason != "" {
		return fmt.Sprintf("The MCP server %s did not start: %s", n.Name, reason)
	}
	// The bundled sandbox works, and agentd has its own entry, with its own advice, about trust.
	if strings.Contains(n.Summary, "bundled bubblewrap") || strings.Contains(n.Summary, "trusted") {
		return ""
	}
	return strings.TrimSpace(cmp.Or(n.Message, n.Summary) + "\n" + n.Details)
}

type hookRun struct {
	ID, Source, EventName, Status string
	Entries                       []struct{ Kind, Text string }
}

// report is what the user should read of a hook's run: why it blocked or failed, and its warnings.
func (h hookRun) report() string {
	var said []string
	for _, entry := range h.Entries {
		if entry.Kind != "context" { // that is for the model
			said = append(said, entry.Text)
		}
	}
	if len(said) == 0 && h.Status == "completed" {
		return ""
	}
	return strings.TrimSpace(fmt.Sprintf("Hook %s: %s. %s", h.EventName, h.Status, strings.Join(said, "\n")))
}

func (m *machine) hookRan(h hookRun) {
	if h.EventName == "userPromptSubmit" && (h.Status == "blocked" || h.Status == "stopped") {
		m.Emit(providers.Put{Entry: providers.Entry{Type: providers.Error, Code: providers.CodeBlocked, Content: h.report()}})
		return
	}
	m.note(h.report())
}
