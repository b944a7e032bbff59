package grant

import (
	"os"
	"path/filepath"
	"testing"

	"agentd/providers"
)

func TestRoutine(t *testing.T) {
	top := t.TempDir()
	for name, target := range map[string]string{"out": "/etc/ssl", "orders": ".git", "alias": "a.go", "opencode.json": "a.go"} {
		if err := os.Symlink(target, filepath.Join(top, name)); err != nil {
			t.Fatal(err)
		}
	}
	for path, want := range map[string]bool{
		"a.go": true, "api/../.github/ci.yml": true, "alias": true,
		"../a.go": false, "out/a": false, "out/../a": false, ".GIT/config": false, "orders/config": false, "opencode.json": false,
	} {
		needs := []providers.Need{{Subject: top + "/b.go", Routine: true}, {Subject: top + "/" + path, Routine: true}}
		if got := Routine(needs, top); got != want {
			t.Errorf("Routine(%s) = %v, want %v", path, got, want)
		}
	}
	if Routine(nil, top) || Routine([]providers.Need{{Subject: top + "/a.go"}}, top) {
		t.Error("a request that its provider did not call routine is")
	}
}
