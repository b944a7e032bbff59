// Package remote knows where a repository's branches come from and go, and fetches and pushes them.
package remote

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"agentd/daemon/system/git"
)

// Branch is a branch as a remote names it.
type Branch struct{ Remote, Branch string }

func (b Branch) String() string { return b.Remote + "/" + b.Branch }

// Routes is what the configuration says about where branches come from and go.
type Routes struct {
	repo    *git.Repo
	remotes []string
	values  map[string][]string
}

// RoutesOf returns a repository's, as they were when it was opened.
func RoutesOf(r *git.Repo) Routes {
	routes := Routes{repo: r, values: map[string][]string{}}
	for key, value := range r.Settings {
		routes.values[key] = append(routes.values[key], value)
		if name, ok := matchGlob("remote.*.url", key); ok && !slices.Contains(routes.remotes, name) {
			routes.remotes = append(routes.remotes, name)
		}
	}
	return routes
}

func (rs Routes) value(key string) string {
	if values := rs.values[key]; len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

// Remotes lists the remotes. The one that counts when several have a branch comes first.
func (rs Routes) Remotes() []string {
	names := slices.Clone(rs.remotes)
	for _, preferred := range []string{"origin", rs.value("checkout.defaultremote")} {
		if i := slices.Index(names, preferred); i > 0 {
			names = slices.Insert(slices.Delete(names, i, i+1), 0, preferred)
		}
	}
	return names
}

// Upstream returns the remote branch that a local one follows, if it follows one.
func (rs Routes) Upstream(branch string) (Branch, bool) {
	name, isBranch := strings.CutPrefix(rs.value("branch."+branch+".merge"), git.Heads)
	upstream := Branch{rs.value("branch." + branch + ".remote"), name}
	return upstream, isBranch && upstream.Remote != "" && upstream.Remote != "."
}

// Source is the branch's upstream, or for lack of one its namesake on the first remote.
func (rs Routes) Source(branch string) (Branch, bool) {
	if upstream, ok := rs.Upstream(branch); ok {
		return upstream, slices.Contains(rs.remotes, upstream.Remote)
	} else if len(rs.remotes) == 0 {
		return Branch{}, false
	}
	return Branch{rs.Remotes()[0], branch}, true
}

// Ref returns the ref that holds what is known of a remote branch.
func (rs Routes) Ref(b Branch) string {
	return cmp.Or(mapRef(rs.fetched(b.Remote), git.Heads+b.Branch), git.Remotes+b.String())
}

// BranchAt is the reverse of Ref.
func (rs Routes) BranchAt(ref string) (Branch, bool) {
	for _, remote := range rs.Remotes() {
		for _, spec := range append(rs.fetched(remote), allBranches(remote)) {
			source := mapRef([]refspec{{from: spec.to, to: spec.from}}, ref)
			if branch, ok := strings.CutPrefix(source, git.Heads); ok {
				return Branch{remote, branch}, true
			}
		}
	}
	return Branch{}, false
}

// fetched lists the refspecs by which a remote's branches are tracked. A bare clone has none, and those
// of a mirror are left out, since they would overwrite the local branches.
func (rs Routes) fetched(remote string) []refspec {
	return slices.DeleteFunc(refspecs(rs.values["remote."+remote+".fetch"]), func(s refspec) bool { return !strings.HasPrefix(s.to, git.Remotes) })
}

// tracking returns a Repo that tracks a remote branch, even in a clone that was made to track others.
func (rs Routes) tracking(b Branch) *git.Repo {
	if !slices.Contains(rs.remotes, b.Remote) || mapRef(rs.fetched(b.Remote), git.Heads+b.Branch) != "" {
		return rs.repo
	}
	return rs.repo.WithConfig("remote."+b.Remote+".fetch", refspec{git.Heads + b.Branch, rs.Ref(b)}.String())
}

// Track makes a branch that starts at a remote's, given as its ref, and follows it.
func Track(ctx context.Context, r *git.Repo, name, ref string) error {
	routes := RoutesOf(r)
	upstream, _ := routes.BranchAt(ref) // if no remote has it, git says so
	_, err := routes.tracking(upstream).Run(ctx, "branch", "--track", "--", name, ref)
	return err
}

// refspec maps refs to others. Both sides have one * or none.
type refspec struct{ from, to string }

func (s refspec) String() string { return "+" + s.from + ":" + s.to }

func allBranches(remote string) refspec { return refspec{git.Heads + "*", git.Remotes + remote + "/*"} }

func refspecs(values []string) (specs []refspec) {
	for _, value := range values {
		if from, to, ok := strings.Cut(strings.TrimPrefix(value, "+"), ":"); ok && from != "" {
			specs = append(specs, refspec{from, to})
		}
	}
	return specs
}

// mapRef returns what the first refspec that matches makes of a ref, or "".
func mapRef(specs []refspec, ref string) string {
	for _, spec := range specs {
		if middle, ok := matchGlob(spec.from, ref); ok {
			return strings.Replace(spec.to, "*", middle, 1)
		}
	}
	return ""
}

// matchGlob returns what the pattern's * stands for.
func matchGlob(pattern, name string) (middle string, ok bool) {
	prefix, suffix, wild := strings.Cut(pattern, "*")
	if !wild {
		return "", pattern == name
	}
	middle, starts := strings.CutPrefix(name, prefix)
	middle, ends := strings.CutSuffix(middle, suffix)
	return middle, starts && ends
}
