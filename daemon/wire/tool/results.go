package tool

import (
	"time"

	"agentd/daemon/wire"
	"agentd/providers"
)

// Item is a Task, a Note, a Record or a Conversation. A result takes up an agent's context, so each is briefer than the API's.
type Item interface{ item() }

func (Task) item()         {}
func (Note) item()         {}
func (Record) item()       {}
func (Conversation) item() {}

// Page is a part of a list.
type Page[T any] struct {
	Items      []T `json:"items"`
	NextOffset int `json:"next_offset,omitempty"`
}

// Task is a task on the board.
type Task struct {
	ID              string          `json:"id"`
	Title           string          `json:"title"`
	Description     string          `json:"description,omitempty"`
	Status          wire.TaskStatus `json:"status"`
	Reason          string          `json:"reason,omitempty"`
	Priority        int             `json:"priority"`
	EstimateMinutes int             `json:"estimate_minutes,omitempty"`
	DependsOn       []string        `json:"depends_on,omitempty"`
	BlockedBy       []string        `json:"blocked_by,omitempty"`
	Branch          string          `json:"branch,omitempty"`
	Assignee        string          `json:"assignee,omitempty"`
	Hint            string          `json:"hint,omitempty"`
}

// Note is a note on the board.
type Note struct {
	ID        string        `json:"id"`
	Kind      wire.NoteKind `json:"kind"`
	Content   string        `json:"content"`
	Status    string        `json:"status"`
	State     string        `json:"state,omitempty"`
	Severity  string        `json:"severity,omitempty"`
	File      string        `json:"file,omitempty"`
	For       string        `json:"for,omitempty"`
	Answer    string        `json:"answer,omitempty"`
	Author    string        `json:"author"`
	CreatedAt time.Time     `json:"created_at"`
}

// Record is a stored text.
type Record struct {
	ID        string    `json:"id"`
	Kind      string    `json:"kind"`
	AgentID   string    `json:"agent_id"`
	Author    string    `json:"author"`
	Tags      []string  `json:"tags"`
	Excerpt   string    `json:"excerpt,omitempty"`
	CreatedAt time.Time `json:"created_at"`
}

// RecordPage is a record with a part of its text, whose offset counts characters.
type RecordPage struct {
	Record
	Content    string         `json:"content"`
	Metadata   map[string]any `json:"metadata"`
	NextOffset int            `json:"next_offset,omitempty"`
}

// Conversation is a session.
type Conversation struct {
	ID         string             `json:"id"`
	Kind       string             `json:"kind"`
	AgentID    string             `json:"agent_id"`
	Title      string             `json:"title"`
	Branch     string             `json:"branch"`
	Status     wire.SessionStatus `json:"status"`
	EntryCount int                `json:"entry_count"`
	CreatedAt  time.Time          `json:"created_at"`
}

// ConversationPage is a conversation with some of its entries.
type ConversationPage struct {
	Conversation
	Entries    []Entry `json:"entries"`
	NextOffset int     `json:"next_offset,omitempty"`
}

// Entry is one entry, as text.
type Entry struct {
	Index int                 `json:"index"`
	Type  providers.EntryType `json:"type"`
	Tool  string              `json:"tool,omitempty"`
	Text  string              `json:"text,omitempty"`
}

// Found is what a search found in conversations and in records.
type Found struct {
	Page[Hit]
	Records []Record `json:"records"`
}

// Hit is an entry that matches.
type Hit struct {
	SessionID string              `json:"session_id"`
	Index     int                 `json:"index"`
	Type      providers.EntryType `json:"type"`
	Snippet   string              `json:"snippet"`
	Title     string              `json:"title"`
	Time      time.Time           `json:"time"`
}

// Status is where a worker stands.
type Status struct {
	WorkerID    string      `json:"worker_id"`
	Persona     string      `json:"persona"`
	NextAction  *NextAction `json:"next_action"`
	NotesForYou []Note      `json:"notes_for_you,omitempty"`
	Answers     []Note      `json:"answers,omitempty"`
	Warnings    []string    `json:"warnings,omitempty"`
}

// NextAction is a question to answer, a task to do, or the fallback activity.
type NextAction struct {
	Type     string `json:"type"`
	Note     *Note  `json:"note,omitempty"`
	Task     *Task  `json:"task,omitempty"`
	Activity string `json:"activity,omitempty"`
	Hint     string `json:"hint,omitempty"`
}

// Briefing is what a worker is told as it joins.
type Briefing struct {
	Status
	Project      Project `json:"project"`
	Goal         string  `json:"goal"`
	Instructions string  `json:"instructions"`
	Counts       Counts  `json:"counts"`
	*Board               // in the mode full
}

// Project names a repository.
type Project struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	Path string `json:"path"`
}

// Counts says how much a Board would hold.
type Counts struct {
	OpenTasks     int `json:"open_tasks"`
	TasksInReview int `json:"tasks_in_review"`
	NewFromUser   int `json:"new_from_user"`
	ByKind[int]
}

// Board is the open tasks and notes.
type Board struct {
	OpenTasks        []Task   `json:"open_tasks"`
	TasksInReview    []Task   `json:"tasks_in_review"`
	NewFromUser      FromUser `json:"new_from_user"`
	ActiveDeployment *Note    `json:"active_deployment"`
	ByKind[[]Note]
}

// FromUser is what the user added since the worker last looked.
type FromUser struct {
	Tasks []Task `json:"tasks"`
	Notes []Note `json:"notes"`
}

// ByKind has a value for each kind of open note.
type ByKind[T any] struct {
	Blockers  T `json:"blockers"`
	Decisions T `json:"recent_decisions"`
	Progress  T `json:"recent_progress"`
	Ideas     T `json:"ideas"`
	Findings  T `json:"findings"`
	Questions T `json:"questions"`
	Requests  T `json:"requests"`
}

// Held is the paths that the caller has claimed.
type Held struct {
	Paths []string `json:"held"`
}

// Released is the paths whose claims have ended.
type Released struct {
	Paths []string `json:"released"`
}

// Saved is a handoff's new version.
type Saved struct {
	Version   int      `json:"version"`
	Keywords  []string `json:"keywords"`
	GitBranch string   `json:"git_branch"`
	GitCommit string   `json:"git_commit"`
	URI       string   `json:"uri"`
}

// Context is a handoff, and what has happened since. Version is 0 if none was saved.
type Context struct {
	Version        int           `json:"version"`
	Handoff        *wire.Handoff `json:"handoff"`
	Drift          *wire.Drift   `json:"drift"`
	RecentProgress []Note        `json:"recent_progress"`
}

// Usage is what the caller has spent, if agentd runs it.
type Usage struct {
	Measured bool   `json:"measured"`
	Hint     string `json:"hint,omitempty"`
	*Spending
}

// Spending is one session's tokens and cost.
type Spending struct {
	Total          wire.UsageTotal        `json:"total"`
	ByModel        []wire.UsageSum        `json:"by_model"`
	ByTool         []wire.ToolUsage       `json:"by_tool"`
	RunningTurnUSD float64                `json:"running_turn_usd"`
	BudgetUSD      *float64               `json:"budget_usd"`
	Context        *providers.ContextFill `json:"context"`
}

// Help is one topic.
type Help struct {
	Topic  string   `json:"topic"`
	Text   string   `json:"text"`
	Topics []string `json:"topics"`
	Hint   string   `json:"hint,omitempty"`
}
