package workspace

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"agentd/daemon/system/git"
	"agentd/daemon/wire/problem"
)

var conventionalNames = []string{"main", "master"}

// Base is the branch that work is compared with and merged into.
type Base struct {
	Branch string
	Commit string           // the local branch's, or the remote one's if that is simply ahead
	Source git.RemoteBranch // what it is fetched from; zero if there is no remote
	Caveat string           // what Commit lacks of the remote's work, and why; usually empty

	diverged string // the remote's commit, if Commit lacks some of its work
	unshared bool   // a side branch that the remote is not known to have
}

// Base returns the base of a checkout.
func (c Checkout) Base(ctx context.Context) (Base, error) {
	base, err := baseNamed(ctx, c.repo, c.row.Base)
	return base, Explain(err)
}

// baseNamed falls back on the default branch, also if the named one was deleted.
func baseNamed(ctx context.Context, repo *git.Repo, name string) (Base, error) {
	routes, err := repo.Routes(ctx)
	if err != nil {
		return Base{}, err
	}
	if name != "" {
		if base, err := freshest(ctx, repo, routes, name); err != nil || base.Commit != "" {
			return base, err
		}
	}
	if name, err = defaultBranchBy(ctx, repo, routes); err != nil {
		return Base{}, err
	}
	return freshest(ctx, repo, routes, name)
}

// freshest takes a branch's name, or the full ref of a remote one. If there is no such branch, the commit is "".
func freshest(ctx context.Context, repo *git.Repo, routes git.Routes, name string) (Base, error) {
	base := Base{Branch: name}
	if pinned, ok := routes.BranchAt(name); ok {
		base.Branch, base.Source = pinned.Branch, pinned
	} else if source, ok := routes.Source(name); ok {
		base.Source = source
	}
	wanted := []string{git.Heads + base.Branch, routes.Ref(base.Source)}
	for _, remote := range routes.Remotes() {
		wanted = append(wanted, routes.Ref(git.RemoteBranch{Remote: remote, Branch: base.Branch}))
	}
	head := git.Remotes + base.Source.Remote + "/HEAD"
	commits, err := commitsOf(ctx, repo, append(wanted, head)...)
	if err != nil {
		return base, err
	}
	local, remote := commits[wanted[0]], commits[wanted[1]]
	base.Commit = local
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

// remoteBranch returns the ref of a remote's branch of that name, or "".
func remoteBranch(ctx context.Context, repo *git.Repo, branch string) (string, error) {
	routes, err := repo.Routes(ctx)
	if err != nil {
		return "", err
	}
	for _, remote := range routes.Remotes() {
		ref := routes.Ref(git.RemoteBranch{Remote: remote, Branch: branch})
		if commit, err := repo.Resolve(ctx, ref); err != nil || commit != "" {
			return ref, err
		}
	}
	return "", nil
}

func commitsOf(ctx context.Context, repo *git.Repo, names ...string) (map[string]string, error) {
	refs, err := repo.Refs(ctx, names...)
	commits := map[string]string{}
	for _, ref := range refs {
		commits[ref.Name] = ref.Commit
	}
	return commits, err
}

// DefaultBranch returns the branch that a project's new branches start from.
func (s *Service) DefaultBranch(ctx context.Context, projectID string) (string, error) {
	repo, err := s.Repo(ctx, projectID)
	if err != nil {
		return "", err
	}
	branch, err := defaultBranch(ctx, repo)
	return branch, Explain(err)
}

func defaultBranch(ctx context.Context, repo *git.Repo) (string, error) {
	routes, err := repo.Routes(ctx)
	if err != nil {
		return "", err
	}
	return defaultBranchBy(ctx, repo, routes)
}

// defaultBranchBy is the remote's, else a conventional one, else what the main checkout is on.
func defaultBranchBy(ctx context.Context, repo *git.Repo, routes git.Routes) (string, error) {
	refs, err := repo.Refs(ctx, git.Remotes+"**/HEAD", git.Heads+"main", git.Heads+"master")
	if err != nil {
		return "", err
	}
	targets, has := map[string]string{}, map[string]bool{}
	for _, ref := range refs {
		targets[ref.Name], has[ref.Name] = ref.Target, true
	}
	conventional := slices.DeleteFunc(slices.Clone(conventionalNames), func(name string) bool { return !has[git.Heads+name] })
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
	for _, ref := range branches {
		if ref.Name == git.Heads+current {
			return current, nil
		}
	}
	return strings.TrimPrefix(branches[len(branches)-1].Name, git.Heads), nil
}

type chosenBase struct {
	commit string // where a new branch starts
	stored string // the branch to merge into, or a remote's ref where the name would mean another; "" is the default one
}

// chooseBase reads what a user gave as a base: nothing, a branch, or any other name for a commit.
func chooseBase(ctx context.Context, repo *git.Repo, given string) (chosenBase, error) {
	if given == "" {
		base, err := baseNamed(ctx, repo, "")
		return chosenBase{commit: base.Commit, stored: base.Branch}, err
	}
	routes, err := repo.Routes(ctx)
	if err != nil {
		return chosenBase{}, err
	}
	commit, err := repo.Resolve(ctx, given)
	if err != nil || commit == "" {
		if git.ValidBranch(ctx, given) { // perhaps only a remote has it
			if base, err := freshest(ctx, repo, routes, given); err != nil || base.Commit != "" {
				return chosenBase{base.Commit, given}, err
			}
		}
		return chosenBase{}, problem.UnknownBase.New("the base %.200q is no branch, tag or commit of this repository; fetch it, or leave it out for the default branch", given)
	}
	ref := repo.FullName(ctx, given)
	if branch, ok := strings.CutPrefix(ref, git.Heads); ok {
		return chosenBase{commit, branch}, nil
	}
	named, ok := routes.BranchAt(ref)
	if !ok {
		return chosenBase{commit: commit}, nil
	}
	usual, err := baseNamed(ctx, repo, "")
	if err == nil && usual.Source != named {
		usual, err = freshest(ctx, repo, routes, named.Branch)
	}
	if usual.Source == named {
		return chosenBase{commit, usual.Branch}, err
	}
	return chosenBase{commit, ref}, err
}
