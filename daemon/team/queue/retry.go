package queue

import (
	"context"
	"fmt"
	"strings"
	"time"

	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/store"
)

// backoff is the pause after so many failed turns in a row.
func backoff(failures int) time.Duration {
	pauses := []time.Duration{2 * time.Second, 10 * time.Second, time.Minute, 5 * time.Minute, 15 * time.Minute}
	return pauses[min(failures, len(pauses))-1]
}

// backOff pauses a task whose turn has failed, or fails it if that has happened too often.
func (s *Service) backOff(ctx context.Context, p *project, a attempt, why string) error {
	a.FailedTurns++
	if a.FailedTurns > p.TurnRetries {
		return s.giveUp(ctx, a, why)
	}
	a.RetryAt = store.Now().Add(backoff(a.FailedTurns))
	return s.suspend(ctx, a, wire.QueuePaused, fmt.Sprintf("its turn failed, and gets retry %d of %d: %s", a.FailedTurns, p.TurnRetries, why))
}

func (a attempt) backsOff() bool { return a.State == wire.QueuePaused && !a.RetryAt.IsZero() }

// retry repeats the queue's last message, since an agent that failed at once may have no record of it.
func (s *Service) retry(ctx context.Context, a attempt) error {
	last, err := s.Sessions.Message(ctx, a.SessionID, a.messageID())
	if problem.Ignore(err) != nil {
		return err
	}
	a.RetryAt = time.Time{}
	a.followUp(retryPrompt + strings.TrimPrefix(last.Content, retryPrompt))
	return s.save(ctx, a)
}
