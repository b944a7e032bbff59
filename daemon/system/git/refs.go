package git

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agentd/daemon/system/git/scan"
)

// Where branches are among the refs.
const (
	Heads   = "refs/heads/"
	Remotes = "refs/remotes/"
)

// Resolve returns the id of the commit that rev names, or "" if it names none. Whether HEAD's commit can be read is left to whatever reads it.
func (r *Repo) Resolve(ctx context.Context, rev string) (string, error) {
	if strings.ContainsRune(rev, 0) {
		return "", nil
	}
	if ref, commit, ok := r.plainHead(); ok && (rev == "HEAD" || rev == ref) {
		return commit, nil
	}
	id, err := r.line(ctx, "rev-parse", "--quiet", "--verify", "--end-of-options", rev+"^{commit}")
	if Exited(err, 1) {
		return "", nil
	}
	return id, err
}

// FullName returns the ref that rev is short for, or "" if it is not a ref.
func (r *Repo) FullName(ctx context.Context, rev string) string {
	name, _ := r.line(ctx, "rev-parse", "--quiet", "--verify", "--symbolic-full-name", "--end-of-options", rev)
	return name
}

// hasState reports whether git keeps a state of that name for the checkout. Most are files, but a
// repository in the reftable format has those that name a commit among its refs.
func (r *Repo) hasState(ctx context.Context, name string) bool {
	if strings.HasSuffix(name, "_HEAD") && scan.Exists(filepath.Join(r.CommonDir, "reftable")) {
		commit, _ := r.Resolve(ctx, name) // a repository that cannot be read fails the next command too
		return commit != ""
	}
	return scan.Exists(filepath.Join(r.GitDir, name))
}

// Ref is a name for a commit.
type Ref struct {
	Name     string // in full
	Commit   string
	Upstream string // the ref that a branch follows
	Target   string // the ref that a symbolic one points to
	Time     time.Time
}

// Refs lists the refs below the prefixes, most recently committed first.
func (r *Repo) Refs(ctx context.Context, prefixes ...string) ([]Ref, error) {
	const format = "--format=%(refname)%00%(objectname)%00%(upstream)%00%(symref)%00%(committerdate:iso-strict)"
	out, err := r.Run(ctx, append([]string{"for-each-ref", "--sort=-committerdate", format, "--"}, prefixes...)...)
	if err != nil {
		return nil, err
	}
	var refs []Ref
	for line := range strings.Lines(out) {
		f := strings.Split(chomp(line), "\x00")
		when, _ := time.Parse(time.RFC3339, f[4]) // zero for a ref that names no commit
		refs = append(refs, Ref{Name: f[0], Commit: f[1], Upstream: f[2], Target: f[3], Time: when})
	}
	return refs, nil
}

// SetRefs points each ref at its commit, whatever it pointed at before. An empty commit deletes the ref.
func (r *Repo) SetRefs(ctx context.Context, commits map[string]string) error {
	var script strings.Builder
	for ref, commit := range commits {
		if commit == "" {
			fmt.Fprintln(&script, "delete", ref)
		} else {
			fmt.Fprintln(&script, "update", ref, commit)
		}
	}
	_, err := r.Feed(ctx, strings.NewReader(script.String()), "update-ref", "--no-deref", "--stdin")
	return err
}

// MoveRef points ref at a commit, unless someone has moved it away from old.
func (r *Repo) MoveRef(ctx context.Context, ref, old, commit, reason string) error {
	return r.do(ctx, "update-ref", "-m", reason, ref, commit, old)
}

// DeleteRefs deletes every ref below prefix.
func (r *Repo) DeleteRefs(ctx context.Context, prefix string) error {
	refs, err := r.Refs(ctx, prefix)
	if err != nil {
		return err
	}
	gone := map[string]string{}
	for _, ref := range refs {
		gone[ref.Name] = ""
	}
	return r.SetRefs(ctx, gone)
}

// CreateBranch makes a branch at start, which follows no other.
func (r *Repo) CreateBranch(ctx context.Context, name, start string) error {
	return r.do(ctx, "branch", "--no-track", "--", name, start)
}

// DeleteBranch deletes a branch, merged or not.
func (r *Repo) DeleteBranch(ctx context.Context, name string) error {
	return r.do(ctx, "branch", "-D", "--", name)
}

// Contains reports whether commit is part of the history of tip.
func (r *Repo) Contains(ctx context.Context, tip, commit string) (bool, error) {
	err := r.do(ctx, "merge-base", "--is-ancestor", commit, tip)
	if Exited(err, 1) {
		return false, nil
	}
	return err == nil, err
}

// MergeBase returns the last commit that a and b share, or "" if they share none.
func (r *Repo) MergeBase(ctx context.Context, a, b string) (string, error) {
	shared, err := r.MergeBases(ctx, a, b)
	if len(shared) == 0 {
		return "", err
	}
	return shared[0], err
}

// MergeBases lists the best common ancestors of two commits.
func (r *Repo) MergeBases(ctx context.Context, a, b string) ([]string, error) {
	a, b = min(a, b), max(a, b)
	return Recall(r, "merge-base", a, b, func() ([]string, error) {
		out, err := r.Run(ctx, "merge-base", "--all", a, b)
		if Exited(err, 1) {
			return nil, nil
		}
		return strings.Fields(out), err
	})
}

// Divergence counts the commits that only tip has, and those that only base has.
func (r *Repo) Divergence(ctx context.Context, tip, base string) (ahead, behind int, err error) {
	out, err := r.line(ctx, "rev-list", "--count", "--left-right", tip+"..."+base, "--")
	if err == nil {
		_, err = fmt.Sscan(out, &ahead, &behind)
	}
	return ahead, behind, err
}

// Commits lists the commits that one of tips has and none of others has. A name that git has collected counts for nothing.
func (r *Repo) Commits(ctx context.Context, tips []string, others ...string) ([]string, error) {
	if len(tips) == 0 {
		return nil, nil
	}
	out, err := r.Run(ctx, slices.Concat([]string{"rev-list", "--ignore-missing"}, tips, []string{"--not"}, others, []string{"--"})...)
	return strings.Fields(out), err
}
