package providers

import (
	"encoding/json"
	"slices"
	"time"
)

// EntryType says which of an Entry's fields are in use.
type EntryType string

// The types of entry.
const (
	User            EntryType = "user"
	Assistant       EntryType = "assistant"
	Thinking        EntryType = "thinking"
	ToolUse         EntryType = "tool_use"
	ToolResult      EntryType = "tool_result"
	ApprovalRequest EntryType = "approval_request"
	System          EntryType = "system"
	Error           EntryType = "error"
	TurnEnd         EntryType = "turn_end"
)

// Entry is one item of a conversation. The session sets Index, and Time if it is zero.
type Entry struct {
	Index     int       `json:"index"`
	Type      EntryType `json:"type" enum:"user,assistant,thinking,tool_use,tool_result,approval_request,system,error,turn_end"`
	Time      time.Time `json:"time"`
	ParentID  string    `json:"parent_id,omitempty" doc:"The tool_use_id of the sub-agent that made this entry"`
	Undone    bool      `json:"undone,omitempty" doc:"A rewind took this entry back, or it is a message that was changed or withdrawn before any agent read it"`
	Truncated bool      `json:"truncated,omitempty" doc:"A field was cut; get the entry by its index for all of it"`

	ID      string   `json:"id,omitempty" doc:"user: the id of the message"`
	Content string   `json:"content,omitempty"`
	Images  []Image  `json:"images,omitempty"`
	Chunks  []string `json:"chunks,omitempty" doc:"The text so far, in place of content or output, while it grows"`
	Code    string   `json:"code,omitempty" doc:"system, error: a stable name for what happened"`
	Host    string   `json:"host,omitempty" doc:"system, with the code host_refused: what to allow"`

	ToolUseID string          `json:"tool_use_id,omitempty"`
	Tool      string          `json:"tool,omitempty" doc:"The agent's own name for the tool"`
	Input     json.RawMessage `json:"input,omitempty" doc:"The tool's input, as the agent gave it"`
	Action    Action          `json:"action,omitempty" enum:"command,edit,read,search,web,todo,agent" doc:"tool_use: what the tool does, whichever agent has it"`
	Summary   string          `json:"summary,omitempty" doc:"tool_use: its subject in one line, such as the command, path or pattern"`
	Todos     []Todo          `json:"todos,omitempty" doc:"tool_use: the whole to-do list after this call"`
	Output    string          `json:"output,omitempty"`
	IsError   bool            `json:"is_error,omitempty"`
	ExitCode  *int            `json:"exit_code,omitempty"`

	RequestID   string              `json:"request_id,omitempty"`
	Kind        ApprovalKind        `json:"kind,omitempty" enum:"command,file_change,tool,question,plan"`
	Command     string              `json:"command,omitempty"`
	Cwd         string              `json:"cwd,omitempty"`
	Changes     []Change            `json:"changes,omitempty"`
	Questions   []Question          `json:"questions,omitempty"`
	Plan        string              `json:"plan,omitempty"`
	Reason      string              `json:"reason,omitempty" doc:"approval_request: why the agent asks; system: outage, if the process went down with agentd or the machine"`
	Grants      []string            `json:"grants,omitempty" doc:"approval_request: the rules for exactly this request, which allow_session and allow_project store; after such an answer, those that were stored"`
	WiderGrants []string            `json:"wider_grants,omitempty" doc:"approval_request: rules that allow more, of which an answer may pick one"`
	Needs       []Need              `json:"-"` // approval_request: what the provider says that it asks for, from which the session writes Grants
	Decision    Decision            `json:"decision,omitempty" enum:"allow,allow_session,allow_project,deny,withdrawn"`
	Message     string              `json:"message,omitempty" doc:"approval_request: the reason given with the decision"`
	Answers     map[string][]string `json:"answers,omitempty" doc:"approval_request: the answers given, by question id"`

	Outcome    Outcome `json:"outcome,omitempty" enum:"success,error,interrupted"`
	DurationMS int64   `json:"duration_ms,omitempty"`
	Usage      *Usage  `json:"usage,omitempty"`
}

