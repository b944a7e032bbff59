package queue

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"agentd/daemon/team/board"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/wire/quote"
	"agentd/providers"
	"agentd/store"
)

// The words that a reviewer ends its answer with.
const (
	accept = "ACCEPT"
	reject = "REJECT"
)

// reviews reports whether a task is for the queue's reviewer.
func (p *project) reviews(t wire.Task) bool {
	return p.Reviewer != "" && t.Status == wire.TaskInReview && !t.Reopened && byQueue(t) && t.SessionID != ""
}

// reviewState is where a task in review stands.
func (p *project) reviewState(t wire.Task) (wire.QueueState, string) {
	next := p.sequelOf(t)
	sess := p.sessions[next.Reviewer]
	advice := fmt.Sprintf("`agentd task done %s` accepts it", t.ID)
	switch {
	case !p.reviews(t):
		return wire.QueueInReview, advice
	case next.Reason != "":
		return wire.QueueInReview, next.Reason + "\n" + advice + "."
	case sess != nil && sess.Status == wire.SessionWaiting:
		return wire.QueueWaiting, needsAnswer(sess)
	case next.Reviewer == "" && p.freeSlots() <= 0:
		return wire.QueueReady, "its review waits for a slot"
	}
	return wire.QueueReviewing, ""
}

// advanceReviews starts a reviewer for each task that has room for one, and acts on the verdicts.
func (s *Service) advanceReviews(ctx context.Context, p *project) (err error) {
	for _, t := range p.tasks {
		next := p.sequelOf(t)
		switch sess := p.sessions[next.Reviewer]; {
		case !p.reviews(t), p.attempted(t.ID), next.Reason != "", sess != nil && sess.Status.Busy():
		case next.Reviewer != "":
			err = errors.Join(err, ignoreStale(s.settleReview(ctx, p, t, sess)))
		case p.freeSlots() > 0:
			err = errors.Join(err, s.startReview(ctx, p, t))
		}
	}
	return err
}

func (s *Service) startReview(ctx context.Context, p *project, t wire.Task) error {
	sess, found, err := s.Review.LastReviewer(ctx, t.SessionID)
	if err == nil && (!found || sess.CreatedAt.Before(t.FinishedAt)) { // otherwise the last daemon had started it
		sess, err = s.Review.AskReviewer(ctx, t.SessionID, wire.ReviewerRequest{Agent: p.Reviewer, Instructions: verdictPrompt(t)})
	}
	if problem.Code(err) != "" {
		return s.leaveReview(ctx, p, t, "it could not be reviewed: "+err.Error())
	} else if err != nil {
		return err
	}
	p.sessions[sess.ID] = &sess
	return s.saveSequel(ctx, p, t, sequel{FinishedAt: t.FinishedAt, Reviewer: sess.ID})
}

func (s *Service) settleReview(ctx context.Context, p *project, t wire.Task, sess *wire.Session) error {
	if sess == nil {
		return s.leaveReview(ctx, p, t, "its reviewer's session was deleted")
	}
	ending, err := s.Sessions.LastTurn(ctx, sess.ID, sess.EntryCount-1)
	if err != nil {
		return err
	}
	s.parks.Add(sess.ID)
	a, word, findings := p.ended[t.ID], lastWord(ending.Reply), quote.Excerpt(ending.Reply, maxReason)
	switch {
	case ending.Outcome != providers.Succeeded, word != accept && word != reject:
		return s.leaveReview(ctx, p, t, fmt.Sprintf("its reviewer gave no verdict; see `agentd log %s`", sess.ID))
	case word == reject && a.Rejections >= p.CheckRetries:
		return s.leaveReview(ctx, p, t, "its reviewer rejects it: "+findings)
	}
	_, err = s.Board.EditTask(ctx, t.ID, func(tx *store.Tx, now *wire.Task) error {
		switch {
		case now.Status != t.Status || !now.FinishedAt.Equal(t.FinishedAt):
			return errStale
		case word == accept:
			board.MoveTask(now, wire.TaskDone, now.Reason)
			now.AcceptedBy, a.Rejections = &wire.Actor{Kind: wire.ByAgent, Name: sess.Agent, SessionID: sess.ID}, 0
		default:
			board.MoveTask(now, wire.TaskPending, fmt.Sprintf("The agent %s reviewed the work, and found: %s", sess.Agent, findings))
			a.Rejections++
		}
		return a.put(tx)
	})
	return err
}

// leaveReview leaves a task in review for the user.
func (s *Service) leaveReview(ctx context.Context, p *project, t wire.Task, why string) error {
	next := p.sequelOf(t)
	next.Reason = why
	return s.saveSequel(ctx, p, t, next)
}

// lastWord is the last line of a reply, without the marks that Markdown may put around it.
func lastWord(reply string) string {
	reply = strings.TrimSpace(reply)
	return strings.Trim(reply[strings.LastIndex(reply, "\n")+1:], "*_`#. ")
}
