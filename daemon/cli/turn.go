package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"agentd/daemon/cli/client"
	"agentd/daemon/wire"
	"agentd/providers"
)

// errInterrupted is what a shell reports for Ctrl-C, so that `agentd run … && …` does not go on.
const errInterrupted exitError = 130

// turnResult is what run, wait and send --wait print with --json.
type turnResult struct {
	wire.Session
	MessageID string            `json:"message_id,omitempty"`
	Outcome   providers.Outcome `json:"outcome,omitempty"`
	Reply     string            `json:"reply"`
	Error     string            `json:"error,omitempty"`
}

// turn finds the end of the turn that one message began, or with no message the end of all work.
type turn struct {
	result turnResult
	begun  bool // the message is in the conversation
	ended  bool
	// A plan can be proposed as its turn ends. If the user is there to accept it, the work that follows belongs to the turn.
	followsPlan bool
	planned     bool
}

// observe reports whether the turn is over.
func (t *turn) observe(update client.Update) bool {
	s, id := update.Session, t.result.MessageID
	t.result.Session = s
	for _, change := range update.Changes {
		if change.Entry != nil {
			t.note(*change.Entry)
		}
	}
	message, waiting := update.Messages[id]
	planWaits := s.Status == wire.SessionWaiting && s.TurnStartedAt.IsZero()
	switch {
	case id == "":
		t.result.Outcome = s.LastOutcome
		if s.Status == wire.SessionErrored {
			t.fail(cmp.Or(s.StatusReason, t.result.Error))
		}
		return !s.Status.Busy() || planWaits && t.ended && len(s.Jobs) == 0 && len(update.Messages) == 0
	case t.ended:
		t.planned = t.planned || t.followsPlan && planWaits
		return !t.planned || !s.Status.Busy()
	case update.Restarted:
		return t.fail("the session was restarted before the turn ended")
	case waiting:
		return message.State == wire.MessageFailed && t.fail(message.Error)
	case !t.begun:
		return t.fail("the message was withdrawn")
	case s.Status == wire.SessionErrored || s.Status == wire.SessionDormant:
		return t.fail(cmp.Or(s.StatusReason, t.result.Error, "the agent ended before its turn did"))
	}
	return false
}

func (t *turn) note(entry providers.Entry) {
	mine := t.result.MessageID != ""
	switch {
	case entry.ParentID != "", entry.Undone, mine && t.ended && !t.planned:
	case entry.Type == providers.User:
		t.begun = t.begun || entry.ID == t.result.MessageID
		t.result.Reply, t.result.Error = "", ""
		t.ended = t.ended && mine
	case mine && !t.begun: // the turn before
	case entry.Type == providers.Assistant && entry.Content != "":
		t.result.Reply = entry.Content
	case entry.Type == providers.Error:
		t.result.Error = entry.Content
	case entry.Type == providers.TurnEnd:
		t.ended, t.result.Outcome = true, entry.Outcome
	}
}

func (t *turn) fail(reason string) bool {
	t.result.Outcome, t.result.Error = providers.Failed, reason
	return true
}

// followMessage shows a session from before a message was sent, to the end of that message's turn.
func (a *app) followMessage(ctx context.Context, before wire.Session, message wire.Message, verbose bool) error {
	w := &watch{app: a, session: before, from: before.EntryCount, show: !a.json, verbose: verbose, ask: true}
	if message.Index != nil {
		w.from = min(w.from, *message.Index)
	}
	return a.awaitTurn(ctx, w, &turn{result: turnResult{MessageID: message.ID}, followsPlan: a.interactive()})
}

// awaitTurn prints the result, and fails unless the turn succeeded.
func (a *app) awaitTurn(ctx context.Context, w *watch, t *turn) error {
	w.until = t.observe
	if err := w.follow(ctx); errors.Is(err, errDetached) {
		a.sayDetached(w.session)
		return errInterrupted
	} else if err != nil {
		return err
	}
	result := t.result
	if result.Outcome != providers.Failed {
		result.Error = "" // the agent got over it
	}
	err := a.print(result, func() {
		if !w.show && result.Reply != "" {
			a.out.Linef("%s", result.Reply)
		}
	})
	switch {
	case err != nil:
		return err
	case result.Outcome == providers.Interrupted:
		return errors.New("the turn was interrupted")
	case result.Outcome == providers.Failed:
		return fmt.Errorf("the turn failed: %s", cmp.Or(result.Error, "`agentd log "+shortID(result.ID)+"` shows how"))
	}
	return nil
}
