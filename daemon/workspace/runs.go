package workspace

import (
	"bytes"
	"context"
	"fmt"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"agentd/daemon/wire/problem"
)

// Kind is one of a project's commands.
type Kind string

// The kinds.
const (
	Setup    Kind = "setup"
	Teardown Kind = "teardown"
	Check    Kind = "check"
	Dev      Kind = "dev"
)

// The statuses of a run.
const (
	RunRunning   = "running"
	RunSucceeded = "succeeded"
	RunFailed    = "failed"
	RunStopped   = "stopped"
)

// KeptOutput is how many bytes of a run's output are kept, from its end.
const KeptOutput = 256 << 10

// CommandRun is the latest run of one command in one worktree. It lasts as long as the daemon.
type CommandRun struct {
	ID         string    `json:"id"`
	ProjectID  string    `json:"project_id"`
	WorktreeID string    `json:"worktree_id"`
	Worktree   string    `json:"worktree" doc:"The path, as in a session"`
	Kind       Kind      `json:"kind" enum:"setup,teardown,check,dev"`
	Command    string    `json:"command"`
	Status     string    `json:"status" enum:"running,succeeded,failed,stopped"`
	ExitCode   *int      `json:"exit_code,omitempty"`
	URL        string    `json:"url,omitempty" doc:"dev: where the server is expected"`
	StartedAt  time.Time `json:"started_at"`
	EndedAt    time.Time `json:"ended_at,omitzero"`
	Output     string    `json:"output,omitempty" doc:"The last 256 KiB of stdout and stderr; not in the overview"`
}

// Outcome says how the run went, as the end of a sentence.
func (r CommandRun) Outcome() string {
	switch {
	case r.Status == RunStopped:
		return "was stopped"
	case r.Status == RunFailed && r.ExitCode != nil:
		return fmt.Sprintf("failed with exit status %d", *r.ExitCode)
	}
	return r.Status
}

// Ending is the last lines of the output, for a message.
func (r CommandRun) Ending() string {
	const maxLines, maxBytes = 60, 8 << 10
	lines := strings.Split(strings.TrimSpace(r.Output[max(0, len(r.Output)-maxBytes):]), "\n")
	return strings.ToValidUTF8(strings.Join(lines[max(0, len(lines)-maxLines):], "\n"), "")
}

// Run is a command that was started. Any number of readers may follow it, and none can slow it.
type Run struct {
	stop context.CancelFunc
	done chan struct{}

	mu      sync.Mutex
	state   CommandRun
	tail    []byte
	written int64
	changed chan struct{} // closed and replaced at each change
}

// Write takes the command's output.
func (r *Run) Write(data []byte) (int, error) {
	r.change(func() {
		r.written += int64(len(data))
		if r.tail = append(r.tail, data...); len(r.tail) > 2*KeptOutput {
			r.tail = bytes.Clone(r.tail[len(r.tail)-KeptOutput:])
		}
	})
	return len(data), nil
}

func (r *Run) change(apply func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	apply()
	close(r.changed)
	r.changed = make(chan struct{})
}

// since returns the state, with the output after the first offset bytes as far as it is kept.
func (r *Run) since(offset int64) (state CommandRun, next int64, changed <-chan struct{}) {
	r.mu.Lock()
	defer r.mu.Unlock()
	text := r.tail[len(r.tail)-int(min(r.written-offset, int64(len(r.tail)), KeptOutput)):]
	var held int
	if r.state.Status == RunRunning {
		held = unfinishedRune(text)
	}
	state = r.state
	state.Output = string(bytes.ToValidUTF8(text[:len(text)-held], []byte("\uFFFD")))
	return state, r.written - int64(held), r.changed
}

// unfinishedRune counts the bytes at the end of text that only begin a character.
func unfinishedRune(text []byte) int {
	for n := 1; n < utf8.UTFMax && n <= len(text); n++ {
		if end := text[len(text)-n:]; utf8.RuneStart(end[0]) {
			if utf8.FullRune(end) {
				return 0
			}
			return n
		}
	}
	return 0
}

// State returns the run as it is now, with its output.
func (r *Run) State() CommandRun {
	state, _, _ := r.since(0)
	return state
}

// Follow calls show at once and after each change, with only the new output, until the run has ended.
func (r *Run) Follow(ctx context.Context, show func(CommandRun) error) error {
	for offset := int64(0); ; {
		state, next, changed := r.since(offset)
		if err := show(state); err != nil || state.Status != RunRunning {
			return err
		}
		select {
		case <-changed:
			offset = next
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// Wait returns the run's last state.
func (r *Run) Wait(ctx context.Context) (CommandRun, error) {
	select {
	case <-r.done:
		return r.State(), nil
	case <-ctx.Done():
		return CommandRun{}, ctx.Err()
	}
}

// Stop ends the command with all that it started, and returns once they are gone.
func (r *Run) Stop() CommandRun {
	r.stop()
	<-r.done
	return r.State()
}

func runID(worktreeID string, kind Kind) string { return worktreeID + "-" + string(kind) }

// LatestRun returns the latest run of a command in a worktree.
func (s *Service) LatestRun(worktreeID string, kind Kind) (*Run, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if run := s.runs[runID(worktreeID, kind)]; run != nil {
		return run, nil
	}
	return nil, problem.NotRun.New("%s has not run in this worktree since the daemon started", kind)
}

func (s *Service) overviewOfRuns(context.Context) (map[string]any, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	states := map[string]any{}
	for id, run := range s.runs {
		states[id] = run.summary()
	}
	return states, nil
}

func (r *Run) summary() CommandRun {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.state
}
