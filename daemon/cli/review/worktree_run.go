package review

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"agentd/daemon/cli/app"
	"agentd/daemon/cli/client"
	"agentd/daemon/cli/render"
	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
)

func worktreeRunCommand(a *app.App, kind wire.CommandKind, short string) *cobra.Command {
	cmd := &cobra.Command{
		Use:               string(kind) + " WORKTREE",
		Short:             short,
		Example:           fmt.Sprintf("  agentd worktree %s fix-login\n  agentd worktree %[1]s fix-login --stop", kind),
		ValidArgsFunction: a.CompleteSession,
	}
	detach := cmd.Flags().Bool("detach", false, "return once it has started")
	stop := cmd.Flags().Bool("stop", false, "stop it, with all that it started")
	return app.Command(cmd, func(ctx context.Context, args []string) error {
		id, err := worktreeID(ctx, a, args[0])
		if err != nil {
			return err
		}
		action := route.StartCommand
		if *stop {
			action = route.StopCommand
		}
		run, err := client.Call(ctx, a.Daemon, action, route.CommandPath{ID: id, Kind: kind})
		switch {
		case err != nil:
			return err
		case *stop || *detach:
			return a.Print(run, func() { a.Out.Linef("%s", strings.TrimSpace(fmt.Sprintf("%s: %s  %s", kind, run.Status, run.URL))) })
		}
		return followRun(ctx, a, run)
	})
}

// followRun shows a run to its end, and fails unless it succeeds.
func followRun(ctx context.Context, a *app.App, run wire.CommandRun) error {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt)
	defer stop()
	if run.URL != "" {
		a.Notes.Linef("The server is expected at %s", run.URL)
	}
	show := func(text string) { a.Out.Printf("%s", text) }
	if a.JSON {
		show = func(string) {}
	}
	if err := streamRun(ctx, a, run, show); ctx.Err() != nil {
		a.Notes.Linef("\nIt goes on. To end it: agentd worktree %s %s --stop", run.Kind, run.WorktreeID)
		return app.ErrInterrupted
	} else if err != nil {
		return err
	}
	run, err := client.Call(ctx, a.Daemon, route.GetCommand, route.CommandPath{ID: run.WorktreeID, Kind: run.Kind})
	if err == nil {
		err = a.Print(run, func() {})
	}
	if err == nil && run.Status != wire.RunSucceeded {
		err = fmt.Errorf("%s %s", run.Kind, run.Outcome())
	}
	return err
}

func streamRun(ctx context.Context, a *app.App, run wire.CommandRun, show func(string)) error {
	for frame, err := range client.Frames(ctx, a.Daemon, route.StreamCommand, route.CommandPath{ID: run.WorktreeID, Kind: run.Kind}) {
		if err != nil {
			return fmt.Errorf("follow the output: %w", err)
		}
		for _, op := range frame.Patch {
			var text string
			if path, _ := op.Path(); path == "/output/-" && json.Unmarshal(client.Value(op), &text) == nil {
				show(text)
			} else if path == "/run" && json.Unmarshal(client.Value(op), &run) == nil && run.Status != wire.RunRunning {
				return nil
			}
		}
	}
	return nil
}

// showRuns shows a user at a terminal the check or teardown that a request is waiting for.
func showRuns(ctx context.Context, a *app.App, awaited func(wire.CommandRun) bool) (stop func()) {
	if a.Notes.TTY == nil {
		return func() {}
	}
	ctx, cancel := context.WithCancel(ctx)
	var showing sync.WaitGroup
	showing.Go(func() {
		shown := map[string]time.Time{}
		for runs, err := range client.Members(ctx, a.Daemon, wire.Commands) {
			if err != nil {
				return // the request's own answer says how it went
			}
			for id, run := range runs {
				if awaited(run) && run.Command != "" && run.Status == wire.RunRunning && run.Kind != wire.CommandDev && !shown[id].Equal(run.StartedAt) {
					shown[id] = run.StartedAt
					a.Notes.Linef("%s", render.Dim("$ "+run.Command))
					_ = streamRun(ctx, a, run, func(text string) { a.Notes.Printf("%s", render.Dim(text)) })
				}
			}
		}
	})
	return func() { cancel(); showing.Wait() }
}
