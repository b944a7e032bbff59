package handoff

import (
	"cmp"
	"context"
	"fmt"

	"github.com/dustin/go-humanize/english"

	"agentd/daemon/system/git"
	"agentd/daemon/team/board"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/store"
)

const (
	recentNotes  = 10
	maxDriftList = 20
)

// Resume returns a handoff with recent progress, and how far the actor's checkout is from where it was saved.
func (s *Service) Resume(ctx context.Context, by wire.Actor, key store.HandoffKey) (r wire.Resumption, err error) {
	progress, err := s.Board.Notes(ctx, by, key.ProjectID, board.NoteFilter{Kind: wire.NoteProgress})
	if err != nil {
		return r, err
	}
	r.RecentProgress = progress[max(0, len(progress)-recentNotes):]
	h, err := s.get(ctx, key)
	if problem.Is(err, problem.UnknownHandoff) {
		return r, nil
	} else if err != nil {
		return r, err
	}
	r.Handoff, r.Drift = &h, new(s.drift(ctx, by, h))
	return r, nil
}

// position finds where an actor works: in its session's checkout, else on a branch that it names, else
// in the main checkout. A repository that cannot be read gives nothing, and costs nobody their handoff.
func (s *Service) position(ctx context.Context, by wire.Actor, projectID, branch string, active *string) (gitBranch, commit string) {
	repo, err := s.Workspace.Repo(ctx, projectID)
	if err != nil {
		return "", ""
	}
	if by.SessionID != "" {
		if sess, err := s.Sessions.Get(ctx, by.SessionID); err == nil {
			if checkout, err := s.Workspace.CheckoutAt(ctx, projectID, sess.Worktree); err == nil {
				return head(ctx, checkout.Git())
			}
		}
	}
	if active != nil {
		branch = cmp.Or(branch, *active)
	}
	if branch != "" && git.ValidBranch(ctx, branch) {
		if commit, _ := repo.Resolve(ctx, git.Heads+branch); commit != "" {
			return branch, commit
		}
	}
	return head(ctx, repo)
}

func head(ctx context.Context, repo *git.Repo) (branch, commit string) {
	branch, _ = repo.Branch(ctx)
	commit, _ = repo.Resolve(ctx, "HEAD")
	return branch, commit
}

func (s *Service) drift(ctx context.Context, by wire.Actor, h wire.Handoff) (d wire.Drift) {
	d.Branch, d.Commit = s.position(ctx, by, h.ProjectID, h.GitBranch, nil)
	if d.Commit != "" && d.Commit == h.GitCommit {
		d.Summary = "The repository has not moved since the handoff."
		return d
	}
	d.Summary = "The handoff's commit cannot be compared with the repository; check the handoff against the code."
	repo, err := s.Workspace.Repo(ctx, h.ProjectID)
	if err != nil || d.Commit == "" || h.GitCommit == "" {
		return d
	}
	if d.CommitsSince, d.Missing, err = repo.Divergence(ctx, d.Commit, h.GitCommit); err != nil {
		return d
	}
	files, _ := repo.ChangedPaths(ctx, h.GitCommit, d.Commit) // the counts are worth having without them
	d.FilesChanged, d.Files = len(files), files[:min(len(files), maxDriftList)]
	d.Summary = fmt.Sprintf("%s has moved %s since the handoff, with %s changed.", cmp.Or(d.Branch, "HEAD"), english.Plural(d.CommitsSince, "commit", ""), english.Plural(len(files), "file", ""))
	if d.Missing > 0 {
		d.Summary += fmt.Sprintf(" It lacks %s that %s had then.", english.Plural(d.Missing, "commit", ""), cmp.Or(h.GitBranch, "HEAD"))
	}
	return d
}
