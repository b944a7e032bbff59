package wire

import (
	"time"

	"agentd/providers"
)

// SearchHit is an entry that matches.
type SearchHit struct {
	SessionID string              `json:"session_id"`
	Index     int                 `json:"index"`
	Snippet   string              `json:"snippet" doc:"Plain text around the first match"`
	Parts     []SnippetPart       `json:"parts" doc:"The snippet in pieces, for highlighting"`
	Type      providers.EntryType `json:"type"`
	Time      time.Time           `json:"time"`
	Undone    bool                `json:"undone,omitempty"`
	Title     string              `json:"title" doc:"The session's"`
	ProjectID string              `json:"project_id"`
	Branch    string              `json:"branch"`
	Agent     string              `json:"agent"`
}

// SnippetPart is a piece of a snippet.
type SnippetPart struct {
	Text  string `json:"text"`
	Match bool   `json:"match,omitempty"`
}

// Mirror is what the mirror follows, and how far it has come.
type Mirror struct {
	Enabled  bool               `json:"enabled"`
	Folders  []TranscriptFolder `json:"folders"`
	Excluded []string           `json:"excluded" doc:"mirror_exclude from config.toml"`
	Sessions int                `json:"sessions" doc:"How many only ever ran in a terminal, and are neither pinned nor archived"`
	Import   *ImportProgress    `json:"import,omitempty" doc:"Set while the first import, or a large catch-up, runs"`
}

// TranscriptFolder is where an agent keeps transcripts.
type TranscriptFolder struct {
	Agent  string `json:"agent"`
	Path   string `json:"path"`
	Exists bool   `json:"exists"`
}

// ImportProgress is the progress of the first import, or of a large catch-up.
type ImportProgress struct {
	ID         string `json:"id"`
	First      bool   `json:"first" doc:"These are the conversations from before agentd's first start"`
	FilesDone  int    `json:"files_done"`
	FilesTotal int    `json:"files_total" doc:"0 while the folders are being listed"`
	BytesDone  int64  `json:"bytes_done"`
	BytesTotal int64  `json:"bytes_total"`
}

// EntryOrigin is the line of a transcript that an entry came from.
type EntryOrigin struct {
	NativeID  string `json:"native_id" doc:"The agent's own id for the conversation"`
	ID        string `json:"id,omitempty" doc:"Its id for the line"`
	ParentID  string `json:"parent_id,omitempty" doc:"Its id for the line that this one follows"`
	Sidechain bool   `json:"sidechain" doc:"A sub-agent wrote it"`
	Line      string `json:"line" doc:"As the agent wrote it, even if its file is gone"`
}

// Takeover is how to open a session's conversation in its agent's own terminal interface.
type Takeover struct {
	Session  Session           `json:"session"`
	Command  []string          `json:"command"`
	Dir      string            `json:"dir"`
	Env      map[string]string `json:"env" doc:"The variables by which the agent finds the conversation; an empty one must not be set"`
	Mirrored bool              `json:"mirrored" doc:"Whether what is said there will show up in the session"`
}

// SweepRequest asks for a sweep now.
type SweepRequest struct {
	DryRun bool `json:"dry_run,omitempty" doc:"Only say what would go"`
	Days   int  `json:"days,omitempty" minimum:"0" maximum:"36500" doc:"In place of retention_days, for this sweep"`
}

// SweepResult is what was removed, or would be.
type SweepResult struct {
	DryRun      bool      `json:"dry_run"`
	Days        int       `json:"days" doc:"The limit for conversations; 0 if they are kept for ever"`
	Sessions    []Session `json:"sessions"`
	Checkpoints []string  `json:"checkpoints" doc:"The ids of the sessions that stay without their checkpoints"`
	Files       []string  `json:"files" doc:"Logs and run folders"`
	Failures    []string  `json:"failures" doc:"What could not be removed, and why"`
}
