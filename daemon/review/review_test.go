package review

import (
	"log/slog"
	"strings"
	"testing"

	"agentd/daemon/session"
	"agentd/daemon/system/git/gittest"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/worker"
	"agentd/daemon/workspace"
	"agentd/patch"
	"agentd/store"
)

func TestMain(m *testing.M) {
	gittest.Isolate()
	m.Run()
}

// serve returns a service, without agents, whose one project is repo.
func serve(repo gittest.Dir) (s *Service, projectID string) {
	t, home := repo.T, repo.At(gittest.TempDir(repo.T))
	db, err := store.Open(t.Context(), home.At("agentd.db").Path)
	repo.Must(err)
	t.Cleanup(func() { repo.Must(db.Close()) })
	log, feed := slog.New(slog.DiscardHandler), patch.NewFeed()
	space := workspace.New(db, feed, workspace.Options{Dir: home.At("worktrees").Path})
	sessions := session.New(session.Options{Log: log, Store: db, Feed: feed, Workspace: space})
	t.Cleanup(sessions.Close)
	p, _, err := space.AddProject(t.Context(), repo.Path)
	repo.Must(err)
	return New(Options{Log: log, Store: db, Feed: feed, Workers: new(worker.Group), Workspace: space, Sessions: sessions}), p.ID
}

func TestTakeIn(t *testing.T) {
	repo := gittest.New(t)
	for branch, file := range map[string]string{"a": "a", "b": "b", "rival": "a"} {
		repo.Git("switch", "--quiet", "-c", branch, "main")
		repo.Commit(file, branch)
	}
	repo.Git("switch", "--quiet", "main")
	s, id := serve(repo)

	c, err := s.Workspace.Checkout(t.Context(), id, "both", "")
	repo.Must(err)
	for _, other := range []string{"a", "b", "deleted"} {
		repo.Must(s.TakeIn(t.Context(), c, other))
	}
	before := repo.Git("rev-parse", "both")
	if err := s.TakeIn(t.Context(), c, "rival"); !problem.Is(err, problem.MergeConflict) || repo.Git("rev-parse", "both") != before {
		t.Errorf("got %v; want a conflict that changes nothing", err)
	}
	if dir := repo.At(c.Path); dir.Read("a")+dir.Read("b") != "ab" {
		t.Error("the branch lacks the others' work")
	}
}

func TestQuotedTextCannotEndItsQuotation(t *testing.T) {
	got := commentsPrompt(wire.CommentsRequest{Comments: []wire.LineComment{{Path: "a`b\n# c", Line: 2, Side: "old", Quote: "```\nfenced\n```\n", Body: "Why?"}}})
	const want = "### `` a`b\\n# c:2 `` (before your change)\n\n````\n```\nfenced\n```\n````\n\nWhy?"
	if !strings.HasSuffix(got, want) {
		t.Errorf("got\n%s\nwant it to end in\n%s", got, want)
	}
}
