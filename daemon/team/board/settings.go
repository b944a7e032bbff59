package board

import (
	"cmp"
	"context"

	"agentd/daemon/wire/problem"
	"agentd/store"
)

// maxBrief bounds the goal and the instructions, which some agents take as an argument of their command.
const maxBrief = 16 << 10

// Settings is what the user has laid down for a project.
type Settings struct {
	ProjectID        string `json:"project_id"`
	Goal             string `json:"goal" doc:"Given to every agent at launch"`
	Instructions     string `json:"instructions" doc:"Given to every agent at launch"`
	FallbackActivity string `json:"fallback_activity" doc:"What a worker is told to do when there is no task"`
	Validation       bool   `json:"validation" doc:"A finished task waits in review until the user or a different agent accepts it"`
	CapturePage      bool   `json:"capture_page" doc:"After a handoff is saved, the page of the worktree's dev server is kept with it"`
	MergeContext     bool   `json:"merge_context" doc:"After a handoff is saved, an ephemeral agent merges its old and new key_context"`
}

func (s Settings) place() place { return place{"board", s.ProjectID, s.ProjectID, true, s} }

// SettingsChange is the settings to change; nil leaves one as it is.
type SettingsChange struct {
	Goal             *string `json:"goal,omitempty"`
	Instructions     *string `json:"instructions,omitempty"`
	FallbackActivity *string `json:"fallback_activity,omitempty"`
	Validation       *bool   `json:"validation,omitempty"`
	CapturePage      *bool   `json:"capture_page,omitempty"`
	MergeContext     *bool   `json:"merge_context,omitempty"`
}

func settingsOf(tx *store.Tx, projectID string) (Settings, error) {
	settings, err := find[Settings](tx, User(), projectID)
	if problem.Code(err) != "" {
		return Settings{ProjectID: projectID}, nil
	}
	return settings, err
}

// Settings returns a project's settings.
func (s *Service) Settings(ctx context.Context, projectID string) (Settings, error) {
	return read(ctx, s, projectID, func(tx *store.Tx) (Settings, error) { return settingsOf(tx, projectID) })
}

// UpdateSettings changes them. An agent that is already running learns of it from start_work_session.
func (s *Service) UpdateSettings(ctx context.Context, projectID string, to SettingsChange) (Settings, error) {
	return writeIn(ctx, s, projectID, func(c *change) (Settings, error) {
		settings, err := settingsOf(c.Tx, projectID)
		set(&settings.Goal, to.Goal)
		set(&settings.Instructions, to.Instructions)
		set(&settings.FallbackActivity, to.FallbackActivity)
		set(&settings.Validation, to.Validation)
		set(&settings.CapturePage, to.CapturePage)
		set(&settings.MergeContext, to.MergeContext)
		err = cmp.Or(err,
			checkBrief("goal", settings.Goal),
			checkBrief("instructions", settings.Instructions),
			checkBrief("fallback_activity", settings.FallbackActivity))
		if err != nil {
			return settings, err
		}
		return settings, c.put(settings)
	})
}

func checkBrief(field, text string) error {
	for _, r := range text {
		if r == 0 {
			return problem.InvalidField(field).New("%s has a NUL byte, which no agent can be given; remove it", field)
		}
	}
	return checkLength(field, text, maxBrief)
}
