// Package session runs conversations.
//
// One goroutine owns each awake session; a dormant one is only rows. Whatever changes a
// session, a line from its agent or a command from a client, is committed first and
// published or acknowledged after. Recovery is the same loop, started from the stored cursor.
package session

import (
	"time"

	"agentd/providers"
)

// Status is what a session is doing.
type Status string

// The statuses.
const (
	Running Status = "running" // a turn or a sub-agent is at work
	Waiting Status = "waiting" // it needs an answer
	Idle    Status = "idle"    // its process lives and has nothing to do
	Dormant Status = "dormant" // no process; a message wakes it
	Errored Status = "error"   // its process failed; a message wakes it
	Queued  Status = "queued"  // a message waits for a slot, set-up or a budget
)

// Busy reports whether more will happen without anyone's help, or once someone answers.
func (s Status) Busy() bool { return s == Running || s == Waiting || s == Queued }

// Where a conversation began.
const (
	FromAgentd   = "agentd"
	FromTerminal = "terminal"
)

// Session is what clients see of a conversation, apart from its entries.
type Session struct {
	ID         string          `json:"id"`
	ProjectID  string          `json:"project_id"`
	Branch     string          `json:"branch"`
	Worktree   string          `json:"worktree" doc:"The top of the checkout"`
	Cwd        string          `json:"cwd" doc:"Where the agent works: the worktree or a folder in it"`
	Title      string          `json:"title"`
	Agent      string          `json:"agent"`
	Model      string          `json:"model" doc:"Empty for the agent's default"`
	Effort     string          `json:"effort"`
	Mode       providers.Mode  `json:"mode" enum:"plan,ask,edit,full"`
	Status     Status          `json:"status" enum:"running,waiting,idle,dormant,error,queued"`
	Source     string          `json:"source" enum:"agentd,terminal"`
	Adopted    bool            `json:"adopted,omitempty" doc:"It began in a terminal, and agentd has run it since"`
	NativeID   string          `json:"native_id" doc:"The agent's own id for the conversation"`
	EntryCount int             `json:"entry_count"`
	Usage      providers.Usage `json:"usage"`
	BudgetUSD  *float64        `json:"budget_usd"`
	Archived   bool            `json:"archived"`
	Pinned     bool            `json:"pinned"`
	Ephemeral  bool            `json:"ephemeral"`
	ReviewOf   string          `json:"review_of,omitempty" doc:"The session whose work it reviews; a reviewer is never its branch's current session"`
	CreatedAt  time.Time       `json:"created_at"`
	UpdatedAt  time.Time       `json:"updated_at"`

	Activity      string                 `json:"activity" doc:"What it is doing now, or last did, in one line"`
	StatusReason  string                 `json:"status_reason,omitempty" doc:"What a queued session waits for, or why it failed"`
	Approvals     []int                  `json:"approvals,omitempty" doc:"Indexes of the approval requests that wait for an answer"`
	TurnStartedAt time.Time              `json:"turn_started_at,omitzero" doc:"Set while a turn runs"`
	LastOutcome   providers.Outcome      `json:"last_outcome,omitempty" enum:"success,error,interrupted"`
	AccruedUSD    float64                `json:"accrued_usd,omitempty" doc:"What the running turn has cost so far, beyond usage"`
	ActiveModel   string                 `json:"active_model,omitempty" doc:"The model that the agent says it uses"`
	Context       *providers.ContextFill `json:"context,omitempty"`
	Jobs          []providers.Job        `json:"jobs,omitempty" doc:"Background work"`
	Quotas        []providers.Quota      `json:"quotas,omitempty"`
	Fault         string                 `json:"fault,omitempty" doc:"Why nothing can be stored at the moment; output is kept and catches up"`
}

// Own reports whether agentd began the session or has run it, and does not merely mirror it.
func (s Session) Own() bool { return s.Source == FromAgentd || s.Adopted }

// MessageState is how far a message has come.
type MessageState string

// The states of a message.
const (
	MessageQueued    MessageState = "queued"
	MessageSent      MessageState = "sent"
	MessageDelivered MessageState = "delivered"
	MessageFailed    MessageState = "failed"
	MessageWithdrawn MessageState = "withdrawn"
)

// Message is a prompt on its way to the agent.
type Message struct {
	ID         string       `json:"id"`
	State      MessageState `json:"state" enum:"queued,sent,delivered,failed,withdrawn"`
	Content    string       `json:"content"`
	ImageCount int          `json:"image_count,omitempty"`
	Steer      bool         `json:"steer,omitempty"`
	Index      *int         `json:"index,omitempty" doc:"Its user entry, once it was sent"`
	Error      string       `json:"error,omitempty" doc:"Why it failed"`
	CreatedAt  time.Time    `json:"created_at"`
}

// Codes of the system and error entries that a session writes itself.
const (
	CodeStopped        = "stopped"         // the process ended, and not by a failure
	CodeResumed        = "resumed"         // the agent woke with its own record of the conversation
	CodeReplayed       = "replayed"        // the agent woke with a replay of it
	CodeSettings       = "settings"        // the agent, model, effort or mode changed
	CodeUnlistedModel  = "unlisted_model"  // the agent does not list the chosen model
	CodeVersionChanged = "version_changed" // the agent or agentd is not the one that last ran
	CodeStorage        = "storage"         // ingestion was paused
	CodeRewound        = "rewound"         // entries were undone, or brought back
	CodeForked         = "forked"          // the entries before it are a copy of another session's
	CodeOpenElsewhere  = "open_elsewhere"  // a terminal has the conversation open, so it goes on as a fork
	CodePaused         = "paused"          // queued messages wait, after a usage limit or a failed log-in
	CodeJobsEnded      = "jobs_ended"      // background jobs ended with the agent's process, or will
	CodeAgentFailed    = "agent_failed"    // the process failed
	CodeStartTimeout   = "start_timeout"   // the process never spoke its protocol
	CodeLineTooLong    = "line_too_long"   // a line of output was skipped
	CodeNotSent        = "not_sent"        // a message could not be sent, for a reason without a code of its own
)
