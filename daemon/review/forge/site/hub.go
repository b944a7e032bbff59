package site

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
)

// hub is what Gitea's API has in common with GitHub's, on which it is modelled.
type hub struct{ client }

func (h hub) path(format string, args ...any) string {
	return "repos/" + h.Path + "/" + fmt.Sprintf(format, args...)
}

type hubPull struct {
	Number         int
	URL            string `json:"html_url"`
	Title, State   string
	Draft          bool
	Mergeable      *bool     // GitHub's is null until it has looked, and absent from a list
	MergedAt       time.Time `json:"merged_at"`
	MergeCommit    string    `json:"merge_commit_sha"`
	UpdatedAt      string    `json:"updated_at"`
	Comments       int
	ReviewComments int `json:"review_comments"`
	Head, Base     struct {
		Label, Ref, SHA string
		Repo            struct {
			FullName string `json:"full_name"`
		}
	}
}

func (p hubPull) pull(err error) (Pull, error) {
	pull := Pull{
		Number: p.Number, URL: p.URL, Title: p.Title, State: wire.PullClosed, Draft: p.Draft, Base: p.Base.Ref, Head: p.Head.SHA,
		Commit: p.MergeCommit, MergedAt: p.MergedAt, Mergeable: wire.MergeUnknown, Cursor: fmt.Sprint(p.UpdatedAt, " ", p.Comments, p.ReviewComments),
	}
	if !p.MergedAt.IsZero() {
		pull.State = wire.PullMerged
	} else if p.State == "open" {
		pull.State = wire.PullOpen
	}
	if p.Mergeable != nil && *p.Mergeable {
		pull.Mergeable = wire.MergeClean
	} else if p.Mergeable != nil {
		pull.Mergeable = wire.MergeConflict
	}
	return pull.vetted(err)
}

// pick takes the first that is open, or else the first.
func pick[T interface{ pull(error) (Pull, error) }](found []T, err error) (best Pull, _ error) {
	for _, item := range found {
		p, err := item.pull(nil)
		if err != nil || p.State == wire.PullOpen {
			return p, err
		} else if best.Number == 0 {
			best = p
		}
	}
	return best, err
}

func (h hub) Read(ctx context.Context, number int) (Pull, error) {
	var p hubPull
	err := h.get(ctx, h.path("pulls/%d", number), &p)
	return p.pull(err)
}

func (h hub) open(ctx context.Context, p Proposal, fields map[string]any) (Pull, error) {
	fields["head"], fields["base"], fields["body"] = h.label(p.Head), p.Base, p.Body
	var opened hubPull
	err := h.call(ctx, http.MethodPost, h.path("pulls"), fields, &opened)
	return opened.pull(err)
}

func (h hub) Retarget(ctx context.Context, number int, base string) error {
	return h.call(ctx, http.MethodPatch, h.path("pulls/%d", number), map[string]any{"base": base}, nil)
}

// statuses lists the latest status of each context.
func (h hub) statuses(ctx context.Context, commit string) (checks []Check, err error) {
	type status struct {
		State, Status        string // GitHub's name for it, and Gitea's
		Context, Description string
		URL                  string `json:"target_url"`
	}
	all, err := listIn(ctx, h.client, h.path("commits/%s/status", commit), nil, func(page struct{ Statuses []status }) []status { return page.Statuses })
	site, _ := url.Parse(h.Site)
	for _, s := range all {
		state := wire.ChecksPassed
		switch cmp.Or(s.State, s.Status) {
		case "pending":
			state = wire.ChecksPending
		case "failure", "error":
			state = wire.ChecksFailed
		}
		if site != nil && strings.HasPrefix(s.URL, "/") { // one of Gitea's own jobs
			s.URL = site.Scheme + "://" + site.Host + s.URL
		}
		checks = append(checks, newCheck(s.Context, s.URL, state, s.Description))
	}
	return checks, err
}

