package place_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/uuid"

	"agentd/daemon/config"
	"agentd/daemon/place"
	"agentd/daemon/place/inside"
	"agentd/daemon/system/git"
	"agentd/daemon/system/git/gittest"
	"agentd/daemon/system/keeper"
	"agentd/daemon/system/process"
	"agentd/daemon/wire/problem"
)

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == "keep" {
		os.Exit(keeper.Main(os.Args[2:]))
	}
	gittest.Isolate()
	m.Run()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("still waiting for %s", what)
		}
	}
}

// near is a place whose far end is in the test's own process. It shares the worktree's files, as a sandbox does.
type near struct {
	root    config.Paths
	server  *inside.Server
	serving sync.Mutex
	dials   atomic.Int32
	refusal atomic.Pointer[error] // what Dial returns instead of a stream
	budget  func() int            // if set, how many bytes each link carries before it breaks
}

func (*near) Traits() place.Traits {
	return place.Traits{Name: "near", GitApart: true, Linger: time.Hour}
}
func (*near) Ready(context.Context) error               { return nil }
func (*near) Park(context.Context, *place.Site) error   { return nil }
func (*near) Stop(context.Context, *place.Site) error   { return nil }
func (*near) Remove(context.Context, *place.Site) error { return nil }

func (*near) Prepare(context.Context, *place.Site, *place.Job) (func(), error) { return func() {}, nil }

func (n *near) Dial(context.Context, *place.Site) (io.ReadWriteCloser, error) {
	n.dials.Add(1)
	if err := n.refusal.Load(); err != nil {
		return nil, *err
	}
	home, far := net.Pipe()
	n.serving.Lock()
	go func() {
		defer n.serving.Unlock()
		_ = n.server.Serve(context.Background(), far)
	}()
	if n.budget == nil {
		return home, nil
	}
	frail := &frailConn{Conn: home}
	frail.left.Store(int64(n.budget()))
	return frail, nil
}

// frailConn breaks in the middle of whatever it carries when its bytes are used up.
type frailConn struct {
	net.Conn
	left atomic.Int64
}

func (c *frailConn) pass(data []byte, move func([]byte) (int, error)) (int, error) {
	n, err := move(data[:max(0, min(int64(len(data)), c.left.Load()))])
	if c.left.Add(-int64(n)) <= 0 {
		return n, errors.Join(io.ErrClosedPipe, c.Close())
	}
	return n, err
}

func (c *frailConn) Read(data []byte) (int, error)  { return c.pass(data, c.Conn.Read) }
func (c *frailConn) Write(data []byte) (int, error) { return c.pass(data, c.Conn.Write) }

// fixture is a daemon's side of one worktree in such a place.
type fixture struct {
	t        *testing.T
	kind     *near
	paths    config.Paths
	worktree place.Worktree
	service  *place.Service
	site     *place.Site
	notes    []string
}

func newFixture(t *testing.T, folders git.Folders) *fixture {
	f := &fixture{t: t, paths: config.In(t.TempDir()), kind: &near{root: config.In(t.TempDir())}}
	f.worktree = place.Worktree{ID: "w", Place: "near", Folders: folders}
	var err error
	f.kind.server, err = inside.New(f.kind.root.Home)
	must(t, err)
	f.restart()
	t.Cleanup(func() {
		must(t, f.service.Close())
		f.kind.serving.Lock()
		defer f.kind.serving.Unlock()
		must(t, f.kind.server.Close())
		folders, _ := keeper.Runs(f.kind.root.Runs)
		for _, folder := range folders {
			if run, err := keeper.Adopt(folder); err == nil {
				run.Stop()
				<-run.Done()
				must(t, run.Close())
			}
		}
	})
	return f
}

// restart replaces the daemon with one that knows only what is on the disk.
func (f *fixture) restart() {
	if f.service != nil {
		must(f.t, f.service.Close())
	}
	f.service = place.New(slog.New(slog.DiscardHandler), f.paths, map[string]place.Kind{"near": f.kind})
	f.service.Noted.Subscribe(func(note place.Note) { f.notes = append(f.notes, note.Text) })
	var err error
	f.site, err = f.service.Site(f.worktree)
	must(f.t, err)
}

