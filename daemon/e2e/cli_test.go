package e2e

import (
	"errors"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"agentd/daemon/e2e/harness"
	"agentd/daemon/system/git/gittest"
)

// TestCLI runs each script in a repository of its own, with no terminal and no daemon yet.
// A script's files are in $WORK, and it has two more commands:
//
//	exits CODE ARGS...    run agentd, which must end with CODE
//	await REGEXP ARGS...  run agentd until its output matches, and set $FOUND to the last group
func TestCLI(t *testing.T) {
	t.Parallel()
	scripts, err := filepath.Glob("testdata/cli/*.txtar")
	harness.Must(t, err)
	for _, script := range scripts {
		t.Run(strings.TrimSuffix(filepath.Base(script), ".txtar"), func(t *testing.T) {
			t.Parallel()
			d, repo := harness.New(t), gittest.New(t)
			testscript.Run(t, testscript.Params{
				Files: []string{script},
				Cmds:  map[string]func(*testscript.TestScript, bool, []string){"exits": scriptExits, "await": scriptAwait},
				Setup: func(env *testscript.Env) error {
					env.Vars, env.Cd = append([]string{"WORK=" + env.WorkDir, "REPO=" + repo.Path}, d.Env...), repo.Path
					return nil
				},
			})
		})
	}
}

func scriptExits(ts *testscript.TestScript, _ bool, args []string) {
	code, err := 0, ts.Exec("agentd", args[1:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code, err = exit.ExitCode(), nil
	}
	if ts.Check(err); strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

func scriptAwait(ts *testscript.TestScript, _ bool, args []string) {
	pattern := regexp.MustCompile(args[0])
	for deadline := time.Now().Add(harness.Patience()); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		if ts.Exec("agentd", args[1:]...) != nil {
			continue
		}
		if found := pattern.FindStringSubmatch(ts.ReadFile("stdout")); found != nil {
			ts.Setenv("FOUND", found[len(found)-1])
			return
		}
	}
	ts.Fatalf("the output never matched")
}

func TestRunOutlivesTheDaemon(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	p := d.Project()
	run := onTerminal(t, d, p.Trust(), "run", "@hold gate")
	run.await("\nbefore")
	d.Kill()
	run.await("not answering")
	p.Write("gate", "")
	d.Start()
	run.exits(0)
	equal(t, "times that the reply is shown", strings.Count(run.screen(), "before after"), 1)
}
