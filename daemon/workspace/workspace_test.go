package workspace_test

import (
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"agentd/daemon/config"
	"agentd/daemon/system/git/gittest"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/workspace"
	"agentd/daemon/workspace/suggest"
	"agentd/patch"
	"agentd/store"
)

func TestMain(m *testing.M) {
	gittest.Isolate()
	m.Run()
}

// fixture is a service with one project, whose main checkout is the embedded Dir.
type fixture struct {
	gittest.Dir
	s    *workspace.Service
	db   *store.Store
	home gittest.Dir
	id   string
}

func setUp(repo gittest.Dir, own ...config.Project) *fixture {
	t := repo.T
	t.Helper()
	f := &fixture{Dir: repo, home: repo.At(gittest.TempDir(t))}
	var err error
	f.db, err = store.Open(t.Context(), f.home.At("agentd.db").Path)
	f.Must(err)
	t.Cleanup(func() { f.Must(f.db.Close()) })
	f.start(own...)
	p, _, err := f.s.AddProject(t.Context(), repo.Path)
	f.Must(err)
	f.id = p.ID
	return f
}

// start stands for a new daemon.
func (f *fixture) start(own ...config.Project) {
	opts := workspace.Options{Dir: f.home.At("worktrees").Path, Checks: f.home.At("checks").Path}
	if len(own) > 0 {
		opts.Projects = map[string]config.Project{f.Path + "/": own[0]}
	}
	s := workspace.New(f.db, patch.NewFeed(), opts)
	f.T.Cleanup(func() { f.Must(s.Close()) })
	f.s = s
}

func (f *fixture) trust() *fixture {
	f.T.Helper()
	_, err := f.s.UpdateProject(f.T.Context(), f.id, wire.ProjectChange{Trusted: new(true)})
	f.Must(err)
	return f
}

func (f *fixture) checkout(branch string) (workspace.Checkout, gittest.Dir) {
	f.T.Helper()
	c, err := f.s.Checkout(f.T.Context(), f.id, branch, "")
	f.Must(err)
	return c, f.At(c.Path)
}

func wantProblem(t *testing.T, err error, code string, words ...string) {
	t.Helper()
	if problem.Code(err) != code {
		t.Fatalf("got %v (%q); want the problem %s", err, problem.Code(err), code)
	}
	for _, word := range words {
		if !strings.Contains(err.Error(), word) {
			t.Errorf("%q does not say %q", err, word)
		}
	}
}

func TestAnyPathNamesOneProject(t *testing.T) {
	t.Parallel()
	f := setUp(gittest.New(t))
	f.Commit("api/main.go", "package main\n")
	f.Git("worktree", "add", "--quiet", "../theirs")
	f.Must(os.Symlink(f.Path, f.At("../link").Path))
	_, ours := f.checkout("ours")
	for _, path := range []string{"api", "api/main.go", ".git/refs", "../theirs/api", "../link/api", ours.Path} {
		if p, added, err := f.s.AddProject(t.Context(), f.At(path).Path); p.ID != f.id || p.Path != f.Path || added {
			t.Errorf("%s gave %+v, %v, %v", path, p, added, err)
		}
	}
	at, err := workspace.Locate(t.Context(), f.At("../theirs/api").Path)
	if at.ProjectPath != f.Path || at.Worktree != f.At("../theirs").Path || at.Branch != "theirs" || at.Dir != "api" {
		t.Errorf("located %+v, %v", at, err)
	}
}

func TestUnusablePathsAreRefused(t *testing.T) {
	t.Parallel()
	f := setUp(gittest.New(t))
	for path, want := range map[string][2]string{
		t.TempDir():         {"not_a_repository", "git init"},
		f.At("absent").Path: {"invalid_path", "does not exist"},
		"relative":          {"invalid_path", "absolute"},
		"/nul\x00":          {"invalid_path", "cannot read"},
	} {
		_, _, err := f.s.AddProject(t.Context(), path)
		wantProblem(t, err, want[0], want[1])
	}
	if projects, _ := f.s.Projects(t.Context()); len(projects) != 1 {
		t.Errorf("projects = %+v", projects)
	}
}

