package board

import (
	"cmp"
	"context"
	"strings"

	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/store"
)

// maxBrief bounds the goal and the instructions, which some agents take as an argument of their command.
const maxBrief = 16 << 10

func settingsOf(tx *store.Tx, projectID string) (wire.Board, error) {
	settings, err := load[wire.Board](tx, projectID)
	settings.ProjectID = projectID
	return settings, err
}

// Settings returns a project's settings.
func (s *Service) Settings(ctx context.Context, projectID string) (wire.Board, error) {
	return read(ctx, s, projectID, func(tx *store.Tx) (wire.Board, error) { return settingsOf(tx, projectID) })
}

// UpdateSettings changes them. An agent that is already running learns of it from start_work_session.
func (s *Service) UpdateSettings(ctx context.Context, projectID string, to wire.BoardChange) (wire.Board, error) {
	return writeIn(ctx, s, projectID, func(c *change) (wire.Board, error) {
		settings, err := settingsOf(c.Tx, projectID)
		err = cmp.Or(err, checkVersion("the board", settings, settings.Version, to.ExpectedVersion))
		settings.Version++
		wire.Set(&settings.Goal, to.Goal)
		wire.Set(&settings.Instructions, to.Instructions)
		wire.Set(&settings.FallbackActivity, to.FallbackActivity)
		wire.Set(&settings.Validation, to.Validation)
		wire.Set(&settings.CapturePage, to.CapturePage)
		wire.Set(&settings.MergeContext, to.MergeContext)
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
	if strings.ContainsRune(text, 0) {
		return problem.InvalidField(field).New("%s has a NUL byte, which no agent can be given; remove it", field)
	}
	return problem.CheckLength(field, text, maxBrief)
}