func script(text string) process.Spec {
	return process.Spec{Command: []string{"sh", "-c", text}, Dir: "/", Env: []string{"PATH=/usr/bin:/bin"}, Grace: 200 * time.Millisecond}
}

func (f *fixture) start(text string) (run place.Run, dir string) {
	dir = filepath.Join(f.paths.Runs, uuid.NewString())
	must(f.t, os.MkdirAll(dir, 0o700))
	must(f.t, os.WriteFile(filepath.Join(dir, "token"), []byte("secret\n"), 0o600))
	run, err := f.service.Start(f.t.Context(), f.site, dir, "agent", keeper.Spec{Spec: script(text), Lock: filepath.Join(f.paths.Locks, filepath.Base(dir))})
	must(f.t, err)
	return run, dir
}

func (f *fixture) adopt(dir string) place.Run {
	run, err := f.service.Adopt(dir)
	must(f.t, err)
	return run
}

func output(run place.Run) string {
	data, _ := os.ReadFile(run.Output())
	return string(data)
}

func ended(run place.Run) func() bool {
	return func() bool {
		select {
		case <-run.Done():
			return true
		default:
			return false
		}
	}
}

func TestARunLosesNoByteWhereverItsLinkBreaks(t *testing.T) {
	t.Parallel()
	f, random := newFixture(t, git.Folders{}), rand.New(rand.NewPCG(1, 2))
	budgets := rand.New(rand.NewPCG(3, 4))
	f.kind.budget = func() int { return 1500 + budgets.IntN(60_000) }
	run, dir := f.start(`while read -r line && [ "$line" != end ]; do echo "$line"; done; echo bye >&2; exit 3`)
	var sent strings.Builder
	for n := range 60 {
		line := fmt.Sprintln(n, strings.Repeat("x", random.IntN(3000)))
		must(t, run.WriteAt(int64(sent.Len()), []byte(line)))
		sent.WriteString(line)
		if n%20 == 10 {
			eventually(t, "some output", func() bool { return len(output(run)) > sent.Len()/2 })
			f.restart()
			run = f.adopt(dir)
		}
	}
	must(t, run.WriteAt(int64(sent.Len()), []byte("end\n")))
	eventually(t, "the exit", ended(run))
	if output(run) != sent.String() || run.Exit().Code != 3 || run.Stderr() != "bye\n" {
		t.Errorf("got %d bytes of %d, %+v and %q", len(output(run)), sent.Len(), run.Exit(), run.Stderr())
	}
	if dials := f.kind.dials.Load(); dials < 5 {
		t.Errorf("only %d links were made, so too few broke", dials)
	}
}

func TestSilenceIsNotDeathAndAStopIsCarriedOutLater(t *testing.T) {
	t.Parallel()
	f := newFixture(t, git.Folders{})
	run, dir := f.start(`echo up; exec sleep 600`)
	eventually(t, "the agent", func() bool { return output(run) == "up\n" })
	there := filepath.Join(f.kind.root.Runs, filepath.Base(dir))
	if token, _ := os.ReadFile(filepath.Join(there, "token")); string(token) != "secret\n" {
		t.Errorf("the run's file came as %q", token)
	}

	f.kind.refusal.Store(new(errors.New("no route to host")))
	f.restart()
	run, before := f.adopt(dir), f.kind.dials.Load()
	run.Stop()
	eventually(t, "several tries", func() bool { return f.kind.dials.Load() > before+2 })
	if ended(run)() || !keeper.Alive(there) || !strings.Contains(f.site.Trouble(), "no route to host") {
		t.Fatalf("ended %t, alive %t, trouble %q", ended(run)(), keeper.Alive(there), f.site.Trouble())
	}
	f.kind.refusal.Store(nil)
	eventually(t, "the exit", ended(run))
	if !run.Exit().Stopped || run.FoundEnded() || f.site.Trouble() != "" {
		t.Errorf("got %+v, found ended %t, trouble %q", run.Exit(), run.FoundEnded(), f.site.Trouble())
	}
	must(t, run.Remove())
	eventually(t, "the folder there to go", func() bool { return !keeper.Made(there) })
}

