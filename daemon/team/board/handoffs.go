package board

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/store"
)

const handoffCollection = "handoffs"

func handoffKey(h wire.Handoff) store.HandoffKey {
	return store.HandoffKey{ProjectID: h.ProjectID, Branch: h.Branch, Version: h.Version}
}

// latestHandoff returns version 0 if none was saved.
func latestHandoff(tx *store.Tx, projectID, branch string) (wire.Handoff, error) {
	found, err := decodeAll[wire.Handoff](tx.HandoffVersions(store.HandoffKey{ProjectID: projectID, Branch: branch}, 1))
	if len(found) == 0 {
		return wire.Handoff{ID: strings.TrimSuffix(projectID+":"+branch, ":"), ProjectID: projectID, Branch: branch}, err
	}
	return found[0], err
}

func handoffAt(tx *store.Tx, key store.HandoffKey) (wire.Handoff, error) {
	found, err := decodeAll[wire.Handoff](tx.HandoffVersions(key, 1))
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

// Handoff returns one version of a handoff, or with version 0 the current one.
func (s *Service) Handoff(ctx context.Context, key store.HandoffKey) (wire.Handoff, error) {
	return read(ctx, s, key.ProjectID, func(tx *store.Tx) (wire.Handoff, error) { return handoffAt(tx, key) })
}

// Handoffs lists the current version of each of a project's handoffs, its own first.
func (s *Service) Handoffs(ctx context.Context, projectID string) ([]wire.Handoff, error) {
	return decodeAll[wire.Handoff](read(ctx, s, projectID, func(tx *store.Tx) ([]string, error) { return tx.Handoffs(projectID) }))
}

// HandoffLog lists a handoff's versions from key.Version down, or with version 0 from the newest.
func (s *Service) HandoffLog(ctx context.Context, key store.HandoffKey, limit int) ([]wire.Handoff, error) {
	return decodeAll[wire.Handoff](read(ctx, s, key.ProjectID, func(tx *store.Tx) ([]string, error) { return tx.HandoffVersions(key, limit) }))
}

// SaveHandoff adds a version to the handoff of a project, or of one of its branches.
func (s *Service) SaveHandoff(ctx context.Context, by wire.Actor, projectID, branch string, to wire.HandoffChange) (wire.Handoff, error) {
	if to.OpenTodos == nil && to.ActiveBranch == nil && to.LastSummary == nil && to.KeyContext == nil {
		return wire.Handoff{}, problem.InvalidHandoff.New("there is nothing to save; give open_todos, active_branch, last_summary or key_context")
	}
	if err := checkBranch(ctx, branch); err != nil {
		return wire.Handoff{}, err
	}
	gitBranch, gitCommit := s.position(ctx, by, projectID, branch, to.ActiveBranch)
	return writeIn(ctx, s, projectID, func(c *change) (wire.Handoff, error) {
		h, err := latestHandoff(c.Tx, projectID, branch)
		if err = cmp.Or(err, checkCurrent(h, to)); err != nil {
			return h, err
		}
		h = successor(h, by)
		set(&h.OpenTodos, to.OpenTodos)
		set(&h.ActiveBranch, to.ActiveBranch)
		set(&h.LastSummary, to.LastSummary)
		set(&h.KeyContext, to.KeyContext)
		h.GitBranch, h.GitCommit = gitBranch, gitCommit
		return c.addHandoff(h)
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
	h.Author, h.CreatedAt, h.RevertedTo, h.Merged, h.Page = by, now(), 0, false, nil
	return h
}

// RevertHandoff adds a version that is a copy of an earlier one.
func (s *Service) RevertHandoff(ctx context.Context, by wire.Actor, key store.HandoffKey) (wire.Handoff, error) {
	return writeIn(ctx, s, key.ProjectID, func(c *change) (wire.Handoff, error) {
		old, errOld := handoffAt(c.Tx, key)
		latest, errLatest := latestHandoff(c.Tx, key.ProjectID, key.Branch)
		if err := cmp.Or(errOld, errLatest); err != nil {
			return old, err
		}
		h := successor(old, by)
		h.Version, h.RevertedTo = latest.Version+1, old.Version
		return c.addHandoff(h)
	})
}

func (c *change) addHandoff(h wire.Handoff) (wire.Handoff, error) {
	h.OpenTodos = filter(h.OpenTodos, func(todo string) bool { return strings.TrimSpace(todo) != "" })
	todos := strings.Join(h.OpenTodos, "\n")
	err := cmp.Or(checkLength("open_todos", todos, maxText), checkLength("active_branch", h.ActiveBranch, maxLine),
		checkLength("last_summary", h.LastSummary, maxText), checkLength("key_context", h.KeyContext, maxText))
	if err != nil {
		return h, err
	}
	h.Keywords = keywords(fmt.Sprintln(h.LastSummary, h.KeyContext, todos))
	c.after = append(c.after, func() {
		c.service.Feed.Put(handoffCollection, h.ID, h)
		c.service.HandoffSaved.Publish(h)
	})
	return h, c.PutHandoff(handoffKey(h), wire.EncodeString(h))
}
