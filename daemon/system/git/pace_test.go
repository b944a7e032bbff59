package git

import (
	"context"
	"testing"
	"testing/synctest"
	"time"
)

func TestCommandWaitsForAPlaceButNotForASlowCommand(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := pacer{places: make(chan struct{}, 1), stay: time.Minute}
		enterAfter := func(ctx context.Context, want time.Duration) (leave func()) {
			t.Helper()
			began := time.Now()
			leave = p.enter(ctx)
			if waited := time.Since(began); waited != want {
				t.Errorf("waited %s, want %s", waited, want)
			}
			return leave
		}

		time.AfterFunc(time.Second, enterAfter(t.Context(), 0))
		slowEnds := enterAfter(t.Context(), time.Second)
		defer enterAfter(t.Context(), p.stay)()

		// Neither of these has a place, so neither may free the one that is taken.
		slowEnds()
		impatient, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		enterAfter(impatient, time.Second)()
		enterAfter(t.Context(), p.stay-time.Second)()
	})
}
