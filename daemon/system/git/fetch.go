package git

import (
	"context"
	"errors"
	"slices"
	"strings"
)

// Fetch brings a remote's branches up to date, and changes no local one. Whatever the clone was made to
// track, it also gets the expected branch, and those of the others that exist. If the expected one
// is gone, it finds out what the remote's default branch is called now.
func (r *Repo) Fetch(ctx context.Context, routes Routes, expected RemoteBranch, others ...string) error {
	remote := expected.Remote
	specs := routes.fetched(remote)
	if len(specs) == 0 {
		specs = []refspec{allBranches(remote)}
	}
	for _, branch := range others {
		if mapRef(specs, Heads+branch) == "" { // with a *, it is no error if there is none
			specs = append(specs, refspec{Heads + branch + "*", Remotes + remote + "/" + branch + "*"})
		}
	}
	if expected.Branch != "" {
		specs = append(specs, refspec{Heads + expected.Branch, routes.Ref(expected)})
	}
	err := r.fetch(ctx, routes, remote, specs)
	if refusal, ok := errors.AsType[*Error](err); ok && strings.Contains(refusal.Output, "couldn't find remote ref") {
		return r.fetchAfterRename(ctx, routes, remote, specs)
	}
	return err
}

func (r *Repo) fetch(ctx context.Context, routes Routes, remote string, specs []refspec) error {
	args := []string{"fetch", "--quiet", "--no-tags", "--no-prune", "--no-recurse-submodules", "--no-write-fetch-head", "--refmap=", "--", remote}
	for _, spec := range specs {
		args = append(args, spec.String())
	}
	for _, value := range routes.values["remote."+remote+".fetch"] {
		if strings.HasPrefix(value, "^") { // branches that the user does not want
			args = append(args, value)
		}
	}
	return r.do(ctx, args...)
}

// fetchAfterRename fetches those of the refspecs that the remote still has, and its default branch.
func (r *Repo) fetchAfterRename(ctx context.Context, routes Routes, remote string, specs []refspec) error {
	offered, standard, err := r.offer(ctx, remote)
	if err != nil {
		return err
	}
	var present []refspec
	var gone []string
	for _, spec := range specs {
		if offered[spec.from] || strings.Contains(spec.from, "*") {
			present = append(present, spec)
		} else if strings.HasPrefix(spec.from, Heads) {
			gone = append(gone, spec.to)
		}
	}
	if standard == "" { // it is empty, or its HEAD names nothing
		return r.fetch(ctx, routes, remote, append(present, allBranches(remote)))
	}
	successor := routes.Ref(RemoteBranch{remote, standard})
	if err := r.fetch(ctx, routes, remote, append(present, refspec{Heads + standard, successor})); err != nil {
		return err
	}
	head := Remotes + remote + "/HEAD"
	if old := r.FullName(ctx, head); old == "" || slices.Contains(gone, old) { // otherwise it is the user's choice
		if err := r.do(ctx, "symbolic-ref", head, successor); err != nil {
			return err
		}
	}
	// What was renamed or merged would otherwise pass for a branch that nobody adds to.
	stale := map[string]string{}
	for _, ref := range gone {
		if kept, _ := r.Contains(ctx, successor, ref); kept { // it fails for one that is not there
			stale[ref] = ""
		}
	}
	return r.SetRefs(ctx, stale)
}

// offer asks a remote for the refs of its branches, and the name of its default one.
func (r *Repo) offer(ctx context.Context, remote string) (refs map[string]bool, standard string, err error) {
	out, err := r.run(ctx, "ls-remote", "--symref", "--", remote, "HEAD", Heads+"*")
	refs = map[string]bool{}
	for line := range strings.Lines(out) {
		value, name, _ := strings.Cut(chomp(line), "\t")
		if branch, ok := strings.CutPrefix(value, "ref: "+Heads); ok && name == "HEAD" {
			standard = branch
		}
		refs[name] = true
	}
	return refs, standard, err
}
