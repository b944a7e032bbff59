package queue

import (
	"context"
	"time"

	"agentd/daemon/review/land"
	"agentd/daemon/wire"
	"agentd/store"
)

// sequel is what the queue has done about a task since it was finished. It is stored with the last attempt.
type sequel struct {
	FinishedAt   time.Time `json:"finished_at"`        // the task's, so that each finish has a sequel of its own
	Reviewer     string    `json:"reviewer,omitempty"` // the session that reviews it
	LandingAsked bool      `json:"landing_asked,omitempty"`
	PullAsked    bool      `json:"pull_asked,omitempty"`
	Reason       string    `json:"reason,omitempty"` // why it is left to the user
}

func (p *project) sequelOf(t wire.Task) sequel {
	if known := p.ended[t.ID].Sequel; known.FinishedAt.Equal(t.FinishedAt) {
		return known
	}
	return sequel{FinishedAt: t.FinishedAt}
}

// loadSequels reads the landings last, since one is stored before the sequel that tells of it.
func (s *Service) loadSequels(ctx context.Context, p *project) error {
	var ready bool
	err := s.Store.Read(ctx, func(tx *store.Tx) (err error) {
		for _, t := range p.tasks {
			ready = ready || land.Ready(t)
			if err == nil && (p.lands(t) || p.proposes(t) || p.reviews(t)) {
				p.ended[t.ID], err = lastAttempt(tx, t.ID)
			}
		}
		return err
	})
	if err == nil && ready {
		p.landings, err = s.Land.List(ctx, p.id)
	}
	return err
}

// saveSequel is for passes alone. Only they begin an attempt, so the one that it adds to is still the last.
func (s *Service) saveSequel(ctx context.Context, p *project, t wire.Task, next sequel) error {
	a := p.ended[t.ID]
	a.TaskID, a.ProjectID, a.State, a.Sequel = t.ID, t.ProjectID, over, next
	p.ended[t.ID] = a
	defer s.RecheckProject(p.id)
	return s.Store.Write(ctx, a.put)
}
