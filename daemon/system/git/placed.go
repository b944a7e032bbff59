package git

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentd/beneath"
	"agentd/daemon/system/fspath"
	"agentd/daemon/system/git/gitconfig"
	"agentd/daemon/system/git/scan"
	"agentd/daemon/system/process"
	"agentd/daemon/wire/problem"
)

// A placed worktree is one whose agent works in a sandbox or on another machine. Nothing in it may run here:
// its hooks run in its place, the user's filters and signer run from the main checkout, and no
// repository inside it is opened. A file in its git folder, which the place cannot reach, says so to every Open.
const placedFile = "agentd-placed"

// Exposure is how a place gets at a worktree's files.
type Exposure string

// The exposures.
const (
	Copied Exposure = "copied" // agentd writes them for it
	Shared Exposure = "shared" // it writes them itself, also while git is reading them
)

// Place runs a command at the top of a placed worktree, there. The command sees the branch and the index as they are
// here, and what it does to them is here afterwards. If it ran and failed, the error is a process.Exit.
type Place func(ctx context.Context, command []string, stdio process.Stdio) error

// placement is what a Repo knows of its worktree's place.
type placement struct {
	exposure Exposure // empty if it has none
	own      string   // the user's own checkout, or for lack of one the repository
	run      Place
}

// MarkPlaced says, for as long as a worktree lasts, that its files are not the user's. It counts from the next Open.
func (f Folders) MarkPlaced(exposure Exposure) error {
	if exposure == "" || f.exposure() != "" {
		return nil
	}
	return os.WriteFile(filepath.Join(f.GitDir, placedFile), []byte(exposure), 0o600)
}

func (f Folders) exposure() Exposure {
	switch text, err := beneath.Dir(f.GitDir).Read(placedFile, len(Copied)); {
	case os.IsNotExist(err) || f.GitDir == f.CommonDir:
		return ""
	case Exposure(text) == Copied:
		return Copied
	}
	return Shared // also if a crash cut it short
}

// Placed reports whether the worktree is marked as placed.
func (r *Repo) Placed() bool { return r.placed.exposure != "" }

// In gives a placed worktree the means to run its hooks. Without them, what needs a hook is refused.
func (r *Repo) In(place Place) *Repo {
	c := *r
	c.placed.run = place
	return &c
}

// PlacedAround finds the placed worktree that holds a folder. It looks from the top down, so a .git that was planted inside counts for nothing.
func PlacedAround(dir string) (Folders, bool) {
	if parent := filepath.Dir(dir); parent != dir {
		if found, placed := PlacedAround(parent); placed {
			return found, true
		}
	}
	const maxLink = 4096
	link, _ := beneath.Dir(dir).Read(".git", maxLink) // most folders have none
	gitDir, linked := strings.CutPrefix(chomp(string(link)), "gitdir: ")
	gitDir = fspath.From(dir, gitDir)
	found := Folders{WorkTree: dir, GitDir: gitDir, CommonDir: filepath.Dir(filepath.Dir(gitDir))}
	return found, linked && scan.Exists(filepath.Join(gitDir, placedFile))
}

// ownVariable gives a filter the folder to run in.
const ownVariable = "AGENTD_OWN_CHECKOUT"

// keepApart sets a placed worktree's programs up so that none is, or loads, a file of that worktree.
func (r *Repo) keepApart(ctx context.Context) error {
	if r.placed.exposure = r.exposure(); !r.Placed() {
		return nil
	}
	main, err := r.MainWorkTree(ctx)
	r.placed.own = cmp.Or(main, r.CommonDir)
	r.env = append(r.env, ownVariable+"="+r.placed.own)
	var moved []gitconfig.Setting
	for _, p := range r.programs {
		value := p.Value
		if p.Withheld {
			value = p.Instead
		}
		first, _, _ := strings.Cut(value, " ")
		switch _, variable := p.Name(); {
		case p.Role() == gitconfig.Signer && strings.Contains(first, "/") && !filepath.IsAbs(first) && first[0] != '~':
			value = r.placed.own + "/" + value
		case p.Role() != gitconfig.Filter || variable == "required":
			continue
		case value != "" && !isLFS(value): // Git LFS looks at the file that it is told of
			value = `cd "$` + ownVariable + `" && export GIT_WORK_TREE="$PWD" || exit; ` + value
		}
		moved = append(moved, gitconfig.Setting{Key: p.Key, Value: value})
	}
	r.config = append(r.config, moved...)
	return err
}

func isLFS(command string) bool {
	return strings.HasPrefix(command, "git-lfs ") || strings.HasPrefix(command, "git lfs ")
}

// needsNoFiles reports whether a command works on objects, refs and settings alone. For a placed worktree it then runs
// in the user's own checkout, where a merge driver, a signer or a program that reaches a remote finds the user's files.
func needsNoFiles(args []string) bool {
	switch args[0] {
	case "ls-files":
		return !slices.ContainsFunc(args[1:], func(arg string) bool { return !slices.Contains([]string{"-z", "-t", "--stage", "--unmerged"}, arg) })
	case "diff-index":
		return slices.Contains(args, "--cached")
	}
	return slices.Contains([]string{
		"branch", "cat-file", "cherry", "commit-tree", "config", "diff-tree", "fetch", "for-each-ref", "grep", "hash-object", "index-pack", "lfs", "log",
		"ls-remote", "ls-tree", "merge-base", "merge-file", "merge-tree", "pack-objects", "push", "remote", "rev-list", "rev-parse", "symbolic-ref",
		"unpack-objects", "update-ref", "var",
	}, args[0])
}

// inspect is scan.Inspect, but for a placed worktree it leaves the submodules as the index has them:
// git would follow their .git files, to any repository of the user's.
func (r *Repo) inspect(paths []string) scan.Findings {
	found := scan.Inspect(r.WorkTree, paths)
	if r.Placed() {
		found.Submodules = nil
	}
	return found
}

// CanTakeIn refuses work from a place if it changes a file that a filter, a merge driver or the signer is run from.
// Git would run that here while the work lands, and whenever agentd looks at the checkout afterwards.
func (r *Repo) CanTakeIn(ctx context.Context, work Span) error {
	named := map[string]string{}
	for _, p := range r.programs {
		if p.Role() == gitconfig.HooksFolder || p.Role() == gitconfig.NamedHook || isLFS(p.Value) || strings.HasSuffix(p.Key, ".required") {
			continue
		}
		for _, word := range strings.FieldsFunc(p.Value, func(c rune) bool { return strings.ContainsRune(" \t\n\"'`()|&;<>=!", c) }) {
			named[strings.TrimPrefix(filepath.Clean(strings.TrimPrefix(word, r.placed.own+"/")), "/")] = p.Key
		}
	}
	if len(named) == 0 {
		return nil
	}
	paths, err := r.ChangedPaths(ctx, work.From, work.To)
	for _, path := range paths {
		if key := named[path]; key != "" {
			return problem.WorktreeConfig.New("it changes %s, which git runs on this machine for the setting %s; read that change, then merge the branch with git", path, key)
		}
	}
	return err
}
