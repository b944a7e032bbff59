package wire

// Strategy is how one branch's work joins another.
type Strategy string

// The strategies.
const (
	StrategyMerge  Strategy = "merge"
	StrategySquash Strategy = "squash"
	StrategyRebase Strategy = "rebase"
)

// MergeRequest lands a session's work on its base.
type MergeRequest struct {
	LandOptions
	Message string `json:"message,omitempty" maxLength:"65536" doc:"For the uncommitted work, and for a squash; by default the session's title, and for a squash the messages of the branch's commits if it has any"`
	Commit  bool   `json:"commit,omitempty" doc:"Commit the uncommitted work even in a checkout of the user's own"`
}

// MergeResult is a merge that was made.
type MergeResult struct {
	Branch        string           `json:"branch"`
	Base          string           `json:"base"`
	Strategy      Strategy         `json:"strategy" enum:"merge,squash,rebase"`
	Commit        string           `json:"commit" doc:"Where the base is now"`
	UpToDate      bool             `json:"up_to_date" doc:"The base had all of the work already"`
	Checked       bool             `json:"checked" doc:"What landed has passed the check"`
	Flaky         bool             `json:"flaky,omitempty" doc:"That check had failed on the same files"`
	NewFiles      []string         `json:"new_files" doc:"The files that were not tracked before agentd committed them"`
	Archived      bool             `json:"archived"`
	Removal       *WorktreeRemoval `json:"removal,omitempty"`
	BranchDeleted bool             `json:"branch_deleted,omitempty"`
	Warnings      []string         `json:"warnings" doc:"What went wrong after the work was merged"`
}

// Clash is the data of the problem merge_conflict.
type Clash struct {
	Branches []string `json:"branches"`
	Paths    []string `json:"paths"`
	Markers  bool     `json:"markers,omitempty" doc:"The files hold conflict markers that were never resolved"`
	Replay   bool     `json:"replay,omitempty" doc:"Only a rebase conflicts; a merge or a squash would not"`
}

// UpdateRequest brings a branch up to date with its base.
type UpdateRequest struct {
	Strategy Strategy `json:"strategy,omitempty" enum:"merge,rebase" doc:"merge by default"`
}

// UpdateResult is an update that was made.
type UpdateResult struct {
	Branch   string   `json:"branch"`
	Base     string   `json:"base"`
	Commit   string   `json:"commit" doc:"Where the branch is now"`
	Commits  int      `json:"commits" doc:"How many it took in from the base; 0 if it was up to date"`
	Warnings []string `json:"warnings"`
}

// PushRequest publishes a session's branch.
type PushRequest struct {
	Message     string `json:"message,omitempty" maxLength:"65536" doc:"For the uncommitted work; by default the session's title"`
	Commit      bool   `json:"commit,omitempty" doc:"Commit the uncommitted work even in a checkout of the user's own"`
	Force       bool   `json:"force,omitempty" doc:"Replace the remote branch after a rebase, unless it has commits that this one never had"`
	PullRequest bool   `json:"pull_request,omitempty" doc:"Open one, unless the branch has one that is open"`
	Follow      bool   `json:"follow,omitempty" doc:"Open one, hand its failed checks and conflicts to the agent, and check and push the fixes"`
	Title       string `json:"title,omitempty" doc:"By default the task's, or else the session's"`
	Body        string `json:"body,omitempty" maxLength:"65536" doc:"By default the task's description and the subjects of the commits"`
	Draft       bool   `json:"draft,omitempty"`
}

// PushResult is a branch that was pushed.
type PushResult struct {
	Remote       string       `json:"remote"`
	Branch       string       `json:"branch"`
	RemoteBranch string       `json:"remote_branch" doc:"What the remote calls it"`
	NewFiles     []string     `json:"new_files" doc:"The files that were not tracked before agentd committed them"`
	BaseCommits  []string     `json:"base_commits" doc:"The base's unpushed commits that went with the branch, as short id and subject; the newest 100"`
	URL          string       `json:"url,omitempty" doc:"The pull request if opened, else the page that opens one; absent for a remote that is a folder"`
	Opened       bool         `json:"opened" doc:"A pull request exists at url"`
	PullRequest  *PullRequest `json:"pull_request,omitempty" doc:"That pull request"`
	Warnings     []string     `json:"warnings"`
}

// Radar is what the conflict radar sees in a project.
type Radar struct {
	Conflicts []BranchPair `json:"items" doc:"Pairs whose work would not merge, with the files that conflict"`
	Overlaps  []BranchPair `json:"overlaps" doc:"Pairs that change the same files and would merge all the same"`
}

// BranchPair is two lines of work that touch the same files.
type BranchPair struct {
	ID        string   `json:"id"`
	ProjectID string   `json:"project_id"`
	Branches  []string `json:"branches" minItems:"2" maxItems:"2"`
	Base      bool     `json:"base" doc:"The second branch is the first one's base"`
	Worktrees []string `json:"worktrees" doc:"Where each branch is checked out; a base is left out"`
	Sessions  []string `json:"sessions" doc:"The last active session in each of the worktrees"`
	Paths     []string `json:"paths" doc:"At most 200"`
}
