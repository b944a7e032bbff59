package search

import (
	"testing"
	"testing/synctest"
	"time"

	"agentd/daemon/session/sessiontest"
	"agentd/daemon/wire"
	"agentd/daemon/worker/workertest"
)

func TestIndexCatchesUpAfterFailures(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		rig := workertest.New(t)
		m := sessiontest.New(t, rig)
		sessiontest.Add(t, m, wire.Session{}, "a word before the start")
		x := New(rig.Store, rig.Group, m, func() bool { return false })
		rig.Exec(`CREATE TRIGGER fail BEFORE INSERT ON search_cursors BEGIN SELECT RAISE(ABORT, 'no'); END`)
		rig.Start()
		time.Sleep(time.Minute)
		x.SessionChanged(sessiontest.Add(t, m, wire.Session{}, "a word during the failure").ID)
		time.Sleep(time.Minute)
		rig.WantAlerts("search")

		rig.Exec(`DROP TRIGGER fail`)
		time.Sleep(time.Minute)
		rig.WantAlerts()
		if hits, err := x.Search(t.Context(), Query{Text: "word", Limit: 10}); err != nil || len(hits) != 2 {
			t.Errorf("found %v, %v; want both", hits, err)
		}
	})
}
