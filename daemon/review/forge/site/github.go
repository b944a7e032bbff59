package site

import (
	"cmp"
	"context"
	"net/url"
	"slices"

	"agentd/daemon/wire"
)

type github struct{ hub }

func (g github) Find(ctx context.Context, head Head) (Pull, error) {
	found, err := list[hubPull](ctx, g.client, g.path("pulls"), url.Values{"state": {"all"}, "head": {head.owner() + ":" + head.Branch}})
	return pick(slices.DeleteFunc(found, func(p hubPull) bool { return p.Head.Ref != head.Branch }), err)
}

func (g github) Open(ctx context.Context, p Proposal) (Pull, error) {
	return g.open(ctx, p, map[string]any{"title": p.Title, "draft": p.Draft})
}

type checkRun struct {
	ID                       int64
	Name, Status, Conclusion string
	URL                      string `json:"html_url"`
	Output                   struct{ Title, Summary, Text string }
	App                      struct{ Slug string }
}

// Checks joins the check runs of apps to the older statuses.
func (g github) Checks(ctx context.Context, p Pull) ([]Check, error) {
	runs, err := listIn(ctx, g.client, g.path("commits/%s/check-runs", p.Head), nil, func(page struct {
		Runs []checkRun `json:"check_runs"`
	}) []checkRun {
		return page.Runs
	})
	if err != nil {
		return nil, err
	}
	checks, err := g.statuses(ctx, p.Head)
	for _, run := range runs {
		c := newCheck(run.Name, run.URL, wire.ChecksFailed, run.Output.Title, run.Output.Summary, run.Output.Text)
		switch run.Conclusion {
		case "", "action_required":
			c.State = wire.ChecksPending
		case "success", "neutral", "skipped":
			c.State = wire.ChecksPassed
		case "cancelled", "stale":
			c.Cancelled = true
		}
		if run.App.Slug == "github-actions" { // a job has the id of its check run
			c.log = g.path("actions/jobs/%d/logs", run.ID)
		}
		if !c.Cancelled || !slices.ContainsFunc(runs, func(later checkRun) bool { return later.Name == run.Name && later.ID > run.ID }) {
			checks = append(checks, c)
		}
	}
	return checks, err
}

func (g github) Log(ctx context.Context, _ Pull, c Check) (string, error) { return g.text(ctx, c.log) }

// Reviews has the threads that are resolved too, since the REST API does not tell them apart.
func (g github) Reviews(ctx context.Context, p Pull) (wire.ReviewState, []wire.PullComment, error) {
	reviews, comments, err := g.conversation(ctx, p)
	if err != nil {
		return "", nil, err
	}
	onLines, err := list[struct {
		hubComment
		Line     int // null once the line has changed
		Original int `json:"original_line"`
		Side     string
		Subject  string `json:"subject_type"`
	}](ctx, g.client, g.path("pulls/%d/comments", p.Number), nil)
	for _, c := range onLines {
		comment := c.comment()
		comment.Line, comment.Side, comment.Outdated = cmp.Or(c.Line, c.Original), "new", c.Line == 0
		if c.Side == "LEFT" {
			comment.Side = "old"
		}
		if c.Subject == "file" {
			comment.Line, comment.Side, comment.Quote, comment.Outdated = 0, "", "", false
		}
		comments = addComment(comments, "l", c.ID, comment)
	}
	return decision(reviews), comments, err
}
