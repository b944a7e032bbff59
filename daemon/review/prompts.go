package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"agentd/daemon/session"
	"agentd/daemon/system/git"
	"agentd/daemon/wire/problem"
	"agentd/daemon/wire/quote"
	"agentd/daemon/workspace"
)

// Comment is a remark on a file, or on lines of it.
type Comment struct {
	Path    string `json:"path" minLength:"1" doc:"As in the diff"`
	Line    int    `json:"line,omitempty" minimum:"0" doc:"Absent for the whole file"`
	EndLine int    `json:"end_line,omitempty" minimum:"0"`
	Side    string `json:"side,omitempty" enum:"old,new" doc:"Whose line numbers they are; new by default"`
	Quote   string `json:"quote,omitempty" doc:"The lines themselves, which still identify the place after the file has changed"`
	Body    string `json:"body" minLength:"1"`
}

// Comments is a review.
type Comments struct {
	Comments []Comment `json:"comments" minItems:"1"`
	Summary  string    `json:"summary,omitempty" doc:"About the work as a whole"`
	ID       string    `json:"id,omitempty" doc:"The id of the message; the same one twice is one message"`
}

// SendComments sends a review to the agent as one message.
func (s *Service) SendComments(ctx context.Context, id string, review Comments) (session.Message, error) {
	return s.Sessions.Send(ctx, id, session.Prompt{ID: review.ID, Content: review.prompt()})
}

func (r Comments) prompt() string {
	comments := slices.SortedStableFunc(slices.Values(r.Comments), func(a, b Comment) int {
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

// FixRequest hands a problem to a session's agent.
type FixRequest struct {
	Problem string `json:"problem,omitempty" enum:"conflict,check,setup" doc:"conflict by default. For the others, the agent gets the output of the command's last run"`
	With    string `json:"with,omitempty" doc:"conflict: the other branch; by default the base if that conflicts, else every other"`
}

// Fix describes a conflict or a failed command to the agent, and asks it to deal with that.
func (s *Service) Fix(ctx context.Context, id string, req FixRequest) (session.Message, error) {
	sub, err := s.subject(ctx, id)
	if err != nil {
		return session.Message{}, err
	}
	var prompt string
	if req.Problem == "" || req.Problem == "conflict" {
		prompt, err = s.conflictPrompt(ctx, sub, req.With)
	} else {
		prompt, err = s.failurePrompt(sub, workspace.Kind(req.Problem))
	}
	if err != nil {
		return session.Message{}, workspace.Explain(err)
	}
	return s.Sessions.Send(ctx, id, session.Prompt{Content: prompt})
}

func (s *Service) failurePrompt(sub subject, kind workspace.Kind) (string, error) {
	run, err := s.Workspace.LatestRun(sub.checkout.ID, kind)
	if err != nil || run.State().Status != workspace.RunFailed {
		return "", problem.NothingToFix.New("no failed run of %s is known in this worktree; run it with `agentd worktree %[1]s %s`", kind, sub.ID)
	}
	return FailurePrompt(run.State()), nil
}

// FailurePrompt asks an agent to make a failed command pass.
func FailurePrompt(run workspace.CommandRun) string {
	return fmt.Sprintf("The project's %s command %s:\n\n%s\n\nThe end of its output:\n\n%s\n\nFind the cause and fix it. Do not weaken the command or what it tests.",
		run.Kind, run.Outcome(), quote.Block("sh", run.Command), quote.Block("", run.Ending()))
}

func (s *Service) conflictPrompt(ctx context.Context, sub subject, with string) (string, error) {
	base, err := sub.checkout.Base(ctx)
	if err != nil {
		return "", err
	}
	if with == "" || with == base.Branch {
		work, err := sub.checkout.Git().Snapshot(ctx)
		if err == nil {
			err = wouldMerge(ctx, sub.checkout.Git(), work.Commit, base)
		}
		if conflict, ok := errors.AsType[*git.ConflictError](err); ok {
			return fmt.Sprintf("Your work conflicts with its base, %s, in:\n\n%s\n\nCommit what you have, run `git merge %s`, "+
				"resolve each conflict so that the intent of both sides is kept, and commit the merge.", quote.Span(base.Branch), bullets(conflict.Paths), base.Commit), nil
		} else if err != nil {
			return "", err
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

func bullets(paths []string) string {
	lines := make([]string, min(len(paths), maxPairPaths))
	for i := range lines {
		lines[i] = "- " + quote.Span(paths[i])
	}
	return strings.Join(lines, "\n")
}
