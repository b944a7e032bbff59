// Package place runs a worktree's processes where they belong: on this machine, in a sandbox or on another machine.
//
// A feature describes a process and hands it to a [Runner], without knowing which kind of place it got. Nothing ever
// falls back to the host. Silence is never death: only the place's own word ends a run.
package place

import (
	"context"
	"io"
	"time"

	"agentd/daemon/system/process"
)

// Purpose is what a process is for.
type Purpose string

// The purposes, besides those of a project's commands, which are named as the commands are.
const (
	ForAgent    Purpose = "agent"
	ForTerminal Purpose = "terminal"
	ForHook     Purpose = "hook"
	ForSetup    Purpose = "setup"
	ForDev      Purpose = "dev"
)

// Job is a process, and what a place needs to know in order to let it in. Its paths are home's.
type Job struct {
	process.Spec
	Purpose Purpose
	Agent   string // the agent that it runs, if any
}

// Runner starts the processes of one worktree.
type Runner interface {
	// Run is [process.Stream].
	Run(ctx context.Context, job Job, stdio process.Stdio) error
	// Terminal is [process.StartTerminal]. The terminal outlasts ctx.
	Terminal(ctx context.Context, job Job) (Terminal, error)
	// End is [process.End].
	End(mark string)
}

// Terminal is a process on a pseudo-terminal. [process.Terminal] says what its methods do.
type Terminal interface {
	io.Reader
	Type(keys []byte) error
	Resize(cols, rows uint16)
	Wait() error
	End()
}

// Host runs processes on this machine, as the user.
var Host Runner = host{}

type host struct{}

func (host) Run(ctx context.Context, job Job, stdio process.Stdio) error {
	return process.Stream(ctx, job.Spec, stdio)
}

func (host) Terminal(_ context.Context, job Job) (Terminal, error) {
	return process.StartTerminal(job.Spec)
}

func (host) End(mark string) { process.End(mark) }

// Kind is one configured place. Its methods must be safe to repeat after a crash at any point.
type Kind interface {
	Traits() Traits
	// Ready says why nothing could run there now, and what to do about it.
	Ready(ctx context.Context) error
	// Dial makes or starts the site if need be, and returns a stream to its `agentd inside`. The stream outlasts
	// ctx. If it ends before the far end has answered, closing it returns the reason.
	// A *problem.Error, from either, is the place's own word that the site cannot be had. Any other is silence.
	Dial(ctx context.Context, site *Site) (io.ReadWriteCloser, error)
	// Prepare is called before each process, while the site is linked. It leaves the job only the variables that
	// it may have, and lets in what it needs. Done is called when the process has ended, or for an agent has started.
	Prepare(ctx context.Context, site *Site, job *Job) (done func(), err error)
	// Park is called once nothing of the daemon's has run there for a while, and the link is closed.
	Park(ctx context.Context, site *Site) error
	// Stop ends all that runs there, and keeps the run folders.
	Stop(ctx context.Context, site *Site) error
	// Remove leaves nothing of the site, apart from its folder at home.
	Remove(ctx context.Context, site *Site) error
}

// Traits is what differs between kinds.
type Traits struct {
	Name     string        // the kind, as config.toml has it
	ReadOnly bool          // it can make a site that cannot write the worktree
	GitApart bool          // its git folder is at the path of Site.GitFolder, and not mounted over the worktree's real one
	Confined bool          // an agent's own sandbox cannot start there
	Linger   time.Duration // how long an unused site stays linked

	Copy    bool     // it is on another machine, where a site has a copy of the worktree
	Rented  bool     // Park ends all that runs in a site, and may take its files
	PassEnv []string // with Copy, the patterns of the variables that go along
}
