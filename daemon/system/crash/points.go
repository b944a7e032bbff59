//go:build crashpoints

package crash

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"syscall"
)

var mu sync.Mutex

// Point counts down the file "crash" beside agentd's home, which holds a count and a signal's number.
// At zero it removes the file and sends this process the signal.
func Point() {
	mu.Lock()
	defer mu.Unlock()
	plan := filepath.Join(os.Getenv("AGENTD_HOME"), "..", "crash")
	text, _ := os.ReadFile(plan)
	var left, signal int
	if _, err := fmt.Sscan(string(text), &left, &signal); err != nil {
		return
	}
	if left > 0 {
		if file, err := os.OpenFile(plan, os.O_WRONLY|os.O_TRUNC, 0); err == nil {
			_, _ = fmt.Fprintln(file, left-1, signal)
			_ = file.Close()
		}
		return
	}
	if os.Remove(plan) != nil {
		return // the test has called it off
	}
	_ = syscall.Kill(os.Getpid(), syscall.Signal(signal))
	if syscall.Signal(signal) == syscall.SIGKILL {
		select {}
	}
}
