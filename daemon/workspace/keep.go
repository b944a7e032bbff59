package workspace

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agentd/daemon/system/fspath"
	"agentd/daemon/system/git"
	"agentd/daemon/wire"
	"agentd/daemon/workspace/copies"
	"agentd/xslices"
)

// Where the work of a removed worktree stays: what a commit can hold under a ref, and the rest in a folder among the worktrees.
const (
	KeptRefs = "refs/agentd/removed/"
	keptDir  = ".removed"
)

// risk is what would be lost with a worktree.
type risk struct {
	reasons    []string
	work       git.Snapshot
	staged     string // a commit, if the index holds a version that neither HEAD nor the files have
	beyondRefs bool   // some of the work cannot be held by a commit
}

func (c Checkout) atRisk(ctx context.Context) (r risk, err error) {
	if c.isBench() {
		return r, nil
	}
	state, err := c.describe(ctx)
	if err != nil {
		return r, err
	}
	r.work, r.beyondRefs = state.work, len(state.work.Omitted) > 0
	if r.staged, err = c.stagedApart(ctx, r.work); err != nil {
		return r, err
	}
	if state.unmerged {
		r.reasons = append(r.reasons, "commits that "+state.Base+" lacks")
	}
	if state.Dirty || r.staged != "" {
		r.reasons = append(r.reasons, "uncommitted changes")
	}
	if c.repo.SubmodulesHoldWork(ctx) {
		r.reasons, r.beyondRefs = append(r.reasons, "work in a submodule"), true
	}
	return r, nil
}

func (c Checkout) stagedApart(ctx context.Context, work git.Snapshot) (string, error) {
	if operation, err := c.repo.Unfinished(ctx); err != nil || operation != "" {
		return "", err // an index with conflicts makes no tree, and its versions are those of commits
	}
	staged, err := c.repo.Staged(ctx, work.Head)
	if err != nil || staged == work.Head {
		return "", err
	}
	if tree, err := c.repo.Tree(ctx, staged); err != nil || tree == work.Tree {
		return "", err
	}
	return staged, nil
}

func keepWork(ctx context.Context, r *wire.WorktreeRemoval, c Checkout, at risk) (err error) {
	commit := cmp.Or(at.staged, at.work.Head)
	if at.work.Commit != commit {
		if commit, err = c.repo.SaveTree(ctx, at.work.Tree, "Uncommitted work on "+c.Name(), commit); err != nil {
			return err
		}
	}
	return keepCommit(ctx, r, c.repo, commit)
}

func keptName(r *wire.WorktreeRemoval) string {
	return filepath.Base(r.Path) + "-" + time.Now().Format("20060102-150405")
}

func keepCommit(ctx context.Context, r *wire.WorktreeRemoval, repo *git.Repo, commit string) error {
	kept := keptAs(fmt.Sprintf("%s-%.7s", keptName(r), commit))
	r.KeptRef, r.Restore = kept.Ref, kept.Restore
	return repo.SetRefs(ctx, map[string]string{r.KeptRef: commit})
}

func keptAs(name string) wire.KeptWork {
	return wire.KeptWork{Name: name, Ref: KeptRefs + name, Restore: fmt.Sprintf("git branch restored/%s %s%[1]s", name, KeptRefs)}
}

// KeptWork lists what was kept of a project's removed worktrees.
func (s *Service) KeptWork(ctx context.Context, projectID string) ([]wire.KeptWork, error) {
	repo, err := s.Repo(ctx, projectID)
	if err != nil {
		return nil, err
	}
	refs, err := repo.Refs(ctx, KeptRefs)
	kept := make([]wire.KeptWork, len(refs))
	for i, ref := range refs {
		kept[i] = keptAs(strings.TrimPrefix(ref.Name, KeptRefs))
		if folder := filepath.Join(s.opts.Dir, keptDir, kept[i].Name); fspath.Exists(folder) {
			kept[i].Folder = folder
		}
	}
	return kept, git.Explain(err)
}

// keepSubmodules copies the repositories of a worktree's submodules, which lie in its git folder, to beside its kept files.
func keepSubmodules(c Checkout, folder string) error {
	modules := filepath.Join(c.GitDir, "modules")
	if !fspath.Exists(modules) {
		return nil
	}
	return os.CopyFS(folder+".modules", os.DirFS(modules))
}

// keepCopies keeps the ignored files that the copy patterns or includeFile name, unless the main checkout has the same.
func (s *Service) keepCopies(ctx context.Context, c Checkout, done *wire.WorktreeRemoval) error {
	commands, err := s.commandsOf(c.Project)
	if err != nil || c.isBench() {
		return nil //nolint:nilerr // the teardown has reported it, and was overruled
	}
	included, err := copies.Included(ctx, c.repo, c.Project.workTree())
	if err != nil {
		return err
	}
	edited := copies.Edited(c.Path, c.Project.Path, slices.Concat(commands.Copy, included))
	ignored, err := c.repo.Ignored(ctx, edited)
	if err != nil || len(ignored) == 0 {
		return err
	}
	kept := filepath.Join(s.opts.Dir, keptDir)
	if err := os.MkdirAll(kept, 0o700); err != nil {
		return err
	}
	if done.KeptFolder, err = os.MkdirTemp(kept, keptName(done)+"-"); err != nil {
		return err
	}
	done.KeptFiles = xslices.Filter(edited, func(name string) bool { return ignored[name] })
	for _, name := range done.KeptFiles {
		if err := copies.LinkOut(c.Path, name, filepath.Join(done.KeptFolder, name)); err != nil { // the worktree stays whole until it is renamed
			return err
		}
	}
	return nil
}

// Unsaved says why a worktree must stay, or returns "".
func (s *Service) Unsaved(ctx context.Context, projectID string, tree git.Worktree) string {
	if tree.Locked {
		return "is locked"
	} else if tree.Missing {
		return ""
	}
	c, err := s.CheckoutAt(ctx, projectID, tree.WorkTree)
	var found risk
	if err == nil {
		found, err = c.atRisk(ctx)
	}
	if err != nil {
		return "cannot be read: " + err.Error()
	} else if len(found.reasons) > 0 {
		return "has " + strings.Join(found.reasons, " and ")
	}
	return ""
}
