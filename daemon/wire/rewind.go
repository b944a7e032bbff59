package wire

import (
	"time"

	"agentd/providers"
)

// Checkpoint is the exact bytes of every file of a checkout that is not ignored.
// Unlike a Snapshot, it went through no filter and no conversion of line ends.
type Checkpoint struct {
	Commit  string     `json:"commit"`
	Tree    string     `json:"tree"`
	Head    string     `json:"head" doc:"What HEAD was: the commit's parent"`
	Omitted []Omission `json:"omitted,omitempty"`
}

// TurnCheckpoint is the worktree before and after one turn.
type TurnCheckpoint struct {
	Index        int        `json:"index" doc:"The turn's first entry: its user entry, unless the agent began it"`
	EndIndex     int        `json:"end_index" doc:"Its turn_end entry"`
	MessageID    string     `json:"message_id,omitempty"`
	Before       Checkpoint `json:"before"`
	After        Checkpoint `json:"after"`
	FilesChanged int        `json:"files_changed"`
	CreatedAt    time.Time  `json:"created_at"`
}

// RewindRequest goes back to just before a message.
type RewindRequest struct {
	Index        int   `json:"index" minimum:"0" doc:"A user entry"`
	Files        *bool `json:"files,omitempty" doc:"True by default"`
	Conversation *bool `json:"conversation,omitempty" doc:"True by default"`
	DryRun       bool  `json:"dry_run,omitempty" doc:"Only list the files that would change"`
}

// Rewind is one that was made, or the undoing of one, which can be undone in turn.
type Rewind struct {
	ID           int64     `json:"id"`
	Index        int       `json:"index" doc:"The message that it, or the rewind that it undid, went back to"`
	Files        bool      `json:"files"`
	Conversation bool      `json:"conversation"`
	Undoes       int64     `json:"undoes,omitempty" doc:"The rewind that this one took back"`
	Undone       bool      `json:"undone"`
	CreatedAt    time.Time `json:"created_at"`
}

// RewindResult is what a rewind did.
type RewindResult struct {
	Rewind
	Restored
	CommitsSince int    `json:"commits_since" doc:"Commits made since the checkpoint. They stay on the branch"`
	Summary      string `json:"summary" doc:"What happened to the files, for a person"`
}

// Restored says what a Restore did.
type Restored struct {
	Written []string   `json:"written"`
	Removed []string   `json:"removed"`
	Omitted []Omission `json:"omitted" doc:"Paths that were left as they are"`
}

// ForkRequest starts a new session from a point of another. Settings that it leaves out are the other's.
type ForkRequest struct {
	Index  *int           `json:"index,omitempty" minimum:"0" doc:"A user entry: the fork has what came before it. By default it has everything so far"`
	Branch string         `json:"branch,omitempty" doc:"A new one; by default the session's, followed by -fork"`
	Agent  string         `json:"agent,omitempty"`
	Model  string         `json:"model,omitempty"`
	Effort string         `json:"effort,omitempty"`
	Mode   providers.Mode `json:"mode,omitempty" enum:"plan,ask,edit,full"`
}

// UndoRequest takes a rewind back.
type UndoRequest struct {
	ID     int64 `json:"id,omitempty" doc:"By default the last rewind that is not undone"`
	DryRun bool  `json:"dry_run,omitempty" doc:"Only list the files that would change"`
}
