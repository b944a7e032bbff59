package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"agentd/daemon/review/branch"
	"agentd/daemon/system/git"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/wire/quote"
	"agentd/daemon/workspace/lineage"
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
	sub, err := s.Subjects.Open(ctx, id)
	if err != nil {
		return wire.Message{}, err
	}
	var prompt string
	switch req.Problem {
	case "", "conflict":
		prompt, err = s.conflictPrompt(ctx, sub, req.With)
	case "review":
		prompt, err = s.findingsPrompt(ctx, id)
	default:
		prompt, err = s.failurePrompt(sub, wire.CommandKind(req.Problem))
	}
	if err != nil {
		return wire.Message{}, git.Explain(err)
	}
	return s.Sessions.Send(ctx, id, wire.Prompt{Content: prompt})
}

func (s *Service) failurePrompt(sub branch.Subject, kind wire.CommandKind) (string, error) {
	run, err := s.Workspace.Runs.Latest(sub.Checkout.ID, kind)
	if err != nil || run.State().Status != wire.RunFailed {
		return "", problem.NothingToFix.New("no failed run of %s is known in this worktree; run it with `agentd worktree %[1]s %s`", kind, sub.ID)
	}
	return FailurePrompt(run.State()), nil
}

// FailurePrompt asks an agent to make a failed command pass.
func FailurePrompt(run wire.CommandRun) string {
	parts := []string{fmt.Sprintf("The project's %s command %s:", run.Kind, run.Outcome()), quote.Block("sh", run.Command)}
	if failure := run.Failure(); failure != "" {
		parts = append(parts, "What failed:", quote.Block("", failure))
	}
	parts = append(parts, "The end of its output:", quote.Block("", run.Ending()))
	if run.Check != nil {
		parts = append(parts, fmt.Sprintf("The tool read_check_log has all of it, under the id %s. So has the file %s.", run.Check.ID, quote.Span(run.Check.Log)))
	}
	return strings.Join(append(parts, "Find the cause and fix it. Do not weaken the command or what it tests."), "\n\n")
}

func (s *Service) conflictPrompt(ctx context.Context, sub branch.Subject, with string) (string, error) {
	if operation, err := unfinished(ctx, sub.Checkout); err != nil {
		return "", err
	} else if operation != "" {
		return fmt.Sprintf("A git %s was begun in your worktree and is not finished. See `git status`, "+
			"resolve each conflict so that the intent of both sides is kept, and finish it.", operation), nil
	}
	work, base, err := branch.Work(ctx, sub.Checkout)
	if err != nil {
		return "", err
	}
	if with == "" || with == base.Branch {
		if prompt, err := basePrompt(ctx, sub, work.Commit, base); err != nil || prompt != "" {
			return prompt, err
		}
	}
	report, err := s.Radar.Conflicts(ctx, sub.ProjectID)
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
			quote.Span(pair.Branches[1-mine]), quote.Span(pair.Worktrees[1-mine]), branch.Bullets(pair.Paths)))
	}
	if len(peers) == 0 {
		return "", problem.NothingToFix.New("%s conflicts with nothing at the moment; `agentd conflicts` shows what does", sub.Checkout.Name())
	}
	return strings.Join(peers, "\n\n") + "\n\nRead those files there, but change nothing outside your own worktree. " +
		"Rework your changes so that both merge cleanly, or say why they cannot.", nil
}

// basePrompt is "" if nothing keeps the work from its base.
func basePrompt(ctx context.Context, sub branch.Subject, work string, base lineage.Baseline) (string, error) {
	repo := sub.Checkout.Git()
	err := branch.WouldMerge(ctx, repo, work, base.Branch, base.Line)
	if err == nil {
		err = branch.RequireNoMarkers(ctx, repo, work, base.Line)
	}
	refusal, refused := errors.AsType[*problem.Error](branch.ExplainConflict(err, sub.ID, sub.Checkout.Name(), base.Branch))
	if !refused || !problem.Is(refusal, problem.MergeConflict) {
		return "", err
	}
	dropped, err := base.Dropped(ctx, repo, work)
	return branch.ConflictPrompt(refusal.Data.(wire.Clash), base.Commit, dropped, wire.StrategyMerge), err
}
