package retention

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/uuid"

	"agentd/daemon/config"
	"agentd/daemon/session/sessiontest"
	"agentd/daemon/wire"
	"agentd/daemon/worker/workertest"
)

func newService(t *testing.T, rig *workertest.Rig) *Service {
	s := &Service{Days: 1, Paths: config.In(t.TempDir()), Log: rig.Log, Store: rig.Store}
	rig.Must(s.Paths.Create())
	return s
}

func TestSessionThatCannotCatchUpIsKeptForTheNextSweep(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		rig := workertest.New(t)
		s, m := newService(t, rig), sessiontest.New(t, rig)
		unread, other := sessiontest.Add(t, m, wire.Session{}, "old"), sessiontest.Add(t, m, wire.Session{}, "old")
		failure := errors.New("cannot read its transcript")
		s.Sessions, s.CatchUp = m, func(_ context.Context, sess wire.Session) error {
			if sess.ID == unread.ID {
				return failure
			}
			return nil
		}
		sweep := func(removed string, failures ...string) {
			t.Helper()
			got, err := s.Sweep(t.Context(), wire.SweepRequest{})
			if err != nil || len(got.Sessions) != 1 || got.Sessions[0].ID != removed || !slices.Equal(got.Failures, failures) {
				t.Errorf("got %+v, %v; want %s removed, and the failures %q", got, err, removed, failures)
			}
		}
		time.Sleep(48 * time.Hour)
		sweep(other.ID, "session "+unread.ID+": cannot read its transcript")
		failure = nil
		sweep(unread.ID)
	})
}

func TestNoRunIsRemovedWhileTheOpenOnesAreUnknown(t *testing.T) {
	rig := workertest.New(t)
	s := newService(t, rig)
	run, old := filepath.Join(s.Paths.Runs, uuid.NewString()), daysAgo(leftoverDays+1)
	rig.Must(errors.Join(os.Mkdir(run, 0o700), os.Chtimes(run, old, old)))

	repair := rig.Break("runs")
	got, _ := s.Sweep(t.Context(), wire.SweepRequest{})
	if _, err := os.Stat(run); err != nil || len(got.Failures) == 0 {
		t.Errorf("the folder: %v; the sweep: %+v; want it kept, and a failure", err, got)
	}
	repair()
	if got, _ := s.Sweep(t.Context(), wire.SweepRequest{}); !slices.Equal(got.Files, []string{run}) {
		t.Errorf("the next sweep: %+v; want the folder removed", got)
	}
}

func TestAnEphemeralSessionThatNobodyStoppedIsErased(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		rig := workertest.New(t)
		s, m := newService(t, rig), sessiontest.New(t, rig)
		s.Days, s.Sessions, s.CatchUp = 0, m, func(context.Context, wire.Session) error { return nil }
		left := sessiontest.Add(t, m, wire.Session{Ephemeral: true}, "old")
		sessiontest.Add(t, m, wire.Session{}, "old")
		time.Sleep(48 * time.Hour)
		sessiontest.Add(t, m, wire.Session{Ephemeral: true}, "new")
		if got, err := s.Sweep(t.Context(), wire.SweepRequest{}); err != nil || len(got.Sessions) != 1 || got.Sessions[0].ID != left.ID {
			t.Errorf("got %+v, %v; want only %s removed", got, err, left.ID)
		}
	})
}
