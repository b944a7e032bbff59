package harness

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// nobody is the id of a user who owns nothing.
const nobody = 65534

// AsOrdinaryUser runs this test binary again with args, as another user than root. Anyone
// but root has run those tests as an ordinary user already, and so there is nothing to do.
func AsOrdinaryUser(t *testing.T, args ...string) {
	t.Helper()
	if os.Getuid() != 0 {
		return
	}
	dir, err := os.MkdirTemp("", "agentd-user-") // root's own folders are closed to others
	Must(t, err)
	defer os.RemoveAll(dir)
	self, err := os.Executable()
	Must(t, err)
	lend(t, self, filepath.Join(dir, "e2e.test"))
	lend(t, Binary(t), filepath.Join(dir, "agentd"))
	for name := range pinned {
		path := Need(t, name)
		_, rest, _ := strings.Cut(path, "/node_modules/")
		lend(t, path, filepath.Join(dir, "node_modules", rest))
	}
	tmp := filepath.Join(dir, "tmp")
	Must(t, os.Mkdir(tmp, 0o700))
	Must(t, os.Chown(tmp, nobody, nobody))
	Must(t, os.Chmod(dir, 0o755))

	cmd := exec.CommandContext(t.Context(), filepath.Join(dir, "e2e.test"), append(args, "-test.v")...)
	cmd.Dir, cmd.SysProcAttr = dir, &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	cmd.Env = []string{
		"PATH=/usr/local/bin:/usr/bin:/bin", "HOME=" + tmp, "TMPDIR=" + tmp, "AGENTD_TEST_STRICT=1", "AGENTD_TEST_PATIENCE=" + Patience().String(),
		"AGENTD_TEST_BINARY=" + filepath.Join(dir, "agentd"), "AGENTD_TEST_AGENTS=" + dir,
	}
	out, err := cmd.CombinedOutput()
	if passed := strings.Count(string(out), "--- PASS"); err != nil || passed == 0 {
		t.Fatalf("as an ordinary user: %v\n%s", err, out)
	} else {
		t.Logf("%d tests passed as an ordinary user", passed)
	}
}

// lend gives a program a second path, where anyone can run it.
func lend(t *testing.T, from, to string) {
	t.Helper()
	Must(t, os.MkdirAll(filepath.Dir(to), 0o755))
	from, err := filepath.EvalSymlinks(from)
	Must(t, err)
	if info, err := os.Stat(from); err == nil && info.Mode()&0o005 == 0o005 && os.Link(from, to) == nil {
		return
	}
	Must(t, exec.CommandContext(t.Context(), "install", "-m", "755", from, to).Run())
}
