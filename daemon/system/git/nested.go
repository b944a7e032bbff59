package git

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"agentd/beneath"
	"agentd/daemon/system/git/scan"
	"agentd/daemon/wire/problem"
	"agentd/xslices"
)

// leftover is work inside another repository, of which a commit holds at most an id.
type leftover struct{ path, why string }

// requireAllCarried refuses if a commit of the checkout would leave work behind. It takes the changed paths.
func (r *Repo) requireAllCarried(ctx context.Context, changed []string) error {
	left, err := r.leftInSubmodules(ctx)
	for _, path := range changed {
		if folder, nested := strings.CutSuffix(path, "/"); nested {
			left = append(left, leftover{folder, "is a repository of its own; make it a submodule, ignore it, or delete its .git"})
		}
	}
	if err != nil || len(left) == 0 {
		return err
	}
	lines := xslices.Map(left, func(l leftover) string { return l.path + " " + l.why })
	paths := xslices.Map(left, func(l leftover) string { return l.path })
	return problem.WorkLeftOut.New("a commit cannot hold all of the work in %s:\n%s", r.WorkTree, strings.Join(lines, "\n")).
		With(map[string][]string{"paths": paths})
}

func (r *Repo) leftInSubmodules(ctx context.Context) (left []leftover, err error) {
	paths, err := r.submodules(ctx)
	if err != nil {
		return nil, err
	}
	for _, path := range paths {
		why, err := r.leftIn(ctx, path)
		if err != nil {
			return nil, err
		} else if why != "" {
			left = append(left, leftover{path, why})
		}
	}
	return left, nil
}

// leftIn says what a submodule holds that its id does not stand for, or returns "".
func (r *Repo) leftIn(ctx context.Context, path string) (why string, err error) {
	top := filepath.Join(r.WorkTree, path)
	if info, err := os.Lstat(top); err != nil || !info.IsDir() {
		return "", nil // it was deleted or replaced, which a commit can say
	}
	if !scan.Exists(filepath.Join(top, ".git")) {
		files, err := fs.ReadDir(beneath.Dir(r.WorkTree), path)
		if len(files) > 0 {
			why = "is a submodule that is not checked out, so git does not see the files in it; move them elsewhere"
		}
		return why, err
	}
	if r.Placed() {
		return r.leftInPlace(ctx, path)
	}
	folders, err := Discover(ctx, top)
	if err != nil {
		return "", err
	} else if folders.GitDir == r.GitDir {
		return "is a submodule whose .git is broken; repair it, or move its files elsewhere", nil
	}
	folders.WorkTree = top
	sub, err := Open(ctx, folders, false, r.base) // an agent can write its configuration
	if err != nil {
		return "", err
	}
	changed, err := sub.changedPaths(ctx)
	if err != nil {
		return "", err
	} else if len(changed) > 0 || sub.HasStaged(ctx) {
		return "is a submodule with uncommitted changes; commit and push them there, or discard them", nil
	}
	if deeper, err := sub.leftInSubmodules(ctx); err != nil {
		return "", err
	} else if len(deeper) > 0 {
		return "holds " + deeper[0].path + ", which " + deeper[0].why, nil
	}
	return r.strayPointer(ctx, sub, path)
}

// strayPointer says why the commit that a submodule is on should not be recorded, or returns "".
func (r *Repo) strayPointer(ctx context.Context, sub *Repo, path string) (why string, err error) {
	head, err := sub.Resolve(ctx, "HEAD")
	if err != nil {
		return "", err
	}
	recorded, err := r.line(ctx, "rev-parse", ":0:"+path)
	if err != nil {
		return "", err
	}
	// An update moves the id and not the submodule, so committing that would undo the update.
	if recorded != head {
		if behind, err := sub.Contains(ctx, recorded, head); behind || err != nil { // it fails if that commit was never fetched
			return "is a submodule that lacks the commit which the branch records; run `git submodule update`, or `git add` it to go back", ctx.Err()
		}
	}
	if local, err := sub.line(ctx, "rev-list", "-1", "HEAD", "--not", "--remotes"); err != nil || local == "" {
		return "", err
	}
	return r.unlessRecorded(ctx, head, path)
}

// unlessRecorded is for a commit that is on no remote branch. So is one that was fetched by its id, but others have recorded that.
func (r *Repo) unlessRecorded(ctx context.Context, head, path string) (why string, err error) {
	known, err := r.line(ctx, "log", "-1", "--format=%H", "--no-patch", "--find-object="+head, "--ignore-missing", "main-worktree/HEAD", "--remotes", "--", ":(literal)"+path)
	if err != nil || known != "" {
		return "", err
	}
	return "is a submodule with commits that exist only here; push them from there", nil
}
