package workspace_test

import (
	"slices"
	"testing"

	"agentd/daemon/system/git/gittest"
)

func TestWorktreeIncludeNamesMoreFilesToCopy(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	repo.Commit(".gitignore", ".env*\n/local/\n*.log\n")
	repo.Commit(".worktreeinclude", "\ufeff.env*\r\n\r\n# not this one\r\n!.env.production\r\n/local/\r\ndraft\r\n")
	files := map[string]bool{".env": true, "[id]/.env": true, "local/a/b": true, ".env.production": false, "debug.log": false, "draft": false}
	for name := range files {
		repo.Write(name, name)
	}
	f := setUp(repo)
	c, dir := f.checkout("work")
	_, err := f.s.Prepare(t.Context(), c)
	wantProblem(t, err, "untrusted", ".env")
	if dir.Has(".env") {
		t.Error("copied without trust")
	}

	c, _ = f.trust().checkout("work")
	run, err := f.s.Prepare(t.Context(), c)
	f.Must(err)
	_, err = run.Wait(t.Context())
	f.Must(err)
	for name, want := range files {
		if dir.Has(name) != want {
			t.Errorf("%s was copied: %t; want %t", name, !want, want)
		}
	}

	dir.Write("[id]/.env", "edited")
	removal, err := f.s.RemoveWorktree(t.Context(), f.id, c.Path, false)
	f.Must(err)
	if !slices.Equal(removal.KeptFiles, []string{"[id]/.env"}) || f.At(removal.KeptFolder).Read("[id]/.env") != "edited" {
		t.Errorf("the removal kept %+v; want the edited copy", removal)
	}
}

func TestASkippedCheckoutHookIsNamed(t *testing.T) {
	t.Parallel()
	f := setUp(gittest.New(t))
	f.Write(".git/hooks/post-checkout", "#!/bin/sh\n")
	c, _ := f.checkout("work")
	_, err := f.s.Prepare(t.Context(), c)
	wantProblem(t, err, "untrusted", "post-checkout hook was not run")
}
