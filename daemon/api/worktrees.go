package api

import (
	"context"
	"encoding/json"

	"agentd/daemon/wire"
	"agentd/daemon/workspace/command"
	"agentd/patch"
)

type worktreesQuery struct {
	ID   string `path:"id"`
	Size bool   `query:"size" default:"true" doc:"Measure each worktree, which reads every folder in it"`
}

type removeWorktreeInput struct {
	ID    string `path:"id"`
	Force bool   `query:"force" doc:"Keep unmerged and uncommitted work under a ref, instead of refusing"`
}

type pruneInput struct {
	ID   string `path:"id"`
	Body wire.PruneRequest
}

type commandInput struct {
	ID   string           `path:"id" doc:"The worktree's id"`
	Kind wire.CommandKind `path:"kind" enum:"setup,teardown,check,dev"`
}

type filesQuery struct {
	SessionPath
	Query string `query:"q" maxLength:"1000"`
}

func worktreeRoutes(r *router) {
	route(r, "GET /projects/{id}/worktrees", "listWorktrees", "List a project's checkouts",
		func(ctx context.Context, in *worktreesQuery) (*reply[wire.List[wire.Worktree]], error) {
			return respondList(r.Workspace.Worktrees(ctx, in.ID, in.Size))
		})
	route(r, "POST /projects/{id}/worktrees/prune", "pruneWorktrees", "Remove the worktrees whose work is all merged",
		func(ctx context.Context, in *pruneInput) (*reply[wire.PruneResult], error) {
			return respond(r.Review.Prune(ctx, in.ID, in.Body.DryRun))
		})
	route(r, "DELETE /worktrees/{id}", "removeWorktree", "Remove a worktree; its branch stays",
		func(ctx context.Context, in *removeWorktreeInput) (*reply[wire.WorktreeRemoval], error) {
			return respond(r.Review.RemoveWorktree(ctx, in.ID, in.Force))
		})
	route(r, "GET /sessions/{id}/worktree", "getWorktree", "Get how a session's checkout stands against its base",
		func(ctx context.Context, in *SessionPath) (*reply[wire.Worktree], error) {
			return respond(r.Review.Worktree(ctx, in.ID))
		})
	route(r, "GET /sessions/{id}/files", "findFiles", "Complete the name of a file in the folder that a session works in",
		func(ctx context.Context, in *filesQuery) (*reply[wire.List[string]], error) {
			return respondList(r.Review.FindFiles(ctx, in.ID, in.Query))
		})
	commandRoutes(r)
}

func commandRoutes(r *router) {
	const commandPath = "/worktrees/{id}/commands/{kind}"
	route(r, "POST "+commandPath, "startCommand", "Start one of the project's commands, unless it is running",
		func(ctx context.Context, in *commandInput) (*reply[wire.CommandRun], error) {
			checkout, err := r.Workspace.CheckoutByID(ctx, in.ID)
			if err != nil {
				return nil, err
			}
			run, err := r.Workspace.StartCommand(ctx, checkout, in.Kind)
			if err != nil {
				return nil, err
			}
			return respond(run.State(), nil)
		})
	latest := func(result func(*command.Run) wire.CommandRun) func(context.Context, *commandInput) (*reply[wire.CommandRun], error) {
		return func(_ context.Context, in *commandInput) (*reply[wire.CommandRun], error) {
			run, err := r.Workspace.Runs.Latest(in.ID, in.Kind)
			if err != nil {
				return nil, err
			}
			return respond(result(run), nil)
		}
	}
	route(r, "GET "+commandPath, "getCommand", "Get a command's latest run, with its output", latest((*command.Run).State))
	route(r, "DELETE "+commandPath, "stopCommand", "Stop a command and all that it started", latest((*command.Run).Stop))
	socket(r, "GET "+commandPath+"/stream", "streamCommand", "Follow a command's latest run as JSON Patch on {run, output: [text]}, of which the last 256 KiB stay; it closes when the run ends",
		func(_ context.Context, in *commandInput) (socketFunc, error) {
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
