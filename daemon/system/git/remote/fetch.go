package remote

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"agentd/daemon/system/git"
)

// Fetch brings a remote's branches up to date, and changes no local one. Whatever the clone was made to
// track, it also gets the expected branch, and those of the others that exist. If the expected one
// is gone, it finds out what the remote's default branch is called now.
func (rs Routes) Fetch(ctx context.Context, expected Branch, others ...string) error {
	remote := expected.Remote
	specs := rs.fetched(remote)
	if len(specs) == 0 {
		specs = []refspec{allBranches(remote)}
	}
	for _, branch := range others {
		if mapRef(specs, git.Heads+branch) == "" { // with a *, it is no error if there is none
			specs = append(specs, refspec{git.Heads + branch + "*", git.Remotes + remote + "/" + branch + "*"})
		}
	}
	if expected.Branch != "" {
		specs = append(specs, refspec{git.Heads + expected.Branch, rs.Ref(expected)})
	}
	err := rs.fetch(ctx, remote, specs)
	if refusal, ok := errors.AsType[*git.Error](err); ok && strings.Contains(refusal.Output, "couldn't find remote ref") {
		return rs.fetchAfterRename(ctx, remote, specs)
	}
	return err
}

// FetchBranch brings one branch of a remote up to date, and returns its commit.
func (rs Routes) FetchBranch(ctx context.Context, b Branch) (string, error) {
	return rs.fetchBranch(ctx, b.Remote, b)
}

// FetchPushed is FetchBranch from where the remote's pushes go, which may be another repository.
func (rs Routes) FetchPushed(ctx context.Context, b Branch) (string, error) {
	return rs.fetchBranch(ctx, cmp.Or(rs.value("remote."+b.Remote+".pushurl"), b.Remote), b)
}

func (rs Routes) fetchBranch(ctx context.Context, from string, b Branch) (string, error) {
	if err := rs.fetch(ctx, from, []refspec{{git.Heads + b.Branch, rs.Ref(b)}}); err != nil {
		return "", err
	}
	return rs.repo.Resolve(ctx, rs.Ref(b))
}

// FetchCommit gets a commit by its id, such as the head of a branch that has been deleted since.
func (rs Routes) FetchCommit(ctx context.Context, remote, commit string) error {
	return rs.fetch(ctx, remote, []refspec{{from: commit}})
}

func (rs Routes) fetch(ctx context.Context, remote string, specs []refspec) error {
	args := []string{"fetch", "--quiet", "--no-tags", "--no-prune", "--no-recurse-submodules", "--no-write-fetch-head", "--refmap=", "--", remote}
	for _, spec := range specs {
		args = append(args, spec.String())
	}
	for _, value := range rs.values["remote."+remote+".fetch"] {
		if strings.HasPrefix(value, "^") { // branches that the user does not want
			args = append(args, value)
		}
	}
	_, err := rs.repo.Run(ctx, args...)
	return err
}

// fetchAfterRename fetches those of the refspecs that the remote still has, and its default branch.
func (rs Routes) fetchAfterRename(ctx context.Context, remote string, specs []refspec) error {
	offered, standard, err := rs.offer(ctx, remote)
	if err != nil {
		return err
	}
	var present []refspec
	var gone []string
	for _, spec := range specs {
		if offered[spec.from] || strings.Contains(spec.from, "*") {
			present = append(present, spec)
		} else if strings.HasPrefix(spec.from, git.Heads) {
			gone = append(gone, spec.to)
		}
	}
	if standard == "" { // it is empty, or its HEAD names nothing
		return rs.fetch(ctx, remote, append(present, allBranches(remote)))
	}
	successor := rs.Ref(Branch{remote, standard})
	if err := rs.fetch(ctx, remote, append(present, refspec{git.Heads + standard, successor})); err != nil {
		return err
	}
	head := git.Remotes + remote + "/HEAD"
	if old := rs.repo.FullName(ctx, head); old == "" || slices.Contains(gone, old) { // otherwise it is the user's choice
		if _, err := rs.repo.Run(ctx, "symbolic-ref", head, successor); err != nil {
			return err
		}
	}
	// What was renamed or merged would otherwise pass for a branch that nobody adds to.
	stale := map[string]string{}
	for _, ref := range gone {
		if kept, _ := rs.repo.Contains(ctx, successor, ref); kept { // it fails for one that is not there
			stale[ref] = ""
		}
	}
	return rs.repo.SetRefs(ctx, stale)
}

// offer asks a remote for the refs of its branches, and the name of its default one.
func (rs Routes) offer(ctx context.Context, remote string) (refs map[string]bool, standard string, err error) {
	out, err := rs.repo.Run(ctx, "ls-remote", "--symref", "--", remote, "HEAD", git.Heads+"*")
	refs = map[string]bool{}
	for line := range strings.Lines(out) {
		value, name, _ := strings.Cut(strings.TrimSpace(line), "\t")
		if branch, ok := strings.CutPrefix(value, "ref: "+git.Heads); ok && name == "HEAD" {
			standard = branch
		}
		refs[name] = true
	}
	return refs, standard, err
}
