package watch

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"agentd/daemon/cli/app"
	"agentd/daemon/cli/client"
	"agentd/daemon/cli/render"
	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
	"agentd/providers"
)

// FollowMessage shows a session from before a message was sent, to the end of that message's turn.
func FollowMessage(ctx context.Context, a *app.App, before wire.Session, message wire.Message, verbose bool) error {
	w := &Watch{App: a, Session: before, From: before.EntryCount, Show: !a.JSON, Verbose: verbose, Ask: true}
	if message.Index != nil {
		w.From = min(w.From, *message.Index)
	}
	return AwaitTurn(ctx, a, w, wire.Turn{TurnResult: wire.TurnResult{MessageID: message.ID}, FollowsPlan: a.Interactive()})
}

// AwaitTurn prints the result, and fails unless the turn succeeded.
func AwaitTurn(ctx context.Context, a *app.App, w *Watch, t wire.Turn) error {
	w.until = func(update client.Update) bool {
		update.Advance(&t)
		return t.Ended
	}
	if err := w.Follow(ctx); errors.Is(err, ErrDetached) {
		SayDetached(a, w.Session)
		return app.ErrInterrupted
	} else if err != nil {
		return err
	}
	result := t.TurnResult
	AwaitFiles(ctx, a, result.Session)
	err := a.Print(result, func() {
		if !w.Show && result.Reply != "" {
			a.Out.Linef("%s", result.Reply)
		}
	})
	switch {
	case err != nil:
		return err
	case result.Outcome == providers.Interrupted:
		return errors.New("the turn was interrupted")
	case result.Outcome == providers.Failed:
		return fmt.Errorf("the turn failed: %s", cmp.Or(result.Error, "`agentd log "+render.ShortID(result.ID)+"` shows how"))
	}
	return nil
}

// AwaitFiles returns once the work of a session's turns has come home from its place, so that a script's next step finds it.
func AwaitFiles(ctx context.Context, a *app.App, s wire.Session) {
	if s.Place != "" && s.Place != wire.Host {
		_, _ = client.List(ctx, a.Daemon, route.ListCheckpoints, route.On(s.ID)) // the conversation says so if it cannot come
	}
}
