package keeper

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"agentd/daemon/system/process"
)

const (
	// keeperVariable holds the folder of all runs, in a keeper's own environment.
	keeperVariable = "AGENTD_KEEPER"
	// passPrefix marks the variables that a keeper carries for its agent. Under
	// their own names, they would configure the keeper too.
	passPrefix = "AGENTD_PASS_"
)

// The descriptors that a keeper inherits, after the standard three. It has them
// from the fork on, so there is no moment at which it lives but looks dead.
const (
	controlFD = 3 + iota
	aliveFD
	lockFD
)

// Spec says what to run.
type Spec struct {
	// Spec is the agent. Its environment is never written to disk, and the keeper gives it its mark.
	process.Spec
	// Lock is the path of the session's lock file, held for as long as the run lasts.
	Lock string
	// OrphanAfter is how long the agent is kept with no daemon; zero is for ever.
	OrphanAfter time.Duration
}

// Start runs an agent under a new keeper, with dir as its run folder. It first
// waits for the session's previous run to end. An agent that cannot be started
// is reported in the run's Exit.
func Start(ctx context.Context, dir string, spec Spec) (*Run, error) {
	if len(spec.Command) == 0 {
		return nil, errors.New("cannot start an agent without a command")
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	m := manifest{
		Version:     formatVersion,
		Command:     spec.Command,
		Marker:      process.Marker(rand.Text()),
		OrphanAfter: spec.OrphanAfter,
		Grace:       cmp.Or(spec.Grace, process.DefaultGrace),
	}
	if m.Dir, err = filepath.Abs(spec.Dir); err != nil {
		return nil, err
	}
	lock, err := acquire(ctx, spec.Lock, m.Grace+process.KillTimeout)
	if err != nil {
		return nil, err
	}
	defer lock.Close()
	if err := createFolder(dir, m); err != nil {
		return nil, fmt.Errorf("create the run folder: %w", err)
	}
	// Held until the run has its own, so that the keeper never thinks itself an orphan in between.
	present, err := os.OpenFile(filepath.Join(dir, controlFIFO), os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	defer present.Close()
	keeper, err := spawn(dir, keeperEnvironment(dir, spec.Env), lock)
	if err != nil {
		return nil, fmt.Errorf("start the keeper: %w", err)
	}
	run, err := attach(dir, m, keeper)
	if err != nil {
		// Nobody could stop this run later. The keeper is our child, so its pid is still its own.
		_ = keeper.Signal(syscall.SIGTERM)
		_, _ = keeper.Wait()
		return nil, err
	}
	return run, nil
}

// acquire takes the session's lock.
func acquire(ctx context.Context, path string, patience time.Duration) (*os.File, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	lock, err := process.Lock(ctx, path, patience, errors.New("the session's previous agent is still running; stop it first"))
	if err != nil {
		return nil, fmt.Errorf("lock %s: %w", path, err)
	}
	return lock, nil
}

func spawn(dir string, env []string, lock *os.File) (*os.Process, error) {
	var files []*os.File
	for _, inherited := range []struct {
		path string
		flag int
	}{
		{os.DevNull, os.O_RDONLY},
		{filepath.Join(dir, outputFile), os.O_WRONLY | os.O_APPEND},
		{filepath.Join(dir, stderrFile), os.O_WRONLY | os.O_APPEND},
		controlFD: {filepath.Join(dir, controlFIFO), os.O_RDONLY | syscall.O_NONBLOCK},
		aliveFD:   {filepath.Join(dir, aliveFIFO), os.O_RDWR}, // write-only would wait for a reader
	} {
		file, err := os.OpenFile(inherited.path, inherited.flag, 0)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		files = append(files, file)
	}
	return process.StartSelf(process.Spec{Command: []string{"agentd", "keep", dir}, Dir: dir, Env: env, Scope: "agent"}, append(files, lock))
}

// keeperEnvironment trims the keeper's Go runtime, and wraps the agent's variables.
func keeperEnvironment(dir string, agent []string) []string {
	env := []string{
		"GOMAXPROCS=1",
		"GOGC=off", // a collector that has run once wakes every two minutes
		"GOMEMLIMIT=16MiB",
		"GORACE=atexit_sleep_ms=0", // a build with -race would hold its lock for a second more
		keeperVariable + "=" + filepath.Dir(dir),
	}
	for _, variable := range agent {
		env = append(env, passPrefix+variable)
	}
	return env
}

// agentEnvironment unwraps the agent's variables, and adds the run's marker.
func agentEnvironment(keeper []string, marker string) process.Env {
	var env process.Env
	for _, wrapped := range keeper {
		if variable, ok := strings.CutPrefix(wrapped, passPrefix); ok {
			env = append(env, variable)
		}
	}
	return env.With([]string{marker})
}
