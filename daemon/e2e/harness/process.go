package harness

import (
	"os"
	"slices"
	"strings"
	"syscall"
)

// Process is one that belongs to a Daemon: the daemon itself, a keeper, an agent or anything they started.
type Process struct {
	Pid     int
	Command string // its arguments, joined by spaces
}

// Processes lists the live processes whose command holds every one of words.
func (d *Daemon) Processes(words ...string) []Process {
	var found []Process
	for _, pid := range allPids() {
		command, mine := d.describe(pid)
		if mine && !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(command, word) }) {
			found = append(found, Process{pid, command})
		}
	}
	return found
}

// describe knows a process of this daemon's by the unique Root in its HOME or its arguments.
func (d *Daemon) describe(pid int) (command string, mine bool) {
	if pid <= 1 || pid == os.Getpid() {
		return "", false
	}
	command, environment := inspect(pid)
	return command, strings.Contains(command+environment, d.Root.Path+"/")
}

func (d *Daemon) owns(pid int) bool {
	_, mine := d.describe(pid)
	return mine
}

// SignalProcess signals one of the daemon's Processes, and refuses any other pid.
func (d *Daemon) SignalProcess(pid int, signal syscall.Signal) {
	d.T.Helper()
	if !d.TrySignal(pid, signal) {
		d.T.Fatalf("process %d has ended, or was never this test's", pid)
	}
}

// TrySignal is SignalProcess for one that may have ended.
func (d *Daemon) TrySignal(pid int, signal syscall.Signal) bool {
	// The handle comes before the check, so that it cannot name a later process with the same pid.
	process, err := os.FindProcess(pid)
	if err != nil {
		return false
	}
	defer process.Release() //nolint:errcheck // it only closes the handle
	return d.owns(pid) && process.Signal(signal) == nil
}

// killAll freezes everything first, so that no process sees another one die.
func (d *Daemon) killAll() {
	d.T.Helper()
	Eventually(d.T, "every process to die", func() bool {
		left := d.Processes()
		for _, signal := range []syscall.Signal{syscall.SIGSTOP, syscall.SIGKILL} {
			for _, process := range left {
				d.TrySignal(process.Pid, signal)
			}
		}
		return len(left) == 0
	})
}
