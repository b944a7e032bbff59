// Package lineage says what a branch builds on: its base, and the commits of that base which it started from.
package lineage

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"agentd/daemon/system/git"
	"agentd/daemon/system/git/remote"
	"agentd/daemon/wire/problem"
	"agentd/xslices"
)

var conventionalNames = []string{"main", "master"}

// Base is the branch that work is compared with and merged into.
type Base struct {
	Branch string
	Commit string        // the local branch's, or the remote one's if that is simply ahead
	Local  string        // the local branch's in any case; "" if only a remote has it
	Source remote.Branch // what it is fetched from; zero if there is no remote
	Caveat string        // what Commit lacks of the remote's work, and why; usually empty

	diverged string // the remote's commit, if Commit lacks some of its work
	unshared bool   // a side branch that the remote is not known to have
}

// Named returns the base of that name. It falls back on the default branch, also if the named one was deleted.
func Named(ctx context.Context, repo *git.Repo, name string) (Base, error) {
	routes := remote.RoutesOf(repo)
	if name != "" {
		if base, err := freshest(ctx, repo, routes, name); err != nil || base.Commit != "" {
			return base, err
		}
	}
	name, err := DefaultBranch(ctx, repo)
	if err != nil {
		return Base{}, err
	}
	return freshest(ctx, repo, routes, name)
}

// freshest takes a branch's name, or the full ref of a remote one. If there is no such branch, the commit is "".
func freshest(ctx context.Context, repo *git.Repo, routes remote.Routes, name string) (Base, error) {
	base := Base{Branch: name}
	if pinned, ok := routes.BranchAt(name); ok {
		base.Branch, base.Source = pinned.Branch, pinned
	} else if source, ok := routes.Source(name); ok {
		base.Source = source
	}
	wanted := []string{git.Heads + base.Branch, routes.Ref(base.Source)}
	for _, from := range routes.Remotes() {
		wanted = append(wanted, routes.Ref(remote.Branch{Remote: from, Branch: base.Branch}))
	}
	head := git.Remotes + base.Source.Remote + "/HEAD"
	refs, err := repo.Refs(ctx, append(wanted, head)...)
	if err != nil {
		return base, err
	}
	commits := map[string]string{}
	for _, ref := range refs {
		commits[ref.Name] = ref.Commit
	}
	local, remote := commits[wanted[0]], commits[wanted[1]]
	base.Commit, base.Local = local, local
	conventional := slices.Contains(conventionalNames, base.Branch)
	switch upstream, follows := routes.Upstream(base.Branch); {
	case local == "":
		if i := slices.IndexFunc(wanted, func(ref string) bool { return commits[ref] != "" }); i >= 0 {
			base.Commit = commits[wanted[i]]
			base.Source, _ = routes.BranchAt(wanted[i])
		}
	case remote == "" && (follows && upstream == base.Source || conventional && commits[head] != ""):
		base.Caveat = fmt.Sprintf("nothing comes from the remote, because %s is gone; if it was renamed, run `git branch --set-upstream-to=%s/NEW %s`",
			base.Source, base.Source.Remote, base.Branch)
	case remote == "":
		base.unshared = !conventional
	case remote != local:
		return base.reconciled(ctx, repo, remote)
	}
	return base, nil
}

// reconciled moves the base on to the remote's commit if that drops none of its own.
func (b Base) reconciled(ctx context.Context, repo *git.Repo, remote string) (Base, error) {
	ahead, behind, err := repo.Divergence(ctx, b.Commit, remote)
	if err != nil {
		return b, err
	}
	if ahead == 0 {
		b.Commit = remote
	} else if behind > 0 {
		b.diverged = remote
		b.Caveat = fmt.Sprintf("left out %s of %s, because your %s has diverged from it with %d of its own; run `git pull --rebase` or `git pull --no-rebase` on %[3]s first",
			english.Plural(behind, "commit", ""), b.Source, b.Branch, ahead)
	}
	return b, nil
}

// RemoteRef returns the ref of a remote's branch of that name, or "".
func RemoteRef(ctx context.Context, repo *git.Repo, branch string) (string, error) {
	routes := remote.RoutesOf(repo)
	for _, from := range routes.Remotes() {
		ref := routes.Ref(remote.Branch{Remote: from, Branch: branch})
		if commit, err := repo.Resolve(ctx, ref); err != nil || commit != "" {
			return ref, err
		}
	}
	return "", nil
}

