package review

import (
	"cmp"
	"context"

	"agentd/daemon/review/branch"
	"agentd/daemon/system/git"
	"agentd/daemon/system/git/diff"
	"agentd/daemon/system/git/merging"
	"agentd/daemon/wire"
	"agentd/daemon/workspace"
)

// Bytes of patch in one answer. Files beyond them are listed without theirs.
const (
	filePatchLimit  = 256 << 10
	wholePatchLimit = 4 << 20
)

// DiffRequest says which changes to show.
type DiffRequest struct {
	Turn      *int     // an entry of one turn; nil compares the branch with its base
	Path      string   // one file or folder, which may then use the whole limit
	Pathspecs []string // as git takes them at the top of the checkout
	Context   int      // lines around each change
	Summary   bool     // leave the patches out
}

// Diff compares a session's worktree, as it is now, with the point where it left its base; or shows one turn.
func (s *Service) Diff(ctx context.Context, id string, req DiffRequest) (wire.Diff, error) {
	sub, err := s.Subjects.Open(ctx, id)
	if err != nil {
		return wire.Diff{}, err
	}
	var d wire.Diff
	if req.Turn != nil {
		d, err = s.turnSides(ctx, sub, *req.Turn)
	} else {
		d, err = branchSides(ctx, sub.Checkout)
	}
	if err != nil {
		return d, git.Explain(err)
	}
	opts := diff.Options{Path: req.Path, Pathspecs: req.Pathspecs, Context: req.Context, FileLimit: filePatchLimit, Limit: wholePatchLimit}
	if req.Summary {
		opts.FileLimit = 0
	} else if req.Path != "" {
		opts.FileLimit = wholePatchLimit
	}
	d.Omitted = append([]wire.Omission{}, d.Omitted...)
	d.Files, err = diff.Files(ctx, sub.Checkout.Git(), d.From, d.To, opts)
	for _, file := range d.Files {
		d.Additions, d.Deletions = d.Additions+file.Additions, d.Deletions+file.Deletions
	}
	return d, git.Explain(err)
}

func (s *Service) turnSides(ctx context.Context, sub branch.Subject, index int) (wire.Diff, error) {
	t, err := s.Checkpoints.Turn(ctx, sub.ID, index)
	if err == nil && t.After.Commit == "" {
		t.After, err = s.Workspace.Checkpoint(ctx, sub.Checkout)
	}
	return wire.Diff{From: t.Before.Commit, To: t.After.Tree, Omitted: t.After.Omitted}, err
}

func branchSides(ctx context.Context, c workspace.Checkout) (wire.Diff, error) {
	work, base, err := branch.Work(ctx, c)
	if err != nil {
		return wire.Diff{}, err
	}
	shared, err := merging.ForkPoint(ctx, c.Git(), base.Line, work.Commit)
	return wire.Diff{Base: base.Branch, From: cmp.Or(shared, base.Commit), To: work.Tree, Omitted: work.Omitted}, err
}
