package tool

import "agentd/daemon/wire"

// Caller makes a tool act in a project, as a worker if there is one.
type Caller struct {
	WorkerID string `json:"worker_id,omitempty"`
}

// Worker returns the id that the caller gave, if any.
func (c Caller) Worker() string { return c.WorkerID }

// Paging is the arguments of a list.
type Paging struct {
	Limit  int `json:"limit,omitempty" jsonschema:"Default 20, max 200"`
	Offset int `json:"offset,omitempty"`
}

// The arguments of each tool. The tags are json, jsonschema for a description, and enum.
type (
	// StartInput joins a team.
	StartInput struct {
		Project  string `json:"project,omitempty" jsonschema:"Id, path or git URL; yours by default"`
		Role     string `json:"role,omitempty"`
		Model    string `json:"model,omitempty"`
		Mode     string `json:"mode,omitempty" enum:"lite,full" jsonschema:"full adds the tasks and notes"`
		WorkerID string `json:"worker_id,omitempty" jsonschema:"To stay the same worker"`
	}
	// HeartbeatInput says what a worker does.
	HeartbeatInput struct {
		Activity *string `json:"activity,omitempty"`
		WorkerID string  `json:"worker_id,omitempty"`
	}
	// AddTaskInput is the part of a wire.NewTask that an agent may set.
	AddTaskInput struct {
		Title           string   `json:"title"`
		Description     string   `json:"description,omitempty"`
		Priority        *int     `json:"priority,omitempty" jsonschema:"1 is most urgent; default 3"`
		EstimateMinutes int      `json:"estimate_minutes,omitempty"`
		DependsOn       []string `json:"depends_on,omitempty" jsonschema:"Task ids"`
		Branch          string   `json:"branch,omitempty"`
		Caller
	}
	// ListTasksInput selects tasks.
	ListTasksInput struct {
		Status wire.TaskStatus `json:"status,omitempty" enum:"pending,in_progress,review,done,failed,cancelled,all"`
		Paging
		Caller
	}
	// UpdateTaskInput is the part of a wire.TaskChange that an agent may set.
	UpdateTaskInput struct {
		TaskID          string           `json:"task_id"`
		Status          *wire.TaskStatus `json:"status,omitempty" enum:"pending,in_progress,review,done,failed,cancelled"`
		Reason          *string          `json:"reason,omitempty"`
		Title           *string          `json:"title,omitempty"`
		Description     *string          `json:"description,omitempty"`
		Priority        *int             `json:"priority,omitempty"`
		EstimateMinutes *int             `json:"estimate_minutes,omitempty"`
		DependsOn       *[]string        `json:"depends_on,omitempty"`
		Caller
	}
	// AddNoteInput is a note to add.
	AddNoteInput struct {
		wire.NewNote
		Caller
	}
	// ResolveNoteInput settles a note.
	ResolveNoteInput struct {
		NoteID string  `json:"note_id"`
		Answer *string `json:"answer,omitempty"`
		State  *string `json:"state,omitempty" enum:"validating,ready,deploying,deployed,failed"`
		Caller
	}
	// ClaimInput names files to claim.
	ClaimInput struct {
		wire.NewClaims
		Caller
	}
	// ReleaseInput names claims to end.
	ReleaseInput struct {
		Paths []string `json:"paths,omitempty"`
		Caller
	}
	// HandoffInput names a handoff.
	HandoffInput struct {
		Project string `json:"project,omitempty" jsonschema:"Yours by default"`
		Branch  string `json:"branch,omitempty" jsonschema:"For a branch's own handoff"`
		Caller
	}
	// SaveInput is a handoff's next version.
	SaveInput struct {
		wire.HandoffChange
		HandoffInput
	}
	// StoreInput is a record to store.
	StoreInput struct {
		wire.NewRecord
		Caller
	}
	// ListHistoryInput selects records and conversations.
	ListHistoryInput struct {
		AgentID string `json:"agent_id,omitempty"`
		Since   string `json:"since,omitempty" jsonschema:"A date or RFC 3339 time"`
		Paging
		Caller
	}
	// GetHistoryInput names an item.
	GetHistoryInput struct {
		ID string `json:"id" jsonschema:"Also of a task or note"`
		Paging
		Caller
	}
	// SearchInput is words to find.
	SearchInput struct {
		Query string `json:"query"`
		Paging
		Caller
	}
	// CheckLogInput names a part of a check's output.
	CheckLogInput struct {
		ID     string `json:"id"`
		Offset uint32 `json:"offset,omitempty" jsonschema:"The last page's next"`
		Caller
	}
	// HelpInput names a topic.
	HelpInput struct {
		Topic    string `json:"topic,omitempty" jsonschema:"workflow, tasks, notes, claims, handoff, history, usage, or a tool"`
		WorkerID string `json:"worker_id,omitempty"` // outside agents pass it to every tool
	}
)
