// Package link is what a daemon says to the agentd that runs in a place.
//
// Each request has a connection of its own, on one multiplexed stream. The far end outlives upgrades of
// the daemon, so fields are added to these types and never renamed. It is not trusted: all that it sends
// is bounded, and it names no path of the daemon's.
package link

import (
	"fmt"
	"syscall"

	"agentd/daemon/system/git"
	"agentd/daemon/system/git/exchange"
	"agentd/daemon/system/git/twin"
	"agentd/daemon/system/keeper"
	"agentd/daemon/system/process"
)

const (
	// Protocol changes when a daemon could no longer speak to an older far end.
	Protocol = 1
	// Word begins the far end's hello.
	Word = "agentd-inside"
	// StopWord has `agentd inside` end all that runs in a site. It follows the site's root.
	StopWord = "stop"
)

// Hello is how the far end introduces itself.
type Hello struct {
	Protocol int    `json:"protocol"`
	Version  string `json:"version"`
	Root     string `json:"root"` // its AGENTD_HOME
	Home     string `json:"home"` // its HOME
}

// Request is the first frame of a connection that the daemon opens. One field is set.
// A connection that the far end opens has none: it is `agentd mcp` speaking HTTP.
type Request struct {
	Sweep  *Sweep  `json:"sweep,omitempty"`
	Follow *Follow `json:"follow,omitempty"`
	Drop   *Drop   `json:"drop,omitempty"`
	Exec   *Exec   `json:"exec,omitempty"`
	End    *End    `json:"end,omitempty"`
	Dial   *Dial   `json:"dial,omitempty"`
	Git    *Git    `json:"git,omitempty"`
	Copy   *Copy   `json:"copy,omitempty"`
}

// Sweep stops and deletes every run but these. It is the first request of a link, and is answered when it is done.
type Sweep struct {
	Keep []string `json:"keep"` // nil keeps all
}

// Follow takes over an agent's run, and is answered with a [Following]. From then on the daemon sends
// [Input], [Stop] and [Trim], and the far end sends [Output], [Stderr] and last an [Exit].
type Follow struct {
	Run    string `json:"run"`
	Output int64  `json:"output"`          // how many bytes of it the daemon has
	Start  *Start `json:"start,omitempty"` // ignored if the run was started before
}

// Start is a run that is yet to be spawned.
type Start struct {
	Spec  keeper.Spec     `json:"spec"`
	Files map[string]File `json:"files"` // for its run folder, by relative path
}

// File is the content of a small file.
type File struct {
	Data       []byte `json:"data"`
	Executable bool   `json:"executable,omitempty"`
}

// Following says how a run was found.
type Following struct {
	Input int64 `json:"input"` // how many bytes of it the far end has
	Ended bool  `json:"ended"`
}

// Exit is how a run ended.
type Exit struct {
	keeper.Exit
	Lost bool `json:"lost,omitempty"` // which the keeper's own JSON leaves out
}

// Drop stops and deletes one run.
type Drop struct {
	Run string `json:"run"`
}

// Exec runs a process, which ends with the connection, and is answered at once. From then on the daemon
// sends [Input], [Done] and [Resize], and the far end sends [Output], [Stderr] and last a [Status].
type Exec struct {
	Spec   process.Spec `json:"spec"`
	Input  bool         `json:"input,omitempty"`  // otherwise it reads the null device
	Merged bool         `json:"merged,omitempty"` // its stderr is its stdout
}

// Size is that of a terminal.
type Size struct {
	Cols uint16 `json:"cols"`
	Rows uint16 `json:"rows"`
}

// Status is how a process ended, as wait(2) has it. Unless it is zero, it is a [process.Exit].
type Status syscall.WaitStatus //nolint:errname // zero is no error

func (s Status) Error() string {
	if status := syscall.WaitStatus(s); status.Signaled() {
		return "signal: " + status.Signal().String()
	}
	return fmt.Sprint("exit status ", s.ExitCode())
}

// Exited reports whether the process ended by itself.
func (s Status) Exited() bool { return syscall.WaitStatus(s).Exited() }

// ExitCode is -1 if a signal ended the process.
func (s Status) ExitCode() int { return syscall.WaitStatus(s).ExitStatus() }

// Sys returns the syscall.WaitStatus.
func (s Status) Sys() any { return syscall.WaitStatus(s) }

// End ends the processes that have a mark, and is answered when they are gone.
type End struct {
	Mark string `json:"mark"`
}

// Dial connects to a port of the place's loopback. After its answer, the connection is that one.
type Dial struct {
	Port int `json:"port"`
}

// Git works on the place's own git folder. Without Pack, it is answered with an [exchange.State].
type Git struct {
	Folders git.Folders      `json:"folders"`
	Branch  string           `json:"branch"`
	Update  *exchange.Update `json:"update,omitempty"` // applied first; its index follows as [Input], up to [Done]
	Expect  *exchange.State  `json:"expect,omitempty"` // if it has another, the update fails with ErrMoved
	Pack    *exchange.Wants  `json:"pack,omitempty"`   // answered with [Output], up to [Done]
}

// Copy works on the files of a worktree's copy. Its answer is JSON, as [Output] up to [Done]: by default a [twin.Holding].
type Copy struct {
	Folders  git.Folders    `json:"folders"`
	Branch   string         `json:"branch,omitempty"`
	Delivery *twin.Delivery `json:"delivery,omitempty"` // its pack follows as [Input], and it is answered with a [twin.Receipt]
	Extras   bool           `json:"extras,omitempty"`   // their archive follows as [Input]
}

// ErrMoved means that something was committed or staged in the place since the daemon looked.
const ErrMoved Failure = "its git is busy; try again"
