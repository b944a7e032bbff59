package git

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"agentd/daemon/wire"
)

// ErrNoCommits says that HEAD names a branch which has yet to get its first commit.
var ErrNoCommits = errors.New("the repository has no commits yet")

// Snapshot is a checkout's work as git would commit it, uncommitted changes included.
type Snapshot struct {
	Head    string
	Commit  string // Head, if nothing is uncommitted; the same work always gives the same id
	Tree    string
	Omitted []wire.Omission
}

// Dirty reports whether the checkout holds anything that is not committed.
func (s Snapshot) Dirty() bool { return s.Commit != s.Head || len(s.Omitted) > 0 }

// snapshotDate is fixed, so that equal snapshots have equal ids, and late, because git
// finds merge bases fastest when no commit is older than its parent.
const snapshotDate = "@4000000000 +0000"

// Undated is for commits whose id must depend on their content alone.
func (r *Repo) Undated() *Repo {
	return r.withEnv("GIT_AUTHOR_DATE="+snapshotDate, "GIT_COMMITTER_DATE="+snapshotDate)
}

// Snapshot records the checkout without touching its index, HEAD or any ref.
func (r *Repo) Snapshot(ctx context.Context) (Snapshot, error) {
	s, err := r.snapshot(ctx)
	if err != nil && ctx.Err() == nil {
		// Git fails, or dies of SIGBUS, when an agent shortens a file that it is reading.
		s, err = r.snapshot(ctx)
	}
	return s, err
}

func (r *Repo) snapshot(ctx context.Context) (Snapshot, error) {
	var s Snapshot
	out, err := r.Run(ctx, "rev-parse", "HEAD", "HEAD^{tree}")
	if err != nil {
		if head, failed := r.Resolve(ctx, "HEAD"); failed == nil && head == "" {
			err = ErrNoCommits
		}
		return s, err
	}
	head, headTree, _ := strings.Cut(chomp(out), "\n")
	s.Head, s.Commit = head, head

	index, err := r.copyOfIndex()
	if err != nil {
		return s, err
	}
	defer index.close()
	private := index.WithConfig("core.safecrlf", "false")

	changed, clean, err := private.status(ctx)
	if err != nil {
		return s, err
	}
	if clean && !r.Merging() { // then git need not read the index again, unless that was said of a later HEAD
		if now, err := r.Resolve(ctx, "HEAD"); err != nil || now == head {
			s.Tree = headTree
			return s, err
		}
	}
	found := r.inspect(changed)
	if err := r.omitFloods(ctx, &found); err != nil {
		return s, err
	}
	s.Omitted = found.Omitted
	if err := private.updateIndex(ctx, append(found.Paths(), found.Submodules...), found.Absent); err != nil {
		return s, err
	}
	if s.Tree, err = private.line(ctx, "write-tree"); err != nil {
		return s, err
	}
	parents := append([]string{head}, r.MergeHeads()...)
	if s.Tree != headTree || len(parents) > 1 {
		s.Commit, err = r.Undated().SaveTree(ctx, s.Tree, "Uncommitted work", parents...)
	}
	return s, err
}

// changedPaths lists what differs from the index. It does not run git inside submodules,
// whose own configuration could name programs.
func (r *Repo) changedPaths(ctx context.Context) ([]string, error) {
	paths, _, err := r.status(ctx)
	return paths, err
}

// status is changedPaths, and also reports whether there are none and nothing is staged.
func (r *Repo) status(ctx context.Context) (paths []string, clean bool, err error) {
	// Unlike ls-files, status looks at the files with several threads.
	lines, err := r.List(ctx, "status", "--porcelain", "-z", "--untracked-files=all", "--ignore-submodules=dirty", "--no-renames")
	for _, line := range lines {
		if onlyStaged := line[1] == ' '; !onlyStaged {
			paths = append(paths, line[len("XY "):])
		}
	}
	return paths, len(lines) == 0, err
}

// Merging reports whether the next commit ends a merge.
func (r *Repo) Merging() bool { return len(r.MergeHeads()) > 0 }

// MergeHeads returns the other parents of a merge that is not committed yet.
func (r *Repo) MergeHeads() []string {
	heads, _ := os.ReadFile(filepath.Join(r.GitDir, "MERGE_HEAD"))
	return strings.Fields(string(heads))
}
