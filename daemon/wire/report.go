package wire

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"
)

// Report is where a project's work stands. A piece of work is in one list at most, apart from what landed and what was decided.
type Report struct {
	ProjectID string       `json:"project_id"`
	Since     time.Time    `json:"since"`
	NeedsYou  []ReportItem `json:"needs_you"`
	Failed    []ReportItem `json:"failed"`
	Landing   []ReportItem `json:"landing" doc:"Landings that are under way"`
	Proposed  []ReportItem `json:"proposed" doc:"Pull requests that wait for their checks, a fix or their merge"`
	Landed    []ReportItem `json:"landed" doc:"Newest first"`
	Ready     []ReportItem `json:"ready" doc:"Tasks that are done, and whose work has not landed"`
	Decided   []ReportItem `json:"decided" doc:"The choices that agents noted in the period, and the requests that an unattended queue settled; oldest first"`
	Usage     UsageTotal   `json:"usage" doc:"All that the project spent in the period"`
}

// ReportKind is what an item of a report is about.
type ReportKind string

// The kinds.
const (
	ReportApproval ReportKind = "approval" // a session waits for an answer
	ReportReview   ReportKind = "review"   // a task waits to be accepted
	ReportNote     ReportKind = "note"     // an agent has asked for something on the board
	ReportQueue    ReportKind = "queue"    // the queue starts nothing
	ReportTask     ReportKind = "task"
	ReportSession  ReportKind = "session"
	ReportPull     ReportKind = "pull_request"
	ReportLanding  ReportKind = "landing"
)

// ReportItem is one piece of work in a report.
type ReportItem struct {
	Kind      ReportKind   `json:"kind" enum:"approval,review,note,queue,task,session,landing,pull_request"`
	Title     string       `json:"title"`
	Reason    string       `json:"reason,omitempty"`
	Need      Need         `json:"need,omitempty" enum:"answer,message,review,retry,landing,trust,budget,daily_budget,release,dependency,settings,approval,pull_request" doc:"What you have to do before it goes on"`
	HoldsUp   []string     `json:"holds_up,omitempty" doc:"The tasks that are stuck behind it"`
	NoteID    string       `json:"note_id,omitempty"`
	TaskID    string       `json:"task_id,omitempty"`
	SessionID string       `json:"session_id,omitempty"`
	Branch    string       `json:"branch,omitempty"`
	Into      string       `json:"into,omitempty" doc:"The target of a landing"`
	Commit    string       `json:"commit,omitempty" doc:"The commit of the target that took it in"`
	At        time.Time    `json:"at,omitzero"`
	Check     *ReportCheck `json:"check,omitempty" doc:"That of its landing, or else the latest on the files that it has now"`
	Diff      *DiffSize    `json:"diff,omitempty" doc:"What it brought to the target, or else what it has beyond its base"`
	Pull      *PullRequest `json:"pull_request,omitempty" doc:"With the kind pull_request"`
	CostUSD   *float64     `json:"cost_usd,omitempty" doc:"Of its whole session; absent if unknown"`
	Next      string       `json:"next,omitempty" doc:"The command to run next"`
}

// ReportCheck is the result of a stored check.
type ReportCheck struct {
	ID     string `json:"id"`
	Passed bool   `json:"passed"`
	Flaky  bool   `json:"flaky,omitempty"`
}

// DiffSize is how large a diff is.
type DiffSize struct {
	Files     int `json:"files"`
	Additions int `json:"additions"`
	Deletions int `json:"deletions"`
}

// ReportSection is one of a report's lists, under its name.
type ReportSection struct {
	Title string
	Items []ReportItem
}

// Sections returns the lists that are not empty, the most urgent first.
func (r Report) Sections() []ReportSection {
	all := []ReportSection{{"Needs you", r.NeedsYou}, {"Failed", r.Failed}, {"Ready", r.Ready}, {"Landing", r.Landing}, {"Proposed", r.Proposed}, {"Landed", r.Landed}, {"Decided", r.Decided}}
	return slices.DeleteFunc(all, func(s ReportSection) bool { return len(s.Items) == 0 })
}

// Needs returns all that does not go on without the user: the first list, and the tasks that failed or did not land.
func (r Report) Needs() []ReportItem {
	return slices.DeleteFunc(slices.Concat(r.NeedsYou, r.Failed), func(i ReportItem) bool { return i.Need == "" })
}

// Summary counts the items, as in "1 failed, 6 landed".
func (r Report) Summary() string {
	var counts []string
	for _, s := range r.Sections() {
		count := fmt.Sprint(len(s.Items), " ", strings.ToLower(s.Title))
		if len(s.Items) > 1 {
			count = strings.Replace(count, "needs", "need", 1)
		}
		counts = append(counts, count)
	}
	return cmp.Or(strings.Join(counts, ", "), "nothing to report")
}

// Facts puts what is known of the item's check, diff and cost in words.
func (i ReportItem) Facts() (facts []string) {
	if i.Pull != nil {
		facts = append(facts, fmt.Sprintf("#%d %s", i.Pull.Number, strings.Join(i.Pull.Facts(), ", ")))
	}
	switch c := i.Check; {
	case c == nil:
	case c.Flaky:
		facts = append(facts, "check flaky")
	case c.Passed:
		facts = append(facts, "check passed")
	default:
		facts = append(facts, "check failed")
	}
	if d := i.Diff; d != nil && d.Files > 0 {
		facts = append(facts, fmt.Sprintf("%s +%d -%d", english.Plural(d.Files, "file", ""), d.Additions, d.Deletions))
	}
	switch usd := i.CostUSD; {
	case usd == nil:
	case *usd > 0 && *usd < 0.005:
		facts = append(facts, "<$0.01")
	default:
		facts = append(facts, fmt.Sprintf("$%.2f", *usd))
	}
	if len(i.HoldsUp) > 0 {
		facts = append(facts, "holds up "+strings.Join(i.HoldsUp, " "))
	}
	return facts
}
