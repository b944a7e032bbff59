package git

import (
	"cmp"
	"context"
	"slices"
	"strings"
)

// RemoteURL returns the address of a remote, as the user wrote it. Git also takes an address for a remote's name.
func (r *Repo) RemoteURL(ctx context.Context, remote string) string {
	return cmp.Or(r.Config(ctx, "remote."+remote+".url"), remote)
}

// RemoteBranch is a branch as a remote names it.
type RemoteBranch struct{ Remote, Branch string }

func (b RemoteBranch) String() string { return b.Remote + "/" + b.Branch }

// Routes is what the configuration says about where branches come from and go.
type Routes struct {
	remotes []string
	values  map[string][]string
}

// Routes reads them.
func (r *Repo) Routes(ctx context.Context) (Routes, error) {
	const keys = `^(remote\..*\.(url|fetch|push)|branch\..*\.(remote|merge|pushremote)|remote\.pushdefault|push\.default|checkout\.defaultremote)$`
	routes := Routes{values: map[string][]string{}}
	lines, err := r.list(ctx, "config", "-z", "--get-regexp", keys)
	if err != nil && !exited(err, 1) {
		return routes, err
	}
	for _, line := range lines {
		key, value, _ := strings.Cut(line, "\n")
		routes.values[key] = append(routes.values[key], value)
		if name, ok := matchGlob("remote.*.url", key); ok && !slices.Contains(routes.remotes, name) {
			routes.remotes = append(routes.remotes, name)
		}
	}
	return routes, nil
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
func (rs Routes) Upstream(branch string) (RemoteBranch, bool) {
	name, isBranch := strings.CutPrefix(rs.value("branch."+branch+".merge"), Heads)
	upstream := RemoteBranch{rs.value("branch." + branch + ".remote"), name}
	return upstream, isBranch && upstream.Remote != "" && upstream.Remote != "."
}

// Source is the branch's upstream, or for lack of one its namesake on the first remote.
func (rs Routes) Source(branch string) (RemoteBranch, bool) {
	if upstream, ok := rs.Upstream(branch); ok {
		return upstream, slices.Contains(rs.remotes, upstream.Remote)
	} else if len(rs.remotes) == 0 {
		return RemoteBranch{}, false
	}
	return RemoteBranch{rs.Remotes()[0], branch}, true
}

// Ref returns the ref that holds what is known of a remote branch.
func (rs Routes) Ref(b RemoteBranch) string {
	return cmp.Or(mapRef(rs.fetched(b.Remote), Heads+b.Branch), Remotes+b.String())
}

// BranchAt is the reverse of Ref.
func (rs Routes) BranchAt(ref string) (RemoteBranch, bool) {
	for _, remote := range rs.Remotes() {
		for _, spec := range append(rs.fetched(remote), allBranches(remote)) {
			source := mapRef([]refspec{{from: spec.to, to: spec.from}}, ref)
			if branch, ok := strings.CutPrefix(source, Heads); ok {
				return RemoteBranch{remote, branch}, true
			}
		}
	}
	return RemoteBranch{}, false
}

// fetched lists the refspecs by which a remote's branches are tracked. A bare clone has none, and those
// of a mirror are left out, since they would overwrite the local branches.
func (rs Routes) fetched(remote string) []refspec {
	return slices.DeleteFunc(refspecs(rs.values["remote."+remote+".fetch"]), func(s refspec) bool { return !strings.HasPrefix(s.to, Remotes) })
}

// tracking returns a Repo that tracks a remote branch, even in a clone that was made to track others.
func (r *Repo) tracking(routes Routes, b RemoteBranch) *Repo {
	if !slices.Contains(routes.remotes, b.Remote) || mapRef(routes.fetched(b.Remote), Heads+b.Branch) != "" {
		return r
	}
	return r.withConfig("remote."+b.Remote+".fetch", refspec{Heads + b.Branch, routes.Ref(b)}.String())
}

// refspec maps refs to others. Both sides have one * or none.
type refspec struct{ from, to string }

func (s refspec) String() string { return "+" + s.from + ":" + s.to }

func allBranches(remote string) refspec { return refspec{Heads + "*", Remotes + remote + "/*"} }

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
