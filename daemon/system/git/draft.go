package git

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"

	"agentd/daemon/system/git/scan"
)

// Draft is a commit of a checkout's uncommitted work that can be taken back, also by a later process. It can be stored.
type Draft struct {
	Ref    string `json:"ref"`
	Parent string `json:"parent"`
	Staged string `json:"staged"`          // what the index held
	Mark   string `json:"mark"`            // finds the commit in the reflog
	Merge  bool   `json:"merge,omitempty"` // it ends a merge, which is not opened again
}

// NewDraft notes how the checkout stands, and changes nothing.
func (r *Repo) NewDraft(ctx context.Context) (d Draft, err error) {
	d = Draft{Mark: "agentd " + rand.Text()[:8], Merge: r.Merging()}
	if d.Ref, err = r.HeadRef(ctx); err != nil {
		return d, err
	}
	if d.Parent, err = r.Resolve(ctx, "HEAD"); err != nil {
		return d, err
	} else if d.Parent == "" {
		return d, ErrNoCommits
	}
	d.Staged, err = r.Staged(ctx, d.Parent)
	return d, err
}

// CommitDraft commits everything that is not ignored, apart from untracked repositories.
// It returns "" if there was nothing to commit. If a hook refuses, the index is as it was.
func (r *Repo) CommitDraft(ctx context.Context, d Draft, message string) (string, error) {
	index, err := r.copyOfIndex()
	if err != nil {
		return "", err
	}
	defer index.close()
	changed, err := index.changedPaths(ctx)
	if err != nil {
		return "", err
	}
	found := r.inspect(changed)
	add := slices.Concat(found.Paths(), found.Submodules)
	for _, omitted := range found.Omitted {
		if omitted.Reason != scan.Repository {
			add = append(add, omitted.Path)
		}
	}
	if err := index.updateIndex(ctx, add, found.Absent); err != nil {
		return "", err
	}
	if !d.Merge && index.do(ctx, "diff-index", "--cached", "--quiet", "HEAD", "--") == nil {
		return "", nil
	}
	args := []string{"commit", "--quiet", "--file=-"}
	if r.Placed() {
		if message, err = index.vetInPlace(ctx, r, d, message); err != nil {
			return "", err
		}
		args = append(args, "--allow-empty") // to say that nothing is left, git would run git status in each submodule
	}
	committer := index.asUser(ctx).withEnv("GIT_REFLOG_ACTION="+d.Mark).WithConfig("core.logAllRefUpdates", "true")
	if _, err := committer.Feed(ctx, strings.NewReader(message), args...); err != nil {
		return "", err
	}
	if err := index.adopt(); err != nil {
		return "", err
	}
	if r.Placed() {
		_ = r.hookInPlace(ctx, hookCall{event: "post-commit"}) // as for git, its failure changes nothing
	}
	return r.draftCommit(ctx, d)
}

// draftCommit returns the draft's commit, or "" if none was made.
func (r *Repo) draftCommit(ctx context.Context, d Draft) (string, error) {
	return r.line(ctx, "log", "--walk-reflogs", "--max-count=1", "--fixed-strings", "--grep-reflog="+d.Mark, "--format=%H", "HEAD", "--")
}

// TakeBack makes a draft's work uncommitted again, staged as it was. It returns the commit if that has to stay:
// because it ended a merge, or something has been built on it, or another branch has it.
func (r *Repo) TakeBack(ctx context.Context, d Draft) (stays string, err error) {
	commit, err := r.draftCommit(ctx, d)
	if err == nil && commit == "" && r.Placed() {
		err = r.unstage(ctx, d) // a crash may have come while its hooks ran
	}
	if err != nil || commit == "" {
		return "", err
	}
	holders, err := r.Run(ctx, "for-each-ref", "--format=%(refname)", "--contains", commit, Heads, Remotes)
	if err != nil {
		return commit, err
	}
	back := Move{Ref: d.Ref, Head: Span{commit, d.Parent}, Index: Span{commit, d.Staged}, Reason: "agentd: take back the commit"}
	switch err := r.requireAt(ctx, back); {
	case errors.Is(err, ErrMoved) && holders == "":
		return "", nil // it was taken back already
	case errors.Is(err, ErrMoved):
		return commit, nil
	case err != nil:
		return commit, err
	}
	if d.Merge || slices.ContainsFunc(strings.Fields(holders), func(ref string) bool { return ref != d.Ref }) {
		return commit, r.restage(ctx, Span{d.Staged, commit}) // a crash may have come before the index knew of it
	}
	if err := r.restage(ctx, back.Index); err != nil {
		return commit, err
	}
	if err := r.MoveRef(ctx, back.Ref, commit, d.Parent, back.Reason); err != nil {
		return commit, err
	}
	return "", nil
}

// restage changes the entries of the index that nobody else has.
func (r *Repo) restage(ctx context.Context, span Span) error {
	index, err := r.sortIndex(ctx, span, nil)
	if err == nil {
		span, err = index.narrow(ctx, r)
	}
	if err != nil {
		return err
	}
	return r.writeIndex(ctx, span)
}