// Codes of system and error entries that clients and workers act on.
const (
	CodeRetry      = "retry"       // the CLI is retrying a model request
	CodeAuth       = "auth"        // logged out, or a wrong key
	CodeUsageLimit = "usage_limit" // a quota or rate limit ended the turn
	CodeRefused    = "refused"     // the model's service refused a request, and would do so again
	CodeCompacted  = "compacted"   // the agent summarised its context
	CodeCleared    = "cleared"     // the agent forgot all before this entry, as its user asked
	CodeBlocked    = "blocked"     // a hook kept the turn's message from the agent
	CodeMissing    = "missing"     // the agent started without something that is configured for it
	CodeDamaged    = "damaged"     // the agent wrote something that is not its protocol
	CodeUntrusted  = "untrusted"   // the repository's own configuration was held back

	CodeHostRefused = "host_refused" // the sandbox kept a process from a host
)

// Image is a picture in a prompt.
type Image struct {
	MediaType string `json:"media_type" doc:"image/png, image/jpeg, image/gif or image/webp"`
	Data      string `json:"data,omitempty" maxBytes:"27962028" doc:"Base64; absent from a truncated entry"`
}

// Action is what a tool does, so that no client has to know one agent's tool names.
// It is empty for any other tool.
type Action string

// The actions. A RunCommand call has Command, an EditFiles call Changes, a TrackTodos call Todos.
const (
	RunCommand Action = "command"
	EditFiles  Action = "edit"
	ReadFile   Action = "read"
	Search     Action = "search"
	UseWeb     Action = "web"
	TrackTodos Action = "todo"
	Delegate   Action = "agent"
)

// Todo is one line of an agent's to-do list.
type Todo struct {
	Text   string `json:"text"`
	Status string `json:"status" enum:"pending,in_progress,completed"`
}

// Change is an edit to one file.
type Change struct {
	Path    string `json:"path"`
	Kind    string `json:"kind" enum:"add,update,delete"`
	MovedTo string `json:"moved_to,omitempty"`
	Diff    string `json:"diff" doc:"Unified hunks, without file headers"`
}

// Question is one thing that an agent asks its user.
type Question struct {
	ID          string   `json:"id"`
	Header      string   `json:"header,omitempty"`
	Question    string   `json:"question"`
	Options     []Option `json:"options"`
	MultiSelect bool     `json:"multi_select,omitempty"`
	Secret      bool     `json:"secret,omitempty"`
}

// Option is a suggested answer. Any other text is a valid answer too.
type Option struct {
	Label       string `json:"label"`
	Description string `json:"description,omitempty"`
}

// ApprovalKind is what an approval request is about.
type ApprovalKind string

// The kinds of approval request.
const (
	ApproveCommand    ApprovalKind = "command"
	ApproveFileChange ApprovalKind = "file_change"
	ApproveTool       ApprovalKind = "tool"
	ApproveQuestion   ApprovalKind = "question"
	ApprovePlan       ApprovalKind = "plan"
)

// Decision settles an approval request.
type Decision string

// The decisions. Withdrawn is the agent's; the others are the user's.
const (
	Allow        Decision = "allow"
	AllowSession Decision = "allow_session"
	AllowProject Decision = "allow_project"
	Deny         Decision = "deny"
	Withdrawn    Decision = "withdrawn"
)

// Lasting reports whether the decision also covers later requests like it.
func (d Decision) Lasting() bool { return d == AllowSession || d == AllowProject }

// Outcome is how a turn ended.
type Outcome string

// The outcomes.
const (
	Succeeded   Outcome = "success"
	Failed      Outcome = "error"
	Interrupted Outcome = "interrupted"
)

// Refuses reports whether an HTTP status is one for [CodeRefused].
func Refuses(status int) bool {
	const unauthorized, timeout, conflict, tooEarly, tooMany = 401, 408, 409, 425, 429
	return status/100 == 4 && !slices.Contains([]int{unauthorized, timeout, conflict, tooEarly, tooMany}, status)
}
