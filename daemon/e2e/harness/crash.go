package harness

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"
)

// CrashAfter has the daemon send itself a signal once it has passed so many of its crash points, which lie before and after every
// git command and every write to a worktree. Only a binary that the harness built has them: see [BinaryOfVersion].
func (d *Daemon) CrashAfter(points int, signal syscall.Signal) {
	d.T.Helper()
	d.Root.Write("crash.next", fmt.Sprintln(points, int(signal)))
	Must(d.T, os.Rename(d.Root.At("crash.next").Path, d.Root.At("crash").Path))
}

// Crashed calls CrashAfter off. If that comes too late, it waits for the daemon to end and returns true.
func (d *Daemon) Crashed() bool {
	d.T.Helper()
	if os.Remove(d.Root.At("crash").Path) == nil {
		return false
	}
	d.awaitExit()
	return true
}

// PausableGit puts a git on the daemon's PATH that PauseGit can hold up.
func (d *Daemon) PausableGit() {
	d.T.Helper()
	git, err := exec.LookPath("git")
	Must(d.T, err)
	d.Program("git", fmt.Sprintf(`pause() {
	{ read -r when pattern < %[1]s/pause; } 2>/dev/null && [[ $when == "$1" && $args == $pattern ]] && mv %[1]s/pause %[1]s/paused 2>/dev/null || return 0
	while [[ -e %[1]s/paused ]]; do sleep 0.02; done
}
args=$*
[[ -e %[1]s/pause ]] || exec %[2]s "$@"
pause before; %[2]s "$@"; status=$?; pause after; exit $status`, d.Root.Path, git))
}

// PauseGit runs start, which must not wait for the daemon, and returns once a git whose arguments match
// a shell pattern is held up "before" or "after" its work. It goes on when resume is called.
func (d *Daemon) PauseGit(when, pattern string, start func()) (resume func()) {
	d.T.Helper()
	d.Root.Write("pause", when+" "+pattern+"\n")
	start()
	Eventually(d.T, "git "+pattern, func() bool { return d.Root.Has("paused") })
	return func() { d.Root.Remove("paused") }
}

// Begin makes a call in the background, and returns a function that waits for its reply. That is zero if the daemon died first.
func (d *Daemon) Begin(method, path string, body any) (reply func() Reply) {
	request, done := d.Request(method, path, body), make(chan Reply, 1)
	go func() {
		answer, _ := d.Send(request)
		done <- answer
	}()
	return func() Reply { return <-done }
}
