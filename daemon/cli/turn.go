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

// followMessage shows a session from before a message was sent, to the end of that message's turn.
func (a *app) followMessage(ctx context.Context, before wire.Session, message wire.Message, verbose bool) error {
	w := &watch{app: a, session: before, from: before.EntryCount, show: !a.json, verbose: verbose, ask: true}
	if message.Index != nil {
		w.from = min(w.from, *message.Index)
	}
	return a.awaitTurn(ctx, w, wire.Turn{TurnResult: wire.TurnResult{MessageID: message.ID}, FollowsPlan: a.interactive()})
}

// awaitTurn prints the result, and fails unless the turn succeeded.
func (a *app) awaitTurn(ctx context.Context, w *watch, t wire.Turn) error {
	w.until = func(update client.Update) bool {
		for _, change := range update.Changes {
			if change.Entry != nil {
				t.Note(*change.Entry)
			}
		}
		t.Judge(update.Session, update.Messages, update.Restarted)
		return t.Ended
	}
	if err := w.follow(ctx); errors.Is(err, errDetached) {
		a.sayDetached(w.session)
		return errInterrupted
	} else if err != nil {
		return err
	}
	result := t.TurnResult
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
