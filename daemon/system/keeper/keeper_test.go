package keeper_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/uuid"
	"go.uber.org/goleak"

	"agentd/daemon/system/keeper"
	"agentd/daemon/system/process"
)

const patience = time.Minute

func TestMain(m *testing.M) {
	switch {
	case len(os.Args) > 1 && os.Args[1] == "keep":
		os.Exit(keeper.Main(os.Args[2:]))
	case len(os.Args) > 1 && os.Args[1] == "nested-daemon":
		nestedDaemon(os.Args[2])
	default:
		goleak.VerifyTestMain(m)
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("still waiting for %s", what)
		}
	}
}

// shell describes an agent that is a shell script.
func shell(root, script string) keeper.Spec {
	return keeper.Spec{
		Spec: process.Spec{Command: []string{"sh", "-c", script}, Dir: root, Env: []string{"PATH=/usr/bin:/bin"}, Grace: 200 * time.Millisecond},
		Lock: filepath.Join(root, "session.lock"),
	}
}

func start(t *testing.T, spec keeper.Spec) (run *keeper.Run, dir string) {
	t.Helper()
	dir = filepath.Join(t.TempDir(), uuid.NewString())
	run, err := keeper.Start(t.Context(), dir, spec)
	check(t, err)
	t.Cleanup(func() {
		check(t, run.Close())
		last := adopt(t, dir)
		last.Stop()
		wait(t, last)
	})
	return run, dir
}

func adopt(t *testing.T, dir string) *keeper.Run {
	t.Helper()
	run, err := keeper.Adopt(dir)
	check(t, err)
	t.Cleanup(func() { check(t, run.Close()) })
	return run
}

func wait(t *testing.T, run *keeper.Run) keeper.Exit {
	t.Helper()
	select {
	case <-run.Done():
	case <-time.After(patience):
		t.Fatalf("the run did not end; stderr: %s", run.Stderr())
	}
	return run.Exit()
}

func wantExit(t *testing.T, run *keeper.Run, want keeper.Exit) {
	t.Helper()
	if got := wait(t, run); got != want {
		t.Errorf("exit = %+v, want %+v; stderr: %s", got, want, run.Stderr())
	}
}

// lines waits for the agent to have written n lines, and returns all that it wrote.
func lines(t *testing.T, run *keeper.Run, n int) []string {
	t.Helper()
	var output []byte
	eventually(t, fmt.Sprint(n, " lines of output"), func() bool {
		output, _ = os.ReadFile(run.Output())
		return bytes.Count(output, []byte("\n")) >= n
	})
	return strings.Split(strings.TrimSuffix(string(output), "\n"), "\n")
}

// pids reads n process ids that the agent has printed.
func pids(t *testing.T, run *keeper.Run, n int) []int {
	t.Helper()
	var all []int
	for _, line := range lines(t, run, n)[:n] {
		pid, err := strconv.Atoi(line)
		if err != nil || pid <= 1 {
			t.Fatalf("%q is not the pid of one of the test's processes", line)
		}
		all = append(all, pid)
	}
	return all
}

func alive(pid int) bool {
	if stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid)); err == nil {
		return !bytes.Contains(stat, []byte(") Z "))
	}
	return syscall.Kill(pid, 0) == nil
}

func wantGone(t *testing.T, pids []int) {
	t.Helper()
	for _, pid := range pids {
		if alive(pid) {
			t.Errorf("process %d of %v outlived its run", pid, pids)
		}
	}
}

func TestOnlyWholeLinesAreFedAndEachOnce(t *testing.T) {
	t.Parallel()
	run, dir := start(t, shell(t.TempDir(), "exec cat"))
	check(t, run.WriteAt(0, []byte("one\ntw")))
	if got := lines(t, run, 1); len(got) != 1 {
		t.Fatalf("the agent got %q, want only the whole line", got)
	}
	check(t, run.Close())

	run = adopt(t, dir)
	huge := strings.Repeat("x", 3<<20)
	check(t, run.WriteAt(0, []byte("one\ntwo\n")))
	check(t, run.WriteAt(8, []byte(huge+"\nlast\n")))
	if got := strings.Join(lines(t, run, 4), " "); got != "one two "+huge+" last" {
		t.Errorf("the agent got %d bytes: %.40q", len(got), got)
	}
	if err := run.WriteAt(1<<30, []byte("late\n")); err == nil {
		t.Error("a write that leaves a gap was accepted")
	}
}

func TestAdoptingFeedsALineThatWasNeverAnnounced(t *testing.T) {
	t.Parallel()
	run, dir := start(t, shell(t.TempDir(), "echo up; exec cat"))
	lines(t, run, 1)
	check(t, run.Close())
	check(t, os.WriteFile(filepath.Join(dir, "in.jsonl"), []byte("hello\n"), 0o600))
	if got := lines(t, adopt(t, dir), 2); got[1] != "hello" {
		t.Errorf("the agent wrote %q", got)
	}
}