func TestBareRepositoryWorksInItsDefaultBranchsWorktree(t *testing.T) {
	t.Parallel()
	origin := gittest.New(t)
	origin.Git("clone", "--quiet", "--bare", ".", "../app.git")
	f := setUp(origin.At("../app.git"))
	c, dir := f.checkout("")
	if c.Branch != "main" || c.Project.Name != "app" || !dir.Has("README.md") {
		t.Errorf("got %+v", c)
	}
	if p, _, err := f.s.AddProject(t.Context(), dir.Path); p.ID != f.id {
		t.Errorf("its worktree names %+v, %v", p, err)
	}
}

func TestRemovingAProject(t *testing.T) {
	t.Parallel()
	f := setUp(gittest.New(t)).trust()
	_, dir := f.checkout("work")
	setStatus := func(status string) {
		f.Must(f.db.Write(t.Context(), func(tx *store.Tx) error {
			return tx.PutSession(store.Session{ProjectID: f.id, Status: status, Doc: "{}", State: "{}"})
		}))
	}
	setStatus("running")
	wantProblem(t, f.s.RemoveProject(t.Context(), f.id), "project_busy")
	setStatus("dormant")
	f.Must(f.s.RemoveProject(t.Context(), f.id))
	_, err := f.s.Project(t.Context(), f.id)
	wantProblem(t, err, "unknown_project", "agentd project add")
	if p, added, err := f.s.AddProject(t.Context(), dir.Path); p.ID != f.id || p.Trusted || !added || !dir.Has("README.md") {
		t.Errorf("adding it again gave %+v, %v, %v", p, added, err)
	}
}

func TestWhereABranchStarts(t *testing.T) {
	t.Parallel()
	origin := gittest.New(t)
	origin.Git("branch", "-m", "trunk")
	f := setUp(origin.Clone())
	f.Git("switch", "--quiet", "-c", "local")
	local := f.Commit("local", "text\n")
	f.Git("tag", "v1")
	f.Git("switch", "--quiet", "-c", "elsewhere", "trunk")
	origin.Git("switch", "--quiet", "-c", "team/remote")
	remote := origin.Commit("remote", "text\n")
	origin.Git("switch", "--quiet", "trunk")
	fetched := origin.Commit("news", "text\n")

	for _, tt := range []struct{ branch, base, head, mergesInto string }{
		{"fresh", "", fetched, "trunk"},
		{"local", "", local, "trunk"},
		{"on-remote", "team/remote", remote, "team/remote"},
		{"team/remote", "", remote, "trunk"},
		{"stacked", "local", local, "local"},
		{"from-tag", "v1", local, "trunk"},
	} {
		c, err := f.s.Checkout(t.Context(), f.id, tt.branch, tt.base)
		f.Must(err)
		if w, err := c.Describe(t.Context()); w.Head != tt.head || w.Base != tt.mergesInto || w.Branch != tt.branch || !c.Created {
			t.Errorf("%+v gave %+v, %v", tt, w, err)
		}
	}
	if got := f.Git("for-each-ref", "--format=%(upstream:short)", "refs/heads/fresh", "refs/heads/team"); got != "origin/team/remote" {
		t.Errorf("upstreams = %q; want only the remote branch's", got)
	}
}

func TestRacingRequestsShareAWorktree(t *testing.T) {
	t.Parallel()
	f := setUp(gittest.New(t))
	results := make([]workspace.Checkout, 20)
	var requests sync.WaitGroup
	for i := range results {
		requests.Go(func() {
			var err error
			if results[i], err = f.s.Checkout(t.Context(), f.id, "race", ""); err != nil {
				t.Error(err)
			}
		})
	}
	requests.Wait()
	created := 0
	for _, c := range results {
		if c.Path != results[0].Path {
			t.Errorf("got %s and %s", c.Path, results[0].Path)
		} else if c.Created {
			created++
		}
	}
	if created != 1 {
		t.Errorf("%d requests made it", created)
	}
}

