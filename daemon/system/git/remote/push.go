package remote

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"agentd/daemon/system/git"
	"agentd/daemon/wire/problem"
)

// Target is where a branch is pushed.
type Target struct {
	Remote string
	Ref    string // in full, since a refspec may lead out of the branches
}

// Branch is the name of the target's ref, short if it is a branch.
func (t Target) Branch() string { return strings.TrimPrefix(t.Ref, git.Heads) }

// Target returns where git push would send a branch. One that follows no remote branch yet, or
// only the base that it was started from, goes under its own name.
func (rs Routes) Target(branch, base string) (Target, error) {
	mode := cmp.Or(rs.value("push.default"), "simple")
	upstream, follows := rs.Upstream(branch)
	if source, _ := rs.Source(base); branch != base && upstream == source && mode == "simple" {
		follows = false
	}
	target := Target{cmp.Or(rs.value("branch."+branch+".pushremote"), rs.value("remote.pushdefault")), git.Heads + branch}
	switch {
	case target.Remote != "":
	case follows:
		target.Remote = upstream.Remote
	case slices.Contains(rs.remotes, "origin"):
		target.Remote = "origin"
	case len(rs.remotes) == 1:
		target.Remote = rs.remotes[0]
	case len(rs.remotes) == 0:
		return target, problem.NoRemote.New("the repository has no remote; add one with `git remote add origin URL`")
	default:
		return target, problem.NoRemote.New("nothing says which of %s gets %s; choose with `git config remote.pushDefault NAME`", strings.Join(rs.remotes, ", "), branch)
	}

	specs := refspecs(rs.values["remote."+target.Remote+".push"])
	switch mapped := cmp.Or(mapRef(specs, git.Heads+branch), mapRef(specs, branch), mapRef(specs, "HEAD")); {
	case strings.HasPrefix(mapped, "refs/"):
		target.Ref = mapped
	case mapped != "":
		target.Ref = git.Heads + mapped
	case !follows || upstream.Remote != target.Remote || upstream.Branch == branch:
	case mode == "upstream" || mode == "tracking":
		target.Ref = git.Heads + upstream.Branch
	case mode == "simple":
		return target, problem.PushFailed.New("%s follows %s, which has another name, so git would not push it; run `git config push.default upstream` to push there, or `git branch --unset-upstream` to push it under its own name", branch, upstream)
	}
	return target, nil
}

// Push sends a branch to its target, which it then follows unless it follows another.
// With force it replaces only commits that the branch once had. Hooks run if the repository is trusted.
func (rs Routes) Push(ctx context.Context, branch string, to Target, force bool) error {
	if err := rs.repo.WithHooks().BeforePush(ctx, to.Remote, git.Heads+branch, to.Ref); err != nil {
		return err
	}
	if err := rs.repo.WithHooks().SendLargeFiles(ctx, to.Remote, branch); err != nil {
		return err
	}
	args := []string{"push", "--quiet"}
	if _, follows := rs.Upstream(branch); !follows {
		args = append(args, "--set-upstream")
	}
	if force {
		args = append(args, "--force-with-lease", "--force-if-includes")
	}
	repo := rs.tracking(Branch{to.Remote, to.Branch()}).WithHooks()
	if slices.Contains(rs.remotes, to.Remote) {
		repo = repo.WithConfig("remote."+to.Remote+".mirror", "false")
	}
	_, err := repo.Run(ctx, append(args, "--", to.Remote, git.Heads+branch+":"+to.Ref)...)
	return err
}

// Unpublished describes the newest commits, up to limit, that tip has from the local base
// and that neither the base's source nor the remote has yet.
func (rs Routes) Unpublished(ctx context.Context, tip, base, remote string, limit int) ([]string, error) {
	local, err := rs.repo.Resolve(ctx, git.Heads+base)
	if err != nil || local == "" {
		return nil, err
	}
	shared, err := rs.repo.MergeBase(ctx, tip, local)
	if err != nil || shared == "" {
		return nil, err
	}
	args := []string{"log", "-z", "--format=%h %s", "--max-count=" + strconv.Itoa(limit), "--ignore-missing", shared, "--not", "--remotes=" + remote}
	if source, ok := rs.Source(base); ok {
		args = append(args, rs.Ref(source))
	}
	return rs.repo.List(ctx, append(args, "--")...)
}
