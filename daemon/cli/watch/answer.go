package watch

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"agentd/daemon/cli/app"
	"agentd/daemon/cli/client"
	"agentd/daemon/cli/render"
	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
	"agentd/providers"
)

// WaitingRequests returns a session's unanswered requests, oldest first.
func WaitingRequests(ctx context.Context, a *app.App, s wire.Session) ([]providers.Entry, error) {
	var requests []providers.Entry
	for _, index := range slices.Sorted(slices.Values(s.Approvals)) {
		request, err := a.Daemon.Entry(ctx, s.ID, index)
		if err != nil {
			return nil, err
		}
		requests = append(requests, request)
	}
	return requests, nil
}

// Answer settles a request, and returns its entry as it then is.
func Answer(ctx context.Context, a *app.App, sessionID string, request providers.Entry, reply wire.AnswerRequest) (providers.Entry, error) {
	return client.Call(ctx, a.Daemon, route.AnswerApproval, route.Answer{ID: sessionID, RequestID: request.RequestID, Body: reply})
}

// Chosen turns the numbers of options into their labels. A label, or any other text, stands for itself.
func Chosen(question providers.Question, text string) []string {
	numbers := strings.Fields(strings.ReplaceAll(text, ",", " "))
	isLabel := slices.ContainsFunc(question.Options, func(option providers.Option) bool { return option.Label == text })
	if isLabel || len(numbers) == 0 || len(numbers) > 1 && !question.MultiSelect {
		return []string{text}
	}
	var labels []string
	for _, word := range numbers {
		n, err := strconv.Atoi(word)
		if err != nil || n < 1 || n > len(question.Options) {
			return []string{text}
		}
		labels = append(labels, question.Options[n-1].Label)
	}
	return labels
}

// AnswerCommands gives the commands that answer a request from another terminal.
func AnswerCommands(s wire.Session, request providers.Entry) string {
	which := fmt.Sprint(render.ShortID(s.ID), " ", request.Index)
	approve := "agentd approve " + which + strings.Repeat(" --answer TEXT", len(request.Questions))
	return fmt.Sprintf("  %s\n  agentd deny %s --message WHY", approve, which)
}
