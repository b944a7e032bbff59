package copies_test

import (
	"io"
	"os"
	"slices"
	"syscall"
	"testing"

	"agentd/daemon/system/git/gittest"
	"agentd/daemon/workspace/copies"
)

func TestLinksAndPipesInAWorktreeLeadNowhere(t *testing.T) {
	top := gittest.Dir{T: t, Path: t.TempDir()}
	main, worktree, outside := top.At("main"), top.At("worktree"), top.At("outside")
	main.Write("config/new", "new")
	outside.Write("key", "secret")
	worktree.Write(".env", "edited")
	top.Must(os.Symlink(outside.Path, worktree.At("config").Path))
	top.Must(syscall.Mkfifo(worktree.At("pipe").Path, 0o600))

	if err := copies.Globs(t.Context(), main.Path, worktree.Path, []string{"config/*"}, io.Discard); err == nil || outside.Has("new") {
		t.Errorf("a copy through a link gave %v, and wrote outside: %v", err, outside.Has("new"))
	}
	if got := copies.Edited(worktree.Path, main.Path, []string{".env", "config/key", "config/*", "pipe", "pipe/*"}); !slices.Equal(got, []string{".env"}) {
		t.Errorf("edited: %q", got)
	}
}
