package tail_test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
	"time"

	"go.uber.org/goleak"
	"pgregory.net/rapid"

	"agentd/daemon/system/tail"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func check(t rapid.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestEachLineComesOnceHoweverItIsWrittenAndRead(t *testing.T) {
	const maxLine = 100_000
	path := filepath.Join(t.TempDir(), "out.jsonl")
	sizes := rapid.OneOf(rapid.IntRange(0, 50), rapid.IntRange(32<<10-2, 32<<10+2), rapid.IntRange(maxLine-1, maxLine+1))
	rapid.Check(t, func(t *rapid.T) {
		var lines [][]byte
		for i, size := range rapid.SliceOfN(sizes, 1, 10).Draw(t, "sizes") {
			lines = append(lines, bytes.Repeat([]byte{'a' + byte(i), 0xC3, 0xA9}, size)[:size])
		}
		file, err := os.Create(path)
		check(t, err)
		defer file.Close()
		reader, err := tail.Open(path, 0, maxLine)
		check(t, err)
		defer func() { check(t, reader.Close()) }()

		read := 0
		for unwritten := bytes.Join(lines, []byte("\n")); len(unwritten) > 0; {
			n, err := file.Write(unwritten[:rapid.IntRange(1, len(unwritten)).Draw(t, "written")])
			check(t, err)
			unwritten = unwritten[n:]
			if rapid.Bool().Draw(t, "reopen") {
				check(t, reader.Close())
				reader, err = tail.Open(path, reader.Offset(), maxLine)
				check(t, err)
			}
			for ; ; read++ {
				got, ok, err := reader.Next()
				check(t, err)
				if !ok {
					break
				}
				want := tail.Line{Data: lines[read]}
				if len(want.Data) > maxLine {
					want = tail.Line{Skipped: int64(len(want.Data))}
				}
				if !bytes.Equal(got.Data, want.Data) || got.Skipped != want.Skipped {
					t.Fatalf("line %d has %d bytes, %d skipped; want %d, %d", read, len(got.Data), got.Skipped, len(want.Data), want.Skipped)
				}
			}
		}
		last := lines[len(lines)-1]
		if read != len(lines)-1 || !bytes.Equal(reader.Rest(), last[:min(len(last), maxLine)]) {
			t.Fatalf("read %d of %d whole lines, and %d of the last %d bytes", read, len(lines)-1, len(reader.Rest()), len(last))
		}
	})
}

func TestEveryFollowerHearsOfAChange(t *testing.T) {
	watcher, err := tail.NewWatcher()
	check(t, err)
	defer watcher.Close()
	path := filepath.Join(t.TempDir(), "out.jsonl")
	if _, _, err := watcher.Watch(path); err == nil {
		t.Fatal("watching a missing file succeeded")
	}
	check(t, os.WriteFile(path, nil, 0o600))
	watch := func(path string) (<-chan struct{}, func()) {
		changed, cancel, err := watcher.Watch(path)
		check(t, err)
		return changed, cancel
	}
	change := func(path string, heard <-chan struct{}) {
		t.Helper()
		check(t, os.WriteFile(path, []byte("line\n"), 0o600))
		select {
		case <-heard:
		case <-time.After(time.Minute):
			t.Fatal("the change was not reported")
		}
	}

	watch(path) // one that never receives holds up nobody
	cancelled, cancel := watch(path)
	staying, _ := watch(path)
	cancel()
	cancel()
	for range 3 {
		change(path, staying)
	}
	if len(cancelled) > 0 {
		t.Error("a cancelled watch was signalled")
	}

	dir := t.TempDir()
	folder, _ := watch(dir)
	change(filepath.Join(dir, "new.jsonl"), folder)
}
