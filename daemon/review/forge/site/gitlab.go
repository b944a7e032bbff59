package site

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"agentd/daemon/wire"
)

type gitlab struct{ client }

func project(path string) string { return "projects/" + url.QueryEscape(path) }

func (g gitlab) path(format string, args ...any) string {
	return project(g.Path) + "/" + fmt.Sprintf(format, args...)
}

type mergeRequest struct {
	Number       int    `json:"iid"`
	URL          string `json:"web_url"`
	Title, State string
	Draft        bool
	SHA          string
	Base         string    `json:"target_branch"`
	Source       int64     `json:"source_project_id"`
	Target       int64     `json:"target_project_id"`
	MergeCommit  string    `json:"merge_commit_sha"`
	SquashCommit string    `json:"squash_commit_sha"`
	MergedAt     time.Time `json:"merged_at"`
	UpdatedAt    string    `json:"updated_at"`
	Notes        int       `json:"user_notes_count"`
	Conflicts    bool      `json:"has_conflicts"`
	Status       string    `json:"detailed_merge_status"`
	Pipeline     *struct {
		ID               int64
		Project          int64 `json:"project_id"` // a fork's runs in the fork
		SHA, Ref, Status string
		URL              string `json:"web_url"`
	} `json:"head_pipeline"`
}

func (m mergeRequest) pull(err error) (Pull, error) {
	p := Pull{
		Number: m.Number, URL: m.URL, Title: m.Title, State: wire.PullOpen, Draft: m.Draft, Base: m.Base, Head: m.SHA, MergedAt: m.MergedAt,
		Commit:    cmp.Or(m.MergeCommit, m.SquashCommit, m.SHA), // a fast-forward makes no merge commit
		Mergeable: wire.MergeClean, Cursor: fmt.Sprint(m.UpdatedAt, " ", m.Notes, " ", m.Status), gitlab: &m,
	}
	switch m.State {
	case "merged":
		p.State = wire.PullMerged
	case "closed":
		p.State = wire.PullClosed
	}
	if m.Conflicts {
		p.Mergeable = wire.MergeConflict
	} else if slices.Contains([]string{"unchecked", "checking", "preparing"}, m.Status) {
		p.Mergeable = wire.MergeUnknown
	}
	return p.vetted(err)
}

func (g gitlab) projectID(ctx context.Context, path string) (int64, error) {
	var p struct{ ID int64 }
	err := g.get(ctx, project(path), &p)
	return p.ID, err
}

func (g gitlab) Find(ctx context.Context, head Head) (Pull, error) {
	found, err := list[mergeRequest](ctx, g.client, g.path("merge_requests"), url.Values{"source_branch": {head.Branch}})
	var fork int64
	if len(found) > 0 && !g.Has(head) {
		if fork, err = g.projectID(ctx, head.Path); err != nil {
			return Pull{}, err
		}
	}
	return pick(slices.DeleteFunc(found, func(m mergeRequest) bool { return m.Source != cmp.Or(fork, m.Target) }), err)
}

// Open asks the repository that has the branch. A line of the body that begins with a slash would be obeyed as a quick action, such as /merge.
func (g gitlab) Open(ctx context.Context, p Proposal) (_ Pull, err error) {
	if p.Draft {
		p.Title = "Draft: " + p.Title
	}
	body := strings.ReplaceAll("\n"+strings.ReplaceAll(p.Body, "\r", ""), "\n/", "\n\\/")[1:]
	fields := map[string]any{"source_branch": p.Head.Branch, "target_branch": p.Base, "title": p.Title, "description": body}
	if !g.Has(p.Head) {
		if fields["target_project_id"], err = g.projectID(ctx, g.Path); err != nil {
			return Pull{}, err
		}
	}
	var m mergeRequest
	err = g.call(ctx, http.MethodPost, project(p.Head.Path)+"/merge_requests", fields, &m)
	return m.pull(err)
}

func (g gitlab) Read(ctx context.Context, number int) (Pull, error) {
	var m mergeRequest
	err := g.get(ctx, g.path("merge_requests/%d", number), &m)
	return m.pull(err)
}

func (g gitlab) Retarget(ctx context.Context, number int, base string) error {
	return g.call(ctx, http.MethodPut, g.path("merge_requests/%d", number), map[string]any{"target_branch": base}, nil)
}

