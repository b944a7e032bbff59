package board

import (
	"testing"
	"testing/synctest"
	"time"

	"agentd/daemon/wire"
	"agentd/daemon/worker/workertest"
)

func TestWatcherAlertsAndRecoversIfItCannotStart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		rig := workertest.New(t)
		s := New(Options{Log: rig.Log, Store: rig.Store, Feed: rig.Feed, Background: rig.Group, Silence: time.Second})
		rig.Exec(`INSERT INTO projects VALUES ('p', 'p', '/p', '/p/.git', 0, 0, '', 0, 0, 0)`)
		rig.Must(s.do(t.Context(), func(c *change) error {
			_, err := c.markPresent(storedWorker{Worker: wire.Worker{ID: "w1", ProjectID: "p"}})
			return err
		}))
		repair := rig.Break("board_items")
		rig.Start()

		time.Sleep(time.Minute)
		rig.WantAlerts("board-start", "board-timeouts")

		repair()
		time.Sleep(time.Minute)
		rig.WantAlerts()
		if present, err := current[storedWorker](t.Context(), s, 0); err != nil || len(present) > 0 {
			t.Errorf("present: %v, %v; want the silent worker gone", present, err)
		}
	})
}
