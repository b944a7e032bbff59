package keeper

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"agentd/daemon/system/process"
)

// here is the run folder, as the keeper reaches it even if it is moved.
const here = "."

// Main is `agentd keep DIR`, where args is what follows "keep". It returns the
// keeper's exit code once the agent's whole tree is gone.
func Main(args []string) int {
	if len(args) != 1 || os.Getenv(keeperVariable) == "" {
		fmt.Fprintln(os.Stderr, "agentd keep is started by the daemon; to start an agent, use agentd run")
		return 2
	}
	exit, err := keep(args[0])
	if err != nil {
		exit = Exit{Code: -1, Error: err.Error()}
	}
	if err := writeExit(here, exit); err != nil {
		fmt.Fprintln(os.Stderr, "agentd keep:", err)
		return 1
	}
	return 0
}

// keeper is the state of a keeper process. Its loop alone touches it.
type keeper struct {
	manifest
	agent  int // its pid until it is reaped, then 0
	daemon int // its pid while it is connected, else 0
	tree   process.Tree
	exit   Exit

	daemonPIDs chan int // the daemon's pid when one comes, 0 when it goes
	stops      chan os.Signal
	childExits chan os.Signal

	// Timers, nil while they are not set: an idle keeper has none.
	orphanTimer, deadline, recheck <-chan time.Time
}

func keep(dir string) (Exit, error) {
	for _, fd := range []int{controlFD, aliveFD, lockFD} {
		syscall.CloseOnExec(fd)
	}
	k := &keeper{
		exit:       Exit{Code: -1},
		daemonPIDs: make(chan int),
		stops:      make(chan os.Signal, 1),
		childExits: make(chan os.Signal, 1),
	}
	signal.Notify(k.stops, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	signal.Notify(k.childExits, syscall.SIGCHLD)
	var err error
	if k.manifest, err = readManifest(here); err != nil {
		return Exit{}, err
	}
	// An agent that runs agentd while no daemon is up starts one inside its own
	// tree. That daemon and its keepers serve other sessions, and must outlive this one.
	k.tree = process.Tree{Markers: []string{k.Marker}, Children: true, Spare: func(p process.Member) bool {
		return p.PID == k.daemon || isKeeperBeside(dir, p)
	}}
	if err := becomeKeeper(); err != nil {
		return Exit{}, err
	}
	feeder, err := k.startAgent()
	if err != nil {
		return Exit{}, fmt.Errorf("cannot start %s: %w", k.Command[0], err)
	}
	go feeder.run()
	go listen(feeder, k.daemonPIDs, k.stops)
	for s := running; s != ended; {
		var do effect
		s, do = step(s, k.next())
		k.perform(do)
	}
	return k.exit, nil
}

func (k *keeper) startAgent() (*feeder, error) {
	input, err := os.Open(inputFile)
	if err != nil {
		return nil, err
	}
	stdin, feed, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer stdin.Close()
	spec := process.Spec{Command: k.Command, Dir: k.Dir, Env: agentEnvironment(os.Environ(), k.Marker)}
	if k.agent, err = process.StartChild(spec, stdin, os.Stdout, os.Stderr); err != nil {
		return nil, err
	}
	return newFeeder(input, feed), nil
}

// next waits for something that may change the keeper's state.
func (k *keeper) next() event {
	for {
		select {
		case <-k.stops:
			return stopAsked
		case <-k.deadline:
			return timeUp
		case <-k.recheck:
			return k.checkTree()
		case <-k.childExits:
			if k.agent == 0 {
				return k.checkTree()
			}
			k.reap()
			if k.agent == 0 {
				return agentExited
			}
		case k.daemon = <-k.daemonPIDs:
			k.orphanTimer = nil
			if k.daemon == 0 && k.OrphanAfter > 0 {
				k.orphanTimer = time.After(k.OrphanAfter)
			}
		case <-k.orphanTimer:
			wait := orphanDelay(k.OrphanAfter, silence())
			if wait == 0 {
				return orphaned
			}
			k.orphanTimer = time.After(wait)
		}
	}
}

// silence is the time since the agent last wrote.
func silence() time.Duration {
	info, err := os.Stdout.Stat()
	if err != nil {
		return longestSilence
	}
	return time.Since(info.ModTime())
}

// reap collects every child that has died, and reports whether none is left.
func (k *keeper) reap() (childless bool) {
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, syscall.WNOHANG, nil)
		if pid <= 0 {
			return errors.Is(err, syscall.ECHILD)
		}
		if pid == k.agent {
			k.agent, k.exit.Code = 0, status.ExitStatus()
			if status.Signaled() {
				k.exit.Signal = unix.SignalName(status.Signal())
			}
		}
	}
}

// checkTree finds out whether the tree is gone. A listing can miss a process that is
// just being forked, so a subreaper believes only its own lack of children,
// unless it has children that it spares.
func (k *keeper) checkTree() event {
	childless := k.reap()
	if childless && inheritsOrphans {
		return treeGone
	}
	if members, spared := k.tree.Members(); len(members) == 0 && k.agent == 0 && (childless || spared) {
		return treeGone
	}
	k.recheck = time.After(process.Recheck)
	return survivors
}

func (k *keeper) perform(do effect) {
	switch do {
	case nothing:
	case stopAgent, abandonAgent:
		k.exit.Stopped, k.exit.Abandoned = do == stopAgent, do == abandonAgent
		if !inheritsOrphans {
			k.tree.Members() // learn the descendants while they still have their parents
		}
		_ = syscall.Kill(k.agent, syscall.SIGTERM) // not reaped yet, so the pid is still the agent's
		k.deadline = time.After(k.Grace)
	case stopLeftovers:
		if !k.reap() || !inheritsOrphans {
			k.tree.Signal(syscall.SIGTERM)
		}
		if k.deadline == nil {
			k.deadline = time.After(k.Grace)
		}
		k.recheck = time.After(0)
	case startKilling:
		k.tree.Signal(syscall.SIGKILL)
		k.deadline, k.recheck = time.After(process.KillTimeout), time.After(process.Recheck)
	case killAgain:
		k.tree.Signal(syscall.SIGKILL)
	case giveUp:
		members, _ := k.tree.Members()
		for _, p := range members {
			fmt.Fprintf(os.Stderr, "agentd keep: process %d could not be killed\n", p.PID)
		}
	}
}
