// Package gittest makes real repositories for tests.
package gittest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"agentd/daemon/system/fspath"
)

// Dir is a checkout. Its methods fail the test on any error.
type Dir struct {
	T    testing.TB
	Path string
}

// Isolate keeps the developer's git configuration from this process. Call it from TestMain.
func Isolate() {
	for name, value := range map[string]string{"GIT_CONFIG_GLOBAL": os.DevNull, "GIT_CONFIG_NOSYSTEM": "1", "XDG_CONFIG_HOME": os.DevNull} {
		if err := os.Setenv(name, value); err != nil {
			panic(err)
		}
	}
}

// TempDir is a folder whose path holds no symbolic link, as git would print it.
func TempDir(t testing.TB) string {
	t.Helper()
	path, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// Empty makes a repository on the branch main, with no commits.
func Empty(t testing.TB) Dir {
	t.Helper()
	parent := Dir{t, TempDir(t)}
	parent.Git("init", "--quiet", "--template=", "--initial-branch=main", "repo")
	return parent.At("repo").identified()
}

// New makes a repository whose one commit holds README.md.
func New(t testing.TB) Dir {
	t.Helper()
	d := Empty(t)
	d.Commit("README.md", "one\ntwo\nthree\n")
	return d
}

// Clone makes a clone, whose origin is d.
func (d Dir) Clone() Dir {
	d.T.Helper()
	parent := Dir{d.T, TempDir(d.T)}
	parent.Git("clone", "--quiet", "--template=", d.Path, "clone")
	return parent.At("clone").identified()
}

func (d Dir) identified() Dir {
	d.Git("config", "user.name", "Test")
	d.Git("config", "user.email", "test@example.com")
	return d
}

// At is another folder: an absolute one, or one below d.
func (d Dir) At(path string) Dir { return Dir{d.T, fspath.From(d.Path, path)} }

// Try runs git and returns all that it printed, trimmed.
func (d Dir) Try(args ...string) (string, error) {
	cmd := exec.Command("git", args...)
	cmd.Dir = d.Path
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_EDITOR=true"}
	out, err := cmd.CombinedOutput()
	return strings.TrimSpace(string(out)), err
}

// Git is Try for a command that must succeed.
func (d Dir) Git(args ...string) string {
	d.T.Helper()
	out, err := d.Try(args...)
	if err != nil {
		d.T.Fatalf("git %s: %v\n%s", strings.Join(args, " "), err, out)
	}
	return out
}

// Write writes a file, and the folders above it. A script is made executable.
func (d Dir) Write(name, content string) {
	d.T.Helper()
	path, mode := d.At(name).Path, os.FileMode(0o644)
	if strings.HasPrefix(content, "#!") {
		mode = 0o755
		syscall.ForkLock.RLock() // a child that inherited the open file would keep it from being run
		defer syscall.ForkLock.RUnlock()
	}
	d.Must(os.MkdirAll(filepath.Dir(path), 0o755))
	d.Must(os.WriteFile(path, []byte(content), mode))
}

// Commit writes a file, commits everything and returns the commit's id.
func (d Dir) Commit(name, content string) string {
	d.T.Helper()
	d.Write(name, content)
	d.Git("add", "--all")
	d.Git("commit", "--quiet", "--message", "Write "+name)
	return d.Git("rev-parse", "HEAD")
}

// Read returns a file's content.
func (d Dir) Read(name string) string {
	d.T.Helper()
	content, err := os.ReadFile(d.At(name).Path)
	d.Must(err)
	return string(content)
}

// Remove deletes a file or folder.
func (d Dir) Remove(name string) {
	d.T.Helper()
	d.Must(os.RemoveAll(d.At(name).Path))
}

// Has reports whether anything is at name.
func (d Dir) Has(name string) bool {
	_, err := os.Lstat(d.At(name).Path)
	return err == nil
}

// Must fails the test if err is not nil.
func (d Dir) Must(err error) {
	d.T.Helper()
	if err != nil {
		d.T.Fatal(err)
	}
}
