package handoff

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"agentd/daemon/team/board"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/store"
)

func handoffKey(h wire.Handoff) store.HandoffKey {
	return store.HandoffKey{ProjectID: h.ProjectID, Branch: h.Branch, Version: h.Version}
}

// latestHandoff returns version 0 if none was saved.
func latestHandoff(tx *store.Tx, projectID, branch string) (wire.Handoff, error) {
	found, err := store.DecodeAll[wire.Handoff](tx.HandoffVersions(store.HandoffKey{ProjectID: projectID, Branch: branch}, 1))
	if len(found) == 0 {
		return wire.Handoff{ID: strings.TrimSuffix(projectID+":"+branch, ":"), ProjectID: projectID, Branch: branch}, err
	}
	return found[0], err
}

func handoffAt(tx *store.Tx, key store.HandoffKey) (wire.Handoff, error) {
	found, err := store.DecodeAll[wire.Handoff](tx.HandoffVersions(key, 1))
	owner := "the project"
	if key.Branch != "" {
		owner = "the branch " + key.Branch
	}
	switch {
	case err != nil:
		return wire.Handoff{}, err
	case len(found) == 0 && key.Version == 0:
		return wire.Handoff{}, problem.UnknownHandoff.New("%s has no handoff yet; an agent saves one with session_save_handoff", owner)
	case len(found) == 0 || key.Version != 0 && found[0].Version != key.Version:
		return wire.Handoff{}, problem.UnknownVersion.New("the handoff of %s has no version %d; `agentd handoff log` lists them", owner, key.Version)
	}
	return found[0], nil
}

// get returns one version of a handoff, or with version 0 the current one.
func (s *Service) get(ctx context.Context, key store.HandoffKey) (wire.Handoff, error) {
	return read(ctx, s, key.ProjectID, func(tx *store.Tx) (wire.Handoff, error) { return handoffAt(tx, key) })
}

// List lists the current version of each of a project's handoffs, its own first.
func (s *Service) List(ctx context.Context, projectID string) ([]wire.Handoff, error) {
	return store.DecodeAll[wire.Handoff](read(ctx, s, projectID, func(tx *store.Tx) ([]string, error) { return tx.Handoffs(projectID) }))
}

// Versions lists a handoff's versions from key.Version down, or with version 0 from the newest.
func (s *Service) Versions(ctx context.Context, key store.HandoffKey, limit int) ([]wire.Handoff, error) {
	return store.DecodeAll[wire.Handoff](read(ctx, s, key.ProjectID, func(tx *store.Tx) ([]string, error) { return tx.HandoffVersions(key, limit) }))
}

// Save adds a version to the handoff of a project, or of one of its branches.
func (s *Service) Save(ctx context.Context, by wire.Actor, projectID, branch string, to wire.HandoffChange) (wire.Handoff, error) {
	if to.OpenTodos == nil && to.ActiveBranch == nil && to.LastSummary == nil && to.KeyContext == nil {
		return wire.Handoff{}, problem.InvalidHandoff.New("there is nothing to save; give open_todos, active_branch, last_summary or key_context")
	}
	if err := board.CheckBranch(ctx, branch); err != nil {
		return wire.Handoff{}, err
	}
	gitBranch, gitCommit := s.position(ctx, by, projectID, branch, to.ActiveBranch)
	return s.add(ctx, projectID, branch, func(_ *store.Tx, latest wire.Handoff) (wire.Handoff, error) {
		h := successor(latest, by)
		wire.Set(&h.OpenTodos, to.OpenTodos)
		wire.Set(&h.ActiveBranch, to.ActiveBranch)
		wire.Set(&h.LastSummary, to.LastSummary)
		wire.Set(&h.KeyContext, to.KeyContext)
		h.GitBranch, h.GitCommit = gitBranch, gitCommit
		return h, checkCurrent(latest, to)
	})
}

func checkCurrent(h wire.Handoff, to wire.HandoffChange) error {
	if to.ExpectedVersion == nil || *to.ExpectedVersion == h.Version {
		return nil
	}
	if h.Merged && *to.ExpectedVersion == h.Version-1 {
		return nil // agentd's own merge makes nobody's version stale
	}
	stale := wire.StaleHandoff{Attempted: to}
	if h.Version > 0 {
		stale.Current = &h
	}
	return problem.StaleVersion.New("the handoff is at version %d, not %d; merge your values into the current ones, and save with expected_version %[1]d",
		h.Version, *to.ExpectedVersion).With(stale)
}

func successor(h wire.Handoff, by wire.Actor) wire.Handoff {
	h.Version++
	h.Author, h.CreatedAt, h.RevertedTo, h.Merged, h.Page = by, store.Now(), 0, false, nil
	return h
}

// Revert adds a version that is a copy of an earlier one.
func (s *Service) Revert(ctx context.Context, by wire.Actor, key store.HandoffKey) (wire.Handoff, error) {
	return s.add(ctx, key.ProjectID, key.Branch, func(tx *store.Tx, latest wire.Handoff) (wire.Handoff, error) {
		old, err := handoffAt(tx, key)
		h := successor(old, by)
		h.Version, h.RevertedTo = latest.Version+1, old.Version
		return h, err
	})
}

// add stores and publishes the version that next makes of the latest one.
func (s *Service) add(ctx context.Context, projectID, branch string, next func(*store.Tx, wire.Handoff) (wire.Handoff, error)) (h wire.Handoff, err error) {
	if _, err := s.Workspace.Project(ctx, projectID); err != nil {
		return h, err
	}
	s.saving.Lock()
	defer s.saving.Unlock()
	err = s.Store.WriteSync(ctx, func(tx *store.Tx) error {
		latest, err := latestHandoff(tx, projectID, branch)
		if err == nil {
			h, err = next(tx, latest)
		}
		h.OpenTodos = slices.DeleteFunc(append([]string{}, h.OpenTodos...), func(todo string) bool { return strings.TrimSpace(todo) == "" })
		todos := strings.Join(h.OpenTodos, "\n")
		err = cmp.Or(err, problem.CheckLength("open_todos", todos, board.MaxText), problem.CheckLength("active_branch", h.ActiveBranch, board.MaxLine),
			problem.CheckLength("last_summary", h.LastSummary, board.MaxText), problem.CheckLength("key_context", h.KeyContext, board.MaxText))
		if err != nil {
			return err
		}
		h.Keywords = keywords(fmt.Sprintln(h.LastSummary, h.KeyContext, todos))
		return tx.PutHandoff(handoffKey(h), wire.EncodeString(h))
	})
	if err != nil {
		return wire.Handoff{}, err
	}
	wire.Handoffs.Put(s.Feed, h)
	s.Saved.Publish(h)
	if s.getsExtras(h) {
		key := store.HandoffKey{ProjectID: projectID, Branch: branch}
		s.extras.Cancel(key) // the work on the version before
		s.extras.Add(key)
	}
	return h, nil
}