// Checks is the pipeline as one, or if that failed the jobs that made it fail.
func (g gitlab) Checks(ctx context.Context, p Pull) (checks []Check, err error) {
	if current, err := g.hasPipeline(ctx, p); err != nil || !current {
		return nil, err
	}
	pipeline := p.gitlab.Pipeline
	whole := newCheck("pipeline", pipeline.URL, wire.ChecksPending)
	switch pipeline.Status {
	case "success", "skipped":
		whole.State = wire.ChecksPassed
	case "failed", "canceled":
		whole.State, whole.Cancelled = wire.ChecksFailed, pipeline.Status == "canceled"
	}
	if pipeline.Status != "failed" {
		return []Check{whole}, nil
	}
	root := fmt.Sprint("projects/", cmp.Or(pipeline.Project, p.gitlab.Source))
	jobs, err := list[struct {
		ID           int64
		Name, Status string
		URL          string `json:"web_url"`
		Reason       string `json:"failure_reason"`
		MayFail      bool   `json:"allow_failure"`
	}](ctx, g.client, fmt.Sprintf("%s/pipelines/%d/jobs", root, pipeline.ID), nil)
	for _, job := range jobs {
		if job.Status == "failed" && !job.MayFail {
			c := newCheck(job.Name, job.URL, wire.ChecksFailed, job.Reason)
			c.log = fmt.Sprintf("%s/jobs/%d/trace", root, job.ID)
			checks = append(checks, c)
		}
	}
	if len(checks) == 0 { // its file is invalid, or a pipeline that it started has failed
		checks = []Check{whole}
	}
	return checks, err
}

// hasPipeline reports false for the pipeline of an earlier push, which stays the head's until the next is made.
func (g gitlab) hasPipeline(ctx context.Context, p Pull) (bool, error) {
	pipeline := p.gitlab.Pipeline
	switch {
	case pipeline == nil:
		return false, nil
	case pipeline.SHA == p.Head || !strings.HasPrefix(pipeline.Ref, "refs/merge-requests/") || !isCommit(pipeline.SHA):
		return pipeline.SHA == p.Head, nil
	}
	var merge struct { // it may have run on the result of a trial merge
		Parents []string `json:"parent_ids"`
	}
	err := g.get(ctx, g.path("repository/commits/%s", pipeline.SHA), &merge)
	return slices.Contains(merge.Parents, p.Head), err
}

func (g gitlab) Log(ctx context.Context, _ Pull, c Check) (string, error) { return g.text(ctx, c.log) }

type note struct {
	ID               int64
	Body             string
	Author           user
	At               time.Time `json:"created_at"`
	System, Resolved bool
	Position         struct {
		Head    string `json:"head_sha"`
		OldPath string `json:"old_path"`
		NewPath string `json:"new_path"`
		OldLine int    `json:"old_line"`
		NewLine int    `json:"new_line"`
	}
}

func (g gitlab) Reviews(ctx context.Context, p Pull) (state wire.ReviewState, comments []wire.PullComment, err error) {
	var approvals struct {
		By []struct{} `json:"approved_by"`
	}
	if err := g.get(ctx, g.path("merge_requests/%d/approvals", p.Number), &approvals); err != nil {
		return "", nil, err
	}
	if state = wire.ReviewNone; p.gitlab.Status == "requested_changes" {
		state = wire.ReviewChanges
	} else if len(approvals.By) > 0 {
		state = wire.ReviewApproved
	}
	notes, err := list[note](ctx, g.client, g.path("merge_requests/%d/notes", p.Number), url.Values{"sort": {"asc"}})
	for _, n := range slices.DeleteFunc(notes, func(n note) bool { return n.System || n.Resolved }) {
		at := n.Position
		c := wire.PullComment{
			Author: n.Author.name(), Body: n.Body, URL: fmt.Sprintf("%s#note_%d", p.URL, n.ID), CreatedAt: n.At,
			Path: cmp.Or(at.NewPath, at.OldPath), Outdated: at.Head != "" && at.Head != p.Head, // one whose line stays moves on with the head
		}
		if at.NewLine > 0 {
			c.Line, c.Side = at.NewLine, "new"
		} else if at.OldLine > 0 {
			c.Line, c.Side = at.OldLine, "old"
		}
		comments = addComment(comments, "n", n.ID, c)
	}
	return state, comments, err
}

type labIssue struct {
	Number                    int    `json:"iid"`
	URL                       string `json:"web_url"`
	Title, Description, State string
	Author                    user
	Labels                    []string
}

func (g gitlab) issueOf(i labIssue) wire.Issue {
	return g.issue(i.Number, i.URL, i.Author.name(), i.Title, i.Description, i.State == "opened")
}

func (g gitlab) Issue(ctx context.Context, number int) (wire.Issue, error) {
	var i labIssue
	err := g.get(ctx, g.path("issues/%d", number), &i)
	return g.issueOf(i), err
}

func (g gitlab) Issues(ctx context.Context, label string) (issues []wire.Issue, err error) {
	all, err := list[labIssue](ctx, g.client, g.path("issues"), url.Values{"state": {"opened"}, "labels": {label}})
	for _, i := range all {
		// GitLab takes Any and None, in any case, for "with any label" and "with none".
		if slices.ContainsFunc(i.Labels, func(has string) bool { return strings.EqualFold(has, label) }) {
			issues = append(issues, g.issueOf(i))
		}
	}
	return issues, err
}
