package land

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"agentd/daemon/review"
	"agentd/daemon/review/branch"
	"agentd/daemon/system/git/merging"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/wire/quote"
	"agentd/providers"
)

// explain turns what a member was refused for into a problem.
func (m *member) explain() error {
	if red, ok := errors.AsType[*redTargetError](m.refusal); ok && m.Merge {
		return problem.CheckFailed.New("the %s %s\n%s", red.run.Kind, red.run.Report(), red.why).With(red.run)
	} else if ok {
		return problem.TargetRed.New("%s", red.why)
	}
	return branch.ExplainConflict(m.refusal, m.SessionID, m.Branch, m.Into)
}

// handBack asks a refused member's agent to mend it, or fails it if that cannot help or has been tried too often.
func (s *Service) handBack(ctx context.Context, r *round, m *member) error {
	refusal := m.explain()
	if !problem.Is(refusal, problem.MergeConflict, problem.CheckFailed, problem.CommitFailed, problem.UnfinishedOperation) || m.session.Archived {
		return s.fail(ctx, m.record, refusal)
	}
	// A conflict with what landed while its agent resolved the last one is not the agent's failing.
	_, conflicts := errors.AsType[*merging.ConflictError](m.refusal)
	resolved := false
	if conflicts && m.Asked != "" && m.Asked != r.target.Commit {
		resolved, _ = r.repo.Contains(ctx, m.tip, m.Asked)
	}
	if !resolved {
		m.Tries++
	}
	if m.Tries > r.settings.CheckRetries {
		return s.fail(ctx, m.record, refusal)
	}
	prompt, err := r.prompt(ctx, m, refusal)
	if problem.Code(err) != "" {
		return s.fail(ctx, m.record, fmt.Errorf("%w\nIt could not go back to its agent: %s", refusal, err.Error()))
	} else if err != nil {
		return err
	}
	m.State, m.Reason, m.Code, m.Candidate = wire.LandingFixing, refusal.Error(), problem.Code(refusal), ""
	m.Unsent, m.Asked = prompt, r.target.Commit
	m.Fixes++
	return s.save(ctx, m.record)
}

func (r *round) prompt(ctx context.Context, m *member, refusal error) (string, error) {
	parts := []string{fmt.Sprintf("agentd is landing your branch on %s, and it does not land as it is. It tries again when your turn ends.", quote.Span(m.Into))}
	if now, err := r.Workspace.CheckoutAt(ctx, r.projectID, m.session.Worktree); err == nil && now.Branch != m.Branch {
		return "", problem.WorktreeChanged.New("%s is no longer on %s", now.Path, m.Branch)
	}
	failure, _ := errors.AsType[*problem.Error](refusal)
	var paths []string
	switch evidence := failure.Data.(type) {
	case wire.Clash:
		paths = evidence.Paths
		parts = append(parts, branch.ConflictPrompt(evidence, r.target.Commit, m.dropped, m.Strategy))
	case *wire.CommandRun:
		if err := r.Review.TakeInAt(ctx, m.checkout, m.Into, r.target.Commit); problem.Code(err) != "" {
			parts = append(parts, r.togetherWith())
		} else if err != nil {
			return "", err
		} else {
			parts = append(parts, fmt.Sprintf("Your branch now has all that is on %s, so you have the files that failed.", quote.Span(m.Into)))
		}
		parts = append(parts, review.FailurePrompt(*evidence))
	default:
		return strings.Join(append(parts, "Find the cause and fix it, without bypassing any hook:", quote.Block("", refusal.Error())), "\n\n"), nil
	}
	others, err := r.clashedWith(ctx, m, paths)
	if len(others) > 0 {
		parts = slices.Insert(parts, 1, "It clashes with work that landed since it started: "+branch.Some(others)+".")
	}
	return strings.Join(parts, "\n\n"), err
}

func (r *round) togetherWith() string {
	return fmt.Sprintf("Your work fails together with what is on %s. Commit what you have, and run `git merge %s` to get the same files.", quote.Span(r.target.Branch), r.target.Commit)
}

// clashedWith names the branches that have landed and that the member lacks: all, or those that changed one of the paths.
func (r *round) clashedWith(ctx context.Context, m *member, paths []string) (names []string, err error) {
	news, err := r.repo.Commits(ctx, []string{r.target.Commit}, m.tip)
	if err != nil {
		return nil, err
	}
	landings, err := r.recent(ctx, r.projectID)
	for _, other := range slices.Backward(landings) {
		if other.State != wire.LandingLanded || other.Candidate == "" || !slices.Contains(news, other.Commit) {
			continue
		}
		changed, err := r.repo.ChangedPaths(ctx, other.Onto, other.Commit)
		if err != nil {
			return nil, err
		}
		if len(paths) == 0 || slices.ContainsFunc(changed, func(path string) bool { return slices.Contains(paths, path) }) {
			names = append(names, quote.Span(other.Branch))
		}
	}
	return names, err
}

// messageID names the latest message, so that sending it twice is sending it once.
func (r *record) messageID() string { return fmt.Sprintf("landing-%s-%d", r.ID, r.Fixes) }

// awaitFix sends what a landing has to say to its agent, and queues it again once that has had its turn.
func (s *Service) awaitFix(ctx context.Context, r *record) error {
	s.awaited.Store(r.SessionID, r.ProjectID)
	over, err := s.turnIsOver(ctx, r)
	switch {
	case problem.Code(err) != "":
		return s.fail(ctx, r, fmt.Errorf("%w; it had been handed this: %s", err, r.Reason))
	case err != nil || !over:
		return err
	}
	return s.hold(ctx, r, "")
}

func (s *Service) turnIsOver(ctx context.Context, r *record) (bool, error) {
	if r.Unsent != "" {
		if _, err := s.Sessions.Send(ctx, r.SessionID, wire.Prompt{ID: r.messageID(), Content: r.Unsent}); err != nil {
			return false, err
		}
		r.Unsent = ""
		if err := s.save(ctx, r); err != nil {
			return false, err
		}
	}
	sess, err := s.Sessions.Get(ctx, r.SessionID)
	if err != nil || sess.Status.Busy() {
		return false, err
	}
	message, err := s.Sessions.Message(ctx, r.SessionID, r.messageID())
	if err != nil {
		return false, err
	} else if message.State == wire.MessageFailed || message.State == wire.MessageWithdrawn {
		return false, problem.NotMended.New("its agent never got the message, which was %s", message.State)
	}
	end, err := s.Sessions.LastTurn(ctx, r.SessionID, sess.EntryCount-1)
	if err == nil && end.Outcome == providers.Interrupted && !end.Outage {
		return false, problem.NotMended.New("its agent's turn was interrupted")
	}
	return true, err
}
