package report

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"time"

	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/worker"
	"agentd/patch"
	"agentd/store"
)

const (
	// gatherPause lets the changes of a busy queue gather.
	gatherPause = 250 * time.Millisecond
	// pausePerTask is added to that, since a pass reads all of a project's tasks.
	pausePerTask = 500 * time.Microsecond
)

// needsKey is a project, or a session's project. The zero key is all projects.
type needsKey struct{ projectID, sessionID string }

// Publish keeps what each project needs the user for in the overview, once the workers start.
func (s *Service) Publish(feed *patch.Feed, workers *worker.Group) {
	s.feed, s.showing = feed, map[string]wire.Needs{}
	s.passes = worker.NewQueue(workers, worker.Options{Name: "needs", Pause: gatherPause}, s.pass)
	wire.AllNeeds.Provide(feed, func(context.Context) ([]wire.Needs, error) {
		s.mu.Lock()
		defer s.mu.Unlock()
		return slices.Collect(maps.Values(s.showing)), nil
	})
	s.passes.Add(needsKey{})
}

// ProjectChanged has a project's needs looked at again.
func (s *Service) ProjectChanged(id string) { s.passes.Add(needsKey{projectID: id}) }

// HoldChanged is ProjectChanged for a session's project.
func (s *Service) HoldChanged(sessionID string) { s.passes.Add(needsKey{sessionID: sessionID}) }

// SessionChanged is ProjectChanged if something is needed for that session.
func (s *Service) SessionChanged(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, needs := range s.showing {
		if slices.ContainsFunc(needs.Items, func(i wire.ReportItem) bool { return i.SessionID == id }) {
			s.ProjectChanged(needs.ProjectID)
		}
	}
}

func (s *Service) pass(ctx context.Context, key needsKey) (err error) {
	switch {
	case key.projectID != "":
		needs := wire.Needs{ProjectID: key.projectID}
		if needs.Items, err = s.needs(ctx, key.projectID); err == nil || problem.Code(err) != "" {
			s.show(needs)
		}
	case key.sessionID != "":
		var sess wire.Session
		if sess, err = s.Sessions.Get(ctx, key.sessionID); sess.ProjectID != "" {
			s.ProjectChanged(sess.ProjectID)
		}
	default:
		projects, err := s.Workspace.Projects(ctx)
		for _, p := range projects {
			s.ProjectChanged(p.ID)
		}
		return err
	}
	if problem.Code(err) != "" {
		return nil // it is gone
	}
	return err
}

func (s *Service) needs(ctx context.Context, projectID string) ([]wire.ReportItem, error) {
	now, err := s.read(ctx, projectID)
	if err != nil {
		return nil, err
	}
	s.passes.Rest(needsKey{projectID: projectID}, time.Duration(len(now.tasks))*pausePerTask)
	l := now.sort(store.Now())
	for _, i := range l.failed {
		if i.toLand { // the user may have merged it by hand
			s.measureWork(ctx, projectID, i)
		}
	}
	items := wire.Report{NeedsYou: shown(l.needsYou), Failed: shown(l.failed)}.Needs()
	for i := range items {
		items[i].Diff, items[i].CostUSD = nil, nil
	}
	return slices.DeleteFunc(items, func(i wire.ReportItem) bool { return i.Kind == wire.ReportApproval }), nil
}

func (s *Service) show(needs wire.Needs) {
	s.mu.Lock()
	defer s.mu.Unlock()
	was, listed := s.showing[needs.ProjectID]
	switch {
	case len(needs.Items) == 0 && listed:
		delete(s.showing, needs.ProjectID)
		wire.AllNeeds.Remove(s.feed, needs.ProjectID)
	case len(needs.Items) > 0 && !reflect.DeepEqual(was, needs):
		s.showing[needs.ProjectID] = needs
		wire.AllNeeds.Put(s.feed, needs)
	}
}
