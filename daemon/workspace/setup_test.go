package workspace_test

import (
	"errors"
	"fmt"
	"net"
	"os"
	"strings"
	"testing"

	"agentd/daemon/config"
	"agentd/daemon/system/git/gittest"
	"agentd/daemon/system/process"
	"agentd/daemon/wire"
	"agentd/daemon/workspace"
	"agentd/daemon/workspace/command"
)

func withCommands(t *testing.T, toml string) *fixture {
	t.Helper()
	repo := gittest.New(t)
	repo.Write(".gitignore", ".env\n*.local\n*.out\n")
	repo.Commit(".agentd.toml", toml)
	return setUp(repo)
}

func (f *fixture) finish(run *command.Run, err error) wire.CommandRun {
	f.T.Helper()
	if f.Must(err); run == nil {
		f.T.Fatal("nothing was run")
	}
	result, err := run.Wait(f.T.Context())
	f.Must(err)
	return result
}

// awaitOutput follows a run until it has printed text.
func (f *fixture) awaitOutput(run *command.Run, text string) {
	f.T.Helper()
	var output strings.Builder
	seen := errors.New("seen")
	err := run.Follow(f.T.Context(), func(state wire.CommandRun) error {
		if output.WriteString(state.Output); strings.Contains(output.String(), text) {
			return seen
		}
		return nil
	})
	if !errors.Is(err, seen) {
		f.T.Fatalf("the output is %q, %v; want %q", &output, err, text)
	}
}

func processesIn(c workspace.Checkout) int {
	members, _ := (&process.Tree{Markers: []string{"AGENTD_WORKTREE=" + c.Path}}).Members()
	return len(members)
}

func TestSetupWaitsForTrustAndRunsOnce(t *testing.T) {
	t.Parallel()
	f := withCommands(t, `copy = [".env", "**/*.local", "README.md"]`+"\n"+`setup = 'cat .env >> setup.out; echo "$PORT $AGENTD_PORT"'`)
	f.Write(".env", "secret\n")
	f.Must(os.Chmod(f.At(".env").Path, 0o600))
	f.Write("deep/er/app.local", "local\n")
	f.Write("README.md", "uncommitted\n")
	c, dir := f.checkout("work")
	_, err := f.s.Prepare(t.Context(), c)
	wantProblem(t, err, "untrusted", "copy and setup", "agentd project trust")
	if dir.Has(".env") {
		t.Fatal("copied without trust")
	}

	dir.Write(".agentd.toml", `setup = "touch from-the-worktree"`)
	c, _ = f.trust().checkout("work")
	result := f.finish(f.s.Prepare(t.Context(), c))
	c, _ = f.checkout("work")
	w, _ := c.Describe(t.Context())
	if result.Status != wire.RunSucceeded || !strings.HasSuffix(result.Output, fmt.Sprintf("%d %[1]d\n", w.Port)) {
		t.Errorf("with the port %d, got %+v", w.Port, result)
	}
	if run, err := f.s.Prepare(t.Context(), c); run != nil || err != nil {
		t.Errorf("a second time gave %v, %v", run, err)
	}
	info, _ := os.Stat(dir.At(".env").Path)
	if dir.Read("setup.out") != "secret\n" || info.Mode() != 0o600 || !dir.Has("deep/er/app.local") || dir.Read("README.md") == "uncommitted\n" {
		t.Error("the copies are not as they should be")
	}
}

