package e2e

import (
	"errors"
	"fmt"
	"io"
	"os"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"agentd/daemon/config"
	"agentd/daemon/e2e/harness"
	"agentd/daemon/wire"
	"agentd/providers"
)

// forbidWrites makes every write of the daemon to a file fail, until mend is called.
func forbidWrites(d *harness.Daemon) (mend func()) {
	var usual unix.Rlimit
	harness.Must(d.T, unix.Getrlimit(unix.RLIMIT_FSIZE, &usual))
	harness.Must(d.T, unix.Prlimit(d.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Max: usual.Max}, nil))
	return func() { harness.Must(d.T, unix.Prlimit(d.Pid, unix.RLIMIT_FSIZE, &usual, nil)) }
}

func TestDatabaseThatCannotGrowPausesAndCatchesUp(t *testing.T) {
	t.Parallel()
	pausesAndCatchesUp(t, "free some disk space", forbidWrites)
}

// smallDisk mounts a tmpfs over the home, in the mount namespace that it is run in.
const smallDisk = `cd "$AGENTD_HOME" && mount -t tmpfs -o size=24m,mode=700 tmpfs "$PWD" && cp ./config.toml "$PWD" && cd`

// startOnSmallDisk starts a daemon on a disk of its own, and returns what fills that.
func startOnSmallDisk(t *testing.T, d *harness.Daemon) (fill func() (mend func())) {
	if d.Exec("sh", "-c", `unshare -rm sh -c "$0"`, smallDisk).Code != 0 {
		harness.Missing(t, "a kernel that lets `unshare -rm` mount a tmpfs")
	}
	cmd := d.ProgramCommand("unshare", "-rm", "sh", "-c", smallDisk+" && exec agentd start")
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

func TestFullDisk(t *testing.T) {
	t.Parallel()
	d := harness.New(t)
	d.FakeAgent("fake", "claude", claudeLines+gates+`for turn in 1 2; do
		prompt; say before; await size; size=$(<size); rm size; output big $size; say after; finish false; touch written; done; linger`)
	fill := startOnSmallDisk(t, d)
	s := d.Project().Session("fake")
	dir := s.Dir()
	writeToFullDisk := func(size int, noticed func() bool) harness.Entries {
		s.Send("go")
		s.AwaitEntry(providers.Assistant, "before")
		mend := fill()
		dir.Write("next", fmt.Sprint(size))
		harness.Must(t, os.Rename(dir.At("next").Path, dir.At("size").Path))
		harness.Eventually(t, "the full disk to be noticed", noticed)
		mend()
		return s.Finish()
	}

	// This much fits in the space that was set aside.
	turn := writeToFullDisk(1_000_000, func() bool { return dir.Has("written") && s.Info().Fault != "" })
	equal(t, "the replies", turn.Of(providers.Assistant).Contents(), []string{"before", "after"})
	equal(t, "errors", len(turn.Of(providers.Error)), 0)
	equal(t, "the outcome", turn.Outcome(), providers.Succeeded)
	turn = writeToFullDisk(3_000_000, func() bool { return len(d.Processes("agentd keep")) == 0 })
	equal(t, "the outcome of a turn whose end did not fit", turn.Outcome(), providers.Interrupted)
	s.AwaitEntry(providers.System, "There is a gap here")
	s.Await(wire.SessionDormant)

	// The tmpfs goes with the daemon, and SQLite cannot open a path in another namespace.
	d.SignalProcess(d.Pid, syscall.SIGSTOP)
	d.Exec("cp", d.Paths.Database, d.Paths.Database+"-wal", d.Root.Path).OK()
	d.PowerOff()
	equal(t, "the database's own check", query(t, d.Root.At("agentd.db").Path, "PRAGMA integrity_check"), "ok")
}

func TestDiskWritesStayInProportionToAGrowingText(t *testing.T) {
	t.Parallel()
	const chunks, size = 100, 16 << 10
	d, s := fake(t, "prompt; say ready; linger")
	s.Send("go")
	s.AwaitEntry(providers.Assistant, "ready")
	output, err := os.OpenFile(runFolders(d)[0]+"/out.jsonl", os.O_WRONLY|os.O_APPEND, 0)
	harness.Must(t, err)
	defer output.Close()
	written := func() (bytes int) {
		_, err := fmt.Sscanf(d.Root.Read(fmt.Sprintf("/proc/%d/io", d.Pid)), "rchar: %d\nwchar: %d", new(int), &bytes)
		harness.Must(t, err)
		return bytes
	}

	db, before := openDatabase(t, d.Paths.Database), written()
	for range chunks { // each in a commit of its own
		_, err := fmt.Fprintf(output, `{"type":"stream_event","event":{"type":"content_block_delta","delta":{"text":"%0*d"}}}`+"\n", size, 0)
		harness.Must(t, err)
		end, err := output.Seek(0, io.SeekCurrent)
		harness.Must(t, err)
		harness.Eventually(t, "the chunk to be stored", func() (stored bool) {
			harness.Must(t, db.QueryRow("SELECT cursor = ? FROM runs", end).Scan(&stored))
			return stored
		})
	}
	// Storing the whole text with each chunk would write it 50 times over.
	if times := (written() - before) / (chunks * size); times < 1 || times > 10 {
		t.Errorf("the text was written %d times over", times)
	}
}
