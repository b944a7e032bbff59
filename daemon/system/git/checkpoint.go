package git

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"agentd/daemon/system/git/scan"
	"agentd/daemon/wire"
	"agentd/xslices"
)

// Checkpoint records the checkout without touching its index, HEAD or any ref. The paths in also
// are recorded even if they are ignored. The cache is a folder for this checkout alone, which makes
// later checkpoints cost about as much as git status; it may be deleted, but not used by two calls at once.
func (r *Repo) Checkpoint(ctx context.Context, cache string, also ...string) (wire.Checkpoint, error) {
	c, err := r.checkpoint(ctx, cache, also)
	if err != nil && ctx.Err() == nil && os.RemoveAll(cache) == nil {
		// A crash may have left the cache locked, or git gc taken objects that it names.
		c, err = r.checkpoint(ctx, cache, also)
	}
	return c, err
}

func (r *Repo) checkpoint(ctx context.Context, cache string, also []string) (c wire.Checkpoint, err error) {
	raw, err := r.verbatim(ctx, cache)
	if err != nil {
		return c, err
	}
	var wanted, cached, stale []string
	scans, scanning := errgroup.WithContext(ctx)
	scans.Go(func() (err error) { wanted, err = r.Files(scanning); return err })
	scans.Go(func() (err error) { c.Head, err = r.Resolve(scanning, "HEAD"); return err })
	scans.Go(func() (err error) { cached, err = raw.List(scanning, "ls-files", "-z"); return err })
	scans.Go(func() (err error) {
		stale, err = raw.List(scanning, "diff-files", "-z", "--name-only", "--ignore-submodules=dirty")
		return err
	})
	if err := scans.Wait(); err != nil {
		return c, err
	}

	unknown, unwanted := compare(append(wanted, also...), cached, stale)
	found := scan.Inspect(r.WorkTree, unknown)
	for _, path := range found.Submodules {
		found.Omitted = append(found.Omitted, wire.Omission{Path: path, Reason: scan.Repository})
	}
	if err := errors.Join(r.omitFloods(ctx, &found), r.omitBulkyLFS(ctx, &found)); err != nil {
		return c, err
	}
	c.Omitted = found.Omitted
	remove := slices.Concat(unwanted, found.Absent, xslices.Map(c.Omitted, func(o wire.Omission) string { return o.Path }))
	if err := raw.updateIndex(ctx, found.Paths(), remove); err != nil {
		return c, err
	}
	if c.Tree, err = raw.line(ctx, "write-tree"); err != nil {
		return c, err
	}
	c.Commit, err = r.SaveTree(ctx, c.Tree, "Checkpoint", strings.Fields(c.Head)...) // no parent before the first commit
	return c, err
}

// Unfold writes a checkpoint's tree into a checkout that has no files yet, and readies the cache of [Repo.Checkpoint].
func (r *Repo) Unfold(ctx context.Context, cache, tree string) error {
	raw, err := r.verbatim(ctx, cache)
	if err != nil {
		return err
	}
	return raw.do(ctx, "read-tree", "--reset", "-u", tree)
}

// compare returns the wanted paths for which the cache has no good entry, and the cached ones that are not wanted.
func compare(wanted, cached, stale []string) (unknown, unwanted []string) {
	fresh, keep := scan.SetOf(cached), make(map[string]bool, len(wanted))
	for _, path := range stale {
		delete(fresh, path)
	}
	for _, path := range wanted {
		if !fresh[path] && !keep[path] {
			unknown = append(unknown, path)
		}
		keep[path] = true
	}
	return unknown, slices.DeleteFunc(cached, func(path string) bool { return keep[path] })
}

// verbatim returns a view of the checkout that shares the repository's objects, but has an index of
// its own, no configuration, and attributes that outrank the repository's and turn every conversion off.
func (r *Repo) verbatim(ctx context.Context, dir string) (*Repo, error) {
	raw := &Repo{
		Folders: Folders{WorkTree: r.WorkTree, GitDir: dir, CommonDir: dir},
		base:    r.base,
		placed:  r.placed,
		env:     []string{"GIT_OBJECT_DIRECTORY=" + filepath.Join(r.CommonDir, "objects"), "GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1"},
	}
	if scan.Exists(filepath.Join(dir, "HEAD")) {
		return raw, nil
	}
	format, err := r.line(ctx, "rev-parse", "--show-object-format")
	if err != nil {
		return nil, err
	}
	for _, folder := range []string{"info", "refs"} {
		if err := os.MkdirAll(filepath.Join(dir, folder), 0o700); err != nil {
			return nil, err
		}
	}
	modes := r.Config(ctx, "core.fileMode") != "false"
	for _, file := range [][2]string{
		{"info/attributes", "* -text -eol -filter -ident !working-tree-encoding\n"},
		{"config", "[core]\nrepositoryFormatVersion = 1\nfileMode = " + strconv.FormatBool(modes) + "\n[extensions]\nobjectFormat = " + format + "\n"},
		{"HEAD", "ref: refs/heads/none\n"}, // last: it says that the folder is complete
	} {
		if err := os.WriteFile(filepath.Join(dir, file[0]), []byte(file[1]), 0o600); err != nil {
			return nil, err
		}
	}
	return raw, nil
}
