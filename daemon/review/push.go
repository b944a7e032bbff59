package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"regexp"
	"strings"
	"time"

	"agentd/daemon/system/git"
	"agentd/daemon/system/process"
	"agentd/daemon/wire/problem"
)

// forgeLimit is how long gh or glab may take.
const forgeLimit = time.Minute

// PushRequest publishes a session's branch.
type PushRequest struct {
	Message     string `json:"message,omitempty" doc:"For the uncommitted work; by default the session's title"`
	Force       bool   `json:"force,omitempty" doc:"Replace the remote branch after a rebase, unless it has commits that this one never had"`
	PullRequest bool   `json:"pull_request,omitempty" doc:"Open one with gh or glab, if that is installed"`
	Title       string `json:"title,omitempty" doc:"By default the session's"`
	Body        string `json:"body,omitempty" doc:"By default the subjects of the commits"`
	Draft       bool   `json:"draft,omitempty"`
}

// PushResult is a branch that was pushed.
type PushResult struct {
	Remote   string   `json:"remote"`
	Branch   string   `json:"branch"`
	URL      string   `json:"url,omitempty" doc:"The pull request if opened, else the page that opens one; absent for a remote that is a folder"`
	Opened   bool     `json:"opened" doc:"A pull request exists at url"`
	Warnings []string `json:"warnings"`
}

// Push commits what is uncommitted and pushes the branch. If the push fails, the commit is taken back.
func (s *Service) Push(ctx context.Context, id string, req PushRequest) (PushResult, error) {
	return exclusively(ctx, s, id, func(sub subject) (PushResult, error) {
		result := PushResult{Branch: sub.checkout.Branch, Warnings: []string{}}
		base, err := sub.checkout.Base(ctx)
		if err != nil {
			return result, err
		}
		if result.Remote, err = push(ctx, sub, req); err != nil {
			return result, err
		}
		if site, ok := forgeOf(sub.checkout.Git().RemoteURL(ctx, result.Remote)); ok && base.Branch != result.Branch {
			result.URL = site.comparePage(base.Branch, result.Branch)
			if req.PullRequest {
				subjects, _ := sub.checkout.Git().Subjects(ctx, base.Commit, "HEAD") // only a default
				req.Title, req.Body = sub.commitMessage(req.Title), cmp.Or(req.Body, "- "+strings.Join(subjects, "\n- "))
				address, err := s.openPullRequest(ctx, sub, site.command(base.Branch, result.Branch, req))
				if result.URL, result.Opened = cmp.Or(address, result.URL), err == nil; err != nil {
					result.Warnings = append(result.Warnings, err.Error())
				}
			}
		} else if req.PullRequest {
			result.Warnings = append(result.Warnings, "no pull request was opened: the remote is not a web site, or the branch is the base itself")
		}
		s.note(ctx, id, CodePushed, strings.TrimSpace(fmt.Sprintf("Pushed %s to %s. %s", result.Branch, result.Remote, result.URL)))
		return result, nil
	})
}

func onNoBranch(sub subject) error {
	return problem.DetachedHead.New("%s is on no branch; run `git switch -c NAME` there first", sub.Worktree)
}

func push(ctx context.Context, sub subject, req PushRequest) (remote string, err error) {
	repo, branch := sub.checkout.Git(), sub.checkout.Branch
	if branch == "" {
		return "", onNoBranch(sub)
	}
	if remote, err = repo.Remote(ctx); err != nil {
		return "", err
	}
	remote = cmp.Or(repo.Config(ctx, "branch."+branch+".pushRemote"), repo.Config(ctx, "remote.pushDefault"), remote)
	if remote == "" {
		return "", problem.NoRemote.New("the repository has no remote; add one with `git remote add origin URL`")
	}
	if err := cmp.Or(requireSettled(ctx, sub.checkout), repo.CanCommit(ctx), repo.CanPush(ctx)); err != nil {
		return "", err
	}
	lasting := context.WithoutCancel(ctx)
	undo, err := commitAll(lasting, sub, req.Message)
	if err != nil {
		return "", err
	}
	err = repo.WithHooks().Push(ctx, remote, branch, req.Force)
	if refusal, ok := errors.AsType[*git.Error](err); ok {
		var advice string
		switch rejected := strings.Contains(refusal.Output, "[rejected]"); {
		case rejected && !req.Force:
			advice = " (pull its commits first, or after a rebase use --force)"
		case !rejected && !sub.checkout.Project.Trusted:
			advice = " (if the repository configures how to reach its remote, trust it first)"
		}
		return "", errors.Join(problem.PushFailed.New("%s did not take %s%s:\n%s", remote, branch, advice, refusal.Output), undo(lasting))
	}
	return remote, err
}

