package process

import (
	"os"
	"slices"
	"syscall"
	"time"
)

// markVariable holds the mark of a process and of its descendants.
const markVariable = "AGENTD_RUN_MARKER"

// Marker is the NAME=value that the processes with a mark have in their environment.
func Marker(mark string) string { return markVariable + "=" + mark }

const (
	// Recheck is how often a tree that is being ended is listed again. Nothing
	// announces the death of a process that is not one's child.
	Recheck = 25 * time.Millisecond
	// KillTimeout is how long a process may outlast SIGKILL before it is given
	// up: it belongs to another user, or is stuck in the kernel.
	KillTimeout = 10 * time.Second
)

// Member is a living process.
type Member struct {
	PID     int
	parent  int
	started uint64 // tells it from a later process with the same pid
}

// Has reports whether the process was started with any of these NAME=value in its environment.
func (p Member) Has(variables ...string) bool {
	return len(variables) > 0 && slices.ContainsFunc(environment(p.PID), func(variable string) bool {
		return variable != "" && slices.Contains(variables, variable)
	})
}

// Signal signals the process, unless it has ended.
func (p Member) Signal(signal syscall.Signal) {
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

// Alone reports whether nothing runs in this pid namespace but its init and the caller.
func Alone() bool {
	return !slices.ContainsFunc(list(), func(p Member) bool { return p.PID > 1 && p.PID != os.Getpid() })
}

// Tree is a set of processes with all their descendants.
//
// Process groups are not enough for that: agents and shells put their commands
// in sessions of their own. A Tree goes by descent, and by a marker in the
// environment for those whose parents have died. It never signals a process that
// has neither, nor the caller, nor a stranger that was given a member's pid.
type Tree struct {
	// Markers are NAME=value, each unique to the tree, that its members inherit.
	Markers []string
	// Children makes the caller's children members, whatever their environment. The caller must inherit their orphans, or take them along when it ends.
	Children bool
	// Spare, if set, picks members to leave alone, along with their descendants.
	Spare func(Member) bool

	seen map[int]uint64 // start times by pid: a member stays one when its parent dies
}

// Members lists who is alive, parents first, and says whether anyone was spared.
func (t *Tree) Members() (members []Member, spared bool) {
	self := os.Getpid()
	// A caller that was started from inside the tree passes the marker on to children of its own.
	inside := Member{PID: self}.Has(t.Markers...)
	isRoot := func(p Member) bool {
		started, seen := t.seen[p.PID]
		return seen && started == p.started || t.Children && p.parent == self || p.Has(t.Markers...)
	}
	isSpared := func(p Member) bool {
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
func choose(all []Member, self int, isRoot, isSpared func(Member) bool) (members []Member, spared bool) {
	listed := make(map[int]bool, len(all))
	children := map[int][]Member{}
	for _, p := range all {
		listed[p.PID] = true
		children[p.parent] = append(children[p.parent], p)
	}
	var visit func(p Member, member bool)
	visit = func(p Member, member bool) {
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
	// One that forks and exits over and over has another pid by the time that all processes are listed.
	if t.Children && signal == syscall.SIGKILL {
		for _, p := range children() {
			if t.Spare == nil || !t.Spare(p) {
				p.Signal(signal)
			}
		}
	}
	members, _ := t.Members()
	for _, p := range members {
		p.Signal(signal)
	}
	return len(members)
}

// End sends the polite signal, and kills whoever is left after grace. It returns
// once the tree is gone, or false if a member could not be killed.
func (t *Tree) End(polite syscall.Signal, grace time.Duration) bool {
	members, _ := t.Members()
	for _, p := range members {
		p.Signal(polite)
		p.Signal(syscall.SIGCONT) // a stopped process would not act on it
	}
	if len(members) == 0 || t.await(grace) {
		return true
	}
	for deadline := time.Now().Add(KillTimeout); t.Signal(syscall.SIGKILL) > 0; time.Sleep(Recheck) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

// await reports whether the tree is gone within patience.
func (t *Tree) await(patience time.Duration) bool {
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(Recheck) {
		if members, _ := t.Members(); len(members) == 0 {
			return true
		}
	}
	return false
}
