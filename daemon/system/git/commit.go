package git

import (
	"context"
	"strings"
)

// asDaemon is for commits that only agentd's own refs reach.
func (r *Repo) asDaemon() *Repo {
	return r.withEnv("GIT_AUTHOR_NAME=agentd", "GIT_AUTHOR_EMAIL=agentd@localhost", "GIT_COMMITTER_NAME=agentd", "GIT_COMMITTER_EMAIL=agentd@localhost")
}

// asUser is for commits that join a branch. Where git has no name for the user, agentd gives its own.
func (r *Repo) asUser(ctx context.Context) *Repo {
	if r.do(ctx, "var", "GIT_COMMITTER_IDENT") != nil {
		return r.asDaemon()
	}
	return r
}

// SaveTree makes a commit for one of agentd's own refs, and moves no ref.
func (r *Repo) SaveTree(ctx context.Context, tree, message string, parents ...string) (string, error) {
	return r.asDaemon().writeCommit(ctx, "--no-gpg-sign", tree, message, parents)
}

// NewCommit makes a commit in the user's name, signed if git commit would sign it, and moves no ref.
func (r *Repo) NewCommit(ctx context.Context, tree, message string, parents ...string) (string, error) {
	signing := r.signing(ctx)
	commit, err := r.writeCommit(ctx, signing, tree, message, parents)
	if err != nil {
		if user := r.asUser(ctx); user != r {
			return user.writeCommit(ctx, signing, tree, message, parents)
		}
	}
	return commit, err
}

func (r *Repo) signing(ctx context.Context) string {
	if r.enabled(ctx, "commit.gpgsign") {
		return "--gpg-sign"
	}
	return "--no-gpg-sign"
}

func (r *Repo) writeCommit(ctx context.Context, signing, tree, message string, parents []string) (string, error) {
	args := []string{"commit-tree", signing, tree}
	for _, parent := range parents {
		args = append(args, "-p", parent)
	}
	id, err := r.Feed(ctx, strings.NewReader(strings.TrimSpace(message)+"\n"), args...)
	return chomp(id), err
}

// Tree returns the id of a commit's tree.
func (r *Repo) Tree(ctx context.Context, commit string) (string, error) {
	return r.line(ctx, "rev-parse", "--verify", commit+"^{tree}")
}

// Subjects returns the first line of each commit that tip has and base has not, oldest first.
func (r *Repo) Subjects(ctx context.Context, base, tip string) ([]string, error) {
	return r.List(ctx, "log", "-z", "--reverse", "--no-merges", "--format=%s", base+".."+tip, "--")
}

// Messages returns the whole message of each commit that tip has and none of others has, oldest first.
func (r *Repo) Messages(ctx context.Context, tip string, others ...string) ([]string, error) {
	return r.List(ctx, append(append([]string{"log", "-z", "--ignore-missing", "--reverse", "--no-merges", "--format=%B", tip, "--not"}, others...), "--")...)
}

// Unfinished names the operation that the checkout is in the middle of, or "".
// A merge whose conflicts are all resolved does not count: the next commit ends it.
func (r *Repo) Unfinished(ctx context.Context) (string, error) {
	if operation := r.Operation(ctx); operation != "" {
		return operation, nil
	}
	if unmerged, err := r.Run(ctx, "ls-files", "-z", "--unmerged"); err != nil || unmerged == "" {
		return "", err
	}
	return "merge", nil
}

// Operation is Unfinished without reading the index, so it does not see the conflicts of a merge or a stash.
func (r *Repo) Operation(ctx context.Context) string {
	for _, state := range [][2]string{
		{"rebase-merge", "rebase"}, {"rebase-apply", "rebase"}, {"CHERRY_PICK_HEAD", "cherry-pick"}, {"REVERT_HEAD", "revert"}, {"BISECT_LOG", "bisect"},
	} {
		if r.hasState(ctx, state[0]) {
			return state[1]
		}
	}
	return r.unfinishedInPlace(ctx)
}

// Author is who wrote a commit, with the date in git's raw form.
type Author struct{ Name, Email, Date string }

// Rewriter returns a function that is NewCommit for commits which keep their author.
func (r *Repo) Rewriter(ctx context.Context) func(by Author, tree, message, parent string) (string, error) {
	user, signing := r.asUser(ctx), r.signing(ctx)
	return func(by Author, tree, message, parent string) (string, error) {
		author := user.withEnv("GIT_AUTHOR_NAME="+by.Name, "GIT_AUTHOR_EMAIL="+by.Email, "GIT_AUTHOR_DATE=@"+by.Date)
		return author.writeCommit(ctx, signing, tree, message, []string{parent})
	}
}
