// Package proctree finds and ends the processes that one command gave rise to.
//
// Process groups are not enough for that: agents and shells put their commands
// in sessions of their own. A Tree goes by descent, and by a marker in the
// environment for those whose parents have died. It never signals a process that
// has neither, nor the caller, nor a stranger that was given a member's pid.
package proctree

import (
	"os"
	"slices"
	"syscall"
	"time"
)

const (
	// Recheck is how often a tree that is being ended is listed again. Nothing
	// announces the death of a process that is not one's child.
	Recheck = 25 * time.Millisecond
	// KillTimeout is how long a process may outlast SIGKILL before it is given
	// up: it belongs to another user, or is stuck in the kernel.
	KillTimeout = 10 * time.Second
)

// Process is a living process.
type Process struct {
	PID     int
	parent  int
	started uint64 // tells it from a later process with the same pid
}

// Has reports whether the process was started with exactly this NAME=value in its environment.
func (p Process) Has(variable string) bool {
	return variable != "" && slices.Contains(environment(p.PID), variable)
}

// Signal signals the process, unless it has ended.
func (p Process) Signal(signal syscall.Signal) {
	// The handle is a pidfd where there are any, so the process that is checked is the one signalled.
	handle, err := os.FindProcess(p.PID)
	if err != nil {
		return
	}
	if now, alive := inspect(p.PID); alive && now.started == p.started {
		_ = handle.Signal(signal) // a survivor shows in the next listing
	}
	_ = handle.Release()
}

// Tree is a set of processes with all their descendants.
type Tree struct {
	// Marker is a NAME=value, unique to the tree, that its members inherit.
	Marker string
	// Children makes the caller's children members, whatever their environment.
	Children bool
	// Spare, if set, picks members to leave alone, along with their descendants.
	Spare func(Process) bool

	seen map[int]uint64 // start times by pid: a member stays one when its parent dies
}

// Members lists who is alive, parents first, and says whether anyone was spared.
func (t *Tree) Members() (members []Process, spared bool) {
	self := os.Getpid()
	// A caller that was started from inside the tree passes the marker on to children of its own.
	inside := Process{PID: self}.Has(t.Marker)
	isRoot := func(p Process) bool {
		started, seen := t.seen[p.PID]
		return seen && started == p.started || t.Children && p.parent == self || p.Has(t.Marker)
	}
	isSpared := func(p Process) bool {
		return inside && p.PID == self || t.Spare != nil && t.Spare(p)
	}
	members, spared = choose(list(), self, isRoot, isSpared)
	t.seen = make(map[int]uint64, len(members))
	for _, p := range members {
		t.seen[p.PID] = p.started
	}
	return members, spared
}

// choose picks the roots and their descendants, less the spared ones and theirs.
// It never picks self or init.
func choose(all []Process, self int, isRoot, isSpared func(Process) bool) (members []Process, spared bool) {
	listed := make(map[int]bool, len(all))
	children := map[int][]Process{}
	for _, p := range all {
		listed[p.PID] = true
		children[p.parent] = append(children[p.parent], p)
	}
	var visit func(p Process, member bool)
	visit = func(p Process, member bool) {
		member = p.PID > 1 && (member || isRoot(p))
		if member && isSpared(p) {
			spared = true
			return
		}
		member = member && p.PID != self
		if member {
			members = append(members, p)
		}
		for _, child := range children[p.PID] {
			visit(child, member)
		}
	}
	for _, p := range all {
		if !listed[p.parent] {
			visit(p, false)
		}
	}
	return members, spared
}

// Signal signals every member, and returns how many there were.
func (t *Tree) Signal(signal syscall.Signal) int {
	members, _ := t.Members()
	for _, p := range members {
		p.Signal(signal)
	}
	return len(members)
}

// End sends the polite signal, and kills whoever is left after grace. It returns
// once the tree is gone, or false if a member could not be killed.
func (t *Tree) End(polite syscall.Signal, grace time.Duration) bool {
	start := time.Now()
	for left := t.Signal(polite); left > 0; {
		time.Sleep(Recheck)
		switch waited := time.Since(start); {
		case waited < grace:
			members, _ := t.Members()
			left = len(members)
		case waited < grace+KillTimeout:
			left = t.Signal(syscall.SIGKILL)
		default:
			return false
		}
	}
	return true
}
