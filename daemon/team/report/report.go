// Package report says where a project's work stands: what needs the user, what failed, what landed and what is ready.
//
// It stores nothing and changes nothing, and it keeps the overview's needs up to date. What still calls for the user is listed whatever its age;
// the period bounds only what is over.
package report

import (
	"context"
	"slices"
	"sync"
	"time"

	"agentd/daemon/history/usage"
	"agentd/daemon/review"
	"agentd/daemon/review/forge"
	"agentd/daemon/review/land"
	"agentd/daemon/session"
	"agentd/daemon/team/board"
	"agentd/daemon/team/queue"
	"agentd/daemon/wire"
	"agentd/daemon/worker"
	"agentd/daemon/workspace"
	"agentd/patch"
	"agentd/store"
)

// DefaultPeriod is how far back a report looks unless it is told.
const DefaultPeriod = 24 * time.Hour

// Service is safe for concurrent use.
type Service struct {
	Workspace *workspace.Service
	Sessions  *session.Manager
	Review    *review.Service
	Land      *land.Service
	Forge     *forge.Service
	Board     *board.Service
	Queue     *queue.Service
	Usage     *usage.Service

	feed   *patch.Feed
	passes *worker.Queue[needsKey]

	mu      sync.Mutex
	showing map[string]wire.Needs // by project: what the feed has
}

// Get makes a project's report. A zero since stands for the default period.
func (s *Service) Get(ctx context.Context, projectID string, since time.Time) (wire.Report, error) {
	if since.IsZero() {
		since = store.Now().Add(-DefaultPeriod)
	}
	s.ProjectChanged(projectID) // nothing announces a merge by hand
	now, err := s.read(ctx, projectID)
	if err != nil {
		return wire.Report{}, err
	}
	spent, err := s.Usage.Report(ctx, wire.ByProject, store.UsageFilter{ProjectID: projectID, Since: since}, time.Local)
	if err != nil {
		return wire.Report{}, err
	}
	l := now.sort(since)
	if err := s.measure(ctx, projectID, slices.Concat(l.needsYou, l.failed, l.ready, l.landing, l.proposed, l.landed)); err != nil {
		return wire.Report{}, err
	}
	return wire.Report{
		ProjectID: projectID, Since: since, Usage: spent.Total,
		NeedsYou: shown(l.needsYou), Failed: shown(l.failed), Ready: shown(l.ready), Landing: shown(l.landing), Landed: shown(l.landed),
		Proposed: shown(l.proposed), Decided: shown(l.decided),
	}, nil
}

func (s *Service) read(ctx context.Context, projectID string) (now state, err error) {
	// Tasks come before landings, so that one which lands meanwhile is seen to have.
	if now.tasks, err = s.Board.Tasks(ctx, projectID); err != nil {
		return now, err
	}
	if now.landings, err = s.Land.List(ctx, projectID); err != nil {
		return now, err
	}
	pulls, err := s.Forge.List(ctx, projectID, false)
	if now.pulls = pulls.Items; err != nil {
		return now, err
	}
	if now.queue, err = s.Queue.Get(ctx, projectID); err != nil {
		return now, err
	}
	if now.notes, err = s.Board.Notes(ctx, wire.Actor{Kind: wire.ByUser}, projectID, board.NoteFilter{}); err != nil {
		return now, err
	}
	now.holds = s.Usage.Holds()
	now.sessions, err = s.Sessions.List(ctx, store.SessionFilter{ProjectID: projectID, Mirrored: new(false), ByActivity: true})
	return now, err
}

func shown(items []*item) []wire.ReportItem {
	list := []wire.ReportItem{}
	for _, i := range items {
		if !i.toLand || !i.nothingLeft {
			list = append(list, i.ReportItem)
		}
	}
	return list
}
