package talk

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"agentd/daemon/cli/app"
	"agentd/daemon/cli/client"
	"agentd/daemon/cli/render"
	"agentd/daemon/cli/watch"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/providers"
)

func waitCommand(a *app.App) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "wait SESSION...",
		Short: "Wait until sessions have finished, and print their replies",
		Long: `Wait until each session's turn, and any messages queued behind it, have finished, and print the last reply.
Returns at once if nothing is running. Exits 1 unless the last turn of each succeeded.
With several sessions or --until-asked, the result is a list, in the order given.`,
		Example: `  agentd wait fix-login && agentd diff fix-login
  agentd wait fix-login --timeout 10m --json
  agentd wait t1 t2 t3 --until-asked`,
		ValidArgsFunction: func(cmd *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
			return a.CompleteSession(cmd, nil, typed)
		},
	}
	timeout := cmd.Flags().Duration("timeout", 0, "give up after this `DURATION`, such as 90s or 1h")
	untilAsked := cmd.Flags().Bool("until-asked", false, "return as soon as one needs an answer, and then exit 1")
	return app.Command(cmd, func(ctx context.Context, names []string) (err error) {
		turns := make([]wire.Turn, len(names))
		for i, name := range names {
			if turns[i].Session, err = a.Session(ctx, name); err != nil {
				return err
			}
		}
		if *timeout > 0 {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeoutCause(ctx, *timeout, problem.TimedOut.New("the session is still at work after %s", *timeout))
			defer cancel()
		}
		if s := turns[0].Session; len(turns) == 1 && !*untilAsked {
			return watch.AwaitTurn(ctx, a, &watch.Watch{App: a, Session: s, From: tailFrom(s, wire.RecentEntries)}, wire.Turn{})
		}
		if err := awaitTurns(ctx, a, turns, *untilAsked); err != nil {
			return err
		}
		for _, t := range turns {
			watch.AwaitFiles(ctx, a, t.Session)
		}
		return printTurns(a, turns, *untilAsked)
	})
}

// turnUpdate is news of one of several sessions.
type turnUpdate struct {
	client.Update
	turn *wire.Turn
	err  error
}

// awaitTurns leaves each turn as it ended, or as it was when one asked.
func awaitTurns(ctx context.Context, a *app.App, turns []wire.Turn, untilAsked bool) error {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	updates := make(chan turnUpdate)
	for i := range turns {
		go followTurn(ctx, a, turns[i].Session, &turns[i], updates)
	}
	heard := map[*wire.Turn]bool{}
	for {
		var next turnUpdate
		select {
		case next = <-updates:
		case <-ctx.Done():
		}
		switch {
		case errors.Is(ctx.Err(), context.DeadlineExceeded):
			return context.Cause(ctx)
		case ctx.Err() != nil:
			a.Notes.Linef("\nDetached; the agents go on.")
			return app.ErrInterrupted
		case next.Offline || next.turn.Ended: // one that has ended may be deleted meanwhile
			continue
		case next.err != nil:
			return next.err
		}
		t := next.turn
		if !untilAsked && next.Session.Status == wire.SessionWaiting && (!heard[t] || !asks(*t)) {
			a.Notes.Linef("%s", render.Yellow("Waiting for an answer: agentd attach "+render.ShortID(t.ID)))
		}
		next.Advance(t)
		heard[t] = true
		going := slices.ContainsFunc(turns, func(t wire.Turn) bool { return !t.Ended })
		if !going || untilAsked && len(heard) == len(turns) && slices.ContainsFunc(turns, asks) {
			return nil
		}
	}
}

func asks(t wire.Turn) bool { return t.Status == wire.SessionWaiting }

// followTurn only passes turn on, so that one goroutine has all the turns to itself.
func followTurn(ctx context.Context, a *app.App, s wire.Session, turn *wire.Turn, updates chan<- turnUpdate) {
	for update, err := range a.Daemon.Follow(ctx, s.ID, tailFrom(s, wire.RecentEntries)) {
		for _, change := range update.Changes {
			if change.Entry != nil && err == nil {
				err = watch.FetchWhole(ctx, a, s.ID, change.Entry, false)
			}
		}
		select {
		case updates <- turnUpdate{update, turn, err}:
		case <-ctx.Done():
			return
		}
	}
}

func printTurns(a *app.App, turns []wire.Turn, untilAsked bool) error {
	var (
		results        []wire.TurnResult
		rows           [][]any
		asking, failed []string
	)
	for _, t := range turns {
		if !t.Ended {
			t.Outcome, t.Error = "", "" // those of an earlier turn
		}
		if untilAsked && asks(t) {
			asking = append(asking, render.ShortID(t.ID))
		} else if t.Outcome == providers.Failed || t.Outcome == providers.Interrupted {
			failed = append(failed, render.ShortID(t.ID))
		}
		results = append(results, t.TurnResult)
		rows = append(rows, []any{render.Bold(render.ShortID(t.ID)), t.Branch, t.Status, t.Outcome, cmp.Or(t.Error, t.Reply)})
	}
	err := a.Print(wire.ListOf(results), func() { a.Out.Table([]string{"SESSION", "BRANCH", "STATUS", "OUTCOME", "REPLY"}, rows) })
	switch {
	case err != nil:
		return err
	case len(asking) > 0:
		return fmt.Errorf("an answer is needed in %s; see `agentd attach %s`", strings.Join(asking, ", "), asking[0])
	case len(failed) > 0:
		return fmt.Errorf("the turn did not succeed in %s", strings.Join(failed, ", "))
	}
	return nil
}
