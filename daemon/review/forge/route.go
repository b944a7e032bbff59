package forge

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"agentd/daemon/review/forge/site"
	"agentd/daemon/system/git"
	"agentd/daemon/system/git/remote"
	"agentd/daemon/wire/problem"
	"agentd/daemon/workspace"
)

// fetchLimit is how long a remote is waited for.
const fetchLimit = time.Minute

// route is where a branch's pull request comes from and goes. Its JSON is a stored format.
type route struct {
	Repo       site.Repo `json:"repo"` // that of the base
	Head       site.Head `json:"head"`
	Into       string    `json:"into"` // the base, as that repository names it
	BaseRemote string    `json:"base_remote"`
	HeadRemote string    `json:"head_remote"`
}

// clone is a project's repository with its remotes, for as long as one operation lasts.
type clone struct {
	*git.Repo
	project workspace.Project
	routes  remote.Routes
	service *Service
}

func (s *Service) clone(ctx context.Context, projectID string) (c clone, err error) {
	c.service = s
	if c.project, err = s.Workspace.Project(ctx, projectID); err != nil {
		return c, err
	}
	if c.Repo, err = s.Workspace.Repo(ctx, projectID); err != nil {
		return c, err
	}
	c.routes = remote.RoutesOf(c.Repo)
	return c, nil
}

func (s *Service) forgeOf(ctx context.Context, r record) (site.Forge, error) {
	project, err := s.Workspace.Project(ctx, r.ProjectID)
	if err != nil {
		return nil, err
	}
	return s.sites.Forge(r.Route.Repo, project.Env())
}

// routeOf returns the problem no_forge for a remote that is a folder. With no branch, it is the route of a new one.
func (c clone) routeOf(ctx context.Context, branch string) (route, error) {
	base, err := c.service.Workspace.TargetOf(ctx, c.project.ID, branch, "")
	if err != nil {
		return route{}, err
	}
	target, err := c.routes.Target(cmp.Or(branch, base.Branch), base.Branch)
	if err != nil {
		return route{}, err
	}
	mine, ok := c.locate(ctx, target.Remote, "pushurl")
	if !ok {
		return route{}, problem.NoForge.New("the remote %s is not on a web site; give it the address of a forge with `git remote set-url`", c.nameOf(target.Remote))
	}
	r := route{
		Repo: mine, Head: site.Head{Path: mine.Path, Branch: target.Branch()},
		Into: cmp.Or(base.Source.Branch, base.Branch), BaseRemote: target.Remote, HeadRemote: target.Remote,
	}
	name := cmp.Or(c.Config(ctx, "agentd.forgeRemote"), c.parentOf(ctx, base.Branch, remote.Branch{Remote: cmp.Or(base.Source.Remote, target.Remote), Branch: r.Into}))
	if theirs, ok := c.locate(ctx, name, "url"); ok && theirs.Site == mine.Site {
		r.Repo, r.BaseRemote = theirs, name
	}
	return r, nil
}

// nameOf keeps an address that stands for a remote, and any password in it, out of a message.
func (c clone) nameOf(name string) string {
	if slices.Contains(c.routes.Remotes(), name) {
		return name
	}
	return "that it pushes to"
}

// parentOf is the remote that a base comes from, unless that is a fork whose parent has the usual name, and has the base too.
func (c clone) parentOf(ctx context.Context, local string, source remote.Branch) string {
	const parent = "upstream"
	if slices.Contains(c.routes.Remotes(), parent) {
		standard, _ := c.service.Workspace.DefaultBranch(ctx, c.project.ID) // the base was found, so there is one
		if known, _ := c.Resolve(ctx, c.routes.Ref(remote.Branch{Remote: parent, Branch: source.Branch})); known != "" || local == standard {
			return parent
		}
	}
	return source.Remote
}

// locate reads a remote's address as it is written, unless that is a short form which insteadOf expands.
func (c clone) locate(ctx context.Context, name, key string) (site.Repo, bool) {
	written := cmp.Or(c.Config(ctx, "remote."+name+"."+key), remote.URL(ctx, c.Repo, name))
	if host, _, _ := strings.Cut(written, ":"); !strings.Contains(written, "://") && !strings.Contains(host, ".") {
		expanded, _ := c.Run(ctx, "ls-remote", "--get-url", "--", written) // which asks no remote
		if repo, ok := c.service.sites.Locate(ctx, c.project.Env(), strings.TrimSpace(expanded)); ok {
			return repo, true
		}
	}
	return c.service.sites.Locate(ctx, c.project.Env(), written)
}

// fetch returns the commit that a remote has of a branch now.
func (c clone) fetch(ctx context.Context, name, branch string) (string, error) {
	if !git.ValidBranch(ctx, branch) {
		return "", problem.InvalidBranch.New("git does not allow a branch named %.200q; give the pull request another base", branch)
	}
	ctx, cancel := context.WithTimeout(ctx, fetchLimit)
	defer cancel()
	commit, err := c.routes.FetchBranch(ctx, remote.Branch{Remote: name, Branch: branch})
	return commit, git.Explain(err)
}

// fetchHead returns the commit that a pull request's branch is at now, where it is pushed.
func (c clone) fetchHead(ctx context.Context, r route) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, fetchLimit)
	defer cancel()
	commit, err := c.routes.FetchPushed(ctx, remote.Branch{Remote: r.HeadRemote, Branch: r.Head.Branch})
	return commit, git.Explain(err)
}

// has fetches a commit if need be, and reports whether it is here then.
func (c clone) has(ctx context.Context, name, commit string) bool {
	ctx, cancel := context.WithTimeout(ctx, fetchLimit)
	defer cancel()
	if found, _ := c.Resolve(ctx, commit); found != "" {
		return true
	}
	return commit != "" && c.routes.FetchCommit(ctx, name, commit) == nil
}
