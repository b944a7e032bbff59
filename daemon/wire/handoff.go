package wire

import (
	"time"
)

// Handoff is one version of what the next agent should know. No version is ever removed.
type Handoff struct {
	ID           string        `json:"id" doc:"The same for all versions: the project's id, and for a branch's handoff a colon and the branch"`
	ProjectID    string        `json:"project_id"`
	Branch       string        `json:"branch" doc:"Empty for the project's own handoff"`
	Version      int           `json:"version"`
	OpenTodos    []string      `json:"open_todos"`
	ActiveBranch string        `json:"active_branch"`
	LastSummary  string        `json:"last_summary"`
	KeyContext   string        `json:"key_context"`
	Keywords     []string      `json:"keywords"`
	GitBranch    string        `json:"git_branch"`
	GitCommit    string        `json:"git_commit"`
	RevertedTo   int           `json:"reverted_to,omitempty" doc:"The version that this one is a copy of"`
	Merged       bool          `json:"merged,omitempty" doc:"An agent merged its key_context from the two versions before it"`
	Page         *CapturedPage `json:"page,omitempty" doc:"What the worktree's dev server showed"`
	Author       Actor         `json:"author"`
	CreatedAt    time.Time     `json:"created_at"`
}

// CapturedPage is a dev server's page at the time of a handoff.
type CapturedPage struct {
	URL        string `json:"url"`
	Title      string `json:"title"`
	Text       string `json:"text"`
	Screenshot bool   `json:"screenshot" doc:"There is a picture of it too"`
}

// HandoffChange is the fields to save; nil keeps one as the last version has it.
type HandoffChange struct {
	OpenTodos       *[]string `json:"open_todos,omitempty" maxBytes:"65536"`
	ActiveBranch    *string   `json:"active_branch,omitempty" maxBytes:"500"`
	LastSummary     *string   `json:"last_summary,omitempty" maxBytes:"65536"`
	KeyContext      *string   `json:"key_context,omitempty" maxBytes:"65536" jsonschema:"Decisions, traps and facts that the code does not show"`
	ExpectedVersion *int      `json:"expected_version,omitempty" doc:"The save is refused unless this is the current version; 0 if there is none yet" jsonschema:"The version you loaded; refused if stale"`
}

// StaleHandoff is the data of the problem stale_version.
type StaleHandoff struct {
	Current   *Handoff      `json:"current"`
	Attempted HandoffChange `json:"attempted"`
}

// Resumption is what an agent needs to take up work where it was left.
type Resumption struct {
	Handoff        *Handoff `json:"handoff,omitempty" doc:"Absent if none was saved"`
	Drift          *Drift   `json:"drift,omitempty"`
	RecentProgress []Note   `json:"recent_progress"`
}

// Drift is how far the repository has moved since a handoff.
type Drift struct {
	Summary      string   `json:"summary"`
	Branch       string   `json:"branch"`
	Commit       string   `json:"commit"`
	CommitsSince int      `json:"commits_since" doc:"Commits that the branch has, and the handoff's commit has not"`
	Missing      int      `json:"missing_commits" doc:"The other way round: the handoff is from another branch, or history was rewritten"`
	FilesChanged int      `json:"files_changed"`
	Files        []string `json:"files,omitempty" doc:"The first 20"`
}

// Record is a text that an agent stored for later.
type Record struct {
	ID        string         `json:"id"`
	ProjectID string         `json:"project_id"`
	Content   string         `json:"content"`
	AgentID   string         `json:"agent_id" doc:"Any name that its author wants to find it by"`
	Tags      []string       `json:"tags"`
	Metadata  map[string]any `json:"metadata,omitempty"`
	Author    Actor          `json:"author"`
	CreatedAt time.Time      `json:"created_at"`
}

// NewRecord is a record to store.
type NewRecord struct {
	Content  string         `json:"content" maxBytes:"1048576"`
	AgentID  string         `json:"agent_id,omitempty" maxBytes:"500" jsonschema:"Any name to list it by"`
	Tags     []string       `json:"tags,omitempty" maxBytes:"16384"`
	Metadata map[string]any `json:"metadata,omitempty" maxBytes:"16384"`
}

// HandoffRevert names the version to go back to.
type HandoffRevert struct {
	Version int `json:"version" minimum:"1"`
}
