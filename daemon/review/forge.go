package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
	"time"

	"agentd/daemon/review/branch"
	"agentd/daemon/system/git/remote"
	"agentd/daemon/system/process"
	"agentd/daemon/wire"
	"agentd/daemon/workspace/lineage"
	"agentd/lazy"
)

// forgeLimit is how long gh or glab may take.
const forgeLimit = time.Minute

// propose gives a branch that was pushed its pull request, or the page that opens one.
func (s *Service) propose(ctx context.Context, sub branch.Subject, base lineage.Base, req wire.PushRequest, result *wire.PushResult) {
	repo, into := sub.Checkout.Git(), cmp.Or(base.Source.Branch, base.Branch)
	site, ok := forgeOf(remote.URL(ctx, repo, result.Remote))
	if !ok || into == result.RemoteBranch {
		if req.PullRequest {
			result.Warnings = append(result.Warnings, "no pull request was opened: the remote is not a web site, or the branch is the base itself")
		}
		return
	}
	result.URL = site.comparePage(into, result.RemoteBranch)
	if !req.PullRequest {
		return
	}
	subjects, _ := repo.Subjects(ctx, base.Commit, "HEAD") // only a default
	req.Title, req.Body = sub.CommitMessage(req.Title), cmp.Or(req.Body, "- "+strings.Join(subjects, "\n- "))
	address, err := s.openPullRequest(ctx, sub, site.command(into, result.RemoteBranch, req))
	result.URL, result.Opened = cmp.Or(address, result.URL), err == nil
	if err != nil {
		result.Warnings = append(result.Warnings, err.Error())
	}
}

// forge is the web site of a remote.
type forge struct{ scheme, host, path string }

var scpLike = lazy.Regexp(`^(?:[^/@]+@)?([^/:]+):([^/].*)$`)

// forgeOf reads a remote's address, and leaves out any user name or password in it.
func forgeOf(remote string) (site forge, ok bool) {
	if match := scpLike().FindStringSubmatch(remote); match != nil {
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

func (f forge) command(base, branch string, req wire.PushRequest) []string {
	command := []string{"gh", "pr", "create", "--base=" + base, "--head=" + branch, "--body=" + req.Body}
	if f.gitlab() {
		command = []string{"glab", "mr", "create", "--yes", "--target-branch=" + base, "--source-branch=" + branch, "--description=" + req.Body}
	}
	if req.Draft {
		command = append(command, "--draft")
	}
	return append(command, "--repo="+f.page("", nil), "--title="+req.Title)
}

var pullRequestAddress = lazy.Regexp(`https?://\S+/(pull|merge_requests)/\d+`)

// openPullRequest also succeeds if there is one already, since gh then prints its address.
func (s *Service) openPullRequest(ctx context.Context, sub branch.Subject, command []string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, forgeLimit)
	defer cancel()
	spec := process.Spec{Command: command, Dir: sub.Worktree, Env: sub.Checkout.Project.Env(), Grace: time.Second, Background: true}
	if !sub.Checkout.Project.Trusted {
		spec.Dir = os.TempDir() // they run git, which would obey the repository
	}
	stdout, stderr, err := process.Output(ctx, spec)
	out := stdout + stderr
	if address := pullRequestAddress().FindString(out); address != "" {
		return address, nil
	} else if errors.Is(err, process.ErrNotOnPath) {
		return "", fmt.Errorf("%s is not installed, so open the pull request in a browser", command[0])
	}
	return "", fmt.Errorf("%s opened no pull request: %s", command[0], cmp.Or(strings.TrimSpace(out), fmt.Sprint(err)))
}
