package wire

import (
	"time"
)

// NoteKind is what a note is about.
type NoteKind string

// The kinds of note.
const (
	NoteDecision   NoteKind = "decision"
	NoteBlocker    NoteKind = "blocker"
	NoteIdea       NoteKind = "idea"
	NoteFinding    NoteKind = "finding"
	NoteProgress   NoteKind = "progress"
	NoteQuestion   NoteKind = "question"
	NoteRequest    NoteKind = "request"
	NoteDeployment NoteKind = "deployment"
)

// The statuses of a note.
const (
	NoteOpen     = "open"
	NoteResolved = "resolved"
)

// Note is something that one member of the team wants the others to know.
type Note struct {
	ID         string    `json:"id"`
	ProjectID  string    `json:"project_id"`
	Kind       NoteKind  `json:"kind" enum:"decision,blocker,idea,finding,progress,question,request,deployment"`
	Content    string    `json:"content"`
	Status     string    `json:"status" enum:"open,resolved"`
	State      string    `json:"state,omitempty" enum:"pending,validating,ready,deploying,deployed,failed" doc:"Only for a deployment"`
	Severity   string    `json:"severity,omitempty" enum:"low,medium,high,critical"`
	File       string    `json:"file,omitempty"`
	For        *Actor    `json:"for,omitempty" doc:"The one worker that is told of it"`
	Answer     string    `json:"answer,omitempty" doc:"A question's answer, or how the note was resolved"`
	Author     Actor     `json:"author"`
	ResolvedBy *Actor    `json:"resolved_by,omitempty"`
	CreatedAt  time.Time `json:"created_at"`
	UpdatedAt  time.Time `json:"updated_at"`
	Version    int       `json:"version" doc:"Goes up with each change"`
}

// VisibleTo reports whether the actor may read the note.
func (n Note) VisibleTo(a Actor) bool {
	return n.For == nil || a.Kind != ByAgent || a.WorkerID != "" && (a.WorkerID == n.For.WorkerID || a.WorkerID == n.Author.WorkerID)
}

// NewNote is a note to add.
type NewNote struct {
	Kind      NoteKind `json:"kind" enum:"decision,blocker,idea,finding,progress,question,request,deployment"`
	Content   string   `json:"content" maxBytes:"65536"`
	Severity  string   `json:"severity,omitempty" enum:"low,medium,high,critical"`
	File      string   `json:"file,omitempty" maxBytes:"500"`
	ForWorker string   `json:"for_worker,omitempty" doc:"The id or persona of a worker who is present" jsonschema:"Persona or id of its only reader"`
}

// NoteChange is the fields to change; nil leaves one as it is.
type NoteChange struct {
	Status   *string `json:"status,omitempty" enum:"open,resolved"`
	Answer   *string `json:"answer,omitempty" maxBytes:"65536" doc:"With no status or state, an answer resolves the note"`
	State    *string `json:"state,omitempty" enum:"pending,validating,ready,deploying,deployed,failed" doc:"A deployment's next step, or failed"`
	Content  *string `json:"content,omitempty" maxBytes:"65536"`
	Severity *string `json:"severity,omitempty" doc:"low, medium, high, critical, or empty for none"`
	File     *string `json:"file,omitempty" maxBytes:"500"`

	ExpectedVersion *int `json:"expected_version,omitempty" doc:"Refuse with stale_version, and the current value as data.current, unless this is the current version"`
}
