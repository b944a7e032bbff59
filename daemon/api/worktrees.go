package api

import (
	"context"
	"encoding/json"

	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
	"agentd/daemon/workspace/command"
	"agentd/patch"
)

func worktreeRoutes(r *router) {
	handleList(r, route.ListWorktrees, func(ctx context.Context, in *route.WorktreeQuery) ([]wire.Worktree, error) {
		return r.Workspace.Worktrees(ctx, in.ID, in.Size)
	})
	handle(r, route.PruneWorktrees, func(ctx context.Context, in *route.IDBody[wire.PruneRequest]) (wire.PruneResult, error) {
		return r.Review.Prune(ctx, in.ID, in.Body.DryRun)
	})
	handle(r, route.RemoveWorktree, func(ctx context.Context, in *route.RemovalQuery) (wire.WorktreeRemoval, error) {
		return r.Review.RemoveWorktree(ctx, in.ID, in.Force)
	})
	handle(r, route.GetWorktree, byID(r.Review.Worktree))
	handle(r, route.RemakeWorktree, byID(r.Review.RemakeWorktree))
	handleList(r, route.ListKeptWork, byID(r.Workspace.KeptWork))
	handleList(r, route.FindFiles, func(ctx context.Context, in *route.FileQuery) ([]string, error) {
		return r.Review.FindFiles(ctx, in.ID, in.Query)
	})

	handle(r, route.StartCommand, func(ctx context.Context, in *route.CommandPath) (wire.CommandRun, error) {
		checkout, err := r.Workspace.CheckoutByID(ctx, in.ID)
		if err != nil {
			return wire.CommandRun{}, err
		}
		run, err := r.Workspace.StartCommand(ctx, checkout, in.Kind)
		if err != nil {
			return wire.CommandRun{}, err
		}
		return run.State(), nil
	})
	latest := func(result func(*command.Run) wire.CommandRun) func(context.Context, *route.CommandPath) (wire.CommandRun, error) {
		return func(_ context.Context, in *route.CommandPath) (wire.CommandRun, error) {
			run, err := r.Workspace.Runs.Latest(in.ID, in.Kind)
			if err != nil {
				return wire.CommandRun{}, err
			}
			return result(run), nil
		}
	}
	handle(r, route.GetCommand, latest((*command.Run).State))
	handle(r, route.StopCommand, latest((*command.Run).Stop))
	socket(r, route.StreamCommand, func(_ context.Context, in *route.CommandPath) (socketFunc, error) {
		run, err := r.Workspace.Runs.Latest(in.ID, in.Kind)
		return push(func(ctx context.Context, send func([]byte) error) error { return streamRun(ctx, run, send) }), err
	})
}

func streamRun(ctx context.Context, run *command.Run, send func([]byte) error) error {
	var status string
	var pieces []int // the sizes of those that the client has
	var held int
	return run.Follow(ctx, func(state wire.CommandRun) error {
		var ops patch.Ops
		first := status == ""
		if first {
			ops.Add("/output", []byte("[]"))
		}
		if state.Output != "" {
			ops.Add("/output/-", patch.AppendString(nil, state.Output))
			pieces, held = append(pieces, len(state.Output)), held+len(state.Output)
			for held-pieces[0] >= command.KeptOutput { // a dev server may write for days
				ops.Remove("/output/0")
				pieces, held = pieces[1:], held-pieces[0]
			}
		}
		if state.Status != status {
			status, state.Output = state.Status, ""
			encoded, err := json.Marshal(state)
			if err != nil {
				return err
			}
			ops.Add("/run", encoded)
		}
		if ops.Empty() {
			return nil
		}
		if err := send(ops.Frame("run")); err != nil || !first {
			return err
		}
		return send([]byte(patch.Ready))
	})
}