// DefaultBranch returns the branch that new ones start from: the remote's, else a conventional one, else what the main checkout is on.
func DefaultBranch(ctx context.Context, repo *git.Repo) (string, error) {
	routes := remote.RoutesOf(repo)
	refs, err := repo.Refs(ctx, git.Remotes+"**/HEAD", git.Heads+"main", git.Heads+"master")
	if err != nil {
		return "", err
	}
	targets, has := map[string]string{}, map[string]bool{}
	for _, ref := range refs {
		targets[ref.Name], has[ref.Name] = ref.Target, true
	}
	conventional := xslices.Filter(conventionalNames, func(name string) bool { return has[git.Heads+name] })
	for _, remote := range routes.Remotes() {
		standard, ok := routes.BranchAt(targets[git.Remotes+remote+"/HEAD"])
		if !ok {
			continue
		}
		// A fork keeps the old name when the repository that it follows takes a new one.
		if upstream, _ := routes.Upstream(standard.Branch); upstream.Remote != remote {
			successor, ok := routes.BranchAt(targets[git.Remotes+upstream.Remote+"/HEAD"])
			if ok && successor != upstream && repo.FullName(ctx, routes.Ref(upstream)) == "" {
				standard = successor
			}
		}
		for _, local := range conventional { // the user may call it by another name
			if upstream, _ := routes.Upstream(local); upstream == standard && !has[git.Heads+standard.Branch] {
				return local, nil
			}
		}
		return standard.Branch, nil
	}
	if len(conventional) > 0 {
		return conventional[0], nil
	}
	return anyBranch(ctx, repo)
}

func anyBranch(ctx context.Context, repo *git.Repo) (string, error) {
	branches, err := repo.Refs(ctx, git.Heads)
	if err != nil {
		return "", err
	} else if len(branches) == 0 {
		if head, err := repo.Resolve(ctx, "HEAD"); err != nil || head == "" {
			return "", cmp.Or(err, git.ErrNoCommits)
		}
		return "", problem.NoBase.New("the repository has no branch to build on; make one with `git switch -c main`")
	}
	current := repo.MainBranch(ctx)
	if slices.ContainsFunc(branches, func(ref git.Ref) bool { return ref.Name == git.Heads+current }) {
		return current, nil
	}
	return strings.TrimPrefix(branches[len(branches)-1].Name, git.Heads), nil
}

// Choice is the base of a branch that is about to be made.
type Choice struct {
	Commit string // where a new branch starts
	Stored string // the branch to merge into, or a remote's ref where the name would mean another; "" is the default one
}

// Choose reads what a user gave as a base: nothing, a branch, or any other name for a commit.
func Choose(ctx context.Context, repo *git.Repo, given string) (Choice, error) {
	if given == "" {
		base, err := Named(ctx, repo, "")
		return Choice{Commit: base.Commit, Stored: base.Branch}, err
	}
	routes := remote.RoutesOf(repo)
	commit, err := repo.Resolve(ctx, given)
	if err != nil || commit == "" {
		if git.ValidBranch(ctx, given) { // perhaps only a remote has it
			if base, err := freshest(ctx, repo, routes, given); err != nil || base.Commit != "" {
				return Choice{base.Commit, given}, err
			}
		}
		return Choice{}, problem.UnknownBase.New("the base %.200q is no branch, tag or commit of this repository; fetch it, or leave it out for the default branch", given)
	}
	ref := repo.FullName(ctx, given)
	if branch, ok := strings.CutPrefix(ref, git.Heads); ok {
		return Choice{commit, branch}, nil
	}
	named, ok := routes.BranchAt(ref)
	if !ok {
		return Choice{Commit: commit}, nil
	}
	usual, err := Named(ctx, repo, "")
	if err == nil && usual.Source != named {
		usual, err = freshest(ctx, repo, routes, named.Branch)
	}
	if usual.Source == named {
		return Choice{commit, usual.Branch}, err
	}
	return Choice{commit, ref}, err
}
