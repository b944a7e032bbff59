package git_test

import (
	"slices"
	"testing"

	"agentd/daemon/system/git"
	"agentd/daemon/system/git/gittest"
)

func TestNewGitRunsConfiguredHooksOnlyWithTrust(t *testing.T) {
	gittest.UseNewest(t)
	for name, tt := range map[string]struct {
		scope   string
		trusted bool
		refusal string
		ran     []string
	}{
		"untrusted":                         {"--local", false, "untrusted", nil},
		"in a worktree's own configuration": {"--worktree", true, "worktree_config", nil},
		"trusted":                           {"--local", true, "", []string{"pre-commit"}},
	} {
		t.Run(name, func(t *testing.T) {
			main, marks := gittest.New(t), gittest.Dir{T: t, Path: gittest.TempDir(t)}
			main.Git("config", "extensions.worktreeConfig", "true")
			d := addWorktree(main, "work")
			configure := func(event string) {
				hook := "hook.My=" + event + ".x"
				d.Git("config", tt.scope, hook+".command", "touch "+marks.At("ran-"+event).Path+" #")
				d.Git("config", tt.scope, hook+".event", event)
				d.Git("config", tt.scope, hook+".enabled", "true")
			}
			configure("pre-commit")
			configure("reference-transaction")
			d.Write("new", "text\n")

			ctx, repo := t.Context(), open(d, tt.trusted)
			d.Must(repo.SetRefs(ctx, map[string]string{git.Heads + "other": "HEAD"}))
			if got := ran(marks); got != nil {
				t.Errorf("unasked, %v ran", got)
			}
			refused(t, repo.CanCommit(ctx), tt.refusal)
			draft, err := repo.NewDraft(ctx)
			d.Must(err)
			_, err = repo.WithHooks().CommitDraft(ctx, draft, "Work")
			d.Must(err)
			if got := ran(marks); !slices.Equal(got[:min(len(got), 1)], tt.ran) {
				t.Errorf("for a commit, %v ran; want first %v", got, tt.ran)
			}
		})
	}
}

func TestNewGitKeepsUnfinishedWorkAmongReftables(t *testing.T) {
	gittest.UseNewest(t)
	main := gittest.New(t)
	main.Git("refs", "migrate", "--ref-format=reftable")
	for _, operation := range []string{"cherry-pick", "revert"} {
		d := addWorktree(main, operation)
		other := d.Commit("README.md", "first\n")
		d.Commit("README.md", "second\n")
		if _, err := d.Try(operation, other); err == nil {
			t.Fatalf("the %s had no conflict", operation)
		}
		d.Git("add", "--all") // so that the index does not give it away
		if got, err := open(d, false).Unfinished(t.Context()); got != operation {
			t.Errorf("unfinished: %q, %v; want %s", got, err, operation)
		}
	}
	if got, err := open(main, false).Unfinished(t.Context()); got != "" || err != nil {
		t.Errorf("in the main checkout, unfinished: %q, %v", got, err)
	}
}
