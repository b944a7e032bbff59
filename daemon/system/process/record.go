package process

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

const (
	// finishTime is how long a leftover with Spec.Finish may go on.
	finishTime = 2 * time.Second
	// finishSuffix ends the name of such a process's record.
	finishSuffix = ".finish"
)

// records is the folder that Supervise was given. It is the program's, as the lock on the home is.
var records atomic.Pointer[string]

// Supervise ends the leftovers on record in dir, and keeps the record of every later process there.
// The caller must be the only one that uses dir.
func Supervise(dir string) (ended int) {
	ended = EndLeftovers(dir)
	records.Store(&dir)
	return ended
}

// record is the path of an empty file, named after a mark, that is there while the process is under way.
// Marks alone would not do: what a finished process left behind on purpose, such as gpg's agent,
// a shared ssh connection or a set-up's database, has one too.
type record string

func newRecord(spec Spec) record {
	dir := records.Load()
	if dir == nil {
		return ""
	}
	path := filepath.Join(*dir, spec.Mark)
	if spec.Finish {
		path += finishSuffix
	}
	// A full disk must not stop the commands that would free it. Nothing is synced: no process outlives a power cut.
	_ = os.WriteFile(path, nil, 0o600)
	return record(path)
}

func (r record) remove() {
	if r != "" {
		_ = os.Remove(string(r)) // a stale one names nothing
	}
}

// EndLeftovers ends every process on record in dir, with its descendants, and counts the records.
// SIGTERM comes first, after which git removes its lock files.
func EndLeftovers(dir string) int {
	entries, _ := os.ReadDir(dir) // no folder, no records
	if len(entries) == 0 {
		return 0
	}
	var finishing, others Tree
	for _, entry := range entries {
		if mark, finish := strings.CutSuffix(entry.Name(), finishSuffix); finish {
			finishing.Markers = append(finishing.Markers, Marker(mark))
		} else {
			others.Markers = append(others.Markers, Marker(mark))
		}
	}
	var ending sync.WaitGroup
	for tree, patience := range map[*Tree]time.Duration{&finishing: finishTime, &others: 0} {
		ending.Go(func() {
			tree.Members() // looked for twice, since a process shows no environment in the middle of an exec
			time.Sleep(Recheck)
			tree.await(patience)
			tree.End(syscall.SIGTERM, DefaultGrace)
		})
	}
	ending.Wait()
	for _, entry := range entries {
		record(filepath.Join(dir, entry.Name())).remove()
	}
	return len(entries)
}
