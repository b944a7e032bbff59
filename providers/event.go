package providers

import "time"

// Event is something that a provider learned from the agent.
type Event interface{ event() }

// Put adds a whole entry, or replaces the one that has grown under Key.
// Tool and approval entries need no Key: a repeat of their id replaces them.
type Put struct {
	Key   string
	Entry Entry
}

// Grow appends Text to the assistant, thinking or tool_result entry under Key.
// The first Grow opens it from Entry. A tool_result needs no Key.
type Grow struct {
	Key   string
	Entry Entry
	Text  string
}

// Fold ends the growing entry under Key with the text that it has. The session itself
// folds the main agent's text when a turn ends, and everything when the process does.
type Fold struct {
	Key       string
	ToolUseID string // in place of Key, for a tool_result
	IsError   bool   // of a tool_result
}

// Settled says that the agent took an approval request back, or no longer waits for it.
type Settled struct{ RequestID string }

// Ready says that the agent speaks its protocol. The first line that is understood proves it.
type Ready struct{}

// Identified gives the id under which the agent can now resume this conversation.
type Identified struct{ NativeID string }

// ResumeFailed says that the agent does not have the conversation that it was asked to resume.
// The session starts it again with a replay, and sends the undelivered messages again.
type ResumeFailed struct{ Reason string }

// Delivered says that the agent has taken a message into its conversation.
type Delivered struct{ MessageID string }

// Dropped says that the agent will never read a message that it was sent. It is sent again.
type Dropped struct{ MessageID string }

// FollowUp asks the session to send Text as a message, as when a plan is accepted after its turn.
type FollowUp struct{ Text string }

// TurnStarted says that the main agent is at work. Sending a message implies it,
// so it only matters for a turn that the agent starts itself; repeats are harmless.
type TurnStarted struct{}

// TurnEnded becomes the turn_end entry, with the usage Spent since the last one.
type TurnEnded struct {
	Outcome  Outcome
	Duration time.Duration // zero if the CLI doesn't say
	Time     time.Time     // zero means now
	Anchor   string        // names this point in the agent's own history; see Resume
}

// Spent is usage that was not reported before. With no CostUSD, it is priced as one request.
type Spent struct {
	Model string
	Usage Usage
	Time  time.Time // zero means now
	Key   string    // in a transcript, names the model's response: of all with one Key, in any file, only the last counts

	LongCacheWriteTokens int64 // the part of CacheWriteTokens that is kept for an hour or more
	Fast                 bool  // served at the premium rate
}

// Accrued is one request of a CLI that accounts only for whole turns. The next Spent replaces
// all that has accrued; until then it counts towards budgets, and it stands if the turn is cut off.
type Accrued struct{ Request Spent }

// Described tells what the agent offers. Empty fields say nothing.
type Described struct {
	Version  string
	Model    string // the one in use, by its full name
	Models   []Model
	Commands []SlashCommand
}

// Recording says whether the agent may be adding to its own record outside a turn, as when it notes a new model.
type Recording struct{ Active bool }

// ModeChanged says that the agent changed its mode by itself.
type ModeChanged struct{ Mode Mode }

// JobsChanged lists all background work.
type JobsChanged struct{ Jobs []Job }

// ContextFill says how full the model's context is. A zero field says nothing.
type ContextFill struct {
	Used   int64 `json:"used_tokens"`
	Window int64 `json:"window_tokens"`
}

// QuotaChanged gives the subscription limits that the CLI reports.
type QuotaChanged struct{ Quotas []Quota }

// Damaged is a line that is not the protocol. The session shows damage once a turn.
type Damaged struct{ Text string }

// Fatal says that this process cannot go on. The session shows Reason and stops it.
type Fatal struct{ Code, Reason string }

func (Put) event()          {}
func (Grow) event()         {}
func (Fold) event()         {}
func (Settled) event()      {}
func (Ready) event()        {}
func (Identified) event()   {}
func (ResumeFailed) event() {}
func (Delivered) event()    {}
func (Dropped) event()      {}
func (FollowUp) event()     {}
func (TurnStarted) event()  {}
func (TurnEnded) event()    {}
func (Spent) event()        {}
func (Accrued) event()      {}
func (Described) event()    {}
func (Recording) event()    {}
func (ModeChanged) event()  {}
func (JobsChanged) event()  {}
func (ContextFill) event()  {}
func (QuotaChanged) event() {}
func (Damaged) event()      {}
func (Fatal) event()        {}

// Model is one that an agent lists.
type Model struct {
	ID      string   `json:"id"`
	Name    string   `json:"name"`
	Aliases []string `json:"aliases,omitempty"`
	Efforts []string `json:"efforts,omitempty"`
	Default bool     `json:"default,omitempty"`
}

// SlashCommand is a command that an agent takes as a message, named without its slash.
type SlashCommand struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
}

// Job is work that goes on outside a turn. A sub-agent keeps the session running; a shell job does not.
type Job struct {
	ID          string `json:"id"`
	Kind        string `json:"kind" enum:"shell,agent"`
	Description string `json:"description"`
}

// The kinds of job.
const (
	ShellJob = "shell"
	AgentJob = "agent"
)

// Quota is one window of a subscription's limit.
type Quota struct {
	Name        string    `json:"name"`
	UsedPercent float64   `json:"used_percent"`
	ResetsAt    time.Time `json:"resets_at,omitzero"`
}
