package board

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"agentd/daemon/session"
	"agentd/daemon/wire"
	"agentd/daemon/worker/workertest"
	"agentd/daemon/workspace"
)

// anyProject is a workspace in which every project exists.
type anyProject struct{ Workspace }

func (anyProject) Project(context.Context, string) (p workspace.Project, _ error) { return p, nil }

// dormantSessions cannot be read until a time.
type dormantSessions struct {
	Sessions
	from time.Time
}

func (d dormantSessions) Get(_ context.Context, id string) (wire.Session, error) {
	if time.Now().Before(d.from) {
		return wire.Session{}, errors.New("cannot read")
	}
	return wire.Session{ID: id, ProjectID: "p", Status: wire.SessionDormant}, nil
}

type testBoard struct {
	*workertest.Rig
	*Service
	t *testing.T
}

// newBoard has one worker present in the project p, which has taken a task.
func newBoard(t *testing.T, w wire.Worker, sessions Sessions) testBoard {
	rig := workertest.New(t)
	rig.Exec(`INSERT INTO projects (id, name, path, common_dir, trusted, trust_asked, trusted_commands, network, removed, created_at)
		VALUES ('p', 'p', '/p', '/p/.git', 0, 0, '', 0, 0, 0)`)
	s := New(Options{Log: rig.Log, Store: rig.Store, Feed: rig.Feed, Background: rig.Group, Workspace: anyProject{}, Sessions: sessions, Silence: time.Second})
	w.ProjectID = "p"
	rig.Must(s.do(t.Context(), func(c *change) (err error) {
		w, err = c.markPresent(storedWorker{Worker: w})
		return err
	}))
	task, err := s.AddTask(t.Context(), User(), "p", wire.NewTask{Title: "Work"})
	rig.Must(err)
	_, err = s.UpdateTask(t.Context(), w.Actor(), task.ID, wire.TaskChange{Status: new(wire.TaskInProgress)})
	rig.Must(err)
	return testBoard{rig, s, t}
}

func (b testBoard) want(present int, status wire.TaskStatus) {
	b.t.Helper()
	workers, errWorkers := current[storedWorker](b.t.Context(), b.Service, 0)
	task, errTask := b.Task(b.t.Context(), User(), "t1")
	b.Must(errors.Join(errWorkers, errTask))
	if len(workers) != present || task.Status != status {
		b.t.Errorf("%d present and the task %s, want %d and %s", len(workers), task.Status, present, status)
	}
}

func TestWatcherAlertsAndRecoversIfItCannotStart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBoard(t, wire.Worker{ID: "w1"}, nil)
		repair := b.Break("board_items")
		b.Start()
		time.Sleep(time.Minute)
		b.WantAlerts("board-start", "board-timeouts")

		repair()
		time.Sleep(time.Minute)
		b.WantAlerts()
		b.want(0, wire.TaskPending)
	})
}

func TestSessionThatCannotBeReadIsRetried(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBoard(t, wire.Worker{ID: "s1", SessionID: "s1"}, dormantSessions{from: time.Now().Add(time.Minute)})
		b.Start()
		time.Sleep(50 * time.Second)
		b.WantAlerts("board")
		b.want(1, wire.TaskInProgress)

		time.Sleep(time.Minute)
		b.WantAlerts()
		b.want(0, wire.TaskInProgress) // a session can wake, so it keeps its task
	})
}

func TestFailedChangeIsNeitherStoredNorPublished(t *testing.T) {
	b := newBoard(t, wire.Worker{ID: "s1", SessionID: "s1"}, nil)
	published := 0
	b.TaskChanged.Subscribe(func(string) { published++ })
	deleted := session.Event{SessionID: "s1", Kind: session.Deleted}

	// The task is released before the worker is deleted.
	b.Exec(`CREATE TRIGGER fail BEFORE DELETE ON board_items BEGIN SELECT RAISE(ABORT, 'no'); END`)
	if err := b.HandleEvent(t.Context(), deleted); err == nil || published != 0 {
		t.Errorf("got %v, and %d changes were published; want an error and none", err, published)
	}
	b.want(1, wire.TaskInProgress)

	b.Exec(`DROP TRIGGER fail`)
	b.Must(b.HandleEvent(t.Context(), deleted))
	b.Must(b.HandleEvent(t.Context(), deleted)) // an event may come twice
	b.want(0, wire.TaskPending)
	if published != 1 {
		t.Errorf("%d changes were published, want 1", published)
	}
}
