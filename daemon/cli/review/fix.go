package review

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"agentd/daemon/cli/app"
	"agentd/daemon/cli/client"
	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
)

// fixVerdict returns what tells, once the agent is done, whether the problem is gone.
func fixVerdict(ctx context.Context, a *app.App, s wire.Session, request wire.FixRequest) (func() error, error) {
	if request.Problem != "" {
		return func() error { return requirePass(ctx, a, s, wire.CommandKind(request.Problem)) }, nil
	}
	asked, err := conflictsOf(ctx, a, s, request.With)
	if base := slices.IndexFunc(asked, func(p wire.BranchPair) bool { return p.Base }); base >= 0 {
		asked = asked[base : base+1] // the agent is told of that one alone
	}
	return func() error {
		left, err := conflictsOf(ctx, a, s, request.With)
		for _, pair := range left {
			if slices.ContainsFunc(asked, func(p wire.BranchPair) bool { return p.ID == pair.ID }) {
				return fmt.Errorf("not fixed: %s still conflicts with %s in %s", pair.Branches[0], pair.Branches[1], strings.Join(pair.Paths, ", "))
			}
		}
		return err
	}, err
}

// conflictsOf lists a session's conflicts with one branch, or with any.
func conflictsOf(ctx context.Context, a *app.App, s wire.Session, with string) ([]wire.BranchPair, error) {
	radar, err := client.Call(ctx, a.Daemon, route.ListConflicts, route.On(s.ProjectID))
	return slices.DeleteFunc(radar.Conflicts, func(p wire.BranchPair) bool {
		return !slices.Contains(p.Worktrees, s.Worktree) || with != "" && !slices.Contains(p.Branches, with)
	}), err
}

// requirePass runs one of the project's commands again.
func requirePass(ctx context.Context, a *app.App, s wire.Session, kind wire.CommandKind) error {
	command := route.CommandPath{ID: wire.WorktreeID(s.Worktree), Kind: kind}
	run, err := client.Call(ctx, a.Daemon, route.StartCommand, command)
	if err == nil {
		a.Notes.Linef("Running the %s again.", kind)
		err = streamRun(ctx, a, run, func(string) {})
	}
	if err == nil {
		run, err = client.Call(ctx, a.Daemon, route.GetCommand, command)
	}
	if err == nil && run.Status != wire.RunSucceeded {
		err = fmt.Errorf("not fixed: the %s %s", kind, run.Outcome())
	}
	return err
}
