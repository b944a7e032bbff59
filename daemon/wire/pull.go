package wire

import (
	"fmt"
	"time"

	"github.com/dustin/go-humanize/english"
)

// PullState is how far a pull request has come.
type PullState string

// The states.
const (
	PullOpen   PullState = "open"
	PullMerged PullState = "merged"
	PullClosed PullState = "closed"
)

// CheckState is the result of one of a forge's checks, or of all of them.
type CheckState string

// The results.
const (
	ChecksNone    CheckState = "none"
	ChecksPending CheckState = "pending"
	ChecksPassed  CheckState = "passed"
	ChecksFailed  CheckState = "failed"
)

// ReviewState is what a pull request's reviewers have decided.
type ReviewState string

// The decisions.
const (
	ReviewNone     ReviewState = "none"
	ReviewApproved ReviewState = "approved"
	ReviewChanges  ReviewState = "changes_requested"
)

// Mergeability says whether a pull request conflicts with its base.
type Mergeability string

// The answers.
const (
	MergeUnknown  Mergeability = "unknown"
	MergeClean    Mergeability = "clean"
	MergeConflict Mergeability = "conflict"
)

// PullRequest is a branch's pull request, as its forge last told of it. Its JSON is a stored format.
type PullRequest struct {
	ID        string `json:"id"`
	ProjectID string `json:"project_id"`
	SessionID string `json:"session_id"`
	TaskID    string `json:"task_id,omitempty"`
	Branch    string `json:"branch"`

	URL       string       `json:"url"`
	Number    int          `json:"number"`
	Title     string       `json:"title"`
	State     PullState    `json:"state" enum:"open,merged,closed"`
	Draft     bool         `json:"draft,omitempty"`
	Base      string       `json:"base" doc:"The branch that it targets"`
	Head      string       `json:"head" doc:"The commit that the forge has of the branch"`
	Commit    string       `json:"commit,omitempty" doc:"Once it is merged: the commit of the base that took it in"`
	Checks    CheckState   `json:"checks" enum:"none,pending,passed,failed"`
	Failures  []ForgeCheck `json:"failures,omitempty" doc:"The first 20 checks that failed"`
	Review    ReviewState  `json:"review" enum:"none,approved,changes_requested"`
	Mergeable Mergeability `json:"mergeable" enum:"unknown,clean,conflict"`
	Comments  int          `json:"comments"`
	Unsent    int          `json:"unsent" doc:"How many of the comments have not gone to the agent"`

	Follow    bool      `json:"follow" doc:"A failed check or a conflict goes to the agent, and its fix is checked and pushed"`
	Fixing    bool      `json:"fixing,omitempty" doc:"Such a fix is under way"`
	Fixes     int       `json:"fixes,omitempty" doc:"How often it went back to its agent"`
	Reason    string    `json:"reason,omitempty" doc:"What is being fixed, or why that is left to the user"`
	Held      string    `json:"held,omitempty" doc:"What the message that asks for the fix waits for, such as a budget"`
	Fault     string    `json:"fault,omitempty" doc:"Why the forge cannot be read at the moment"`
	UpdatedAt time.Time `json:"updated_at" doc:"When any of this last changed"`
}

// ForgeCheck is one of the checks that a forge runs.
type ForgeCheck struct {
	Name string `json:"name"`
	URL  string `json:"url,omitempty"`
}

// NeedsUser reports whether something is wrong that agentd does not mend by itself.
func (p PullRequest) NeedsUser() bool {
	broken := p.Checks == ChecksFailed || p.Mergeable == MergeConflict
	return p.State == PullOpen && !p.Fixing && (p.Reason != "" || p.Unsent > 0 || broken && !p.Follow)
}

// Facts puts its state, checks, review and mergeability in words.
func (p PullRequest) Facts() (facts []string) {
	add := func(holds bool, fact string) {
		if holds {
			facts = append(facts, fact)
		}
	}
	if p.State != PullOpen {
		return []string{string(p.State)}
	}
	add(p.Draft, "draft")
	add(!p.Draft, "open")
	add(p.Checks != ChecksNone, fmt.Sprint("checks ", p.Checks))
	add(p.Review == ReviewApproved, "approved")
	add(p.Review == ReviewChanges, "changes requested")
	add(p.Mergeable == MergeConflict, "conflicts with "+p.Base)
	add(p.Unsent > 0, english.Plural(p.Unsent, "new comment", ""))
	return facts
}

// PullRequests is a project's.
type PullRequests struct {
	Items    []PullRequest `json:"items" doc:"Newest first"`
	Warnings []string      `json:"warnings" doc:"Why some may be missing, or out of date"`
}

// PullChange changes what agentd does about a pull request.
type PullChange struct {
	Follow bool `json:"follow" doc:"Turning it on starts the count of fixes again"`
}

// PullComment is what someone wrote on a pull request. Its JSON is a stored format.
type PullComment struct {
	ID        string    `json:"id"`
	Author    string    `json:"author"`
	Body      string    `json:"body" doc:"Its first 8,000 characters"`
	Path      string    `json:"path,omitempty" doc:"Absent for a comment on the whole"`
	Line      int       `json:"line,omitempty"`
	Side      string    `json:"side,omitempty" enum:"old,new" doc:"Whose line number it is"`
	Quote     string    `json:"quote,omitempty" doc:"The line itself, if the forge gives it"`
	Outdated  bool      `json:"outdated,omitempty" doc:"The forge says that the line has changed since"`
	URL       string    `json:"url,omitempty"`
	Sent      bool      `json:"sent" doc:"It has gone to the agent, with this text"`
	Digest    string    `json:"digest" doc:"Stands for the comment with this text"`
	CreatedAt time.Time `json:"created_at"`
}

// Place is its file and line, or "".
func (c PullComment) Place() string {
	if c.Line == 0 {
		return c.Path
	}
	return fmt.Sprint(c.Path, ":", c.Line)
}

// SendPullComments picks the comments that go to the agent.
type SendPullComments struct {
	Digests []string `json:"digests,omitempty" maxItems:"1000" doc:"By default all that have not been sent. One whose comment was edited since is refused"`
	Note    string   `json:"note,omitempty" maxLength:"65536" doc:"Your own words, which go with them"`
}

// TaskIssue is the issue that a task was made of.
type TaskIssue struct {
	Repository string `json:"repository" doc:"Its path on the forge, such as acme/shop"`
	Number     int    `json:"number"`
	URL        string `json:"url"`
	Author     string `json:"author"`
}

// Issue is one as its forge has it.
type Issue struct {
	TaskIssue
	Title, Body string
	Open        bool
}

// ImportRequest names issues of the project's forge.
type ImportRequest struct {
	Issues []string `json:"issues,omitempty" maxItems:"200" doc:"Numbers, with or without #, or addresses"`
	Label  string   `json:"label,omitempty" maxLength:"200" doc:"Every open issue with this label, up to 200"`
}

// ImportedTasks is what an import made of them.
type ImportedTasks struct {
	Items []Task `json:"items" doc:"The new tasks"`
	Known []Task `json:"known" doc:"The tasks that were made of some of the issues before"`
}
