package wire

import "time"

// LandingWorktree is the name of the worktree that a project keeps for checking what is to land.
// That of a place other than the host has a hyphen and the place's name after it.
const LandingWorktree = ".landing"

// Check is the stored result of one run of a project's check. Its JSON is a stored format.
type Check struct {
	ID        string    `json:"id"`
	ProjectID string    `json:"project_id"`
	Worktree  string    `json:"worktree"`
	Tree      string    `json:"tree" doc:"The id of the files that it ran on"`
	Command   string    `json:"command"`
	Place     string    `json:"place,omitempty" doc:"Where it ran; absent for the host"`
	Passed    bool      `json:"passed"`
	Flaky     bool      `json:"flaky,omitempty" doc:"It passed, and had failed on the same files"`
	Void      bool      `json:"void,omitempty" doc:"It was stopped, or the files changed while it ran, so it says nothing of them"`
	Failure   string    `json:"failure,omitempty" doc:"The lines of the output that tell of a failure, at most 8 KiB"`
	Log       string    `json:"log" doc:"The file with its output, up to 64 MiB. The newest 200 of a project are kept"`
	StartedAt time.Time `json:"started_at"`
	EndedAt   time.Time `json:"ended_at"`
}

// CheckLog is a part of a check's output.
type CheckLog struct {
	Text string `json:"text"`
	Next int64  `json:"next" doc:"The offset of what follows"`
	Size int64  `json:"size" doc:"Of the whole log, in bytes"`
}

// LandingState is how far a landing has come.
type LandingState string

// The states.
const (
	LandingQueued    LandingState = "queued"
	LandingChecking  LandingState = "checking"
	LandingFixing    LandingState = "fixing" // its agent has been handed a conflict or a failed check
	LandingLanded    LandingState = "landed"
	LandingFailed    LandingState = "failed"
	LandingCancelled LandingState = "cancelled"
)

// Live reports whether the landing is still under way.
func (s LandingState) Live() bool {
	return s == LandingQueued || s == LandingChecking || s == LandingFixing
}

// Landing is one branch's way onto a target. Its JSON is a stored format.
type Landing struct {
	ID        string       `json:"id"`
	ProjectID string       `json:"project_id"`
	SessionID string       `json:"session_id"`
	TaskID    string       `json:"task_id,omitempty"`
	Branch    string       `json:"branch"`
	Into      string       `json:"into"`
	Strategy  Strategy     `json:"strategy" enum:"merge,squash,rebase"`
	State     LandingState `json:"state" enum:"queued,checking,fixing,landed,failed,cancelled"`
	Reason    string       `json:"reason" doc:"Why it has this state"`
	Code      string       `json:"code,omitempty" doc:"The problem that its agent was handed, or that it failed with"`
	Commit    string       `json:"commit" doc:"Once it has landed: the commit of the target that took it in"`
	Onto      string       `json:"onto,omitempty" doc:"The commit that it was last built on"`
	CheckID   string       `json:"check_id,omitempty" doc:"The check that it passed, or last failed"`
	Flaky     bool         `json:"flaky,omitempty" doc:"That check passed after it had failed on the same files"`
	Fixes     int          `json:"fixes,omitempty" doc:"How often it went back to its agent"`
	Warnings  []string     `json:"warnings"`
	CreatedAt time.Time    `json:"created_at"`
	UpdatedAt time.Time    `json:"updated_at"`
}

// LandOptions is what a landing and a merge have in common. Its JSON is a stored format.
type LandOptions struct {
	Strategy          Strategy `json:"strategy,omitempty" enum:"merge,squash,rebase" doc:"merge by default, which fast-forwards where it can"`
	SkipCheck         bool     `json:"skip_check,omitempty"`
	IncludeUnaccepted bool     `json:"include_unaccepted,omitempty" doc:"Land it even if it holds the work of a task that was cancelled, or is not accepted"`
	Archive           bool     `json:"archive,omitempty" doc:"Archive the session and its reviewers afterwards"`
	RemoveWorktree    bool     `json:"remove_worktree,omitempty" doc:"Remove the worktree afterwards"`
	DeleteBranch      bool     `json:"delete_branch,omitempty" doc:"Remove the worktree afterwards, and delete the branch"`
}

// LandRequest lands the work of sessions.
type LandRequest struct {
	SessionIDs []string `json:"session_ids,omitempty" maxItems:"1000" doc:"Sessions or tasks. With none, every task that is done and has not landed"`
	Into       string   `json:"into,omitempty" maxLength:"1000" doc:"By default each branch's base"`
	LandOptions
}