func TestChangedCommandsNeedTrustAgain(t *testing.T) {
	t.Parallel()
	f := withCommands(t, `check = "echo old"`).trust()
	c, _ := f.checkout("work")
	f.Write(".agentd.toml", "# a comment changes nothing\ncheck = 'echo old'\n")
	seen, err := f.s.Commands(t.Context(), f.id)
	if len(seen.HeldBack) > 0 || err != nil {
		t.Errorf("after a comment: %+v, %v", seen, err)
	}

	f.Write(".agentd.toml", `check = "echo new"`)
	_, err = f.s.Check(t.Context(), c, 0)
	wantProblem(t, err, "untrusted", "has changed")
	_, err = f.s.UpdateProject(t.Context(), f.id, wire.ProjectChange{Trusted: new(true), Fingerprint: seen.Fingerprint})
	wantProblem(t, err, "commands_changed")
	c, _ = f.trust().checkout("work")
	if result, err := f.s.Check(t.Context(), c, 0); err != nil || result.Output != "new\n" {
		t.Errorf("got %+v, %v", result, err)
	}

	f.Write(".agentd.toml", "\nchekc = 'typo'")
	_, err = f.s.Check(t.Context(), c, 0)
	wantProblem(t, err, "invalid_config", "line 2", "chekc")
}

func TestTheUsersOwnCommandsWin(t *testing.T) {
	t.Parallel()
	f := withCommands(t, "setup = 'echo theirs'\ncheck = 'false'")
	f.start(config.Project{Commands: config.Commands{Setup: new("echo mine"), Check: new("")}})
	c, _ := f.checkout("work")
	if result := f.finish(f.s.Prepare(t.Context(), c)); result.Output != "mine\n" {
		t.Errorf("got %+v", result)
	}
	if result, err := f.s.Check(t.Context(), c, 0); result != nil || err != nil {
		t.Errorf("a check that was turned off gave %+v, %v", result, err)
	}
}

func TestFailedSetupCanBeRetried(t *testing.T) {
	t.Parallel()
	f := withCommands(t, `setup = "test -e ready || { echo not ready >&2; exit 3; }"`).trust()
	c, dir := f.checkout("work")
	if result := f.finish(f.s.Prepare(t.Context(), c)); result.Status != wire.RunFailed || *result.ExitCode != 3 || result.Output != "not ready\n" {
		t.Errorf("got %+v", result)
	}
	dir.Write("ready", "")
	f.finish(f.s.StartCommand(t.Context(), c, wire.CommandSetup))
	c, _ = f.checkout("work")
	if w, _ := c.Describe(t.Context()); w.Setup != wire.SetupDone {
		t.Errorf("after the retry: %+v", w)
	}
}

func TestSetupThatTheDaemonCutShortRunsAgain(t *testing.T) {
	t.Parallel()
	f := withCommands(t, `setup = "test -e tried || { touch tried; echo started; sleep 600; }"`).trust()
	c, _ := f.checkout("work")
	run, err := f.s.Prepare(t.Context(), c)
	f.Must(err)
	f.awaitOutput(run, "started")
	f.Must(f.s.Close())
	f.start()
	if result := f.finish(f.s.Prepare(t.Context(), c)); result.Status != wire.RunSucceeded || processesIn(c) > 0 {
		t.Errorf("got %+v, with %d processes", result, processesIn(c))
	}
}

func TestSetupEndsAlthoughItsPipeStaysOpen(t *testing.T) {
	t.Parallel()
	f := withCommands(t, `setup = "sleep 6000 & echo ok"`).trust()
	c, _ := f.checkout("work")
	if result := f.finish(f.s.Prepare(t.Context(), c)); result.Status != wire.RunSucceeded || processesIn(c) != 1 {
		t.Errorf("got %+v, with %d processes", result, processesIn(c))
	}
	_, err := f.s.RemoveWorktree(t.Context(), f.id, c.Path, false)
	if f.Must(err); processesIn(c) > 0 {
		t.Error("the background process outlived its worktree")
	}
}

func TestCopyStaysInsideTheRepository(t *testing.T) {
	t.Parallel()
	f := withCommands(t, `copy = ["../*"]`).trust()
	c, _ := f.checkout("work")
	if result := f.finish(f.s.Prepare(t.Context(), c)); result.Status != wire.RunFailed || !strings.Contains(result.Output, "inside the repository") {
		t.Errorf("got %+v", result)
	}
}

