package git

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"agentd/beneath"
	"agentd/lazy"
)

// plainBranch matches names that git is sure to take.
var plainBranch = lazy.Regexp(`^\w[\w-]*(/\w[\w-]*|\.\d[\w-]*)*$`)

// plainHead returns the branch that is checked out and its commit, if each is in a file of its own. Every operation asks,
// and reading two files is far quicker than starting git. In any other case, git is asked.
func (r *Repo) plainHead() (ref, commit string, ok bool) {
	const maxFile = 4096
	head, _ := beneath.Dir(r.GitDir).Read("HEAD", maxFile)
	branch, attached := strings.CutPrefix(chomp(string(head)), "ref: "+Heads)
	if !attached || !plainBranch().MatchString(branch) {
		return "", "", false
	}
	tip, _ := beneath.Dir(r.CommonDir).Read(Heads+branch, maxFile)
	commit = chomp(string(tip))
	return Heads + branch, commit, objectID().MatchString(commit)
}

// HeadRef returns the ref that a commit in this checkout moves.
func (r *Repo) HeadRef(ctx context.Context) (string, error) {
	if ref, _, ok := r.plainHead(); ok {
		return ref, nil
	}
	ref, err := r.line(ctx, "symbolic-ref", "--quiet", "HEAD")
	if Exited(err, 1) {
		return "HEAD", nil
	}
	return ref, err
}

// Branch returns the branch that is checked out, or being rebased; "" if HEAD is detached.
func (r *Repo) Branch(ctx context.Context) (string, error) {
	ref, err := r.HeadRef(ctx)
	if ref == "HEAD" {
		return rebasing(r.GitDir), nil
	}
	return strings.TrimPrefix(ref, Heads), err
}

func rebasing(gitDir string) string {
	for _, state := range []string{"rebase-merge", "rebase-apply"} {
		ref, _ := os.ReadFile(filepath.Join(gitDir, state, "head-name"))
		if branch, ok := strings.CutPrefix(chomp(string(ref)), Heads); ok {
			return branch
		}
	}
	return ""
}
