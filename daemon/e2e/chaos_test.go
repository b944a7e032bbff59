package e2e

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"runtime"
	"sync"
	"testing"
	"time"

	"agentd/daemon/cli/client"
	"agentd/daemon/e2e/harness"
	"agentd/daemon/wire"
	"agentd/providers"
)

var (
	chaosKills = flag.Int("chaos.kills", 30, "how often TestChaos kills the daemon")
	chaosSeed  = flag.Uint64("chaos.seed", 1, "picks the moments of the kills, and what the users do")
)

// killsPerRound keeps conversations short, since the real CLIs send all of one with every request.
const killsPerRound = 100

// TestChaos kills the daemon at random moments while users keep several agents at work.
// Then it compares what each user sent with what the agent got, what was stored and what was shown.
func TestChaos(t *testing.T) {
	t.Parallel()
	var total chaosTally
	for round := 0; total.kills < *chaosKills && !t.Failed(); round++ {
		kills := min(killsPerRound, *chaosKills-total.kills)
		total.kills += kills
		t.Run(fmt.Sprint("round-", round), func(t *testing.T) {
			chaosRound(t, rand.New(rand.NewPCG(*chaosSeed, uint64(round))), kills, &total, nil)
		})
	}
	t.Logf("seed %d: %+v", *chaosSeed, total)
	if total.kills >= 30 && (total.midText+total.midApproval == 0 || total.withQueue == 0) {
		t.Error("no kill fell into a turn, or none met a queued message, so the run shows too little")
	}
}

// chaosTally counts what a run has exercised.
type chaosTally struct {
	kills, whileStarting, midText, midApproval, withQueue int
	messages, toRealCLIs, approvals, stops, entries       int
	cuts, freezes                                         int
}

// chaosRound calls afar, if that is not nil, with the daemon before it starts. The links are then cut and frozen too.
func chaosRound(t *testing.T, random *rand.Rand, kills int, tally *chaosTally, afar func(*harness.Daemon) *farSide) {
	d := harness.New(t)
	d.FakeAgent("recorded", "claude", `exec agentd demo-agent "$@" < <(while IFS= read -r line; do printf '%s\n' "$line" >> received; printf '%s\n' "$line"; done)`)
	crew := []string{"claude", "codex", "recorded", "recorded", "recorded"}
	var far *farSide
	if afar != nil {
		far, crew = afar(d), []string{"claude", "recorded", "recorded"}
	}
	d.Start()
	p := d.Project()

	ctx, cancel := context.WithCancel(t.Context())
	var everyone, atWork sync.WaitGroup
	defer everyone.Wait()
	defer cancel()
	acting, enough := make(chan struct{}), make(chan struct{})
	var users []*chaosUser
	for i, agent := range crew {
		place := "" // the default
		if far == nil && (i == 0 || i >= 3) && runtime.GOOS == "linux" {
			place = "sandbox"
		}
		users = append(users, &chaosUser{
			t: t, agent: agent, session: p.Session(agent, harness.Fields{"branch": fmt.Sprint("work-", i), "place": place}),
			daemon: client.New(client.Unix(d.Paths.Socket)), random: rand.New(rand.NewPCG(random.Uint64(), 0)),
			acting: acting, shown: map[int]providers.Entry{},
		})
	}
	for _, u := range users {
		everyone.Go(func() { u.watch(ctx) })
		atWork.Go(func() { u.work(ctx, enough) })
	}
	everyone.Go(atWork.Wait)
	for _, u := range users {
		u.session.AwaitEntry(providers.Assistant, "") // or a slow machine would be done killing before a CLI is up
	}

	var startTime time.Duration
	for kills > 0 && !t.Failed() {
		time.Sleep(upTo(random, 300*time.Millisecond))
		if random.IntN(2) == 0 { // the narrow windows come just after a request
			select {
			case <-acting:
				time.Sleep(upTo(random, 10*time.Millisecond))
			case <-time.After(300 * time.Millisecond):
			}
		}
		if tally.midText+tally.midApproval == 0 { // on a slow machine, the kills would all come before a turn is under way
			harness.Eventually(t, "a turn to be under way", func() bool {
				var now chaosTally
				now.note(users)
				return now.midText+now.midApproval > 0
			})
		}
		if far != nil {
			far.disturb(d, random, tally)
		}
		d.Kill()
		kills--
		tally.note(users)
		if kills > 0 && startTime > 0 && random.IntN(5) == 0 {
			killWhileStarting(d, upTo(random, startTime))
			kills--
			tally.whileStarting++
		}
		if random.IntN(5) == 0 {
			time.Sleep(upTo(random, 200*time.Millisecond)) // the agents go on alone
		}
		began := time.Now()
		d.Start()
		startTime = time.Since(began)
	}
	close(enough)
	atWork.Wait()

	for _, u := range users {
		if !t.Failed() {
			u.verify(d, tally)
		}
	}
	equal(t, "the database's own check", query(t, d.Paths.Database, "PRAGMA integrity_check"), "ok")
}

func upTo(random *rand.Rand, limit time.Duration) time.Duration {
	return time.Duration(random.Float64() * float64(limit))
}

func killWhileStarting(d *harness.Daemon, after time.Duration) {
	cmd := d.Command("start")
	harness.Must(d.T, cmd.Start())
	time.Sleep(after)
	harness.Must(d.T, cmd.Process.Kill())
	if err := cmd.Wait(); cmd.ProcessState.Exited() {
		d.T.Errorf("a daemon ended before it was killed: %v", err)
	}
}

// note counts what a kill fell into, as far as the clients had been told.
func (c *chaosTally) note(users []*chaosUser) {
	var text, approval, queue int
	for _, u := range users {
		u.mu.Lock()
		if len(u.shown[u.latest.Session.EntryCount-1].Chunks) > 0 {
			text = 1
		}
		if u.latest.Session.Status == wire.SessionWaiting {
			approval = 1
		}
		queue = max(queue, min(1, len(u.latest.Messages)))
		u.mu.Unlock()
	}
	c.midText, c.midApproval, c.withQueue = c.midText+text, c.midApproval+approval, c.withQueue+queue
}
