// Package session runs conversations.
//
// One goroutine owns each awake session; a dormant one is only rows. Whatever changes a
// session, a line from its agent or a command from a client, is committed first and
// published or acknowledged after. Recovery is the same loop, started from the stored cursor.
package session

import (
	"context"
	"fmt"

	"agentd/daemon/session/entrylog"
	"agentd/daemon/wire/problem"
	"agentd/daemon/worker"
	"agentd/store"
)

// Codes of the system and error entries that a session writes itself.
const (
	CodeStopped        = "stopped"         // the process ended, and not by a failure
	CodeResumed        = "resumed"         // the agent woke with its own record of the conversation
	CodeReplayed       = "replayed"        // the agent woke with a replay of it
	CodeSettings       = "settings"        // the agent, model, effort or mode changed
	CodeUnlistedModel  = "unlisted_model"  // the agent does not list the chosen model
	CodeVersionChanged = "version_changed" // the agent or agentd is not the one that last ran
	CodeStorage        = "storage"         // ingestion was paused
	CodeRewound        = "rewound"         // entries were undone, or brought back
	CodeForked         = "forked"          // the entries before it are a copy of another session's
	CodeOpenElsewhere  = "open_elsewhere"  // a terminal has the conversation open, so it goes on as a fork
	CodePaused         = "paused"          // queued messages wait, after a usage limit or a failed log-in
	CodeJobsEnded      = "jobs_ended"      // background jobs ended with the agent's process, or will
	CodeAgentFailed    = "agent_failed"    // the process failed
	CodeStartTimeout   = "start_timeout"   // the process never spoke its protocol
	CodeLineTooLong    = "line_too_long"   // a line of output was skipped
	CodeNotSent        = "not_sent"        // a message could not be sent, for a reason without a code of its own
)

// EventKind is what happened.
type EventKind string

// The kinds of event. Index is the entry that the comment names.
const (
	TurnEnded     EventKind = "turn_ended"        // turn_end; every AfterTurn hook has run
	ApprovalAsked EventKind = entrylog.AskedEvent // approval_request
	Failed        EventKind = "failed"            // error: the process failed, or a message could not be sent
	TaskChanged   EventKind = "task_changed"      // system: the session's task is done, has failed, or waits
	Spent         EventKind = "spent"             // a process of the session has cost something
	Restarted     EventKind = "restarted"         // the conversation was emptied
	Archived      EventKind = "archived"          // the session was archived or unarchived
	Deleted       EventKind = "deleted"
)

// Event is what a follower is told. The session may have moved on, or be gone.
type Event struct {
	SessionID string
	Kind      EventKind
	Index     int
}

func (a *actor) announce(kind EventKind, index int) { a.batch.AddEvent(a.id, string(kind), index) }

// Follow has a worker hand every event to handle, in order. Its place is stored under name, so a crash
// drops no event, though it may repeat one. An event whose handler fails is retried, and later ones wait
// for it. A refusal (a problem.Error) is final, since a retry would be refused too. Call it before Recover.
func (m *Manager) Follow(name string, handle func(context.Context, Event) error) {
	registered := false
	job := worker.NewJob(m.Workers, name+"-events", func(ctx context.Context) error {
		if !registered {
			if err := m.Store.Write(ctx, func(tx *store.Tx) error { return tx.AddFollower(name) }); err != nil {
				return err
			}
			registered = true
		}
		return m.handleUnseen(ctx, name, handle)
	})
	m.newEvents.Subscribe(func(string) { job.Wake() })
	job.Wake()
}

func (m *Manager) handleUnseen(ctx context.Context, name string, handle func(context.Context, Event) error) error {
	for {
		const page = 100
		events, err := store.Get(ctx, m.Store, func(tx *store.Tx) ([]store.Event, error) { return tx.UnseenEvents(name, page) })
		if err != nil || len(events) == 0 {
			return err
		}
		for _, e := range events {
			err := handle(ctx, Event{SessionID: e.SessionID, Kind: EventKind(e.Kind), Index: e.Index})
			switch code := problem.Code(err); {
			case ctx.Err() != nil:
				return ctx.Err() // it may have been cut short, so the next daemon does it again
			case err != nil && code == "":
				return fmt.Errorf("%s in session %s: %w", e.Kind, e.SessionID, err)
			case err != nil && code != problem.UnknownSession.Code:
				m.Log.Warn("an event was refused", "follower", name, "session", e.SessionID, "kind", e.Kind, "error", err)
			}
			if err := m.Store.Write(ctx, func(tx *store.Tx) error { return tx.MarkEventSeen(name, e.Seq) }); err != nil {
				return err
			}
		}
	}
}
