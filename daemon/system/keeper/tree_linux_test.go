package keeper_test

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"agentd/daemon/system/keeper"
)

// family prints the pids of the keeper, the agent and four descendants. None heeds SIGTERM.
const family = `trap '' TERM
echo $PPID; echo $$
sleep 600 & echo $!
nohup sleep 600 >/dev/null 2>&1 & echo $!
(setsid sh -c 'echo $$; exec sleep 600' &)
env -i /bin/sh -c 'echo $$; exec /bin/sleep 600' &
`

func TestStopEndsTheWholeTree(t *testing.T) {
	t.Parallel()
	run, _ := start(t, shell(t.TempDir(), family+`(env -i setsid /bin/sh -c 'echo $$; exec /bin/sleep 600' &); wait`))
	tree := pids(t, run, 7)
	run.Stop()
	wantExit(t, run, keeper.Exit{Code: -1, Signal: "SIGKILL", Stopped: true})
	wantGone(t, tree)
}

func TestAnAgentThatExitsLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	run, _ := start(t, shell(t.TempDir(), family+"read go; exit 3"))
	tree := pids(t, run, 6)
	check(t, run.WriteAt(0, []byte("go\n")))
	wantExit(t, run, keeper.Exit{Code: 3})
	wantGone(t, tree)
}

func TestStopCatchesAProcessThatKeepsChangingItsPid(t *testing.T) {
	t.Parallel()
	spec := shell(t.TempDir(), `trap '' TERM; exec 9>held; flock 9; hop() { sleep 0.001; [ -e held ] || exit; hop & }; hop; echo up; read never`)
	run, _ := start(t, spec)
	lines(t, run, 1)
	run.Stop()
	wait(t, run)
	held, err := os.Open(filepath.Join(spec.Dir, "held"))
	check(t, err)
	defer held.Close()
	if err := syscall.Flock(int(held.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		t.Errorf("a descendant still holds its lock: %v", err)
	}
}

func TestAKilledKeepersOrphansAreSweptAndNobodyElse(t *testing.T) {
	t.Parallel()
	for _, watched := range []bool{true, false} {
		t.Run(fmt.Sprint("watched=", watched), func(t *testing.T) {
			bystander, _ := start(t, shell(t.TempDir(), "exec cat"))
			run, dir := start(t, shell(t.TempDir(), family+"wait"))
			tree := pids(t, run, 6)
			if !watched {
				check(t, run.Close())
			}
			check(t, syscall.Kill(tree[0], syscall.SIGKILL))
			if !watched {
				run = adopt(t, dir)
			}
			wantExit(t, run, keeper.Exit{Code: -1, Lost: true})
			wantGone(t, tree[1:])
			check(t, bystander.WriteAt(0, []byte("still here\n")))
			lines(t, bystander, 1)
		})
	}
}

func TestAnAgentEndsWithItsKeeperWhenNoDaemonIsThere(t *testing.T) {
	t.Parallel()
	run, _ := start(t, shell(t.TempDir(), "echo $PPID; echo $$; exec sleep 600"))
	tree := pids(t, run, 2)
	check(t, run.Close())
	check(t, syscall.Kill(tree[0], syscall.SIGKILL))
	eventually(t, "the agent to end", func() bool { return !alive(tree[1]) })
}

func TestTheAgentInheritsNoDescriptorOfTheKeeper(t *testing.T) {
	t.Parallel()
	run, _ := start(t, shell(t.TempDir(), "! ls -l /proc/$$/fd | grep -E '(control|alive|session.lock|in.jsonl)$' >&2"))
	wantExit(t, run, keeper.Exit{})
}
