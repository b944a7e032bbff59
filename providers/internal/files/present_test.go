package files_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"agentd/providers"
	"agentd/providers/internal/files"
)

func TestAConfinedAgentLearnsNoNamesThroughALink(t *testing.T) {
	top, outside := t.TempDir(), t.TempDir()
	if err := errors.Join(os.WriteFile(filepath.Join(outside, "key"), nil, 0o600), os.Symlink(outside, filepath.Join(top, "plugins"))); err != nil {
		t.Fatal(err)
	}
	for confined, want := range map[bool]int{false: 1, true: 0} {
		if got := files.Present(providers.Options{Worktree: top, Dir: top, Confined: confined}, []string{"plugins/*"}); len(got) != want {
			t.Errorf("confined: %v; found %q", confined, got)
		}
	}
}
