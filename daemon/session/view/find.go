package view

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/workspace"
	"agentd/store"
)

// Find resolves an id, a branch of the repository that path is in, or a unique prefix of an id, in that order.
func (v *Reader) Find(ctx context.Context, projects *workspace.Service, name, path string) (wire.Session, error) {
	const mostOnBranch, mostChoices = 200, 20
	s, err := v.Get(ctx, name)
	if name == "" || !problem.Is(err, problem.UnknownSession) {
		return s, err
	}
	var found []wire.Session
	project, err := projects.FindProject(ctx, "", path)
	if err == nil {
		found, err = v.List(ctx, store.SessionFilter{ProjectID: project.ID, Branch: name, Limit: mostOnBranch})
	}
	if err != nil && problem.Code(err) == "" { // a refusal means that path is in no project
		return wire.Session{}, err
	}
	if len(found) > 0 {
		return nearestCurrent(found), nil
	}
	found, err = v.List(ctx, store.SessionFilter{IDPrefix: name, Limit: mostChoices})
	switch {
	case err != nil:
		return wire.Session{}, err
	case len(found) == 0:
		return wire.Session{}, problem.UnknownSession.New("no session has the id %q, or that branch in this repository; `agentd ls` lists them", name)
	case len(found) == 1:
		return found[0], nil
	}
	var choices strings.Builder
	for _, s := range found {
		fmt.Fprintf(&choices, "\n  %s  %s", s.ID, strings.Join(strings.Fields(s.Title), " "))
	}
	return wire.Session{}, problem.AmbiguousSession.New("%q starts the id of several sessions; give more of it:%s", name, &choices)
}

// Continuable reports whether a session can be its branch's current one.
func Continuable(s wire.Session) bool {
	return s.Source == wire.FromAgentd && !s.Archived && !s.Ephemeral && s.ReviewOf == ""
}

// nearestCurrent picks the session that Open would continue, or failing that the nearest thing to it.
func nearestCurrent(newestFirst []wire.Session) wire.Session {
	i := slices.IndexFunc(newestFirst, Continuable)
	if i < 0 {
		i = slices.IndexFunc(newestFirst, func(s wire.Session) bool { return !s.Archived })
	}
	return newestFirst[max(i, 0)]
}
