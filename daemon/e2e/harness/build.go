package harness

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"
)

// Binary returns the agentd under test. It is built once, with the race detector if the tests are.
func Binary(t testing.TB) string {
	t.Helper()
	path, err := builtOnce()
	Must(t, err)
	return path
}

// BinaryOfVersion builds another agentd, which calls itself version. Tests that ask for one version share it.
func BinaryOfVersion(t testing.TB, version string) string {
	t.Helper()
	path, err := buildOnce(version)
	Must(t, err)
	return path
}

func buildOnce(version string) (string, error) {
	once, _ := versions.LoadOrStore(version, sync.OnceValues(func() (string, error) { return build(version) }))
	return once.(func() (string, error))()
}

var versions sync.Map

var builtOnce = sync.OnceValues(func() (string, error) {
	if path := os.Getenv("AGENTD_TEST_BINARY"); path != "" {
		return filepath.Abs(path)
	}
	return buildOnce("test")
})

func build(version string) (string, error) {
	path := filepath.Join(scratch, "agentd-"+version)
	args := []string{"build", "-buildvcs=false", "-tags=crashpoints", "-o", path, "-ldflags=-w -X agentd/daemon/version.Version=" + version}
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		// SQLite is translated C, whose memory the detector does not watch. Its probes and its checks of pointer
		// arithmetic would only slow that down. The driver keeps its probes, and so must libc, or reports are false.
		args = append(args, "-race", "-gcflags=modernc.org/...=-d=checkptr=0", "-gcflags=modernc.org/sqlite/lib=-race=false")
	}
	cmd := exec.Command("go", args...)
	cmd.Dir = Source()
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("build agentd: %w\n%s", err, out)
	}
	// "go test" reuses a result until something that the test read changes, so read the source's folders.
	return path, filepath.WalkDir(Source(), func(dir string, entry fs.DirEntry, err error) error {
		if err == nil && dir != Source() && entry.IsDir() && (entry.Name() == "node_modules" || strings.HasPrefix(entry.Name(), ".")) {
			return fs.SkipDir
		}
		return nil
	})
}

// Source returns the top of agentd's own checkout.
func Source() string { return source }

// source is found before any test can change the working directory.
var source = func() string {
	dir, _ := os.Getwd()
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
	}
	return dir
}()
