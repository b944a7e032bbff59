package claude

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"agentd/lazy"
	"agentd/providers"
)

// Codes of entries, besides those that all providers share.
const (
	codeAgentError    = "agent_error"
	codeCommandOutput = "command_output"
	codeCompacting    = "compacting"
	codeJobEnded      = "job_ended"
	codeModeRefused   = "mode_refused"
	codeOutdated      = "agent_outdated"
)

const (
	clearedText = "The agent's context was cleared. It no longer knows the conversation above."
	loginAdvice = "Log in with `claude auth login`, or set a valid ANTHROPIC_API_KEY in agentd's env file."
)

// apiFailure describes a request that failed for good. Older CLIs give no kind, only the text.
func apiFailure(kind, text string) providers.Entry {
	mentions := func(phrase string) bool { return strings.Contains(strings.ToLower(text), phrase) }
	switch {
	case kind == "authentication_failed" || mentions("run /login") || mentions("api error: 401"):
		return failure(providers.CodeAuth, text+"\n"+loginAdvice)
	case kind == "rate_limit" || kind == "billing_error" || mentions("usage limit reached") || mentions("api error: 429"):
		return failure(providers.CodeUsageLimit, text)
	case kind == "invalid_request" || kind == "model_not_found" || providers.Refuses(statusIn(text)):
		return failure(providers.CodeRefused, text)
	default:
		return failure(codeAgentError, text)
	}
}

// statusIn returns the HTTP status that a failure's text gives, or 0.
func statusIn(text string) (status int) {
	_, _ = fmt.Sscanf(text, "API Error: %d", &status)
	return status
}

func (m *machine) tellOnce(step *providers.Step, text string) {
	if !slices.Contains(m.Told, text) {
		m.Told = append(m.Told, text)
		step.Emit(put(notice(providers.CodeMissing, text)))
	}
}

func retrying(l *line) providers.Entry {
	cause := "no connection"
	if l.ErrorStatus != 0 {
		cause = fmt.Sprintf("HTTP %d, %s", l.ErrorStatus, strings.ReplaceAll(cmp.Or(l.Error, "unknown"), "_", " "))
	}
	text := fmt.Sprintf("The model request failed (%s). Retry %d of %d.", cause, l.Attempt, l.MaxRetries)
	if l.Error == "authentication_failed" && l.Attempt == 1 {
		text += " " + loginAdvice
	}
	return notice(providers.CodeRetry, text)
}

func compacted(tokensBefore int64) providers.Entry {
	text := "The agent replaced its context with a summary."
	if tokensBefore > 0 {
		text = fmt.Sprintf("The agent replaced %d tokens of context with a summary.", tokensBefore)
	}
	return notice(providers.CodeCompacted, text)
}

var terminalStyle = lazy.Regexp("\x1b\\[[0-9;]*m")

// commandOutput unwraps what a slash command printed. It is empty if another entry says the same.
func commandOutput(text string) (output string, ok bool) {
	if !strings.HasPrefix(text, "<local-command-std") {
		return "", false
	}
	output = tagged(text, "local-command-stdout") + tagged(text, "local-command-stderr")
	output = strings.TrimSpace(terminalStyle().ReplaceAllString(output, ""))
	if strings.HasPrefix(output, "Compacted") || output == "(no content)" {
		return "", true
	}
	return output, true
}

// tagged returns what stands between <tag> and </tag>.
func tagged(text, tag string) string {
	_, rest, _ := strings.Cut(text, "<"+tag+">")
	inside, _, _ := strings.Cut(rest, "</"+tag+">")
	return inside
}
