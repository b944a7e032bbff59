package review

import (
	"cmp"
	"context"

	"agentd/daemon/system/git"
	"agentd/daemon/workspace"
)

// Bytes of patch in one answer. Files beyond them are listed without theirs.
const (
	filePatchLimit  = 256 << 10
	wholePatchLimit = 4 << 20
)

// DiffRequest says which changes to show.
type DiffRequest struct {
	Turn    *int   // an entry of one turn; nil compares the branch with its base
	Path    string // one file or folder, which may then use the whole limit
	Context int    // lines around each change
	Summary bool   // leave the patches out
}

// Diff is a set of changes.
type Diff struct {
	Base      string         `json:"base,omitempty" doc:"The branch that the work is compared with; absent for a turn"`
	From      string         `json:"from" doc:"The id of the old side"`
	To        string         `json:"to" doc:"The id of the new side's tree. While from and to stay the same, so does the diff"`
	Additions int            `json:"additions"`
	Deletions int            `json:"deletions"`
	Files     []git.FileDiff `json:"files"`
	Omitted   []git.Omission `json:"omitted" doc:"Paths that could not be compared"`
}

// Diff compares a session's worktree, as it is now, with the point where it left its base; or shows one turn.
func (s *Service) Diff(ctx context.Context, id string, req DiffRequest) (Diff, error) {
	sub, err := s.subject(ctx, id)
	if err != nil {
		return Diff{}, err
	}
	var d Diff
	if req.Turn != nil {
		d, err = s.turnSides(ctx, sub, *req.Turn)
	} else {
		d, err = branchSides(ctx, sub.checkout)
	}
	if err != nil {
		return d, workspace.Explain(err)
	}
	opts := git.DiffOptions{Path: req.Path, Context: req.Context, FileLimit: filePatchLimit, Limit: wholePatchLimit}
	if req.Summary {
		opts.FileLimit = 0
	} else if req.Path != "" {
		opts.FileLimit = wholePatchLimit
	}
	d.Omitted = append([]git.Omission{}, d.Omitted...)
	d.Files, err = sub.checkout.Git().Diff(ctx, d.From, d.To, opts)
	for _, file := range d.Files {
		d.Additions, d.Deletions = d.Additions+file.Additions, d.Deletions+file.Deletions
	}
	return d, workspace.Explain(err)
}

func (s *Service) turnSides(ctx context.Context, sub subject, index int) (Diff, error) {
	t, err := s.Turn(ctx, sub.ID, index)
	if err == nil && t.After.Commit == "" {
		t.After, err = s.Workspace.Checkpoint(ctx, sub.checkout)
	}
	return Diff{From: t.Before.Commit, To: t.After.Tree, Omitted: t.After.Omitted}, err
}

func branchSides(ctx context.Context, c workspace.Checkout) (Diff, error) {
	base, err := c.Base(ctx)
	if err != nil {
		return Diff{}, err
	}
	work, err := c.Git().Snapshot(ctx)
	if err != nil {
		return Diff{}, err
	}
	shared, err := c.Git().MergeBase(ctx, base.Commit, work.Commit)
	return Diff{Base: base.Branch, From: cmp.Or(shared, base.Commit), To: work.Tree, Omitted: work.Omitted}, err
}
