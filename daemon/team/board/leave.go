package board

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"agentd/daemon/wire"
	"agentd/daemon/wire/quote"
	"agentd/store"
	"agentd/xslices"
)

// Leave ends a work session, and releases the worker's tasks and claims. An outside worker's id is
// spent. One of agentd's own stays present while its process lives, and keeps a task that its turn is to finish.
func (s *Service) Leave(ctx context.Context, by wire.Actor, workerID string) (wire.Departure, error) {
	if workerID == "" {
		return wire.Departure{}, errNoWorker()
	}
	return write(ctx, s, func(c *change) (d wire.Departure, err error) {
		w, err := find[storedWorker](c.Tx, by, workerID)
		if err != nil {
			return d, err
		}
		if d, err = c.summarize(w); err != nil {
			return d, err
		}
		if d.ReleasedTasks, d.ReleasedFiles, err = c.release(w, "ended its work session", releasedOnLeaving); err != nil {
			return d, err
		}
		if len(d.ReleasedTasks) > 0 {
			d.Reminders = append(d.Reminders, "Pending again: "+strings.Join(d.ReleasedTasks, ", ")+". Tell the user what is left to do.")
		}
		w.Activity = ""
		if w.SessionID == "" {
			w.Present, w.Ended = false, true
		}
		return d, c.put(w)
	})
}

// releasedOnLeaving spares a task that the session was handed, or has marked done. Agents tend to end
// their work session just before their turn, and such a task would be started a second time.
func releasedOnLeaving(t wire.Task) bool {
	return !t.MarkedDone && t.Assignee != nil && t.Assignee.Kind == wire.ByAgent
}

func (c *change) summarize(w storedWorker) (wire.Departure, error) {
	tasks, errTasks := listWith[wire.Task](c.Tx, w.ProjectID, w.ID)
	notes, errNotes := listWith[wire.Note](c.Tx, w.ProjectID, w.ID)
	handoffs, errHandoffs := store.DecodeAll[wire.Handoff](c.Handoffs(w.ProjectID))
	written := xslices.Filter(notes, func(n wire.Note) bool { return n.Author.WorkerID == w.ID && !n.CreatedAt.Before(w.StartedAt) })
	d := wire.Departure{
		Persona: w.Persona, Minutes: int(time.Since(w.StartedAt).Minutes()), NotesAdded: len(written), Reminders: []string{},
		FinishedTasks: idsOf(xslices.Filter(tasks, func(t wire.Task) bool {
			return t.HeldBy(w.Actor()) && (t.MarkedDone || (t.Status == wire.TaskDone || t.Status == wire.TaskInReview) && !t.FinishedAt.Before(w.StartedAt))
		})),
	}
	if !slices.ContainsFunc(handoffs, func(h wire.Handoff) bool { return h.Author.WorkerID == w.ID && !h.CreatedAt.Before(w.StartedAt) }) {
		d.Reminders = append(d.Reminders, "No current handoff is yours. If the next agent should know something, call session_save_handoff.")
	}
	for _, n := range xslices.Filter(notes, func(n wire.Note) bool { return n.Status == wire.NoteOpen }) {
		if n.For != nil && n.For.WorkerID == w.ID || n.Author.WorkerID == w.ID && (n.Kind == wire.NoteBlocker || n.Kind == wire.NoteDeployment) {
			d.Reminders = append(d.Reminders, fmt.Sprintf("The %s %s is still open: %s", n.Kind, n.ID, quote.Excerpt(n.Content, 100)))
		}
	}
	return d, cmp.Or(errTasks, errNotes, errHandoffs)
}

// release ends a worker's claims, and sets those of its tasks in progress that match back to pending.
func (c *change) release(w storedWorker, because string, match func(wire.Task) bool) (taskIDs, paths []string, err error) {
	tasks, err := listWith[wire.Task](c.Tx, w.ProjectID, wire.TaskInProgress)
	if err != nil {
		return nil, nil, err
	}
	released := xslices.Filter(heldTasks(tasks, w.Actor()), match)
	for _, t := range released {
		MoveTask(&t, wire.TaskPending, w.Persona+" "+because)
		if _, err := c.saveTask(t); err != nil {
			return nil, nil, err
		}
	}
	paths, err = c.releaseClaims(w.Actor(), nil)
	return idsOf(released), paths, err
}

// markAbsent takes a worker off the board, with its claims. A session can wake, so it keeps its tasks.
func (c *change) markAbsent(w storedWorker) error {
	if _, _, err := c.release(w, "fell silent", wire.Task.Outside); err != nil {
		return err
	}
	w.Present, w.Activity = false, ""
	return c.put(w)
}
