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
	Need    Need         `json:"need,omitempty" enum:"answer,message,review,retry,landing,trust,budget,daily_budget,release,dependency,settings,approval,pull_request" doc:"What you have to do about held"`
	Resting bool         `json:"resting" doc:"Nothing is starting, working, checking, landing or about to be retried"`
	Tasks   []QueuedTask `json:"tasks" doc:"Those that a session works on, then in order of urgency those that are pending, failed, in review or yet to land"`
}

// QueueSettings is how a project's queue runs. Its JSON is a stored format.
type QueueSettings struct {
	Enabled             bool           `json:"enabled" doc:"Pending tasks are started; those under way go on either way"`
	MaxParallel         int            `json:"max_parallel"`
	Mode                providers.Mode `json:"mode" enum:"plan,ask,edit,full"`
	Place               string         `json:"place" doc:"Where the worktrees of its tasks run; empty for the default"`
	Unattended          bool           `json:"unattended" doc:"Its agents work in full mode, never on the host, and nothing that they ask is waited on"`
	Agent               string         `json:"agent" doc:"The agent of a task that names none; empty for the default"`
	Model               string         `json:"model" doc:"The model of a task that names none, and no other agent; empty for the agent's default"`
	Reviewer            string         `json:"reviewer" doc:"With validation on, the agent that accepts a task or sends it back; empty for none"`
	LandInto            string         `json:"land_into" doc:"The branch that tasks start from, and land on once they are done and accepted; empty: nothing lands"`
	PullRequests        bool           `json:"pull_requests" doc:"Each task that is done and accepted gets a pull request instead of landing, and its dependants wait for the merge"`
	Follow              bool           `json:"follow" doc:"Those pull requests are followed"`
	Stack               bool           `json:"stack" doc:"A dependant does not wait for the merge, and its pull request targets its dependency's branch until then"`
	LandSince           time.Time      `json:"land_since,omitzero" doc:"When land_into or pull_requests was set. Tasks that were done before do not land by themselves"`
	TurnRetries         int            `json:"turn_retries" doc:"How often in a row a failed turn is tried again before the task fails"`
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
	Place               *string         `json:"place,omitempty" maxLength:"200"`
	Unattended          *bool           `json:"unattended,omitempty" doc:"Turning it on sets mode to full, and place to sandbox unless it is another than host; turning it off sets mode to edit"`
	Agent               *string         `json:"agent,omitempty"`
	Model               *string         `json:"model,omitempty" maxLength:"200"`
	Reviewer            *string         `json:"reviewer,omitempty"`
	LandInto            *string         `json:"land_into,omitempty" maxLength:"1000" doc:"It is made if it is missing, and turns pull_requests off"`
	PullRequests        *bool           `json:"pull_requests,omitempty" doc:"Turning it on empties land_into"`
	Follow              *bool           `json:"follow,omitempty"`
	Stack               *bool           `json:"stack,omitempty"`
	TurnRetries         *int            `json:"turn_retries,omitempty" minimum:"0" maximum:"100"`
	CheckRetries        *int            `json:"check_retries,omitempty" minimum:"0" maximum:"100"`
	CheckTimeoutMinutes *float64        `json:"check_timeout_minutes,omitempty" minimum:"0" maximum:"10080"`
	ResumeAfterLimit    *bool           `json:"resume_after_limit,omitempty"`
	FallbackAgent       *string         `json:"fallback_agent,omitempty"`
}

// QueuedTask is one task in a queue.
type QueuedTask struct {
	TaskID       string     `json:"task_id"`
	Title        string     `json:"title"`
	State        QueueState `json:"state" enum:"starting,working,checking,waiting,paused,ready,blocked,failed,review,reviewing,landing,not_landed,proposed"`
	Reason       string     `json:"reason,omitempty"`
	Need         Need       `json:"need,omitempty" enum:"answer,message,review,retry,landing,trust,budget,daily_budget,release,dependency,settings,approval,pull_request" doc:"What you have to do before it goes on"`
	StuckBehind  string     `json:"stuck_behind,omitempty" doc:"A task that it waits for, and that failed, was cancelled or did not land"`
	Branch       string     `json:"branch,omitempty"`
	SessionID    string     `json:"session_id,omitempty"`
	FailedChecks int        `json:"failed_checks,omitempty"`
	ResumeAt     time.Time  `json:"resume_at,omitzero" doc:"When it goes on by itself after a usage limit or a failed turn"`
}

// QueueState is where a task stands in the queue.
type QueueState string

// The states. The first five are those of an attempt.
const (
	QueueStarting  QueueState = "starting" // its branch and session are being made
	QueueWorking   QueueState = "working"
	QueueChecking  QueueState = "checking"
	QueueWaiting   QueueState = "waiting" // for the user
	QueuePaused    QueueState = "paused"  // by what would stop the next task too, so it keeps its slot
	QueueReady     QueueState = "ready"
	QueueBlocked   QueueState = "blocked"
	QueueFailed    QueueState = "failed"
	QueueInReview  QueueState = "review"    // until the user accepts it
	QueueReviewing QueueState = "reviewing" // by the queue's reviewer
	QueueLanding   QueueState = "landing"
	QueueProposed  QueueState = "proposed"   // until someone merges its pull request
	QueueNotLanded QueueState = "not_landed" // it is done, and its landing failed or was cancelled
)
