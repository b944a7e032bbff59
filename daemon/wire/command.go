package wire

import (
	"fmt"
	"strings"
	"time"
)

// CommandKind is one of a project's commands.
type CommandKind string

// The kinds.
const (
	CommandSetup    CommandKind = "setup"
	CommandTeardown CommandKind = "teardown"
	CommandCheck    CommandKind = "check"
	CommandDev      CommandKind = "dev"
)

// The statuses of a run.
const (
	RunRunning   = "running"
	RunSucceeded = "succeeded"
	RunFailed    = "failed"
	RunStopped   = "stopped"
)

// CommandRun is the latest run of one command in one worktree. It lasts as long as the daemon.
type CommandRun struct {
	ID         string      `json:"id"`
	ProjectID  string      `json:"project_id"`
	WorktreeID string      `json:"worktree_id"`
	Worktree   string      `json:"worktree" doc:"The path, as in a session"`
	Kind       CommandKind `json:"kind" enum:"setup,teardown,check,dev"`
	Command    string      `json:"command"`
	Status     string      `json:"status" enum:"running,succeeded,failed,stopped"`
	ExitCode   *int        `json:"exit_code,omitempty"`
	URL        string      `json:"url,omitempty" doc:"dev: where the server is expected"`
	StartedAt  time.Time   `json:"started_at"`
	EndedAt    time.Time   `json:"ended_at,omitzero"`
	Output     string      `json:"output,omitempty" doc:"The last 256 KiB of stdout and stderr; not in the overview"`
	Check      *Check      `json:"check,omitempty" doc:"check: its stored result, once it has ended"`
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

// Failure is the part of a check's output that tells of a failure, unless Ending has that anyway.
func (r CommandRun) Failure() string {
	if r.Check == nil || strings.Contains(r.Ending(), r.Check.Failure) {
		return ""
	}
	return r.Check.Failure
}

// Report is Outcome with the output that explains it.
func (r CommandRun) Report() string {
	output := r.Ending()
	if failure := r.Failure(); failure != "" {
		output = failure + "\n[…]\n" + output
	}
	return strings.TrimSuffix(r.Outcome()+":\n"+output, ":\n")
}

// Terminal is what clients see of a shell.
type Terminal struct {
	ID        string    `json:"id"`
	Title     string    `json:"title"`
	CreatedAt time.Time `json:"created_at"`
	Exited    bool      `json:"exited" doc:"Its shell has ended; the output stays until the terminal is deleted"`
}
