package queue

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"agentd/daemon/session/record"
	"agentd/daemon/system/git"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/workspace"
	"agentd/providers/builtin"
	"agentd/store"
)

// open gives a task its branch, with its dependencies' work, and a session there. Taken twice, it finds both.
func (s *Service) open(ctx context.Context, p *project, a attempt, t wire.Task) error {
	t.Agent, t.Model = agentFor(t, p.QueueSettings)
	if err := s.requireAgent(t, p.Place); err != nil {
		return err // before a worktree is made
	}
	if err := s.requireOwnWork(ctx, t); err != nil {
		return err
	}
	if err := s.requireSideBranch(ctx, p, t); err != nil {
		return err
	}
	sources := p.sourcesOf(t)
	for _, source := range sources {
		if err := s.commitLeftovers(ctx, source); err != nil {
			return s.explainDelay(ctx, a, err)
		}
	}
	base, err := s.baseFor(ctx, p, t)
	if err != nil {
		return err
	}
	place, err := s.placeFor(ctx, p, t, sources)
	if err != nil {
		return err
	}
	checkout, unmerged, err := s.combine(ctx, t, base, place, sources)
	if err != nil {
		return s.explainDelay(ctx, a, err)
	}
	sess, _, err := s.Sessions.Open(ctx, wire.OpenRequest{ProjectID: t.ProjectID, Branch: t.Branch, Agent: t.Agent, Model: t.Model, Mode: p.Mode, Place: place})
	if err == nil && t.Agent == "" && sess.Agent == builtin.DemoAgent { // the branch may have had it from before a real one was installed
		sess, err = s.Sessions.Update(ctx, sess.ID, wire.SessionChange{Agent: new(s.Agents.Default()), Model: &t.Model})
	}
	if err == nil && sess.Title == "" {
		_, err = s.Sessions.Update(ctx, sess.ID, wire.SessionChange{Title: &t.Title})
	}
	if err != nil {
		return err
	}
	if state, err := checkout.Describe(ctx); err == nil && state.Setup == wire.SetupFailed {
		if _, err := s.Workspace.StartCommand(ctx, checkout, wire.CommandSetup); err != nil { // the first turn waits for it
			return err
		}
	}
	a.SessionID, a.Unmerged, a.Judged = sess.ID, unmerged, store.Now()
	a.State, a.Reason, a.Unsent = wire.QueueWorking, "", openingPrompt(t, sources, unmerged, p.Unattended)
	return s.save(ctx, a)
}

// agentFor fills in the queue's choices. Its model is one of its own agent's, so a task with another agent does not get it.
func agentFor(t wire.Task, q wire.QueueSettings) (agent, model string) {
	if t.Agent != "" && t.Agent != q.Agent {
		return t.Agent, t.Model
	}
	return q.Agent, cmp.Or(t.Model, q.Model)
}

func (s *Service) requireAgent(t wire.Task, place string) error {
	if t.Agent == "" {
		return s.Agents.RequireDefault()
	}
	_, err := s.Sessions.AgentIn(place, t.Agent)
	return err
}

// explainDelay shows why a step that is to be taken again could not be taken now.
func (s *Service) explainDelay(ctx context.Context, a attempt, err error) error {
	if problem.Is(err, problem.SessionBusy) {
		a.Reason = err.Error()
		return errors.Join(err, s.Store.Write(ctx, a.put)) // the task keeps its own reason, for the prompt
	}
	return err
}

// requireOwnWork keeps what the user has not committed out of the commit that ends the task.
func (s *Service) requireOwnWork(ctx context.Context, t wire.Task) error {
	state, err := s.worktreeOf(ctx, t)
	if err == nil && state.Dirty && !state.Managed {
		return problem.BranchInUse.New("%s has uncommitted work of yours in %s; commit that, or give the task another branch", t.Branch, state.Path)
	}
	return err
}

// requireSideBranch keeps what an agent asked for from being committed where only the user may decide to.
func (s *Service) requireSideBranch(ctx context.Context, p *project, t wire.Task) error {
	if t.Author.Kind != wire.ByAgent {
		return nil
	}
	state, err := s.worktreeOf(ctx, t)
	if err != nil {
		return err
	}
	standard, err := s.Workspace.DefaultBranch(ctx, t.ProjectID)
	if err == nil && (t.Branch == standard || t.Branch == p.LandInto || state.Path != "" && !state.Managed) {
		return problem.BranchInUse.New("the agent %s added it for %s, which is the default branch, the one that tasks land on, or a checkout of yours; give the task another branch", t.Author.Name, t.Branch)
	}
	return err
}

