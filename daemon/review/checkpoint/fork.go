package checkpoint

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"agentd/daemon/review/branch"
	"agentd/daemon/system/git"
	"agentd/daemon/system/git/rewind"
	"agentd/daemon/wire"
	"agentd/daemon/workspace"
)

// Fork makes a branch with the commits, the files and the conversation that a session had just before a message.
func (s *Service) Fork(ctx context.Context, id string, req wire.ForkRequest) (fork wire.Session, err error) {
	defer func() { err = git.Explain(err) }()
	source, err := s.Subjects.Open(ctx, id)
	if err != nil {
		return fork, err
	}
	if req.Agent != "" {
		if _, err := s.Sessions.AgentIn(source.Checkout.Place, req.Agent); err != nil {
			return fork, err
		}
	}
	var files wire.Checkpoint
	before := source.EntryCount
	if req.Index != nil {
		before = *req.Index
		var t turnRecord
		t, err = s.turnBegunBy(ctx, id, before)
		files = t.Before
	} else {
		files, err = s.Workspace.Checkpoint(ctx, source.Checkout)
	}
	if err != nil {
		return fork, err
	}
	if err := s.Sessions.AwaitHooks(ctx, id); err != nil {
		return fork, err
	}
	turns, err := s.turnRecords(ctx, id)
	if err != nil {
		return fork, err
	}

	ctx = context.WithoutCancel(ctx)
	c, err := s.branchOff(ctx, source.Checkout, req.Branch, files)
	if err != nil {
		return fork, err
	}
	fork, err = s.Sessions.Fork(ctx, id, before, wire.OpenRequest{Branch: c.Branch, Agent: req.Agent, Model: req.Model, Effort: req.Effort, Mode: req.Mode})
	if err != nil {
		return fork, errors.Join(err, s.Workspace.Discard(ctx, c))
	}
	turns = slices.DeleteFunc(turns, func(t turnRecord) bool { return t.EndIndex >= before })
	for i := range turns {
		turns[i].id = 0
	}
	s.Subjects.Touch(fork.ProjectID, fork.Worktree)
	sub := branch.Subject{Session: fork, Checkout: c}
	s.Subjects.StartSetup(ctx, sub) // its conversation shows one, but that ran in the other worktree
	return fork, s.saveTurns(ctx, sub, turns...)
}

func (s *Service) branchOff(ctx context.Context, from workspace.Checkout, branch string, files wire.Checkpoint) (workspace.Checkout, error) {
	base, err := from.Base(ctx)
	if err != nil {
		return workspace.Checkout{}, err
	}
	stem := cmp.Or(from.Branch, "detached") + "-fork"
	for n, name := 2, stem; branch == ""; n++ {
		if taken, err := from.Git().Resolve(ctx, git.Heads+name); err != nil {
			return workspace.Checkout{}, err
		} else if taken == "" {
			branch = name
		}
		name = fmt.Sprintf("%s-%d", stem, n)
	}
	return s.Workspace.NewBranch(ctx, from.Project.ID, workspace.Branching{
		Branch: branch, Base: base.Branch, Start: cmp.Or(files.Head, base.Commit), From: from.Branch,
		Fill: func(ctx context.Context, c workspace.Checkout) error {
			fresh, err := s.Workspace.Checkpoint(ctx, c)
			if err == nil {
				_, err = rewind.Restore(ctx, c.Git(), fresh, files, c.Path)
			}
			return err
		},
	})
}