func TestAFaultInTheSettingsEndsNoAgent(t *testing.T) {
	t.Parallel()
	f := newFixture(t, git.Folders{})
	run, dir := f.start(`echo up; exec cat`)
	eventually(t, "the agent", func() bool { return output(run) == "up\n" })
	f.kind.refusal.Store(new(error(problem.InvalidConfig.New("line 3 is no host"))))
	f.restart()
	run, before := f.adopt(dir), f.kind.dials.Load()
	eventually(t, "several tries", func() bool { return f.kind.dials.Load() > before+2 })
	f.kind.refusal.Store(nil)
	must(t, run.WriteAt(0, []byte("still here\n")))
	eventually(t, "its answer", func() bool { return output(run) == "up\nstill here\n" })
}

func TestThePlacesOwnWordEndsARun(t *testing.T) {
	t.Parallel()
	f := newFixture(t, git.Folders{})
	f.kind.refusal.Store(new(error(problem.PlaceUnavailable.New("install bubblewrap"))))
	run, dir := f.start(`echo never`)
	eventually(t, "the exit", ended(run))
	if exit := run.Exit(); exit.Error != "install bubblewrap" || output(run) != "" {
		t.Errorf("got %+v and %q", exit, output(run))
	}

	f.kind.refusal.Store(nil) // as if the daemon had died before the place heard of the run
	run = f.adopt(dir)
	eventually(t, "the exit", ended(run))
	if !run.Exit().Lost || !run.FoundEnded() {
		t.Errorf("a run that was never spawned ended with %+v, found ended %t", run.Exit(), run.FoundEnded())
	}
}

func TestANewLinkSweepsOnlyTheRunsThatHomeHasForgotten(t *testing.T) {
	t.Parallel()
	f := newFixture(t, git.Folders{})
	kept, keptDir := f.start(`echo up; exec cat`)
	stray, strayDir := f.start(`echo up; exec cat`)
	eventually(t, "both agents", func() bool { return output(kept)+output(stray) == "up\nup\n" })
	f.restart()
	must(t, os.RemoveAll(strayDir))
	must(t, f.site.Run(t.Context(), place.Job{Spec: script("true")}, process.Stdio{}))
	if runs, _ := keeper.Runs(f.kind.root.Runs); len(runs) != 1 || filepath.Base(runs[0]) != filepath.Base(keptDir) || !keeper.Alive(runs[0]) {
		t.Errorf("the place has the runs %v", runs)
	}
}

func TestCommandsBehaveAsOnTheHost(t *testing.T) {
	t.Parallel()
	for name, runner := range map[string]place.Runner{"host": place.Host, "site": newFixture(t, git.Folders{}).site} {
		var out, errs bytes.Buffer
		input := strings.Repeat("a line\n", 50_000)
		err := runner.Run(t.Context(), place.Job{Spec: script("cat; echo oops >&2; exit 7")}, process.Stdio{In: strings.NewReader(input), Out: &out, Err: &errs})
		if process.Status(err) != 7 || out.String() != input || errs.String() != "oops\n" {
			t.Errorf("%s: got %v, %d bytes and %q", name, err, out.Len(), errs.String())
		}
		if err := runner.Run(t.Context(), place.Job{Spec: script("kill -9 $$")}, process.Stdio{}); process.Status(err) != 137 || err.Error() != "signal: killed" {
			t.Errorf("%s: a killed command gave %v", name, err)
		}
		if err := runner.Run(t.Context(), place.Job{Spec: process.Spec{Command: []string{"/no/such"}}}, process.Stdio{}); err == nil || !strings.Contains(err.Error(), "does not exist") {
			t.Errorf("%s: a missing program gave %v", name, err)
		}

		ctx, cancel := context.WithCancel(t.Context())
		said, say := io.Pipe()
		go func() {
			defer cancel()
			_, _ = said.Read(make([]byte, 10))
		}()
		job := place.Job{Spec: script("setsid sleep 600 & echo up; wait")}
		job.Mark = uuid.NewString()
		err = runner.Run(ctx, job, process.Stdio{Out: say})
		if left, _ := (&process.Tree{Markers: []string{process.Marker(job.Mark)}}).Members(); err == nil || len(left) > 0 {
			t.Errorf("%s: a cancelled command gave %v, and left %v", name, err, left)
		}
	}
}
