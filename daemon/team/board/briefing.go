package board

import (
	"cmp"
	"context"
	"slices"
	"time"

	"agentd/daemon/wire"
	"agentd/store"
	"agentd/xslices"
)

// Briefing is the board as one worker is to see it.
type Briefing struct {
	Settings wire.Board
	Tasks    []wire.Task // all of them, the most urgent first
	Notes    []wire.Note // all that the worker may see, oldest first
	Worker   wire.Worker
	LookedAt time.Time // its last full briefing, if any
}

// Brief reads the board for a worker. With look, the next briefing counts only what comes after this one as news.
func (s *Service) Brief(ctx context.Context, by wire.Actor, look bool) (Briefing, error) {
	// The look comes first, so that what is added meanwhile is news twice rather than never.
	b, err := write(ctx, s, func(c *change) (Briefing, error) {
		w, err := presentWorker(c.Tx, by)
		b := Briefing{Worker: w.Worker, LookedAt: w.LookedAt}
		if err != nil || !look {
			return b, err
		}
		w.LookedAt = store.Now()
		return b, c.put(w)
	})
	if err != nil {
		return b, err
	}
	err = s.Store.Read(ctx, func(tx *store.Tx) error {
		settings, errSettings := settingsOf(tx, by.ProjectID)
		tasks, errTasks := TasksIn(tx, by.ProjectID)
		notes, errNotes := listAll[wire.Note](tx, by.ProjectID)
		b.Settings, b.Tasks, b.Notes = settings, ForAgents(tasks), xslices.Filter(notes, func(n wire.Note) bool { return n.VisibleTo(by) })
		return cmp.Or(errSettings, errTasks, errNotes)
	})
	return b, err
}

// Question returns the user's oldest unanswered question, or nil.
func (b Briefing) Question() *wire.Note {
	return first(b.OpenNotes(wire.NoteQuestion), func(n wire.Note) bool { return n.Author.Kind == wire.ByUser })
}

// NextTask returns the task that the worker already has, or else the most urgent one that it could take, or nil.
func (b Briefing) NextTask() *wire.Task {
	me := b.Worker
	return cmp.Or(
		first(heldTasks(b.Tasks, me.Actor()), func(t wire.Task) bool { return !t.MarkedDone }),
		first(b.Tasks, func(t wire.Task) bool {
			return t.Ready() && (me.SessionID == "" || t.Branch == "" || t.Branch == me.Branch)
		}))
}

// TasksWith lists the tasks that have one of the statuses.
func (b Briefing) TasksWith(statuses ...wire.TaskStatus) []wire.Task {
	return xslices.Filter(b.Tasks, func(t wire.Task) bool { return slices.Contains(statuses, t.Status) })
}

// OpenNotes lists the open notes of one kind.
func (b Briefing) OpenNotes(kind wire.NoteKind) []wire.Note {
	return xslices.Filter(b.Notes, func(n wire.Note) bool { return n.Kind == kind && n.Status == wire.NoteOpen })
}

// Mail lists the open notes that are for this worker alone.
func (b Briefing) Mail() []wire.Note {
	return xslices.Filter(b.Notes, func(n wire.Note) bool {
		return n.Status == wire.NoteOpen && n.For != nil && n.For.WorkerID == b.Worker.ID
	})
}

// Answers lists the worker's notes that someone else has answered since it last looked.
func (b Briefing) Answers() []wire.Note {
	return xslices.Filter(b.Notes, func(n wire.Note) bool {
		return n.Author.WorkerID == b.Worker.ID && n.Answer != "" && n.ResolvedBy != nil && n.ResolvedBy.WorkerID != b.Worker.ID && n.UpdatedAt.After(b.LookedAt)
	})
}

// FromUser lists what the user has added or answered since the worker last looked.
func (b Briefing) FromUser() ([]wire.Task, []wire.Note) {
	added := func(by wire.Actor, at time.Time) bool { return by.Kind == wire.ByUser && at.After(b.LookedAt) }
	return xslices.Filter(b.Tasks, func(t wire.Task) bool { return t.Status.Open() && added(t.Author, t.CreatedAt) }),
		xslices.Filter(b.Notes, func(n wire.Note) bool {
			return added(n.Author, n.CreatedAt) || n.ResolvedBy != nil && n.Answer != "" && added(*n.ResolvedBy, n.UpdatedAt)
		})
}

func first[T any](items []T, match func(T) bool) *T {
	if i := slices.IndexFunc(items, match); i >= 0 {
		return &items[i]
	}
	return nil
}
