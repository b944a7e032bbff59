package twin

import (
	"context"
	"io"
	"os"
	"slices"
	"strings"

	"agentd/daemon/system/git"
	"agentd/daemon/system/git/scan"
	"agentd/daemon/wire"
)

// Large is how the files that are too large for a checkpoint stood at home, before its index took the copy's commits.
// Only those commits carry them, and left as they were they would pass for work that undoes the commits. It can be stored.
type Large struct {
	Paths  []string `json:"paths,omitempty"`  // that either side omits
	There  []string `json:"there,omitempty"`  // those of them that the copy has
	Edited []string `json:"edited,omitempty"` // here, so they are left alone
	Clean  Stamps   `json:"clean,omitempty"`
}

// FindLarge is called before the index moves.
func FindLarge(ctx context.Context, r *git.Repo, home, there wire.Checkpoint) (l Large, err error) {
	l.There = Omitted(there.Omitted, scan.TooLarge)
	if l.Paths = append(Omitted(home.Omitted, scan.TooLarge), l.There...); len(l.Paths) == 0 {
		return l, nil
	}
	worktree, err := os.OpenRoot(r.WorkTree)
	if err != nil {
		return l, err
	}
	defer worktree.Close()
	l.Clean = Survey(worktree, l.Paths)
	l.Edited, err = l.list(ctx, r, "--modified", "--others")
	for _, path := range l.Edited {
		delete(l.Clean, path)
	}
	return l, err
}

func (l Large) list(ctx context.Context, r *git.Repo, which ...string) ([]string, error) {
	paths, err := r.List(ctx, append([]string{"ls-files", "-z", "--exclude-standard"}, which...)...)
	large := scan.SetOf(l.Paths)
	return slices.DeleteFunc(paths, func(path string) bool { return !scan.Within(large, path) }), err
}

// Follow makes the files what the index has now, unless someone has changed them, and returns those that it wrote. It can be done again.
func (l Large) Follow(ctx context.Context, r *git.Repo) (written []string, err error) {
	worktree, err := os.OpenRoot(r.WorkTree)
	if err != nil {
		return nil, err
	}
	defer worktree.Close()
	now, edited, there := Survey(worktree, l.Paths), scan.SetOf(l.Edited), scan.SetOf(l.There)
	touched := func(path string) bool { return edited[path] || now[path] != l.Clean[path] }
	untracked, err := l.list(ctx, r, "--others")
	for _, path := range untracked {
		if err == nil && !touched(path) && !scan.Within(there, path) {
			err = worktree.Remove(path)
		}
	}
	if err != nil {
		return nil, err
	}
	written, err = l.list(ctx, r, "--modified")
	if written = slices.DeleteFunc(written, touched); len(written) == 0 {
		return nil, err
	}
	return written, r.Pipe(ctx, strings.NewReader(strings.Join(written, "\x00")), io.Discard, "checkout-index", "--force", "-u", "-z", "--stdin")
}