func TestAnAgentThatDoesNotReadBlocksNoOne(t *testing.T) {
	t.Parallel()
	spec := shell(t.TempDir(), "exec sleep 600")
	spec.Grace = patience
	run, _ := start(t, spec)
	line := []byte(strings.Repeat("x", 1023) + "\n")
	for i := range 1000 {
		check(t, run.WriteAt(int64(i*len(line)), line))
	}
	run.Stop()
	wantExit(t, run, keeper.Exit{Code: -1, Signal: "SIGTERM", Stopped: true})
}

func TestARunThatEndedUnwatchedKeepsItsStatus(t *testing.T) {
	t.Parallel()
	run, dir := start(t, shell(t.TempDir(), `echo $PPID; read go; head -c 9000 /dev/zero | tr '\0' . >&2; echo no key >&2; exit 7`))
	keeperPID := pids(t, run, 1)[0]
	check(t, run.WriteAt(0, []byte("go\n")))
	check(t, run.Close())
	eventually(t, "the keeper to end", func() bool { return !alive(keeperPID) })

	run = adopt(t, dir)
	wantExit(t, run, keeper.Exit{Code: 7})
	check(t, run.Trim(0))
	if got := run.Stderr(); got != strings.Repeat(".", 4096-7)+"no key\n" {
		t.Errorf("stderr has %d bytes: %q", len(got), got)
	}
}

func TestAnAgentThatCannotStartSaysWhy(t *testing.T) {
	t.Parallel()
	for want, change := range map[string]func(*keeper.Spec){
		"no-such-agent":  func(s *keeper.Spec) { s.Command = []string{"no-such-agent"} },
		"no-such-folder": func(s *keeper.Spec) { s.Dir = filepath.Join(s.Dir, "no-such-folder") },
	} {
		spec := shell(t.TempDir(), "true")
		change(&spec)
		run, _ := start(t, spec)
		if exit := wait(t, run); !strings.Contains(exit.Error, want) || exit.Lost {
			t.Errorf("exit = %+v, want an error that names %s", exit, want)
		}
	}
}

func TestOneSessionNeverHasTwoAgents(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	slow := shell(root, `trap 'sleep 0.3; touch ended; exit' TERM; echo up; while :; do sleep 0.05; done`)
	slow.Grace = patience
	first, _ := start(t, slow)
	lines(t, first, 1)

	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := keeper.Start(ctx, filepath.Join(root, "refused"), slow); !errors.Is(err, context.DeadlineExceeded) {
		t.Fatalf("a second start returned %v, want it to wait", err)
	}
	first.Stop()
	next := shell(root, "test -e ended")
	next.Grace = patience
	second, _ := start(t, next)
	wantExit(t, second, keeper.Exit{})
}

func TestAnOrphanIsStoppedOnlyOnceItIsQuiet(t *testing.T) {
	t.Parallel()
	spec := shell(t.TempDir(), `echo $PPID; for i in $(seq 70); do echo busy; sleep 0.1; done; echo finished; exec sleep 600`)
	spec.OrphanAfter = 6 * time.Second
	run, dir := start(t, spec)
	keeperPID := pids(t, run, 1)[0]
	check(t, run.Close())
	eventually(t, "the keeper to end", func() bool { return !alive(keeperPID) })
	run = adopt(t, dir)
	if exit := wait(t, run); !exit.Abandoned || exit.Stopped {
		t.Errorf("exit = %+v, want abandoned", exit)
	}
	if output := lines(t, run, 1); output[len(output)-1] != "finished" {
		t.Errorf("the agent was stopped at work, after %d lines", len(output))
	}
}

func TestAnAdoptedRunIsNotAbandoned(t *testing.T) {
	t.Parallel()
	spec := shell(t.TempDir(), "echo up; sleep 7")
	spec.OrphanAfter = 6 * time.Second
	run, dir := start(t, spec)
	lines(t, run, 1)
	check(t, run.Close())
	wantExit(t, adopt(t, dir), keeper.Exit{})
}