type hubReview struct {
	ID          int64
	User        user
	Body, State string
	URL         string    `json:"html_url"`
	At          time.Time `json:"submitted_at"`
	Dismissed   bool      // these two are Gitea's
	Comments    int       `json:"comments_count"`
}

type hubComment struct {
	ID         int64
	User       user
	Body, Path string
	URL        string    `json:"html_url"`
	At         time.Time `json:"created_at"`
	Hunk       string    `json:"diff_hunk"` // ends with the line
}

func (c hubComment) comment() wire.PullComment {
	comment := wire.PullComment{Author: c.User.name(), Body: c.Body, Path: c.Path, URL: c.URL, CreatedAt: c.At}
	hunk := strings.TrimSuffix(strings.TrimRight(c.Hunk, "\r\n"), "\n\\ No newline at end of file")
	if line := hunk[strings.LastIndexByte(hunk, '\n')+1:]; line != "" && strings.ContainsAny(line[:1], "+- ") {
		comment.Quote = line[1:]
	}
	return comment
}

// conversation reads the reviews that were submitted, and what was said of the pull request as a whole.
func (h hub) conversation(ctx context.Context, p Pull) (reviews []hubReview, comments []wire.PullComment, err error) {
	if reviews, err = list[hubReview](ctx, h.client, h.path("pulls/%d/reviews", p.Number), nil); err != nil {
		return nil, nil, err
	}
	reviews = slices.DeleteFunc(reviews, func(r hubReview) bool { return r.State == "PENDING" })
	for _, r := range reviews {
		comments = addComment(comments, "r", r.ID, wire.PullComment{Author: r.User.name(), Body: r.Body, URL: r.URL, CreatedAt: r.At})
	}
	remarks, err := list[hubComment](ctx, h.client, h.path("issues/%d/comments", p.Number), nil)
	for _, c := range remarks {
		comments = addComment(comments, "c", c.ID, c.comment())
	}
	return reviews, comments, err
}

// decision counts the latest verdict of each reviewer. A mere comment leaves one standing.
func decision(reviews []hubReview) wire.ReviewState {
	latest := map[string]wire.ReviewState{}
	for _, r := range reviews {
		switch {
		case r.Dismissed, r.State == "DISMISSED":
			delete(latest, r.User.name())
		case r.State == "APPROVED":
			latest[r.User.name()] = wire.ReviewApproved
		case r.State == "CHANGES_REQUESTED", r.State == "REQUEST_CHANGES":
			latest[r.User.name()] = wire.ReviewChanges
		}
	}
	if slices.Contains(slices.Collect(maps.Values(latest)), wire.ReviewChanges) {
		return wire.ReviewChanges
	} else if len(latest) > 0 {
		return wire.ReviewApproved
	}
	return wire.ReviewNone
}

type hubIssue struct {
	Number             int
	URL                string `json:"html_url"`
	Title, Body, State string
	User               user
	Labels             []struct{ Name string }
	Pull               *struct{} `json:"pull_request"`
}

func (h hub) issueOf(i hubIssue) wire.Issue {
	return h.issue(i.Number, i.URL, i.User.name(), i.Title, i.Body, i.State == "open")
}

func (h hub) Issue(ctx context.Context, number int) (wire.Issue, error) {
	var i hubIssue
	err := h.get(ctx, h.path("issues/%d", number), &i)
	if err == nil && i.Pull != nil {
		err = problem.InvalidIssue.New("it is a pull request; give the number of an issue")
	}
	return h.issueOf(i), err
}

func (h hub) Issues(ctx context.Context, label string) (issues []wire.Issue, err error) {
	query := url.Values{"state": {"open"}, "labels": {label}}
	all, err := list[hubIssue](ctx, h.client, h.path("issues"), query)
	for _, i := range all {
		// Gitea answers with every issue for a label that it does not have.
		if i.Pull == nil && slices.ContainsFunc(i.Labels, func(l struct{ Name string }) bool { return strings.EqualFold(l.Name, label) }) {
			issues = append(issues, h.issueOf(i))
		}
	}
	return issues, err
}
