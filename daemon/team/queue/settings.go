package queue

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"agentd/daemon/team/board"
	"agentd/daemon/wire/problem"
	"agentd/providers"
	"agentd/store"
)

// Settings is how a project's queue runs. Its JSON is a stored format.
type Settings struct {
	Enabled             bool           `json:"enabled" doc:"Pending tasks are started; those under way go on either way"`
	MaxParallel         int            `json:"max_parallel"`
	Mode                providers.Mode `json:"mode" enum:"plan,ask,edit,full"`
	CheckRetries        int            `json:"check_retries" doc:"How often a failed check goes back to the agent before the task fails"`
	CheckTimeoutMinutes float64        `json:"check_timeout_minutes" doc:"A check that takes longer has failed; 0 for no limit"`
	ResumeAfterLimit    bool           `json:"resume_after_limit" doc:"A session of the project that hit a usage limit goes on when that resets"`
	FallbackAgent       string         `json:"fallback_agent" doc:"The agent that takes such a session over at once; empty for none"`
}

func defaultSettings() Settings {
	return Settings{MaxParallel: 2, Mode: providers.EditMode, CheckRetries: 2, CheckTimeoutMinutes: 60}
}

// Adjustment is the settings to change; nil leaves one as it is.
type Adjustment struct {
	Enabled             *bool           `json:"enabled,omitempty"`
	MaxParallel         *int            `json:"max_parallel,omitempty" minimum:"1" maximum:"1000"`
	Mode                *providers.Mode `json:"mode,omitempty" enum:"plan,ask,edit,full"`
	CheckRetries        *int            `json:"check_retries,omitempty" minimum:"0" maximum:"100"`
	CheckTimeoutMinutes *float64        `json:"check_timeout_minutes,omitempty" minimum:"0" maximum:"10080"`
	ResumeAfterLimit    *bool           `json:"resume_after_limit,omitempty"`
	FallbackAgent       *string         `json:"fallback_agent,omitempty"`
}

func (s Settings) with(c Adjustment) Settings {
	set(&s.Enabled, c.Enabled)
	set(&s.MaxParallel, c.MaxParallel)
	set(&s.Mode, c.Mode)
	set(&s.CheckRetries, c.CheckRetries)
	set(&s.CheckTimeoutMinutes, c.CheckTimeoutMinutes)
	set(&s.ResumeAfterLimit, c.ResumeAfterLimit)
	set(&s.FallbackAgent, c.FallbackAgent)
	return s
}

func set[T any](field, value *T) {
	if value != nil {
		*field = *value
	}
}

func settingsOf(tx *store.Tx, projectID string) (Settings, error) {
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
func (s *Service) Update(ctx context.Context, projectID string, c Adjustment) (Queue, error) {
	if _, err := s.Workspace.Project(ctx, projectID); err != nil {
		return Queue{}, err
	}
	if c.FallbackAgent != nil && *c.FallbackAgent != "" {
		if _, err := s.Agents.Get(*c.FallbackAgent); err != nil {
			return Queue{}, problem.UnknownAgent.New("fallback_agent: %v", err)
		}
	}
	if c.Enabled != nil && *c.Enabled {
		if err := s.requireAgents(ctx, projectID); err != nil {
			return Queue{}, err
		}
	}
	s.claiming.Lock()
	err := s.Store.WriteSync(ctx, func(tx *store.Tx) error {
		settings, err := settingsOf(tx, projectID)
		if err != nil {
			return err
		}
		return tx.PutQueue(projectID, encode(settings.with(c)))
	})
	s.claiming.Unlock()
	if err != nil {
		return Queue{}, err
	}
	return s.Get(ctx, projectID)
}

// requireAgents refuses to start a queue that has no real agent, unless all its tasks name their own.
func (s *Service) requireAgents(ctx context.Context, projectID string) error {
	tasks, err := s.Board.Tasks(ctx, projectID, board.Pending)
	if err != nil || len(tasks) > 0 && !slices.ContainsFunc(tasks, func(t board.Task) bool { return t.Agent == "" }) {
		return err
	}
	return s.Agents.RequireDefault()
}
