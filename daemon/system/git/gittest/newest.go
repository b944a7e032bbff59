package gittest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// newMinor is that of the first git with all that the tests of new features use.
const newMinor = 54

// UseNewest puts the git that scripts/test installs first on this process's PATH, until the
// test ends. If there is none, and the one on PATH is too old, it skips the test.
// Name such a test TestNewGit…, so that scripts/test can leave it out where it cannot install that git.
func UseNewest(t *testing.T) {
	t.Helper()
	module, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", filepath.Join(filepath.Dir(string(module)), ".tools", "git")+string(os.PathListSeparator)+os.Getenv("PATH"))
	version, err := exec.Command("git", "version").Output()
	if err != nil {
		t.Fatal(err)
	}
	var major, minor int
	if _, err := fmt.Sscanf(string(version), "git version %d.%d", &major, &minor); err != nil {
		t.Fatal(err)
	}
	if major == 2 && minor < newMinor {
		t.Skipf("this needs git 2.%d or newer, which scripts/test installs with micromamba", newMinor)
	}
}