// forge is the web site of a remote.
type forge struct{ scheme, host, path string }

var scpLike = regexp.MustCompile(`^(?:[^/@]+@)?([^/:]+):([^/].*)$`)

// forgeOf reads a remote's address, and leaves out any user name or password in it.
func forgeOf(remote string) (site forge, ok bool) {
	if match := scpLike.FindStringSubmatch(remote); match != nil {
		site = forge{"https", match[1], match[2]}
	} else if u, err := url.Parse(remote); err == nil && strings.HasPrefix(u.Scheme, "http") {
		site = forge{u.Scheme, u.Host, u.Path}
	} else if err == nil {
		site = forge{"https", u.Hostname(), u.Path}
	}
	site.path = strings.TrimSuffix(strings.Trim(site.path, "/"), ".git")
	return site, site.host != "" && site.path != ""
}

func (f forge) gitlab() bool { return strings.Contains(f.host, "gitlab") }

func (f forge) page(path string, query url.Values) string {
	return (&url.URL{Scheme: f.scheme, Host: f.host, Path: "/" + f.path + path, RawQuery: query.Encode()}).String()
}

func (f forge) comparePage(base, branch string) string {
	switch {
	case f.gitlab():
		return f.page("/-/merge_requests/new", url.Values{"merge_request[source_branch]": {branch}, "merge_request[target_branch]": {base}})
	case strings.Contains(f.host, "bitbucket"):
		return f.page("/pull-requests/new", url.Values{"source": {branch}, "dest": {base}})
	}
	return f.page("/compare/"+base+"..."+branch, url.Values{"expand": {"1"}})
}

func (f forge) command(base, branch string, req PushRequest) []string {
	command := []string{"gh", "pr", "create", "--base=" + base, "--head=" + branch, "--body=" + req.Body}
	if f.gitlab() {
		command = []string{"glab", "mr", "create", "--yes", "--target-branch=" + base, "--source-branch=" + branch, "--description=" + req.Body}
	}
	if req.Draft {
		command = append(command, "--draft")
	}
	return append(command, "--repo="+f.page("", nil), "--title="+req.Title)
}

var pullRequestAddress = regexp.MustCompile(`https?://\S+/(pull|merge_requests)/\d+`)

// openPullRequest also succeeds if there is one already, since gh then prints its address.
func (s *Service) openPullRequest(ctx context.Context, sub subject, command []string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, forgeLimit)
	defer cancel()
	spec := process.Spec{Command: command, Dir: sub.Worktree, Env: sub.checkout.Project.Env(), Grace: time.Second, Background: true}
	if !sub.checkout.Project.Trusted {
		spec.Dir = os.TempDir() // they run git, which would obey the repository
	}
	stdout, stderr, err := process.Output(ctx, spec)
	out := stdout + stderr
	if address := pullRequestAddress.FindString(out); address != "" {
		return address, nil
	} else if errors.Is(err, process.ErrNotOnPath) {
		return "", fmt.Errorf("%s is not installed, so open the pull request in a browser", command[0])
	}
	return "", fmt.Errorf("%s opened no pull request: %s", command[0], cmp.Or(strings.TrimSpace(out), fmt.Sprint(err)))
}
