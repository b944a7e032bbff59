package review

import (
	"context"
	"path"
	"strings"

	"github.com/spf13/cobra"

	"agentd/daemon/cli/app"
	"agentd/daemon/cli/client"
	"agentd/daemon/cli/render"
	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
)

// commitFlags adds the flags that say how uncommitted work is committed.
func commitFlags(cmd *cobra.Command, message *string, own *bool) {
	cmd.Flags().StringVarP(message, "message", "m", "", "commit with this `TEXT` instead of the session's title")
	cmd.Flags().BoolVar(own, "commit", false, "commit what is uncommitted even in a checkout of your own")
}

func printNewFiles(a *app.App, paths []string) {
	if len(paths) > 0 {
		a.Out.Linef("Committed %s:", render.Plural(len(paths), "new file"))
	}
	for _, name := range paths {
		a.Out.Linef("  %s", name)
	}
}

func updateCommand(a *app.App) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "update SESSION",
		Short: "Fetch, and bring a session's branch up to date with its base",
		Long:  "Fetch, and merge the base into a session's branch. Uncommitted work stays uncommitted, and a conflict changes nothing.",
		Example: `  agentd update fix-login
  agentd update fix-login --rebase`,
	}
	rebase := cmd.Flags().Bool("rebase", false, "rebase the branch instead")
	return a.OnSession(cmd, func(ctx context.Context, s wire.Session, _ []string) error {
		var request wire.UpdateRequest
		if *rebase {
			request.Strategy = wire.StrategyRebase
		}
		return app.Show(ctx, a, route.UpdateBranch, route.OnWith(s.ID, request), func(result wire.UpdateResult) {
			a.Warn(result.Warnings...)
			if result.Commits == 0 {
				a.Out.Linef("%s is up to date with %s.", result.Branch, result.Base)
			} else {
				a.Out.Linef("Updated %s with %s from %s.", result.Branch, render.Plural(result.Commits, "commit"), result.Base)
			}
		})
	})
}

func mergeCommand(a *app.App) *cobra.Command {
	var request wire.MergeRequest
	cmd := &cobra.Command{
		Use:   "merge SESSION",
		Short: "Commit a session's work, run the check, and merge it into its base",
		Long: "Commit what is uncommitted, run the project's check, and merge the branch into its base. " +
			"A conflict or a failed check changes nothing, and uncommitted work in your own checkout is never overwritten.",
		Example: `  agentd merge fix-login
  agentd merge fix-login --squash -m "Fix the login race" --archive --remove`,
	}
	finish := landFlags(cmd, &request.LandOptions)
	commitFlags(cmd, &request.Message, &request.Commit)
	return a.OnSession(cmd, func(ctx context.Context, s wire.Session, _ []string) error {
		if err := finish(); err != nil {
			return err
		}
		stopShowing := showRuns(ctx, a, func(run wire.CommandRun) bool {
			return run.Worktree == s.Worktree || run.ProjectID == s.ProjectID && strings.HasPrefix(path.Base(run.Worktree), wire.LandingWorktree)
		})
		result, err := client.Call(ctx, a.Daemon, route.Merge, route.OnWith(s.ID, request))
		stopShowing()
		if err != nil {
			return err
		}
		return a.Print(result, func() { printMerge(a, s, result) })
	})
}

func printMerge(a *app.App, s wire.Session, result wire.MergeResult) {
	printNewFiles(a, result.NewFiles)
	if result.Flaky {
		a.Out.Linef("The check passed, but it is flaky.")
	} else if result.Checked {
		a.Out.Linef("The check passed.")
	}
	if result.UpToDate {
		a.Out.Linef("%s has all the work of %s already.", result.Base, result.Branch)
	} else {
		a.Out.Linef("Merged %s into %s, which is now at %s.", result.Branch, result.Base, render.ShortID(result.Commit))
	}
	if result.Archived {
		a.Out.Linef("Archived %s.", render.ShortID(s.ID))
	}
	if result.Removal != nil {
		printRemovedWorktree(a, *result.Removal)
	}
	if result.BranchDeleted {
		a.Out.Linef("Deleted the branch %s.", result.Branch)
	}
	a.Warn(result.Warnings...)
}

func pushCommand(a *app.App) *cobra.Command {
	var request wire.PushRequest
	cmd := &cobra.Command{
		Use:   "push SESSION",
		Short: "Commit a session's work, push its branch, and open a pull request",
		Example: `  agentd push fix-login
  agentd push fix-login --pr --draft
  agentd push fix-login --pr --follow`,
	}
	commitFlags(cmd, &request.Message, &request.Commit)
	cmd.Flags().BoolVar(&request.Force, "force", false, "replace the remote branch after a rebase, unless someone else added to it")
	cmd.Flags().BoolVar(&request.PullRequest, "pr", false, "open a pull request, unless the branch has one")
	cmd.Flags().BoolVar(&request.Follow, "follow", false, "hand its failed checks and conflicts to the agent, and push the fixes")
	cmd.Flags().BoolVar(&request.Draft, "draft", false, "open it as a draft")
	cmd.Flags().StringVar(&request.Title, "title", "", "give it this `TITLE` instead of the task's or the session's")
	cmd.Flags().StringVar(&request.Body, "body", "", "describe it with this `TEXT` instead of the task's description and the commits' subjects")
	return a.OnSession(cmd, func(ctx context.Context, s wire.Session, _ []string) error {
		request.PullRequest = request.PullRequest || request.Follow || request.Draft || request.Title != "" || request.Body != ""
		return app.Show(ctx, a, route.Push, route.OnWith(s.ID, request), func(result wire.PushResult) {
			printNewFiles(a, result.NewFiles)
			if result.RemoteBranch == result.Branch {
				a.Out.Linef("Pushed %s to %s.", result.Branch, result.Remote)
			} else {
				a.Out.Linef("Pushed %s to %s as %s.", result.Branch, result.Remote, result.RemoteBranch)
			}
			a.Warn(result.Warnings...)
			if result.Opened {
				a.Out.Linef("The pull request is at %s", result.URL)
			} else if result.URL != "" {
				a.Out.Linef("Open a pull request at %s", result.URL)
			}
		})
	})
}
