package forge

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"agentd/daemon/review/forge/site"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
)

// maxImport is how many issues one import takes.
const maxImport = 200

// projectForge is the repository that a project's new branches would open their pull requests on.
func (s *Service) projectForge(ctx context.Context, projectID string) (site.Forge, site.Repo, error) {
	c, err := s.clone(ctx, projectID)
	if err != nil {
		return nil, site.Repo{}, err
	}
	to, err := c.routeOf(ctx, "")
	if err != nil {
		return nil, site.Repo{}, err
	}
	forge, err := s.sites.Forge(to.Repo, c.project.Env())
	return forge, to.Repo, err
}

// Import makes a task of each issue that has none yet: of all of them, or of none.
func (s *Service) Import(ctx context.Context, projectID string, req wire.ImportRequest) (none wire.ImportedTasks, _ error) {
	if req.Label = strings.TrimSpace(req.Label); (req.Label == "") == (len(req.Issues) == 0) {
		return none, problem.InvalidIssue.New("give either the numbers of issues or a label")
	}
	forge, repo, err := s.projectForge(ctx, projectID)
	if err != nil {
		return none, err
	}
	var issues []wire.Issue
	if req.Label == "" {
		issues, err = readIssues(ctx, forge, repo, req.Issues)
	} else if issues, err = forge.Issues(ctx, req.Label); len(issues) > maxImport {
		err = problem.InvalidIssue.New("%d open issues have that label, and one import takes %d; use a narrower one, or give numbers", len(issues), maxImport)
	}
	if err != nil {
		return none, err
	}
	slices.SortFunc(issues, func(a, b wire.Issue) int { return cmp.Compare(a.Number, b.Number) })
	return s.Board.ImportTasks(ctx, projectID, slices.Compact(issues))
}

func readIssues(ctx context.Context, forge site.Forge, repo site.Repo, names []string) ([]wire.Issue, error) {
	numbers := make([]int, len(names))
	for i, name := range names {
		if numbers[i] = issueNumber(repo, name); numbers[i] == 0 {
			return nil, problem.InvalidIssue.New("%.200q is no issue of %s/%s; give a number such as 12, or the address of one there", name, repo.Site, repo.Path)
		}
	}
	var issues []wire.Issue
	for _, number := range numbers {
		issue, err := forge.Issue(ctx, number)
		if refusal, ok := errors.AsType[*problem.Error](err); ok {
			return nil, problem.New(refusal.Status, refusal.Code, "#%d: %v", number, err)
		} else if err != nil {
			return nil, err
		} else if !issue.Open {
			return nil, problem.InvalidIssue.New("#%d is closed; reopen it, or leave it out", number)
		}
		issues = append(issues, issue)
	}
	return issues, nil
}

// issueNumber returns 0 for what names no issue of the repository.
func issueNumber(repo site.Repo, name string) int {
	name = strings.TrimPrefix(strings.ToLower(strings.TrimSpace(name)), "#")
	if u, err := url.Parse(name); err == nil && u.Host != "" {
		for _, folder := range []string{"/issues/", "/-/issues/", "/-/work_items/"} {
			if rest, found := strings.CutPrefix(u.Scheme+"://"+u.Host+u.Path, strings.ToLower(repo.Site+"/"+repo.Path)+folder); found {
				name = strings.TrimSuffix(rest, "/")
			}
		}
	}
	number, _ := strconv.ParseUint(name, 10, 31)
	if strconv.FormatUint(number, 10) != name {
		return 0
	}
	return int(number) //nolint:gosec // it has 31 bits
}
