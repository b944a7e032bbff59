// Package terminal runs shells in the folders of sessions.
//
// A shell goes on while nobody watches, and whoever attaches gets its recent
// output first. Memory is bounded: a flood is slowed down, and a viewer that
// falls behind skips ahead and holds up nobody. Shells are not stored. They end,
// with all that they started, when they or their session are deleted and when
// the daemon stops.
package terminal

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"agentd/daemon/place"
	"agentd/daemon/system/fspath"
	"agentd/daemon/system/process"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/xslices"
)

// Limits on the number of terminals, whether or not their shells have exited.
const (
	MaxPerSession = 16
	MaxInAll      = 64
)

// Options is what a Service is built from.
type Options struct {
	// Env is the environment of the shells. Its SHELL names the program.
	Env process.Env
	// Folder returns where a session works, or a problem if there is no such session.
	Folder func(ctx context.Context, sessionID string) (string, error)
	// SessionEnv, if set, returns what one session's shells have besides Env.
	SessionEnv func(ctx context.Context, sessionID string) []string
	// Runner, if set, returns what starts one session's shells. Otherwise they run on the host.
	Runner func(ctx context.Context, sessionID string) (place.Runner, error)
}

// Service holds the terminals. It is safe for concurrent use.
type Service struct {
	options Options
	program string

	withAgent sync.Map // by session. It is apart from mu, since a session's loop reads it

	mu     sync.Mutex
	shells []*Shell // oldest first
	closed bool
}

// New returns a service with no terminals.
func New(options Options) *Service {
	return &Service{options: options, program: cmp.Or(options.Env.Get("SHELL"), "/bin/sh")}
}

// Open starts a shell in a session's folder.
func (s *Service) Open(ctx context.Context, sessionID string) (wire.Terminal, error) {
	return s.Run(ctx, sessionID, place.Job{Spec: process.Spec{Command: []string{s.program}, Env: s.options.Env}})
}

// Run is Open for any program. It gives the job its folder and the session's variables.
func (s *Service) Run(ctx context.Context, sessionID string, job place.Job) (_ wire.Terminal, err error) {
	runner := place.Host
	if s.options.Runner != nil {
		if runner, err = s.options.Runner(ctx, sessionID); err != nil {
			return wire.Terminal{}, err
		}
	}
	// The session is looked up under the lock, so that its deletion cannot miss this shell.
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.options.SessionEnv != nil {
		job.Env = job.Env.With(s.options.SessionEnv(ctx, sessionID))
	}
	dir, err := s.options.Folder(ctx, sessionID)
	if err != nil {
		return wire.Terminal{}, err
	}
	if !fspath.Exists(dir) {
		return wire.Terminal{}, problem.FolderMissing.New("cannot open a terminal in %s, which is gone; restore the folder, or start a new session on its branch", dir)
	}
	siblings := s.of(sessionID)
	switch {
	case s.closed:
		return wire.Terminal{}, problem.ShuttingDown.New("the daemon is stopping; try again once it is back")
	case len(siblings) >= MaxPerSession:
		return wire.Terminal{}, problem.TooManyTerminals.New("a session can have %d terminals; close one first", MaxPerSession)
	case len(s.shells) >= MaxInAll:
		return wire.Terminal{}, problem.TooManyTerminals.New("all sessions together can have %d terminals; close one first", MaxInAll)
	}
	job.Dir, job.Purpose = dir, place.ForTerminal
	shell, err := start(ctx, runner, job)
	if err != nil && job.Agent != "" {
		return wire.Terminal{}, problem.ShellFailed.New("cannot start %s: %v", job.Agent, err)
	} else if err != nil {
		return wire.Terminal{}, problem.ShellFailed.New("cannot start the shell: %v; set SHELL in agentd's env file", err)
	}
	if job.Agent != "" {
		s.withAgent.Store(sessionID, shell)
		go func() {
			<-shell.exited
			s.withAgent.CompareAndDelete(sessionID, shell)
		}()
	}
	shell.sessionID, shell.number = sessionID, 1
	if len(siblings) > 0 {
		shell.number = siblings[len(siblings)-1].number + 1
	}
	s.shells = append(s.shells, shell)
	return shell.describe(), nil
}

func (s *Service) of(sessionID string) []*Shell {
	return xslices.Filter(s.shells, func(shell *Shell) bool { return shell.sessionID == sessionID })
}

// RunsAgent reports whether one of a session's terminals runs its agent's own interface.
func (s *Service) RunsAgent(sessionID string) bool {
	_, runs := s.withAgent.Load(sessionID)
	return runs
}

// List returns a session's terminals, oldest first.
func (s *Service) List(ctx context.Context, sessionID string) ([]wire.Terminal, error) {
	if _, err := s.options.Folder(ctx, sessionID); err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return xslices.Map(s.of(sessionID), (*Shell).describe), nil
}

// Shell finds one of a session's terminals.
func (s *Service) Shell(sessionID, id string) (*Shell, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, shell := range s.of(sessionID) {
		if shell.id == id {
			return shell, nil
		}
	}
	return nil, problem.UnknownTerminal.New("the session has no terminal %q; terminals end with the daemon, so open a new one", id)
}

// Delete ends a terminal, and returns once its processes are gone.
func (s *Service) Delete(sessionID, id string) error {
	wanted, err := s.Shell(sessionID, id)
	if err == nil {
		s.end(func(shell *Shell) bool { return shell == wanted })
	}
	return err
}

// DeleteAll ends the terminals of a session.
func (s *Service) DeleteAll(sessionID string) {
	s.end(func(shell *Shell) bool { return shell.sessionID == sessionID })
}

// Close ends every terminal, and refuses new ones.
func (s *Service) Close() {
	s.mu.Lock()
	s.closed = true
	s.mu.Unlock()
	s.end(func(*Shell) bool { return true })
}

// end keeps a shell listed until it is gone, so that Close waits for it too.
func (s *Service) end(chosen func(*Shell) bool) {
	s.mu.Lock()
	shells := xslices.Filter(s.shells, chosen)
	s.mu.Unlock()
	var ending sync.WaitGroup
	for _, shell := range shells {
		ending.Go(shell.end)
	}
	ending.Wait()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.shells = slices.DeleteFunc(s.shells, func(shell *Shell) bool { return slices.Contains(shells, shell) })
}
