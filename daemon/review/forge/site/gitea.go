package site

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
)

// gitea is Forgejo too, which keeps its API.
type gitea struct{ hub }

// Find reads all that are open and the 50 that were closed last, since Gitea cannot list them by their head.
func (g gitea) Find(ctx context.Context, head Head) (Pull, error) {
	others := func(p hubPull) bool {
		return p.Head.Label != head.Branch || !strings.EqualFold(p.Head.Repo.FullName, head.Path)
	}
	found, err := list[hubPull](ctx, g.client, g.path("pulls"), url.Values{"state": {"open"}})
	if found = slices.DeleteFunc(found, others); err == nil && len(found) == 0 {
		err = g.get(ctx, g.path("pulls?state=closed&sort=recentupdate&limit=50"), &found)
	}
	return pick(slices.DeleteFunc(found, others), err)
}

func (g gitea) Open(ctx context.Context, p Proposal) (Pull, error) {
	if p.Draft {
		p.Title = "WIP: " + p.Title
	}
	return g.open(ctx, p, map[string]any{"title": p.Title})
}

func (g gitea) Read(ctx context.Context, number int) (Pull, error) {
	p, err := g.hub.Read(ctx, number)
	if p.Draft { // it calls no draft mergeable
		p.Mergeable = wire.MergeUnknown
	}
	return p, err
}

func (g gitea) Checks(ctx context.Context, p Pull) ([]Check, error) {
	checks, err := g.statuses(ctx, p.Head)
	for i, c := range checks {
		checks[i].Cancelled = c.State == wire.ChecksFailed && c.Summary == "Has been cancelled"
	}
	return checks, err
}

// Log finds the job of Gitea Actions whose page a status links to. Before Gitea 1.25, the API has no way to.
func (g gitea) Log(ctx context.Context, p Pull, c Check) (string, error) {
	type page struct {
		ID  int64
		URL string `json:"html_url"`
	}
	if !strings.Contains(c.URL, "/actions/runs/") {
		return "", nil
	}
	// Only the ends are compared, since the site may know itself by another name.
	_, wanted, _ := strings.Cut(c.URL, "/actions/")
	var runs struct {
		Runs []page `json:"workflow_runs"`
	}
	var jobs struct{ Jobs []page }
	err := g.get(ctx, g.path("actions/runs?head_sha=%s&limit=50", p.Head), &runs)
	for _, run := range runs.Runs {
		if _, end, _ := strings.Cut(run.URL, "/actions/"); strings.HasPrefix(wanted, end+"/") {
			err = g.get(ctx, g.path("actions/runs/%d/jobs", run.ID), &jobs)
		}
	}
	for _, job := range jobs.Jobs {
		if strings.HasSuffix(job.URL, "/actions/"+wanted) {
			return g.text(ctx, g.path("actions/jobs/%d/logs", job.ID))
		}
	}
	if problem.Is(err, problem.ForgeRefused) {
		return "", nil
	}
	return "", err
}

func (g gitea) Reviews(ctx context.Context, p Pull) (wire.ReviewState, []wire.PullComment, error) {
	reviews, comments, err := g.conversation(ctx, p)
	type place struct {
		path     string
		new, old int
	}
	resolved := map[place]bool{} // only the first comment of a thread says so
	for _, review := range reviews {
		var onLines []struct {
			hubComment
			New      int `json:"position"`
			Old      int `json:"original_position"`
			Resolver *user
		}
		if err == nil && review.Comments > 0 {
			err = g.get(ctx, g.path("pulls/%d/reviews/%d/comments", p.Number, review.ID), &onLines)
		}
		for _, c := range onLines {
			comment, at := c.comment(), place{c.Path, c.New, c.Old}
			if comment.Line, comment.Side = c.New, "new"; c.New == 0 {
				comment.Line, comment.Side = c.Old, "old"
			}
			if resolved[at] = resolved[at] || c.Resolver != nil; !resolved[at] {
				comments = addComment(comments, "l", c.ID, comment)
			}
		}
	}
	return decision(reviews), comments, err
}
