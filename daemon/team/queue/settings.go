package queue

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/providers"
	"agentd/store"
)

func defaultSettings() wire.QueueSettings {
	return wire.QueueSettings{MaxParallel: 2, Mode: providers.EditMode, TurnRetries: 3, CheckRetries: 2, CheckTimeoutMinutes: 60}
}

func changeSettings(s wire.QueueSettings, c wire.QueueChange) wire.QueueSettings {
	if c.LandInto != nil && *c.LandInto != s.LandInto {
		s.LandSince = store.Now()
	}
	if c.PullRequests != nil && *c.PullRequests && !s.PullRequests {
		s.LandInto, s.LandSince = "", store.Now()
	}
	if c.Agent != nil && *c.Agent != s.Agent {
		s.Model = "" // it was the other agent's
	}
	s = changeAttendance(s, c)
	wire.Set(&s.Enabled, c.Enabled)
	wire.Set(&s.MaxParallel, c.MaxParallel)
	wire.Set(&s.Mode, c.Mode)
	wire.Set(&s.Agent, c.Agent)
	wire.Set(&s.Model, c.Model)
	wire.Set(&s.Reviewer, c.Reviewer)
	wire.Set(&s.LandInto, c.LandInto)
	wire.Set(&s.PullRequests, c.PullRequests)
	wire.Set(&s.Follow, c.Follow)
	wire.Set(&s.Stack, c.Stack)
	s.PullRequests = s.PullRequests && s.LandInto == ""
	wire.Set(&s.TurnRetries, c.TurnRetries)
	wire.Set(&s.CheckRetries, c.CheckRetries)
	wire.Set(&s.CheckTimeoutMinutes, c.CheckTimeoutMinutes)
	wire.Set(&s.ResumeAfterLimit, c.ResumeAfterLimit)
	wire.Set(&s.FallbackAgent, c.FallbackAgent)
	return s
}

func settingsOf(tx *store.Tx, projectID string) (wire.QueueSettings, error) {
	settings := defaultSettings()
	doc, err := tx.Queue(projectID)
	if errors.Is(err, store.ErrNotFound) {
		return settings, nil
	} else if err == nil {
		err = json.Unmarshal([]byte(doc), &settings)
	}
	return settings, err
}

// Update changes a project's queue.
func (s *Service) Update(ctx context.Context, projectID string, c wire.QueueChange) (wire.Queue, error) {
	if _, err := s.Workspace.Project(ctx, projectID); err != nil {
		return wire.Queue{}, err
	}
	if err := s.checkChange(ctx, projectID, c); err != nil {
		return wire.Queue{}, err
	}
	if c.LandInto != nil && *c.LandInto != "" {
		if err := s.Workspace.MakeTarget(ctx, projectID, *c.LandInto); err != nil {
			return wire.Queue{}, err
		}
	}
	s.claiming.Lock()
	err := s.Store.WriteSync(ctx, func(tx *store.Tx) error {
		settings, err := settingsOf(tx, projectID)
		if err != nil {
			return err
		}
		settings = changeSettings(settings, c)
		if err := checkAttendance(settings); err != nil { // another change may have come since the check
			return err
		}
		return tx.PutQueue(projectID, wire.EncodeString(settings))
	})
	s.claiming.Unlock()
	if err == nil && c.Enabled != nil && *c.Enabled {
		err = s.releaseTasks(ctx, projectID)
	}
	if err != nil {
		return wire.Queue{}, err
	}
	if c.Unattended != nil && *c.Unattended {
		s.Sessions.Reconsider(ctx)
	}
	return s.Get(ctx, projectID)
}

func (s *Service) checkChange(ctx context.Context, projectID string, c wire.QueueChange) error {
	for field, name := range map[string]*string{"agent": c.Agent, "reviewer": c.Reviewer, "fallback_agent": c.FallbackAgent} {
		if name == nil || *name == "" {
			continue
		}
		if _, err := s.Agents.Get(*name); err != nil {
			return problem.UnknownAgent.New("%s: %v", field, err)
		}
	}
	if err := s.checkPulls(ctx, projectID, c); err != nil {
		return err
	}
	settings, err := s.Settings(ctx, projectID)
	if err != nil {
		return err
	}
	next, starts := changeSettings(settings, c), c.Enabled != nil && *c.Enabled
	if err = checkAttendance(next); err == nil && next.Place != "" && (starts || next.Place != settings.Place) {
		err = s.Workspace.Places.Require(ctx, next.Place)
	}
	if err != nil || !starts || next.Agent != "" {
		return err
	}
	return s.requireAgents(ctx, projectID)
}

// requireAgents refuses to start a queue that has no real agent, unless all its tasks name their own.
func (s *Service) requireAgents(ctx context.Context, projectID string) error {
	tasks, err := s.Board.Tasks(ctx, projectID, wire.TaskPending)
	if err != nil || len(tasks) > 0 && !slices.ContainsFunc(tasks, func(t wire.Task) bool { return t.Agent == "" }) {
		return err
	}
	return s.Agents.RequireDefault()
}
