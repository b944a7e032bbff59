package wire

import (
	"encoding/json"
	"errors"
	"time"

	"agentd/providers"
)

// SessionStatus is what a session is doing.
type SessionStatus string

// The statuses.
const (
	SessionRunning SessionStatus = "running" // a turn or a sub-agent is at work
	SessionWaiting SessionStatus = "waiting" // it needs an answer
	SessionIdle    SessionStatus = "idle"    // its process lives and has nothing to do
	SessionDormant SessionStatus = "dormant" // no process; a message wakes it
	SessionErrored SessionStatus = "error"   // its process failed; a message wakes it
	SessionQueued  SessionStatus = "queued"  // a message waits for a slot, set-up or a budget
)

// Busy reports whether more will happen without anyone's help, or once someone answers.
func (s SessionStatus) Busy() bool {
	return s == SessionRunning || s == SessionWaiting || s == SessionQueued
}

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
	Place      string          `json:"place" doc:"Where its agent runs: host, sandbox or a configured place"`
	Title      string          `json:"title"`
	Agent      string          `json:"agent"`
	Model      string          `json:"model" doc:"Empty for the agent's default"`
	Effort     string          `json:"effort"`
	Mode       providers.Mode  `json:"mode" enum:"plan,ask,edit,full"`
	Status     SessionStatus   `json:"status" enum:"running,waiting,idle,dormant,error,queued"`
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
	StatusReason  string                 `json:"status_reason,omitempty" doc:"What a queued session waits for, why it failed, or why its place cannot be reached"`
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

// OpenRequest asks for a branch's session.
type OpenRequest struct {
	ProjectID string         `json:"project_id"`
	Branch    string         `json:"branch,omitempty" doc:"Empty for the main checkout"`
	Base      string         `json:"base,omitempty" doc:"Where a new branch starts"`
	Place     string         `json:"place,omitempty" maxLength:"32" doc:"Where the worktree's processes run. By default, where it is already, or else default_place"`
	Dir       string         `json:"dir,omitempty" doc:"A sub-folder of the worktree to work in"`
	Agent     string         `json:"agent,omitempty"`
	Model     string         `json:"model,omitempty"`
	Effort    string         `json:"effort,omitempty"`
	Mode      providers.Mode `json:"mode,omitempty" enum:"plan,ask,edit,full"`
	Title     string         `json:"title,omitempty" doc:"By default, the start of the first prompt"`
	New       bool           `json:"new,omitempty" doc:"Add a session even if the branch has one"`
	Ephemeral bool           `json:"ephemeral,omitempty" doc:"A new session that stays out of history, and is erased when it is stopped"`
}

// SessionChange alters a session and keeps its conversation. Nil fields stay as they are.
type SessionChange struct {
	Title     *string         `json:"title,omitempty"`
	Agent     *string         `json:"agent,omitempty" doc:"Takes over from the next turn, with a replay; resets model and effort unless they are given"`
	Model     *string         `json:"model,omitempty" doc:"Empty for the agent's default"`
	Effort    *string         `json:"effort,omitempty"`
	Mode      *providers.Mode `json:"mode,omitempty" enum:"plan,ask,edit,full"`
	BudgetUSD *float64        `json:"budget_usd,omitempty" minimum:"0" nullable:"true" doc:"0 or null for no budget"`
	Archived  *bool           `json:"archived,omitempty" doc:"Archiving stops the session"`
	Pinned    *bool           `json:"pinned,omitempty"`
	Cwd       *string         `json:"cwd,omitempty" maxLength:"4096" doc:"Another folder to work in, for a session whose own is gone"`
}

// UnmarshalJSON reads a null budget as none, where it would otherwise mean no change.
func (c *SessionChange) UnmarshalJSON(data []byte) error {
	type plain SessionChange
	var budget struct {
		USD json.RawMessage `json:"budget_usd"`
	}
	err := errors.Join(json.Unmarshal(data, (*plain)(c)), json.Unmarshal(data, &budget))
	if string(budget.USD) == "null" {
		c.BudgetUSD = new(0.0)
	}
	return err
}

// RestartRequest empties a conversation.
type RestartRequest struct {
	Agent string `json:"agent,omitempty" doc:"Go on with another agent"`
}

// AcceptPlanRequest goes on in edit mode.
type AcceptPlanRequest struct {
	Plan string `json:"plan,omitempty" maxBytes:"1048576" doc:"The plan, if it was edited"`
}