func TestDevServerIsLiveAndStopsWhole(t *testing.T) {
	t.Parallel()
	f := withCommands(t, `dev = "sleep 600 & yes ééé | head -c 2000000; echo listening on $PORT; cat"`).trust()
	c, _ := f.checkout("work")
	run, err := f.s.StartCommand(t.Context(), c, wire.CommandDev)
	f.Must(err)
	f.awaitOutput(run, "listening on "+strings.TrimPrefix(run.State().URL, "http://localhost:"))
	if again, _ := f.s.StartCommand(t.Context(), c, wire.CommandDev); again != run {
		t.Error("a second server was started")
	}
	if result := run.Stop(); result.Status != wire.RunStopped || len(result.Output) > 300<<10 || processesIn(c) > 0 {
		t.Errorf("%s, with %d bytes kept and %d processes", result.Status, len(result.Output), processesIn(c))
	}
}

func TestPortsAreFreeStableAndApart(t *testing.T) {
	t.Parallel()
	f := setUp(gittest.New(t))
	port := func(branch string) (first int) {
		c, _ := f.checkout(branch)
		env, err := f.s.Environment(t.Context(), c)
		f.Must(err)
		_, err = fmt.Sscanf(env[0], "PORT=%d", &first)
		f.Must(err)
		return first
	}
	a, b := port("a"), port("b")
	if f.start(); max(a-b, b-a) < 10 || port("a") != a {
		t.Errorf("got %d and %d, then %d", a, b, port("a"))
	}

	// A worktree that is made again would get its old block, if all of that were free.
	c, _ := f.checkout("a")
	_, err := f.s.RemoveWorktree(t.Context(), f.id, c.Path, false)
	f.Must(err)
	if listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", a+9)); err == nil {
		defer listener.Close()
		if port("a") == a {
			t.Errorf("got the block at %d, whose last port is in use", a)
		}
	}
}

func TestSubmodules(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	repo.Git("-c", "protocol.file.allow=always", "submodule", "--quiet", "add", gittest.New(t).Path, "lib")
	repo.Commit("main.c", "")
	f := setUp(repo)
	c, dir := f.checkout("work")
	_, err := f.s.Prepare(t.Context(), c)
	wantProblem(t, err, "untrusted", "submodules")
	c, _ = f.trust().checkout("work")
	if result := f.finish(f.s.Prepare(t.Context(), c)); !dir.Has("lib/README.md") {
		t.Fatalf("the submodule is empty: %+v", result)
	}
	if p, added, err := f.s.AddProject(t.Context(), f.At("lib").Path); !added || p.Path != f.At("lib").Path {
		t.Errorf("the submodule as a project: %+v, %v", p, err)
	}

	dir.Write("lib/draft", "mine\n")
	_, err = f.s.RemoveWorktree(t.Context(), f.id, c.Path, false)
	wantProblem(t, err, "unsaved_work", "submodule")
	dir.Remove("lib/draft")
	_, err = f.s.RemoveWorktree(t.Context(), f.id, c.Path, false)
	f.Must(err)
}

func TestSparseCheckoutCarriesOver(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	repo.Write("wanted/file", "text\n")
	repo.Commit("unwanted/file", "text\n")
	repo.Git("sparse-checkout", "set", "--sparse-index", "wanted")
	f := setUp(repo)
	c, dir := f.checkout("work")
	if w, err := c.Describe(t.Context()); !dir.Has("wanted/file") || dir.Has("unwanted") || w.Dirty || err != nil {
		t.Fatalf("got %+v, %v", w, err)
	}
	dir.Write("wanted/file", "changed\n")
	draft, err := c.Git().NewDraft(t.Context())
	f.Must(err)
	_, err = c.Git().CommitDraft(t.Context(), draft, "Work")
	if f.Must(err); dir.Git("diff", "--name-only", "main") != "wanted/file" {
		t.Errorf("committed %s", dir.Git("diff", "--name-only", "main"))
	}
	checkpoint, err := f.s.Checkpoint(t.Context(), c)
	if f.Must(err); dir.Git("ls-tree", "-r", "--name-only", checkpoint.Commit) != "README.md\nwanted/file" {
		t.Error("the checkpoint does not hold just the files that are there")
	}
}
