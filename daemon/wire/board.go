package wire

import (
	"time"
)

// Board is what the user has laid down for a project.
type Board struct {
	ProjectID        string `json:"project_id"`
	Goal             string `json:"goal" doc:"Given to every agent at launch"`
	Instructions     string `json:"instructions" doc:"Given to every agent at launch"`
	FallbackActivity string `json:"fallback_activity" doc:"What a worker is told to do when there is no task"`
	Validation       bool   `json:"validation" doc:"A finished task waits in review until the user or a different agent accepts it"`
	CapturePage      bool   `json:"capture_page" doc:"After a handoff is saved, the page of the worktree's dev server is kept with it"`
	MergeContext     bool   `json:"merge_context" doc:"After a handoff is saved, an ephemeral agent merges its old and new key_context"`
	Version          int    `json:"version" doc:"Goes up with each change"`
}

// BoardChange is the settings to change; nil leaves one as it is.
type BoardChange struct {
	Goal             *string `json:"goal,omitempty" maxBytes:"16384"`
	Instructions     *string `json:"instructions,omitempty" maxBytes:"16384"`
	FallbackActivity *string `json:"fallback_activity,omitempty" maxBytes:"16384"`
	Validation       *bool   `json:"validation,omitempty"`
	CapturePage      *bool   `json:"capture_page,omitempty"`
	MergeContext     *bool   `json:"merge_context,omitempty"`

	ExpectedVersion *int `json:"expected_version,omitempty" doc:"Refuse with stale_version, and the current value as data.current, unless this is the current version"`
}

// ActorKind tells people from programs.
type ActorKind string

// The kinds of actor.
const (
	ByUser   ActorKind = "user"
	ByAgent  ActorKind = "agent"
	ByAgentd ActorKind = "agentd"
)

// Actor is who does or did something.
type Actor struct {
	Kind      ActorKind `json:"kind" enum:"user,agent,agentd"`
	Name      string    `json:"name" doc:"An agent's persona"`
	WorkerID  string    `json:"worker_id,omitempty"`
	SessionID string    `json:"session_id,omitempty" doc:"Set if agentd runs the agent"`
	ProjectID string    `json:"-"` // if set, the only project that it can see
}

// Sees reports whether a project is within the actor's reach.
func (a Actor) Sees(projectID string) bool { return a.ProjectID == "" || a.ProjectID == projectID }

// Worker is an agent at work in a project.
type Worker struct {
	ID        string    `json:"id" doc:"For one of agentd's own agents, its session's id"`
	ProjectID string    `json:"project_id"`
	Persona   string    `json:"persona" doc:"A name that no other worker present in the project has"`
	Role      string    `json:"role,omitempty"`
	Model     string    `json:"model,omitempty"`
	SessionID string    `json:"session_id,omitempty" doc:"Empty for an outside agent"`
	Agent     string    `json:"agent,omitempty" doc:"The session's agent, or what an outside agent's client calls itself"`
	Branch    string    `json:"branch,omitempty"`
	Activity  string    `json:"activity,omitempty" doc:"What it said with its last heartbeat; a session has an activity of its own"`
	StartedAt time.Time `json:"started_at"`
	SeenAt    time.Time `json:"seen_at" doc:"When it last called"`
}

// Actor returns the worker as one who acts, limited to its project.
func (w Worker) Actor() Actor {
	return Actor{Kind: ByAgent, Name: w.Persona, WorkerID: w.ID, SessionID: w.SessionID, ProjectID: w.ProjectID}
}

// Presence is a worker with what it holds.
type Presence struct {
	Worker
	Status string   `json:"status,omitempty" doc:"Its session's"`
	Tasks  []string `json:"tasks" doc:"The ids of its tasks in progress"`
	Files  []string `json:"files" doc:"The paths and globs that it has claimed"`
}

// Departure sums up a work session.
type Departure struct {
	Persona       string   `json:"persona"`
	Minutes       int      `json:"minutes"`
	FinishedTasks []string `json:"finished_tasks"`
	ReleasedTasks []string `json:"released_tasks"`
	ReleasedFiles []string `json:"released_files"`
	NotesAdded    int      `json:"notes_added"`
	Reminders     []string `json:"reminders"`
}

// Claim is an advisory lease on files, on every branch of a project. It lasts while its holder is present.
type Claim struct {
	ID        string     `json:"id"`
	ProjectID string     `json:"project_id"`
	Path      string     `json:"path" doc:"A file, a folder or a glob, from the top of the repository"`
	Holder    Actor      `json:"holder"`
	Edits     []Trespass `json:"edits,omitempty" doc:"Edits that others made in spite of it"`
	CreatedAt time.Time  `json:"created_at"`
}

// HeldBy reports whether the claim is the actor's. The user's claims have no worker.
func (c Claim) HeldBy(a Actor) bool {
	return c.Holder.Kind == a.Kind && c.Holder.WorkerID == a.WorkerID
}

// Trespass is the first edit by one session to one file that another holds.
type Trespass struct {
	Path      string    `json:"path"`
	SessionID string    `json:"session_id"`
	Name      string    `json:"name" doc:"The persona of that session's agent"`
	Time      time.Time `json:"time"`
}

// NewClaims names files to claim for the user.
type NewClaims struct {
	Paths []string `json:"paths" doc:"Files, folders or globs, from the top of the repository" jsonschema:"Files, folders or globs, from the repository's top"`
}
