// Package harness drives the built binary the way its users do, for tests and benchmarks.
//
//	d := harness.Start(t)
//	s := d.Project().Session("claude", harness.Fields{"branch": "fix-login"})
//	s.Send("@escalate make")
//	s.Answer(s.Approval(), providers.Allow)
//	turn := s.Finish()
//
// Each daemon has a scratch home, a scripted model of its own and an environment built from
// nothing, so no test can reach the developer's agents, keys or files. Helpers fail the test
// instead of returning errors. A failed test prints its conversations and the end of the
// daemon's log. No process outlives its test, and a data race in any of them fails it.
//
// The environment of "go test" can change four things:
//
//	AGENTD_TEST_BINARY     an agentd to use instead of building one
//	AGENTD_TEST_AGENTS     the folder whose node_modules holds the pinned CLIs (.tools/agents)
//	AGENTD_TEST_STRICT=1   fail, instead of skipping, when something is not installed
//	AGENTD_TEST_PATIENCE   how long a condition may take (90s)
package harness

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"
)

// scratch holds all that this run of the tests makes. Main sets it.
var scratch string

// Main is the TestMain of a package that uses the harness.
func Main(m *testing.M) {
	dir, err := os.MkdirTemp("", "agentd-e2e-")
	if err == nil {
		scratch, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	code := m.Run()
	_ = os.RemoveAll(scratch) // only litter
	os.Exit(code)
}

// Missing skips a test for want of something, or fails it under AGENTD_TEST_STRICT.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("AGENTD_TEST_STRICT") == "1" {
		t.Fatalf("%s is not installed", what)
	}
	t.Skipf("%s is not installed; scripts/test installs it", what)
}

// Patience is how long any one condition may take. It only bounds a test that fails.
func Patience() time.Duration {
	if limit, err := time.ParseDuration(os.Getenv("AGENTD_TEST_PATIENCE")); err == nil {
		return limit
	}
	return 90 * time.Second
}

// Eventually waits until done reports true; what completes "waiting for ...".
func Eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	if !comesTrue(done) {
		t.Fatalf("gave up after %v of waiting for %s", Patience(), what)
	}
}

func comesTrue(done func() bool) bool {
	deadline := time.Now().Add(Patience())
	for pause := 2 * time.Millisecond; !done(); pause = min(pause*3/2, 100*time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
		time.Sleep(pause)
	}
	return true
}

// Must fails the test if err is not nil.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
