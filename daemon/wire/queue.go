package wire

import (
	"time"

	"agentd/providers"
)

// Queue is a project's settings, and where its tasks stand.
type Queue struct {
	ProjectID string `json:"project_id"`
	QueueSettings
	Held    string       `json:"held,omitempty" doc:"Why no task starts although the queue is enabled"`
	Resting bool         `json:"resting" doc:"Nothing is starting, working, checking, landing or about to be retried"`
	Tasks   []QueuedTask `json:"tasks" doc:"Those that a session works on, then the pending ones in order of urgency"`
}

// QueueSettings is how a project's queue runs. Its JSON is a stored format.
type QueueSettings struct {
	Enabled             bool           `json:"enabled" doc:"Pending tasks are started; those under way go on either way"`
	MaxParallel         int            `json:"max_parallel"`
	Mode                providers.Mode `json:"mode" enum:"plan,ask,edit,full"`
	CheckRetries        int            `json:"check_retries" doc:"How often a failed check goes back to the agent before the task fails"`
	CheckTimeoutMinutes float64        `json:"check_timeout_minutes" doc:"A check that takes longer has failed; 0 for no limit"`
	ResumeAfterLimit    bool           `json:"resume_after_limit" doc:"A session of the project that hit a usage limit goes on when that resets"`
	FallbackAgent       string         `json:"fallback_agent" doc:"The agent that takes such a session over at once; empty for none"`
}

// QueueChange is the settings to change; nil leaves one as it is.
type QueueChange struct {
	Enabled             *bool           `json:"enabled,omitempty"`
	MaxParallel         *int            `json:"max_parallel,omitempty" minimum:"1" maximum:"1000"`
	Mode                *providers.Mode `json:"mode,omitempty" enum:"plan,ask,edit,full"`
	CheckRetries        *int            `json:"check_retries,omitempty" minimum:"0" maximum:"100"`
	CheckTimeoutMinutes *float64        `json:"check_timeout_minutes,omitempty" minimum:"0" maximum:"10080"`
	ResumeAfterLimit    *bool           `json:"resume_after_limit,omitempty"`
	FallbackAgent       *string         `json:"fallback_agent,omitempty"`
}

// QueuedTask is one task in a queue.
type QueuedTask struct {
	TaskID       string     `json:"task_id"`
	Title        string     `json:"title"`
	State        QueueState `json:"state" enum:"starting,working,checking,waiting,paused,ready,blocked"`
	Reason       string     `json:"reason,omitempty"`
	Branch       string     `json:"branch,omitempty"`
	SessionID    string     `json:"session_id,omitempty"`
	FailedChecks int        `json:"failed_checks,omitempty"`
	ResumeAt     time.Time  `json:"resume_at,omitzero" doc:"When it goes on by itself after a usage limit"`
}

// QueueState is where a task stands in the queue.
type QueueState string

// The states. The first five are those of an attempt.
const (
	QueueStarting QueueState = "starting" // its branch and session are being made
	QueueWorking  QueueState = "working"
	QueueChecking QueueState = "checking"
	QueueWaiting  QueueState = "waiting" // for the user; it has no slot
	QueuePaused   QueueState = "paused"  // by what would stop the next task too, so it keeps its slot
	QueueReady    QueueState = "ready"
	QueueBlocked  QueueState = "blocked"
)