// worktreeOf returns the zero worktree if the task's branch has none.
func (s *Service) worktreeOf(ctx context.Context, t wire.Task) (wire.Worktree, error) {
	checkout, found, err := s.Workspace.CheckoutOf(ctx, t.ProjectID, t.Branch)
	if err != nil || !found {
		return wire.Worktree{}, err
	}
	return checkout.Describe(ctx)
}

// sourcesOf lists the tasks whose branches hold the work that a task builds on.
func (p *project) sourcesOf(t wire.Task) (sources []wire.Task) {
	ids := slices.Clone(t.DependsOn)
	for i := 0; i < len(ids); i++ {
		before := p.task(ids[i])
		if before.Branch != "" && before.Branch != t.Branch && before.Status == wire.TaskDone {
			sources = append(sources, before)
		}
		for _, id := range before.DependsOn {
			if !byQueue(before) && !slices.Contains(ids, id) { // only the queue puts them in a task's branch
				ids = append(ids, id)
			}
		}
	}
	return sources
}

// commitLeftovers commits what was done for a dependency outside the queue, or during its review.
func (s *Service) commitLeftovers(ctx context.Context, source wire.Task) error {
	state, err := s.worktreeOf(ctx, source)
	if err != nil || !state.Dirty {
		return err
	}
	ours := state.Managed && source.SessionID != ""
	if ours {
		_, err = s.Review.Commit(ctx, source.SessionID, source.Title)
	}
	switch {
	case byQueue(source) && (problem.Is(err, problem.SessionBusy, problem.UnknownSession) || !ours):
		return nil // its own work was committed when it was done
	case problem.Is(err, problem.UnknownSession) || !ours:
		return problem.DependencyUncommitted.New("it depends on %s, and %s has uncommitted work in %s; commit that", source.ID, source.Branch, state.Path)
	}
	return err
}

// combine merges what merges cleanly, and returns the rest for the agent.
func (s *Service) combine(ctx context.Context, t wire.Task, base, place string, sources []wire.Task) (checkout workspace.Checkout, unmerged []merge, err error) {
	if checkout, err = s.Workspace.CheckoutIn(ctx, t.ProjectID, t.Branch, base, place); err != nil {
		return checkout, nil, err
	}
	for _, source := range sources {
		err := s.Review.TakeIn(ctx, checkout, source.Branch)
		if refusal, ok := errors.AsType[*problem.Error](err); ok {
			if clash, ok := refusal.Data.(wire.Clash); ok {
				conflict := merge{Branch: source.Branch, Paths: clash.Paths[:min(len(clash.Paths), maxPaths)]}
				conflict.Commit, err = checkout.Git().Resolve(ctx, git.Heads+source.Branch)
				unmerged = append(unmerged, conflict)
			}
		}
		if err != nil {
			return checkout, nil, err
		}
	}
	return checkout, unmerged, nil
}

// BeforeTurn implements session.TurnHook. It keeps the queue from paying for a turn in a worktree whose
// set-up has failed. A message of the user's own goes through, since it may ask the agent to fix that.
func (s *Service) BeforeTurn(_ context.Context, sess wire.Session, turn record.TurnInfo, _ func(string)) error {
	if !strings.HasPrefix(turn.MessageID, messagePrefix) || !strings.HasSuffix(turn.MessageID, openingSuffix) {
		return nil
	}
	run, err := s.Workspace.Runs.Latest(wire.WorktreeID(sess.Worktree), wire.CommandSetup)
	if err != nil || run.State().Status == wire.RunSucceeded {
		return nil //nolint:nilerr // there was nothing to set up
	}
	return problem.SetupFailed.New("%s", failureOf(run.State()))
}

// AfterTurn implements session.TurnHook.
func (*Service) AfterTurn(context.Context, wire.Session, record.TurnInfo) error { return nil }

func failureOf(run wire.CommandRun) string {
	return fmt.Sprintf("the %s command %s", run.Kind, run.Report())
}
