package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"agentd/daemon/system/git"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/wire/quote"
	"agentd/daemon/workspace"
)

// SendComments sends a review to the agent as one message.
func (s *Service) SendComments(ctx context.Context, id string, review wire.CommentsRequest) (wire.Message, error) {
	return s.Sessions.Send(ctx, id, wire.Prompt{ID: review.ID, Content: commentsPrompt(review)})
}

func commentsPrompt(r wire.CommentsRequest) string {
	comments := slices.SortedStableFunc(slices.Values(r.Comments), func(a, b wire.LineComment) int {
		return cmp.Or(strings.Compare(a.Path, b.Path), a.Line-b.Line)
	})
	parts := []string{"I reviewed your changes. Address each comment, or say why you disagree. Paths are from the top of the worktree."}
	for _, c := range comments {
		place := c.Path
		if c.Line > 0 {
			place += fmt.Sprintf(":%d", c.Line)
		}
		if c.Line > 0 && c.EndLine > c.Line {
			place += fmt.Sprintf("-%d", c.EndLine)
		}
		heading := "### " + quote.Span(place)
		if c.Side == "old" {
			heading += " (before your change)"
		}
		if parts = append(parts, heading); c.Quote != "" {
			parts = append(parts, quote.Block("", c.Quote))
		}
		parts = append(parts, strings.TrimSpace(c.Body))
	}
	if r.Summary != "" {
		parts = append(parts, "### Overall", r.Summary)
	}
	return strings.Join(parts, "\n\n")
}

// Fix describes a conflict or a failed command to the agent, and asks it to deal with that.
func (s *Service) Fix(ctx context.Context, id string, req wire.FixRequest) (wire.Message, error) {
	sub, err := s.subject(ctx, id)
	if err != nil {
		return wire.Message{}, err
	}
	var prompt string
	if req.Problem == "" || req.Problem == "conflict" {
		prompt, err = s.conflictPrompt(ctx, sub, req.With)
	} else {
		prompt, err = s.failurePrompt(sub, wire.CommandKind(req.Problem))
	}
	if err != nil {
		return wire.Message{}, workspace.Explain(err)
	}
	return s.Sessions.Send(ctx, id, wire.Prompt{Content: prompt})
}

func (s *Service) failurePrompt(sub subject, kind wire.CommandKind) (string, error) {
	run, err := s.Workspace.Runs.Latest(sub.checkout.ID, kind)
	if err != nil || run.State().Status != wire.RunFailed {
		return "", problem.NothingToFix.New("no failed run of %s is known in this worktree; run it with `agentd worktree %[1]s %s`", kind, sub.ID)
	}
	return FailurePrompt(run.State()), nil
}

// FailurePrompt asks an agent to make a failed command pass.
func FailurePrompt(run wire.CommandRun) string {
	return fmt.Sprintf("The project's %s command %s:\n\n%s\n\nThe end of its output:\n\n%s\n\nFind the cause and fix it. Do not weaken the command or what it tests.",
		run.Kind, run.Outcome(), quote.Block("sh", run.Command), quote.Block("", run.Ending()))
}

func (s *Service) conflictPrompt(ctx context.Context, sub subject, with string) (string, error) {
	work, base, err := workOf(ctx, sub.checkout)
	if err != nil {
		return "", err
	}
	if with == "" || with == base.Branch {
		if prompt, err := basePrompt(ctx, sub.checkout.Git(), work.Commit, base); err != nil || prompt != "" {
			return prompt, err
		}
	}
	report, err := s.Conflicts(ctx, sub.ProjectID)
	if err != nil {
		return "", err
	}
	var peers []string
	for _, pair := range report.Conflicts {
		mine := slices.Index(pair.Worktrees, sub.Worktree)
		if pair.Base || mine < 0 || with != "" && pair.Branches[1-mine] != with {
			continue
		}
		peers = append(peers, fmt.Sprintf("Your work would conflict with that on the branch %s, which is under way in %s, in:\n\n%s",
			quote.Span(pair.Branches[1-mine]), quote.Span(pair.Worktrees[1-mine]), bullets(pair.Paths)))
	}
	if len(peers) == 0 {
		return "", problem.NothingToFix.New("%s conflicts with nothing at the moment; `agentd conflicts` shows what does", sub.checkout.Name())
	}
	return strings.Join(peers, "\n\n") + "\n\nRead those files there, but change nothing outside your own worktree. " +
		"Rework your changes so that both merge cleanly, or say why they cannot.", nil
}

// basePrompt is "" if nothing keeps the work from its base.
func basePrompt(ctx context.Context, repo *git.Repo, work string, base workspace.Baseline) (string, error) {
	err := wouldLand(ctx, repo, work, base)
	if markers, ok := errors.AsType[*markersError](err); ok {
		return fmt.Sprintf("Your work still has conflict markers in:\n\n%s\n\n"+
			"Resolve each conflict so that the intent of both sides is kept, and remove the markers.", bullets(markers.paths)), nil
	}
	conflict, ok := errors.AsType[*git.ConflictError](err)
	if !ok {
		return "", err
	}
	command, end := "git merge "+base.Commit, "commit the merge"
	dropped, err := base.Dropped(ctx, repo, work)
	if len(dropped) > 0 { // a merge would keep what the base has dropped
		command, end = "git rebase --onto "+base.Commit+" "+dropped[0], "finish the rebase"
	}
	return fmt.Sprintf("Your work conflicts with its base, %s, in:\n\n%s\n\nCommit what you have, run `%s`, "+
		"resolve each conflict so that the intent of both sides is kept, and %s.", quote.Span(base.Branch), bullets(conflict.Paths), command, end), err
}

func bullets(paths []string) string {
	lines := make([]string, min(len(paths), maxPairPaths))
	for i := range lines {
		lines[i] = "- " + quote.Span(paths[i])
	}
	return strings.Join(lines, "\n")
}
