package notify

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"agentd/daemon/config"
	"agentd/daemon/history/usage"
	"agentd/daemon/session"
	"agentd/daemon/session/view"
	"agentd/daemon/wire/quote"
	"agentd/lazy"
	"agentd/providers"
)

const maxMessage = 500 // characters

// Notification is what a hook is given.
type Notification struct {
	ID      string    `json:"id"` // the same if it is sent again
	Event   string    `json:"event"`
	Time    time.Time `json:"time"`
	Title   string    `json:"title"`
	Message string    `json:"message"`
	Text    string    `json:"text"` // both, in the field and with the escapes that chat services expect
	URL     string    `json:"url"`

	SessionID string `json:"session_id"`
	Project   string `json:"project"`
	Branch    string `json:"branch"`
	Agent     string `json:"agent"`
}

var headlines = map[string]string{
	config.OnWaiting:     "needs you",
	config.OnFailed:      "failed",
	config.OnFinished:    "finished",
	config.OnTaskWaiting: "task needs you",
	config.OnTaskFailed:  "task failed",
	config.OnTaskDone:    "task done",
}

var (
	chatEscapes = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
	callsAll    = lazy.Regexp(`(?i)\B@(all|channel|everyone|here)\b`)
)

// forChat keeps a chat service from reading text as markup, or as a call to everyone in the room.
func forChat(text string) string {
	return callsAll().ReplaceAllString(chatEscapes.Replace(text), "@\u200b$1")
}

func (n *Notification) setText(title, message string, limit int) {
	n.Title, n.Message = quote.Line(title), quote.Excerpt(quote.Plain(message), limit)
	n.Text = forChat(strings.TrimSpace(n.Title + "\n" + n.Message))
}

// describe returns a notification without an Event if there is nothing to tell.
func (h hook) describe(ctx context.Context, e session.Event) (n Notification, err error) {
	if e.Kind == session.Deleted || e.Kind == session.Restarted {
		delete(h.failures, e.SessionID)
	}
	if !slices.Contains([]session.EventKind{session.ApprovalAsked, session.Failed, session.TurnEnded, session.TaskChanged}, e.Kind) {
		return n, nil
	}
	sess, err := h.Sessions.Get(ctx, e.SessionID)
	if err != nil || sess.Ephemeral { // nothing of it is to be kept anywhere
		return n, err
	}
	entry, err := h.Sessions.ReadEntry(ctx, sess.ID, e.Index)
	if err != nil {
		return n, err
	}
	if n.Event, n.Message, err = h.classify(ctx, e, entry); err != nil || n.Event == "" {
		return n, err
	}
	project, _ := h.Workspace.Project(ctx, sess.ProjectID) // a session may have none
	n.ID, n.Time, n.URL = fmt.Sprintf("%s-%d-%d", sess.ID, entry.Index, entry.Time.Unix()), entry.Time, h.URL+"/sessions/"+sess.ID
	n.SessionID, n.Project, n.Branch, n.Agent = sess.ID, project.Name, sess.Branch, sess.Agent
	n.setText(cmp.Or(sess.Title, sess.Branch, sess.ID)+": "+headlines[n.Event], n.Message, maxMessage)
	return n, nil
}

func (h hook) classify(ctx context.Context, e session.Event, entry providers.Entry) (event, message string, err error) {
	switch e.Kind {
	case session.ApprovalAsked:
		if entry.Type == providers.ApprovalRequest && entry.Decision == "" { // else it needs nobody any more
			event = config.OnWaiting
		}
		return event, request(entry), nil
	case session.Failed:
		h.failures[e.SessionID] = e.Index
		return config.OnFailed, entry.Content, nil
	case session.TaskChanged:
		return entry.Code, entry.Content, nil
	}
	ending, err := h.Sessions.LastTurn(ctx, e.SessionID, e.Index)
	if err != nil {
		return "", "", err
	}
	told, known := h.failures[e.SessionID]
	delete(h.failures, e.SessionID)
	if known && ending.Error.Type != "" && ending.Error.Index == told {
		return "", "", nil
	}
	event, message = ofEnding(ending)
	return event, message, nil
}

func ofEnding(e view.TurnResult) (event, message string) {
	switch {
	case e.Outcome == providers.Succeeded:
		return config.OnFinished, e.Reply
	case e.Outcome == providers.Failed:
		return config.OnFailed, e.Error.Content
	case slices.Contains(e.Notes, usage.CodeBudgetSpent):
		return config.OnWaiting, "It was interrupted, because a budget is spent."
	}
	return "", "" // whoever interrupted it knows
}

func request(e providers.Entry) string {
	switch {
	case len(e.Questions) > 0:
		return e.Questions[0].Question
	case e.Kind == providers.ApprovePlan:
		return "It proposes a plan:\n" + e.Plan
	case e.Kind == providers.ApproveCommand:
		return "It asks to run: " + e.Command
	case len(e.Changes) > 0:
		return "It asks to change " + e.Changes[0].Path
	}
	return "It asks to use " + cmp.Or(e.Tool, "a tool")
}
