package search

import (
	"fmt"
	"strings"
	"sync/atomic"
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

func TestAnImportIsIndexedOnceAsSoonAsItEndsAndSegmentsAreMerged(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		rig := workertest.New(t)
		m := sessiontest.New(t, rig)
		var imported atomic.Bool
		x := New(rig.Store, rig.Group, m, func() bool { return !imported.Load() })
		want := func(count int) {
			t.Helper()
			time.Sleep(4 * quietPeriod)
			if hits, err := x.Search(t.Context(), Query{Text: "word", Limit: 100}); err != nil || len(hits) != count {
				t.Fatalf("found %d, %v; want %d", len(hits), err, count)
			}
		}
		rig.Exec(`CREATE TRIGGER once BEFORE INSERT ON search_cursors WHEN new.session_id IN (SELECT session_id FROM search_cursors)
			BEGIN SELECT RAISE(ABORT, 'indexed twice'); END`)
		rig.Start()
		mirrored := sessiontest.Add(t, m, wire.Session{Source: wire.FromTerminal}, "a mirrored word")
		const own = 10
		for i := range own {
			x.SessionChanged(mirrored.ID)
			x.SessionChanged(sessiontest.Add(t, m, wire.Session{Source: wire.FromAgentd}, "an own word").ID)
			want(i + 1)
		}
		imported.Store(true)
		want(own + 1)
		rig.Exec(`CREATE TABLE merged (segments CHECK (segments BETWEEN 1 AND 6)); INSERT INTO merged SELECT count(DISTINCT segid) FROM search_idx`)
	})
}

func TestMergingKeepsUpWithConversationsThatNeverPause(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		rig := workertest.New(t)
		m := sessiontest.New(t, rig)
		const sessions = 2 * busyUnmerged
		var last wire.Session
		for range sessions {
			last = sessiontest.Add(t, m, wire.Session{}, "word"+strings.Repeat(" ", batches.BusyBytes)) // a batch each
		}
		x := New(rig.Store, rig.Group, m, func() bool { return false })
		rig.Exec(fmt.Sprintf(`CREATE TRIGGER few BEFORE INSERT ON search_cursors WHEN (SELECT count(DISTINCT segid) FROM search_idx) > %d
			BEGIN SELECT RAISE(ABORT, 'too many segments'); END`, busyUnmerged))
		rig.Start()
		for range 2 * maxDelay / (quietPeriod / 2) {
			x.SessionChanged(last.ID)
			time.Sleep(quietPeriod / 2)
		}
		if hits, err := x.Search(t.Context(), Query{Text: "word", Limit: 2 * sessions}); err != nil || len(hits) != sessions {
			t.Errorf("found %d, %v; want %d", len(hits), err, sessions)
		}
	})
}
