package session

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"agentd/daemon/session/run"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/wire/quote"
	"agentd/providers"
)

const maxTitleBytes = 500

// Update applies a change. Settings reach a running agent at once where its CLI allows, and else with its next turn.
func (m *Manager) Update(ctx context.Context, id string, c wire.SessionChange) (wire.Session, error) {
	if c.Cwd != nil {
		if err := m.giveFolder(ctx, id, *c.Cwd); err != nil {
			return wire.Session{}, err
		}
	}
	apply := func(a *actor) error {
		next, err := a.mgr.applyChange(a.rec.Session, c)
		if err != nil {
			return err
		}
		return a.update(next)
	}
	if c.Archived == nil || !*c.Archived {
		return m.change(ctx, id, apply)
	}
	return m.stopAndChange(ctx, id, func(a *actor) error {
		_, err := m.applyChange(a.rec.Session, c)
		if err == nil && a.rec.Ephemeral {
			return problem.Ephemeral.New("an ephemeral session is not kept, so it cannot be archived; stop it to erase it")
		}
		return err
	}, apply)
}

// change runs a command, and returns the session as it was then stored.
func (m *Manager) change(ctx context.Context, id string, command func(*actor) error) (wire.Session, error) {
	if err := m.do(ctx, id, command); err != nil {
		return wire.Session{}, err
	}
	return m.Get(ctx, id)
}

// applyChange returns the changed session, or refuses.
func (m *Manager) applyChange(s wire.Session, c wire.SessionChange) (wire.Session, error) {
	if c.Agent != nil && (*c.Agent != s.Agent || s.Agent == "") {
		agent, err := m.AgentIn(s.Place, *c.Agent)
		if err != nil {
			return s, err
		}
		if agent.Name != s.Agent {
			s.Agent, s.Model, s.Effort, s.ActiveModel, s.Quotas, s.Context = agent.Name, "", "", "", nil, nil
		}
	}
	if c.Title != nil {
		s.Title = quote.Line(*c.Title)
	}
	wire.Set(&s.Model, c.Model)
	wire.Set(&s.Effort, c.Effort)
	wire.Set(&s.Mode, c.Mode)
	wire.Set(&s.Archived, c.Archived)
	wire.Set(&s.Pinned, c.Pinned)
	if c.BudgetUSD != nil {
		s.BudgetUSD = new(*c.BudgetUSD)
		if *c.BudgetUSD <= 0 {
			s.BudgetUSD = nil
		}
	}
	if len(s.Title) > maxTitleBytes {
		return s, problem.InvalidTitle.New("a title may have at most %d bytes; shorten it", maxTitleBytes)
	}
	if c.Agent == nil && c.Model == nil && c.Effort == nil && c.Mode == nil {
		return s, nil
	}
	return s, m.checkSettings(s)
}

func (m *Manager) checkSettings(s wire.Session) error {
	agent, err := m.Agents.Get(s.Agent)
	if err != nil {
		return err
	}
	can := agent.Protocol.Capabilities()
	// A session that is being opened has no place yet, and is checked again once it has.
	walled := s.Mode == providers.PlanMode && can.PlanInSandbox && (s.Place == "" || m.Workspace.Places.Walls(s.Place))
	switch {
	case !slices.Contains(can.Modes, s.Mode) && !walled:
		return problem.ModeUnsupported.New("%s cannot enforce the mode %q; choose one of %v", s.Agent, s.Mode, can.Modes)
	case s.Effort != "" && !can.Effort:
		return problem.EffortUnsupported.New("%s has no reasoning effort to set; leave it out", s.Agent)
	}
	for _, name := range []string{s.Model, s.Effort} {
		if strings.HasPrefix(name, "-") || strings.ContainsFunc(name, func(r rune) bool { return r <= ' ' }) {
			return problem.InvalidSetting.New("%q is not the name of a model or an effort; `agentd agents` lists those that are known", name)
		}
	}
	return nil
}

// update replaces the session with a changed copy, and passes the change on to the process.
func (a *actor) update(next wire.Session) error {
	changes := describeChanges(a.rec.Session, next)
	moved := next.Cwd != a.rec.Cwd
	if next.Archived != a.rec.Archived {
		a.announce(Archived, 0)
	}
	if next.Agent != a.rec.Agent || next.Model != a.rec.Model {
		a.rec.State.Paused, a.rec.State.ModelChosen = false, a.rec.State.ModelChosen || a.rec.Model != ""
	}
	a.rec.Session, a.batch.Sync = next, true
	if changes == "" && !moved {
		return nil
	}
	if changes != "" && a.rec.EntryCount > 0 {
		a.entries.Note(CodeSettings, changes)
	}
	a.noteUnlistedModel()
	a.closeGate() // its hooks saw the old settings
	if a.run == nil || a.run.Stopping != "" {
		return nil
	}
	relaunch, err := a.reconfigure()
	if err != nil {
		return fmt.Errorf("change the agent's settings: %s", err) //nolint:errorlint // not a refusal: the session has changed
	}
	switch {
	case !relaunch:
	case a.rec.Status == wire.SessionIdle && len(a.rec.Jobs) == 0:
		a.stop(run.Replaced)
	case a.rec.Mode.Stricter(a.run.Settings.Mode):
		a.entries.Note(CodeSettings, "The agent's process is stopped, since it cannot be held to the stricter mode. A message wakes the session.")
		a.stop(run.Replaced)
	default:
		a.noteJobs("The change needs a new process, so your next message ends these background jobs")
	}
	return nil
}

func describeChanges(from, to wire.Session) string {
	var changes []string
	for _, setting := range [][3]string{
		{"agent", from.Agent, to.Agent}, {"model", from.Model, to.Model},
		{"effort", from.Effort, to.Effort}, {"mode", string(from.Mode), string(to.Mode)},
	} {
		if setting[1] != setting[2] {
			changes = append(changes, "the "+setting[0]+" to "+cmp.Or(setting[2], "the default"))
		}
	}
	if len(changes) == 0 {
		return ""
	}
	return "Changed " + strings.Join(changes, ", ") + "."
}
