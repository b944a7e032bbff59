// Package suggest completes what a user types: branches, folders and files.
package suggest

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentd/daemon/config"
	"agentd/daemon/system/fspath"
	"agentd/daemon/system/git"
	"agentd/daemon/system/git/remote"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/workspace/lineage"
	"agentd/xslices"
)

// maxSuggestions bounds the lists that complete what a user types.
const maxSuggestions = 50

// Branches lists a project's local branches and then the remote ones, most recently committed first.
func Branches(ctx context.Context, repo *git.Repo) ([]wire.Branch, error) {
	refs, err := repo.Refs(ctx, git.Heads, git.Remotes)
	if err != nil {
		return nil, git.Explain(err)
	}
	trees, err := repo.Checkouts(ctx)
	if err != nil {
		return nil, git.Explain(err)
	}
	checkedOut := map[string]string{}
	for _, tree := range trees {
		checkedOut[tree.Branch] = tree.WorkTree
	}
	routes := remote.RoutesOf(repo)
	standard, _ := lineage.DefaultBranch(ctx, repo) // none, if there are no branches

	var branches []wire.Branch
	seen := map[string]bool{}
	for _, prefix := range []string{git.Heads, git.Remotes} {
		for _, ref := range refs {
			name, ok := strings.CutPrefix(ref.Name, prefix)
			if prefix == git.Remotes {
				theirs, known := routes.BranchAt(ref.Name)
				name, ok = theirs.Branch, known
			}
			if ok && ref.Target == "" && !seen[name] {
				seen[name] = true
				branches = append(branches, wire.Branch{Name: name, Remote: prefix == git.Remotes, Default: name == standard, Worktree: checkedOut[name], UpdatedAt: ref.Time})
			}
		}
	}
	return branches, nil
}

// Folders completes a path; an empty one lists the home folder. Hidden folders appear once the dot is typed.
func Folders(typed string) ([]wire.Folder, error) {
	if typed == "" || typed == "~" {
		typed = "~/"
	}
	parent, start := filepath.Split(config.ExpandHome(typed))
	if !filepath.IsAbs(parent) {
		return nil, problem.InvalidPath.New("%q is not an absolute path; give one that starts with / or ~", typed)
	}
	entries, _ := os.ReadDir(parent) // what cannot be read suggests nothing
	var folders []wire.Folder
	for _, entry := range entries {
		name, path := entry.Name(), filepath.Join(parent, entry.Name())
		if !strings.HasPrefix(strings.ToLower(name), strings.ToLower(start)) || name[0] == '.' && start == "" {
			continue
		}
		if fspath.IsFolder(path) {
			_, err := os.Lstat(filepath.Join(path, ".git"))
			if folders = append(folders, wire.Folder{Name: name, Path: path, Repository: err == nil}); len(folders) == maxSuggestions {
				break
			}
		}
	}
	return folders, nil
}

// Files returns the checkout's files that best match query, relative to the folder dir and below it.
func Files(ctx context.Context, repo *git.Repo, dir, query string) ([]string, error) {
	paths, err := repo.Files(ctx)
	if err != nil {
		return nil, git.Explain(err)
	}
	prefix := strings.TrimPrefix(dir+"/", repo.WorkTree+"/")
	type match struct {
		path string
		rank int
	}
	var matches []match
	query = strings.ToLower(query)
	for _, path := range paths {
		if path, below := strings.CutPrefix(path, prefix); below {
			if rank, ok := rankPath(strings.ToLower(path), query); ok {
				matches = append(matches, match{path, rank})
			}
		}
	}
	slices.SortFunc(matches, func(a, b match) int {
		return cmp.Or(a.rank-b.rank, len(a.path)-len(b.path), strings.Compare(a.path, b.path))
	})
	return xslices.Map(matches[:min(len(matches), maxSuggestions)], func(m match) string { return m.path }), nil
}

// rankPath is lower for a better match. At worst, the letters of the query appear in order.
func rankPath(path, query string) (rank int, ok bool) {
	name := filepath.Base(path)
	for rank, matches := range []bool{strings.HasPrefix(name, query), strings.Contains(name, query), strings.Contains(path, query)} {
		if matches {
			return rank, true
		}
	}
	for _, letter := range query {
		if _, path, ok = strings.Cut(path, string(letter)); !ok {
			return 0, false
		}
	}
	return 3, true
}
