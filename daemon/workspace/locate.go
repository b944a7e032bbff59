package workspace

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentd/daemon/config"
	"agentd/daemon/system/fspath"
	"agentd/daemon/system/git"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/xslices"
)

// Location is where a path lies in its repository.
type Location struct {
	wire.Location
	repo *git.Repo
}

// Locate finds the repository of a path. It stores nothing, and runs nothing of the repository's.
func Locate(ctx context.Context, path string) (Location, error) {
	dir, err := folderOf(path)
	if err != nil {
		return Location{}, err
	}
	folders, err := git.Discover(ctx, dir)
	if refusal, ok := errors.AsType[*git.Error](err); ok {
		if strings.HasPrefix(refusal.Output, "not a git repository (or any") {
			return Location{}, problem.NotARepository.New("%s is not in a git repository; run `git init` there and commit, or choose another folder", dir)
		}
		return Location{}, problem.NotARepository.New("git cannot use %s: %s", dir, refusal.Output)
	} else if err != nil {
		return Location{}, git.Explain(err)
	}
	repo, err := git.Open(ctx, folders, false, nil)
	if err != nil {
		return Location{}, git.Explain(err)
	}
	main, err := repo.MainWorkTree(ctx)
	if err != nil {
		return Location{}, git.Explain(err)
	}
	at := Location{wire.Location{ProjectPath: cmp.Or(main, folders.CommonDir), Worktree: cmp.Or(folders.WorkTree, main)}, repo}
	if below, ok := strings.CutPrefix(dir, folders.WorkTree+"/"); ok && folders.WorkTree != "" {
		at.Dir = below
	}
	at.Branch, err = repo.Branch(ctx)
	return at, git.Explain(err)
}

// folderOf returns the real path of a folder, or of the one that holds a file.
func folderOf(path string) (string, error) {
	path = config.ExpandHome(path)
	if !filepath.IsAbs(path) {
		return "", problem.InvalidPath.New("%q is not an absolute path; give one that starts with / or ~", path)
	}
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", problem.InvalidPath.New("%s does not exist; give a folder inside a git repository", path)
	} else if err != nil {
		return "", problem.InvalidPath.New("cannot read %q: %v", path, errors.Unwrap(err))
	}
	if !info.IsDir() {
		path = filepath.Dir(path)
	}
	return fspath.Real(path), nil
}

// FindProject returns the project that has this id or name, or else the one that holds path.
func (s *Service) FindProject(ctx context.Context, name, path string) (Project, error) {
	projects, err := s.Projects(ctx)
	if err != nil {
		return Project{}, err
	}
	// The path is compared as it is, too, since the folder may be gone.
	exact := filepath.Join(fspath.Real(filepath.Dir(path)), filepath.Base(path))
	named := xslices.Filter(projects, func(p Project) bool { return p.ID == name || p.Name == name || p.Path == exact })
	if len(named) == 1 {
		return named[0], nil
	} else if len(named) > 1 {
		return Project{}, problem.AmbiguousProject.New("%q names both %s and %s; give the full path", name, named[0].Path, named[1].Path)
	}
	here, err := Locate(ctx, path)
	if err != nil {
		return Project{}, err
	}
	if i := slices.IndexFunc(projects, func(p Project) bool { return p.Path == here.ProjectPath }); i >= 0 {
		return projects[i], nil
	}
	return Project{}, problem.NotAProject.New("%s is not a project yet; `agentd project add` adds it", here.ProjectPath)
}
