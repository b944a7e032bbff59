package e2e

import (
	"os"
	"testing"

	"agentd/daemon/e2e/harness"
	"agentd/daemon/wire"
)

func TestTheQueueNeverFallsBackToTheDemo(t *testing.T) {
	t.Parallel()
	d := harness.New(t)
	d.Configure(`default_agent = ""
		agents.claude.command = ["claude"]
		agents.codex.command = ["codex"]
		agents.opencode.command = ["opencode"]`)
	d.Start()
	q := newShift(d, "")
	contains(t, "what run says", q.Run("run", "-b", "work", "@say hello").OK().Stderr, "the demo agent only follows a script")
	contains(t, "the refusal", q.Run("queue", "start").Exits(1).Stderr, "no agent is installed")

	named := q.addWith(harness.Fields{"title": "Named", "description": "@write a.txt a", "agent": "demo"})
	q.Run("queue", "start").OK()
	q.await(named, wire.TaskDone)
	unnamed := q.addWith(harness.Fields{"title": "Unnamed", "description": "@write b.txt b", "branch": "work"})
	contains(t, "why nothing starts", q.get().Held, "no agent is installed")
	equal(t, "the task", q.task(unnamed).Status, wire.TaskPending)

	harness.Must(t, os.Symlink(harness.Need(t, "claude"), d.Root.At("bin/claude").Path))
	q.get()
	equal(t, "the agent", d.Session(q.await(unnamed, wire.TaskDone).SessionID).Info().Agent, "claude")
}