func TestOddBranchNames(t *testing.T) {
	t.Parallel()
	f := setUp(gittest.New(t))
	var paths []string
	for _, name := range []string{"a/b", "a-b", "修正", "исправить", "$(touch)", "it's", strings.Repeat("long", 50)} {
		c, dir := f.checkout(name)
		if c.Branch != name || slices.Contains(paths, c.Path) || !dir.Has("README.md") {
			t.Errorf("%q gave %+v", name, c)
		}
		paths = append(paths, c.Path)
	}
	state := func() string {
		entries, err := os.ReadDir(f.At(paths[0]).At("..").Path)
		f.Must(err)
		return f.Git("for-each-ref") + f.Git("worktree", "list") + strings.Repeat(".", len(entries))
	}
	before := state()
	for _, name := range []string{"with space", "-rf", "--orphan", "../up", "a..b", "HEAD", "@", "@{-1}", "x.lock", "nul\x00", "a", "a/b/c", strings.Repeat("long", 100)} {
		_, err := f.s.Checkout(t.Context(), f.id, name, "")
		wantProblem(t, err, "invalid_branch")
	}
	for _, base := range []string{"absent", "--help", "HEAD^{tree}"} {
		_, err := f.s.Checkout(t.Context(), f.id, "fine", base)
		wantProblem(t, err, "unknown_base")
	}
	if after := state(); after != before {
		t.Errorf("refusals left something behind:\n%s\nwas\n%s", after, before)
	}
}

func TestFailedCheckoutLeavesNothing(t *testing.T) {
	t.Parallel()
	f := setUp(gittest.New(t)).trust()
	f.Commit(".gitattributes", "README.md filter=broken\n")
	f.Git("config", "filter.broken.smudge", "false")
	f.Git("config", "filter.broken.required", "true")
	_, err := f.s.Checkout(t.Context(), f.id, "work", "")
	wantProblem(t, err, "git_refused", "smudge filter broken failed")
	if entries, _ := os.ReadDir(f.home.At("worktrees").Path); len(entries) > 0 || f.Git("branch", "--list", "work") != "" {
		t.Errorf("left %v, or the branch", entries)
	}
}

func TestHooksWaitForTrust(t *testing.T) {
	t.Parallel()
	f := setUp(gittest.New(t))
	f.Write(".git/hooks/post-checkout", "#!/bin/sh\ntouch hooked\nexit 1\n")
	if _, dir := f.checkout("before"); dir.Has("hooked") {
		t.Error("the hook ran without trust")
	}
	if _, dir := f.trust().checkout("after"); !dir.Has("hooked") {
		t.Error("the hook did not run with trust")
	}
}

func TestHeadIsTheTruthAboutTheBranch(t *testing.T) {
	t.Parallel()
	f := setUp(gittest.New(t))
	first, dir := f.checkout("first")
	dir.Git("switch", "--quiet", "-c", "second")
	if c, _ := f.checkout("second"); c.Path != first.Path || c.Created {
		t.Errorf("the new branch got %+v", c)
	}
	if c, _ := f.checkout("first"); c.Path == first.Path || c.Branch != "first" {
		t.Errorf("the old branch got %+v", c)
	}
}

func TestMissingWorktreeIsMadeAgain(t *testing.T) {
	t.Parallel()
	f := setUp(gittest.New(t))
	first, dir := f.checkout("a/b")
	dir.Commit("work", "text\n")
	dir.Remove(".")
	_, err := f.s.CheckoutAt(t.Context(), f.id, first.Path)
	wantProblem(t, err, "folder_missing", "next message")
	if again, _ := f.checkout("a/b"); again.Path != first.Path || !dir.Has("work") {
		t.Errorf("got %+v", again)
	}
}

func TestSuggestions(t *testing.T) {
	t.Parallel()
	origin := gittest.New(t)
	origin.Git("branch", "theirs")
	f := setUp(origin.Clone())
	c, _ := f.checkout("")
	branches, err := suggest.Branches(t.Context(), c.Git())
	if len(branches) != 2 || !branches[0].Default || branches[0].Worktree != f.Path || branches[1].Name != "theirs" || !branches[1].Remote {
		t.Errorf("branches = %+v, %v", branches, err)
	}
	folders, err := suggest.Folders(f.At("../CL").Path)
	if !slices.Equal(folders, []wire.Folder{{Name: "clone", Path: f.Path, Repository: true}}) {
		t.Errorf("folders = %+v, %v", folders, err)
	}
	for _, name := range []string{"api/domain.go", "api/main.go", "api/m/a/index", "api/other", "web/main.ts"} {
		f.Write(name, "")
	}
	if files, err := suggest.Files(t.Context(), c.Git(), f.At("api").Path, "Main"); !slices.Equal(files, []string{"main.go", "domain.go", "m/a/index"}) {
		t.Errorf("files = %q, %v", files, err)
	}
}
