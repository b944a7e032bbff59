package review

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"

	"github.com/spf13/cobra"

	"agentd/daemon/cli/app"
	"agentd/daemon/cli/client"
	"agentd/daemon/cli/render"
	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
)

func worktreeRunCommand(a *app.App, kind wire.CommandKind, short string) *cobra.Command {
	var detach, stop bool
	cmd := &cobra.Command{
		Use:               string(kind) + " WORKTREE",
		Short:             short,
		Example:           fmt.Sprintf("  agentd worktree %s fix-login\n  agentd worktree %[1]s fix-login --stop", kind),
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.CompleteSession,
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			id, err := worktreeID(ctx, a, args[0])
			if err != nil {
				return err
			}
			action := route.StartCommand
			if stop {
				action = route.StopCommand
			}
			run, err := client.Call(ctx, a.Daemon, action, route.CommandPath{ID: id, Kind: kind})
			switch {
			case err != nil:
				return err
			case stop || detach:
				return a.Print(run, func() { a.Out.Linef("%s", strings.TrimSpace(fmt.Sprintf("%s: %s  %s", kind, run.Status, run.URL))) })
			}
			return followRun(ctx, a, run)
		},
	}
	cmd.Flags().BoolVar(&detach, "detach", false, "return once it has started")
	cmd.Flags().BoolVar(&stop, "stop", false, "stop it, with all that it started")
	return cmd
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

var errRunEnded = errors.New("the run has ended")

func streamRun(ctx context.Context, a *app.App, run wire.CommandRun, show func(string)) error {
	err := eachAddition(ctx, a.Daemon, route.StreamCommand, route.CommandPath{ID: run.WorktreeID, Kind: run.Kind}, func(path string, value []byte) error {
		var text string
		if path == "/output/-" && json.Unmarshal(value, &text) == nil {
			show(text)
		} else if path == "/run" && json.Unmarshal(value, &run) == nil && run.Status != wire.RunRunning {
			return errRunEnded
		}
		return nil
	})
	if errors.Is(err, errRunEnded) {
		return nil
	}
	return fmt.Errorf("follow the output: %w", err)
}

// eachAddition hands on what a stream adds to its document, until that or visit fails.
func eachAddition[In any](ctx context.Context, c *client.Client, stream route.Route[In, route.Socket], in In, visit func(path string, value []byte) error) error {
	conn, err := client.Socket(ctx, c, stream, in)
	if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	for {
		var frame struct {
			Ops []struct {
				Op, Path string
				Value    json.RawMessage
			} `json:"JsonPatch"`
		}
		if err := conn.ReadJSON(&frame); err != nil {
			return err
		}
		for _, op := range frame.Ops {
			if op.Op != "add" {
				continue
			}
			if err := visit(op.Path, op.Value); err != nil {
				return err
			}
		}
	}
}

// showRuns shows a user at a terminal the check or teardown that a request is waiting for.
func showRuns(ctx context.Context, a *app.App, awaited func(wire.CommandRun) bool) (stop func()) {
	if a.Notes.TTY == nil {
		return func() {}
	}
	ctx, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	show := func(value []byte) error {
		var run wire.CommandRun
		err := json.Unmarshal(value, &run)
		if err != nil || !awaited(run) || run.Command == "" || run.Status != wire.RunRunning || run.Kind == wire.CommandDev {
			return err
		}
		a.Notes.Linef("%s", render.Dim("$ "+run.Command))
		return streamRun(ctx, a, run, func(text string) { a.Notes.Printf("%s", render.Dim(text)) })
	}
	go func() {
		defer close(done)
		// The request's own answer says how it went, so a failure here loses nothing.
		_ = eachAddition(ctx, a.Daemon, route.StreamOverview, route.None{}, func(path string, value []byte) (err error) {
			if strings.HasPrefix(path, "/"+wire.Commands.Name+"/") {
				return show(value)
			}
			var begun map[string]json.RawMessage
			if path == "/"+wire.Commands.Name {
				err = json.Unmarshal(value, &begun)
			}
			for _, run := range begun {
				err = errors.Join(err, show(run))
			}
			return err
		})
	}()
	return func() { cancel(); <-done }
}