func TestWhatACrashLeavesOfAStartIsAdoptable(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "run")
	write := func(name, content string) error {
		return os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600)
	}
	for _, next := range []func() error{
		func() error { return nil },
		func() error { return os.Mkdir(dir, 0o700) },
		func() error { return syscall.Mkfifo(filepath.Join(dir, "control"), 0o600) },
		func() error { return syscall.Mkfifo(filepath.Join(dir, "alive"), 0o600) },
		func() error { return write("run.json", `{"version":1,"mar`) },
		func() error { return write("run.json", `{"version":1,"marker":"AGENTD_RUN_MARKER=never-spawned"}`) },
		func() error { return errors.Join(write("exit.json", "  "), write("in.jsonl", "")) },
	} {
		check(t, next())
		run := adopt(t, dir)
		check(t, run.WriteAt(10, []byte("too late\n")))
		run.Stop()
		wantExit(t, run, keeper.Exit{Code: -1, Lost: true})
		check(t, run.Trim(0))
	}

	check(t, write("run.json", `{"version":99}`))
	if _, err := keeper.Adopt(dir); err == nil || !strings.Contains(err.Error(), "upgrade agentd") {
		t.Errorf("adopting a newer format returned %v", err)
	}
}

func TestTheEnvironmentReachesTheAgentButNotTheDisk(t *testing.T) {
	t.Parallel()
	spec := shell(t.TempDir(), `test "${#KEY}" = 6 && test -z "$GOMAXPROCS"`)
	spec.Env = append(spec.Env, "KEY=s3cret")
	run, dir := start(t, spec)
	wantExit(t, run, keeper.Exit{})
	entries, err := os.ReadDir(dir)
	check(t, err)
	for _, entry := range entries {
		if !entry.Type().IsRegular() {
			continue
		}
		if content, _ := os.ReadFile(filepath.Join(dir, entry.Name())); bytes.Contains(content, []byte("s3cret")) {
			t.Errorf("%s holds the key", entry.Name())
		}
	}
}

func TestSpentInputAndOutputTakeNoSpace(t *testing.T) {
	t.Parallel()
	run, dir := start(t, shell(t.TempDir(), "exec cat"))
	spent := strings.Repeat("x", 4<<20) + "\n"
	check(t, run.WriteAt(0, []byte(spent+"unread\n")))
	lines(t, run, 2)
	check(t, run.Trim(int64(len(spent))))
	for _, name := range []string{"in.jsonl", "out.jsonl"} {
		eventually(t, name+" to shrink", func() bool {
			var stat syscall.Stat_t
			return syscall.Stat(filepath.Join(dir, name), &stat) == nil && stat.Blocks*512 < 256<<10
		})
	}
	if got := lines(t, run, 2)[1]; got != "unread" {
		t.Errorf("past the cursor is %q", got)
	}

	if dirs, err := keeper.Runs(filepath.Dir(dir)); err != nil || len(dirs) != 1 || dirs[0] != dir {
		t.Errorf("Runs = %q, %v", dirs, err)
	}
	check(t, run.Remove())
	if dirs, err := keeper.Runs(filepath.Dir(dir)); err != nil || len(dirs) != 0 {
		t.Errorf("after Remove, Runs = %q, %v", dirs, err)
	}
}

// nestedDaemon plays a daemon that an agent has started. It adopts that agent's
// run, starts a second one with all that it has inherited, and stops the first.
func nestedDaemon(root string) {
	must := func(err error) {
		if err != nil {
			panic(err)
		}
	}
	outer, err := keeper.Adopt(filepath.Join(root, "outer"))
	must(err)
	spec := shell(root, "exec cat")
	spec.Env, spec.Lock = os.Environ(), filepath.Join(root, "inner.lock")
	inner, err := keeper.Start(context.Background(), filepath.Join(root, "inner"), spec)
	must(err)
	helper := exec.CommandContext(context.Background(), "sleep", "600")
	must(helper.Start())
	fmt.Println(os.Getpid())
	<-outer.Done()
	must(helper.Process.Signal(syscall.SIGUSR1))
	must(inner.WriteAt(0, fmt.Appendln(nil, helper.Wait())))
}

func TestADaemonStartedByAnAgentOutlivesThatAgent(t *testing.T) {
	t.Parallel()
	self, err := os.Executable()
	check(t, err)
	for name, signal := range map[string]syscall.Signal{"stopped": syscall.SIGTERM, "keeper killed": syscall.SIGKILL} {
		t.Run(name, func(t *testing.T) {
			root := t.TempDir()
			spec := shell(root, `echo $PPID; read go; "$0" nested-daemon "$1" & exec sleep 600`)
			spec.Command = append(spec.Command, self, root)
			outer, err := keeper.Start(t.Context(), filepath.Join(root, "outer"), spec)
			check(t, err)
			check(t, outer.WriteAt(0, []byte("go\n")))
			check(t, outer.Close())
			check(t, syscall.Kill(pids(t, outer, 2)[0], signal))

			inner := adopt(t, filepath.Join(root, "inner"))
			if got := lines(t, inner, 1)[0]; got != "signal: user defined signal 1" {
				t.Errorf("the daemon's own child ended with %q", got)
			}
			inner.Stop()
			if exit := wait(t, inner); !exit.Stopped {
				t.Errorf("the other session ended with %+v", exit)
			}
		})
	}
}
