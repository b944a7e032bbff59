package e2e

import (
	"errors"
	"fmt"
	"os"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"agentd/daemon/config"
	"agentd/daemon/e2e/harness"
	"agentd/providers"
)

// forbidWrites makes every write of these processes to a file fail, until mend is called.
func forbidWrites(t *testing.T, processes ...harness.Process) (mend func()) {
	var usual unix.Rlimit
	harness.Must(t, unix.Getrlimit(unix.RLIMIT_FSIZE, &usual))
	set := func(limit unix.Rlimit) {
		for _, process := range processes {
			if err := unix.Prlimit(process.Pid, unix.RLIMIT_FSIZE, &limit, nil); !errors.Is(err, unix.ESRCH) {
				harness.Must(t, err)
			}
		}
	}
	set(unix.Rlimit{Max: usual.Max})
	return func() { set(usual) }
}

func TestDatabaseThatCannotGrowPausesAndCatchesUp(t *testing.T) {
	t.Parallel()
	pausesAndCatchesUp(t, "free some disk space", func(d *harness.Daemon) func() {
		return forbidWrites(t, harness.Process{Pid: d.Pid})
	})
}

// startOnSmallDisk starts a daemon whose home is a tmpfs in a mount namespace of its own.
// Where those are not allowed, a limit on the size of files stands in for the full disk.
func startOnSmallDisk(t *testing.T, d *harness.Daemon) (fill func() (mend func())) {
	const mount = `cd "$AGENTD_HOME" && mount -t tmpfs -o size=24m,mode=700 tmpfs "$PWD" && cp ./config.toml "$PWD" && cd`
	if d.Exec("sh", "-c", `unshare -rm sh -c "$0"`, mount).Code != 0 {
		t.Log("no tmpfs can be mounted here, so RLIMIT_FSIZE stands in")
		d.Start()
		return func() func() { return forbidWrites(t, d.Processes()...) }
	}
	cmd := d.ProgramCommand("unshare", "-rm", "sh", "-c", mount+" && exec agentd start")
	harness.Must(t, cmd.Start())
	t.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	d.Paths = config.In(fmt.Sprintf("/proc/%d/root%s", cmd.Process.Pid, d.Paths.Home))
	d.Connect()
	return func() func() {
		filler := d.Paths.Home + "/filler"
		if err := os.WriteFile(filler, make([]byte, 24<<20), 0o600); !errors.Is(err, syscall.ENOSPC) {
			t.Fatalf("filling the disk returned %v", err)
		}
		return func() { harness.Must(t, os.Remove(filler)) }
	}
}

func TestFullDiskDamagesNothingAndMarksTheGap(t *testing.T) {
	t.Parallel()
	d := harness.New(t)
	d.FakeAgent("fake", "claude", claudeLines+gates+`trap '' XFSZ
		prompt; say before; await full; say "$(printf %020000d 0)"; touch tried; await freed; say after; finish false
		prompt; say again; finish false; linger`)
	fill := startOnSmallDisk(t, d)
	s := d.Project().Session("fake")
	dir := s.Dir()
	s.Send("go")
	s.AwaitEntry(providers.Assistant, "before")

	mend := fill()
	dir.Write("full", "")
	harness.Eventually(t, "the agent to write to the full disk", func() bool { return dir.Has("tried") })
	d.Do("POST", s.Route("/messages"), harness.Fields{"content": string(make([]byte, 200_000)) + "refused"}).Want(507)
	mend()
	dir.Write("freed", "")

	turn := s.Finish()
	equal(t, "the replies", turn.Of(providers.Assistant).Contents(), []string{"before", "after"})
	if len(turn.Of(providers.Error, providers.System).With("gap")) == 0 {
		t.Errorf("the gap is not marked: %v", turn)
	}
	equal(t, "the next turn", outline(s.Turn("more")), []string{"user more", "assistant again", "turn_end success"})

	// The tmpfs goes with the daemon, and SQLite cannot open a path in another namespace.
	d.SignalProcess(d.Pid, syscall.SIGSTOP)
	d.Exec("cp", d.Paths.Database, d.Paths.Database+"-wal", d.Root.Path).OK()
	d.PowerOff()
	equal(t, "the database's own check", query(t, d.Root.At("agentd.db").Path, "PRAGMA integrity_check"), "ok")
}
