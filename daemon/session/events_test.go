package session

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"agentd/daemon/wire/problem"
	"agentd/daemon/worker/workertest"
	"agentd/store"
)

func TestEventIsSeenOnlyOnceHandled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		rig := workertest.New(t)
		m := New(Options{Log: rig.Log, Store: rig.Store, Feed: rig.Feed, Workers: rig.Group})
		defer m.Close()
		repaired := time.Now().Add(time.Minute)
		var handled []string
		m.Follow("test", func(_ context.Context, e Event) error {
			switch {
			case e.SessionID == "gone":
				return problem.UnknownSession.New("no such session")
			case e.SessionID == "first" && time.Now().Before(repaired):
				return errors.New("the disk is full")
			}
			handled = append(handled, e.SessionID)
			return nil
		})
		rig.Must(rig.Store.Write(t.Context(), func(tx *store.Tx) error {
			err := tx.AddFollower("test")
			for _, id := range []string{"first", "gone", "last"} {
				err = errors.Join(err, tx.AddEvent(store.Event{SessionID: id, Kind: string(TurnEnded)}))
			}
			return err
		}))
		wantUnseen := func(want int) {
			t.Helper()
			unseen, err := store.Get(t.Context(), rig.Store, func(tx *store.Tx) ([]store.Event, error) { return tx.UnseenEvents("test", 10) })
			if err != nil || len(unseen) != want {
				t.Errorf("unseen: %v, %v; want %d events", unseen, err, want)
			}
		}
		rig.Start()

		time.Sleep(50 * time.Second)
		wantUnseen(3)
		rig.WantAlerts("test-events")

		time.Sleep(time.Minute)
		synctest.Wait()
		wantUnseen(0)
		rig.WantAlerts()
		if want := []string{"first", "last"}; !slices.Equal(handled, want) {
			t.Errorf("handled %v, want %v", handled, want)
		}
	})
}
