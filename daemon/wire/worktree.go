package wire

import (
	"crypto/sha256"
	"fmt"
)

// Worktree is how a checkout stands against its base.
type Worktree struct {
	ID         string `json:"id"`
	ProjectID  string `json:"project_id"`
	Path       string `json:"path"`
	Branch     string `json:"branch" doc:"What HEAD says now; empty if it is detached"`
	Base       string `json:"base"`
	Place      string `json:"place" doc:"Where its agents, commands and terminals run"`
	Head       string `json:"head"`
	Main       bool   `json:"main" doc:"It is the main checkout"`
	Managed    bool   `json:"managed" doc:"agentd made it, and may remove it"`
	Missing    bool   `json:"missing" doc:"Its folder is gone"`
	Ahead      int    `json:"ahead"`
	Behind     int    `json:"behind"`
	Dirty      bool   `json:"dirty" doc:"It has uncommitted work"`
	Merged     bool   `json:"merged" doc:"The base has all of its commits' work, perhaps squashed. False if it never had any"`
	SizeBytes  *int64 `json:"size_bytes,omitempty" doc:"Only in lists, and not for the main checkout"`
	Port       int    `json:"port,omitempty" doc:"The first of its ten ports, once it has needed them"`
	Setup      string `json:"setup,omitempty" enum:"pending,done,failed"`
	Unfinished string `json:"unfinished,omitempty" doc:"The git operation that was begun there and not finished, such as merge or rebase. Not in lists"`
	Error      string `json:"error,omitempty" doc:"Why the rest could not be read"`
}

// How far a worktree's set-up has come.
const (
	SetupPending = "pending"
	SetupDone    = "done"
	SetupFailed  = "failed"
)

// WorktreeRemoval is what became of a worktree. Its branch always stays.
type WorktreeRemoval struct {
	ID         string   `json:"id"`
	Path       string   `json:"path"`
	Branch     string   `json:"branch"`
	KeptRef    string   `json:"kept_ref,omitempty" doc:"The ref that holds its unmerged and uncommitted work"`
	KeptFolder string   `json:"kept_folder,omitempty" doc:"Where its files were moved, because a ref could not hold them all; or where kept_files are"`
	KeptFiles  []string `json:"kept_files,omitempty" doc:"Files that were copied into it, such as .env, and differ from the main checkout's"`
	Restore    string   `json:"restore,omitempty" doc:"The shell command that gets the work back"`
}

// KeptWork is the work of a removed worktree, for as long as its ref is there.
type KeptWork struct {
	Name    string `json:"name" doc:"The worktree's folder, the time of its removal and the commit"`
	Ref     string `json:"ref"`
	Restore string `json:"restore" doc:"The shell command that gets the work back"`
	Folder  string `json:"folder,omitempty" doc:"Where its files were moved, because a ref could not hold them all"`
}

// PruneResult is what became of a project's finished worktrees.
type PruneResult struct {
	Removed []WorktreeRemoval `json:"removed" doc:"In a dry run, those that would be"`
	Skipped []SkippedWorktree `json:"skipped"`
}

// SkippedWorktree is a finished worktree that could not be removed.
type SkippedWorktree struct {
	Path   string `json:"path"`
	Branch string `json:"branch"`
	Reason string `json:"reason"`
}

// PruneRequest removes finished worktrees.
type PruneRequest struct {
	DryRun bool `json:"dry_run,omitempty"`
}

// WorktreeID is the id of the checkout at path.
func WorktreeID(path string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(path)))[:12] }
