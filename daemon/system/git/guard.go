package git

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"agentd/daemon/system/git/gitconfig"
	"agentd/daemon/system/git/scan"
	"agentd/daemon/wire/problem"
	"agentd/daemon/wire/quote"
	"agentd/xslices"
)

// The methods here refuse a step whose result would differ from that of the user's own git, because a
// program is withheld or a commit cannot hold the work. They change nothing. Call them before the step.

// CanCommit refuses to commit the checkout's work if some of it would be left out, or if a filter, a hook or the signer would be.
func (r *Repo) CanCommit(ctx context.Context) error {
	changed, err := r.changedPaths(ctx)
	if err != nil {
		return err
	}
	if err := r.requireAllCarried(ctx, changed); err != nil {
		return err
	}
	if len(changed) == 0 && !r.Merging() && !r.HasStaged(ctx) {
		return nil
	}
	return cmp.Or(r.requireFilters(ctx, "", changed), r.requireHooks(ctx, "pre-commit", "prepare-commit-msg", "commit-msg"), r.requireSigner(ctx, "commit.gpgSign"))
}

// CanMerge refuses to merge, squash or rebase two commits without the signer, or without the driver of a file that both changed.
func (r *Repo) CanMerge(ctx context.Context, a, b string) error {
	drivers := r.withheld(gitconfig.MergeDriver)
	if err := r.requireSigner(ctx, "commit.gpgSign"); err != nil || len(drivers) == 0 {
		return err
	}
	shared, err := r.MergeBase(ctx, a, b)
	if err != nil || shared == "" {
		return err
	}
	ours, err := r.ChangedPaths(ctx, shared, a)
	if err != nil {
		return err
	}
	theirs, err := r.ChangedPaths(ctx, shared, b)
	if err != nil {
		return err
	}
	alsoOurs := scan.SetOf(ours)
	both := slices.DeleteFunc(theirs, func(path string) bool { return !alsoOurs[path] })
	name, paths, err := r.pathsUsing(ctx, "", both, "merge", namesOf(drivers))
	if len(paths) > 0 {
		return r.refuse("the merge driver %s is needed for %s", name, quote.Some(paths, 5))
	}
	return err
}

// CanWrite refuses to check a commit out if a file that this would write needs a filter that is withheld.
func (r *Repo) CanWrite(ctx context.Context, commit string) error {
	if len(r.withheldFilters()) == 0 {
		return nil
	}
	written, err := r.List(ctx, "diff-index", "-z", "--cached", "--name-only", "--no-renames", "--diff-filter=a", commit, "--")
	if err != nil {
		return err
	}
	return r.requireFilters(ctx, commit, written)
}

// CanPush refuses to push HEAD without its hook, its signer, the program that reaches the remote, or its Git LFS objects.
func (r *Repo) CanPush(ctx context.Context) error {
	if programs := r.withheld(gitconfig.Transport); len(programs) > 0 {
		return r.refuse("a push needs the setting %s", programs[0].Key)
	}
	if err := cmp.Or(r.requireHooks(ctx, "pre-push"), r.requireSigner(ctx, "push.gpgSign")); err != nil || r.trusted {
		return err
	}
	large, err := r.lfsFiles(ctx)
	if len(large) > 0 {
		return r.refuse("Git LFS has to send the content of %s", quote.Some(large, 5))
	}
	return err
}

// lfsFiles lists the tracked files whose commits hold only a pointer.
func (r *Repo) lfsFiles(ctx context.Context) ([]string, error) {
	if !slices.ContainsFunc(r.programs, func(p gitconfig.Program) bool { return strings.HasPrefix(p.Key, "filter.lfs.") }) {
		return nil, nil
	}
	return r.List(ctx, "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", ":(attr:filter=lfs)")
}

// HasStaged reports whether the index differs from HEAD.
func (r *Repo) HasStaged(ctx context.Context) bool {
	return r.do(ctx, "diff-index", "--cached", "--quiet", "HEAD", "--") != nil
}

func (r *Repo) requireHooks(ctx context.Context, events ...string) error {
	for _, event := range events {
		if skips, err := r.skipsHook(ctx, event); err != nil {
			return err
		} else if skips {
			return r.refuse("git would run a %s hook first", event)
		}
	}
	return nil
}

func (r *Repo) requireSigner(ctx context.Context, wantedBy string) error {
	signers := r.withheld(gitconfig.Signer)
	if len(signers) == 0 {
		return nil
	}
	if wanted, _ := r.line(ctx, "config", "--type=bool-or-str", wantedBy); wanted == "" || wanted == "false" {
		return nil
	}
	return r.refuse("%s asks for a signature, made with the setting %s", wantedBy, signers[0].Key)
}

func (r *Repo) withheldFilters() []string {
	names := namesOf(r.withheld(gitconfig.Filter))
	if len(r.withheld(gitconfig.Transport)) > 0 { // Git LFS is then told to fetch nothing, and leaves pointers
		names = append(names, "lfs")
	}
	return names
}

func (r *Repo) requireFilters(ctx context.Context, commit string, paths []string) error {
	name, paths, err := r.pathsUsing(ctx, commit, paths, "filter", r.withheldFilters())
	if len(paths) > 0 {
		return r.refuse("the filter %s is needed for %s", name, quote.Some(paths, 5))
	}
	return err
}

// pathsUsing finds the first of values that some of the paths have for an attribute, and those paths.
// The attributes are those of a commit, or without one those of the checkout.
func (r *Repo) pathsUsing(ctx context.Context, commit string, paths []string, attribute string, values []string) (value string, using []string, err error) {
	if len(paths) == 0 || len(values) == 0 {
		return "", nil, nil
	}
	args := []string{"check-attr", "-z", "--stdin"}
	if commit != "" { // through an index, since --source needs git 2.40
		index, err := r.emptyIndex()
		if err != nil {
			return "", nil, err
		}
		defer index.close()
		r = index.Repo
		if err := r.do(ctx, "read-tree", commit); err != nil {
			return "", nil, err
		}
		args = append(args, "--cached")
	}
	out, err := r.Feed(ctx, PathList(paths), append(args, attribute)...)
	if err != nil {
		return "", nil, err
	}
	for answer := range slices.Chunk(Fields(out), 3) {
		if path, has := answer[0], answer[2]; slices.Contains(values, has) && cmp.Or(value, has) == has {
			value, using = has, append(using, path)
		}
	}
	return value, using, nil
}

func namesOf(programs []gitconfig.Program) (names []string) {
	for _, p := range programs {
		name, _ := p.Name()
		names = append(names, name)
	}
	return names
}

func (r *Repo) refuse(format string, args ...any) error {
	if r.trusted {
		return problem.WorktreeConfig.New("%s, but %s", fmt.Sprintf(format, args...), r.whyWithheld())
	}
	return problem.Untrusted.New("%s, but %s", fmt.Sprintf(format, args...), r.whyWithheld())
}

func (r *Repo) whyWithheld() string {
	if r.trusted && r.Placed() && r.placed.run == nil {
		return "nothing of this worktree's may run outside its place"
	}
	if r.trusted {
		return "it is set in " + filepath.Join(r.GitDir, "config.worktree") + ", which an agent can write; move it to the repository's configuration"
	}
	return "the project is not trusted; if you trust the repository, run `agentd project trust` in it"
}

// withheld lists the programs of one role that git would run and agentd will not.
func (r *Repo) withheld(wanted gitconfig.Role) []gitconfig.Program {
	return xslices.Filter(r.programs, func(p gitconfig.Program) bool { return p.Withheld && p.Role() == wanted })
}
