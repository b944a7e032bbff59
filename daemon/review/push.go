package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"agentd/daemon/review/branch"
	"agentd/daemon/system/git"
	"agentd/daemon/system/git/remote"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
)

// maxBaseCommits is how many of the base's unpushed commits a result names.
const maxBaseCommits = 100

func onNoBranch(sub branch.Subject) error {
	return problem.DetachedHead.New("%s is on no branch; run `git switch -c NAME` there first", sub.Worktree)
}

// Push commits what is uncommitted, unless it may be the user's own, and pushes the branch.
// If the push fails, the commit is taken back.
func Push(ctx context.Context, sub branch.Owned, req wire.PushRequest) (result wire.PushResult, err error) {
	c, repo := sub.Checkout, sub.Checkout.Git()
	if c.Branch == "" {
		return result, onNoBranch(sub.Subject)
	}
	base, err := c.Base(ctx)
	if err != nil {
		return result, err
	}
	routes := remote.RoutesOf(repo)
	target, err := routes.Target(c.Branch, base.Branch)
	if err = cmp.Or(err, branch.RequireSettled(ctx, c), repo.CanPush(ctx), branch.RequireNothingDropped(ctx, sub.Subject)); err != nil {
		return result, err
	}
	work, err := branch.PendingWork(ctx, c, req.Commit)
	if err != nil {
		return result, err
	}
	result = wire.PushResult{Remote: target.Remote, Branch: c.Branch, RemoteBranch: target.Branch(), NewFiles: work.NewFiles, BaseCommits: []string{}, Warnings: append([]string{}, work.Warnings...)}
	if c.Branch != base.Branch {
		unpublished, err := routes.Unpublished(ctx, "HEAD", base.Branch, target.Remote, maxBaseCommits)
		if err != nil {
			return result, err
		}
		result.BaseCommits = append(result.BaseCommits, unpublished...)
	}
	if len(result.BaseCommits) > 0 {
		result.Warnings = append(result.Warnings, fmt.Sprintf("commits of %s that you had not pushed went with the branch: %s", base.Branch, branch.Some(result.BaseCommits)))
	}

	tx := sub.Lease.Begin()
	if len(work.UsersOwn) > 0 {
		result.Warnings = append(result.Warnings, fmt.Sprintf("the checkout is your own, so its uncommitted work was not pushed: %s; commit it, or use --commit", branch.Some(work.UsersOwn)))
	} else if c.Managed || req.Commit {
		if _, err := tx.Commit(ctx, sub.CommitMessage(req.Message)); err != nil {
			return result, tx.Refuse(ctx, err)
		}
	}
	err = routes.Push(ctx, c.Branch, target, req.Force)
	if refusal, ok := errors.AsType[*git.Error](err); ok {
		var advice string
		if strings.Contains(refusal.Output, "[rejected]") && !req.Force {
			advice = " (pull its commits first, or after a rebase use --force)"
		}
		err = problem.PushFailed.New("%s did not take %s%s:\n%s", target.Remote, c.Branch, advice, refusal.Output)
	}
	if err != nil {
		return result, tx.Refuse(ctx, err)
	}
	return result, tx.Keep(ctx)
}
