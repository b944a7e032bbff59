package e2e

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"agentd/daemon/e2e/harness"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/providers"
)

func TestRemedyIsACommandThatWorks(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	p := d.Project()
	p.Commit(".agentd.toml", "setup = 'touch installed'\ncheck = 'test -e installed'")
	p.Commit(".gitignore", "installed\n")
	s := onBranch(p, "demo", "work")
	s.Dir().Commit("mine", "text\n")
	take := func(method, route, action string) {
		t.Helper()
		var refusal problem.Problem
		d.Root.Must(json.Unmarshal(d.Do(method, route, nil).Want(http.StatusConflict).Body, &refusal))
		if refusal.Remedy == nil {
			t.Fatalf("no remedy for: %s", refusal.Detail)
		}
		equal(t, "the action", refusal.Remedy.Action, action)
		contains(t, "the detail", refusal.Detail, refusal.Remedy.Command)
		p.Run(strings.Fields(refusal.Remedy.Command)[1:]...).OK()
	}
	take("POST", s.Route("/merge"), "trust")

	s.Send("@hold never")
	s.AwaitEntry(providers.Assistant, "before")
	take("POST", s.Route("/merge"), "interrupt")
	s.Finish()

	p.Run("session", "fork", "work", "-b", "fork").OK()
	p.Run("worktree", "check", "fork").OK()

	var removal wire.WorktreeRemoval
	d.Do("DELETE", "/worktrees/"+wire.WorktreeID(s.Info().Worktree)+"?force=true", nil).OK().Into(&removal)
	p.Run("worktree", "kept").OK(removal.Restore)
	take("GET", s.Route("/diff"), "remake")
	equal(t, "the branch's file", s.Dir().Read("mine"), "text\n")
	p.Run("worktree", "check", "work").OK()
}

func TestUnfinishedMergeAndTheRebaseAfterIt(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	p := d.Project()
	s := onBranch(p, "demo", "work")
	s.Dir().Commit("README.md", "ours\n")
	p.Commit("README.md", "theirs\n")
	unfinished := func() string { return harness.Get[wire.Worktree](d, s.Route("/worktree")).Unfinished }

	shell(t, s, "git merge main || true")
	equal(t, "with conflicts", unfinished(), "merge")
	shell(t, s, "echo both > README.md; git add README.md")
	equal(t, "before the commit", unfinished(), "merge")
	shell(t, s, "git commit -qm Resolved")
	equal(t, "after it", unfinished(), "")

	p.Commit("later", "text\n")
	for _, route := range []string{"/update", "/merge"} {
		d.Do("POST", s.Route(route), harness.Fields{"strategy": "rebase"}).Refused("merge_conflict", "merges cleanly", "squash it instead")
	}
	p.Run("merge", "work").OK("Merged")
}

func TestHeldAndOvertakenMessages(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	s := d.Project().Session("demo")
	for range 2 {
		d.Do("DELETE", s.Route("/messages/late?ahead=true"), nil).OK()
	}
	equal(t, "a message that its withdrawal overtook", s.Send("@say never", harness.Fields{"id": "late"}).State, wire.MessageWithdrawn)

	first := s.Send("@hold go")
	s.AwaitEntry(providers.Assistant, "before")
	d.Do("DELETE", s.Route("/messages/"+first.ID+"?ahead=true"), nil).Refused("message_not_queued")
	edited := s.Route("/messages/" + s.Send("@say draft").ID)
	s.Send("@say behind it")
	d.Do("PATCH", edited, harness.Fields{"held": true}).OK()
	s.Dir().Write("go", "")
	contains(t, "why it waits", s.Await(wire.SessionQueued).StatusReason, "held")
	d.Kill()
	d.Start()
	d.Do("PATCH", edited, harness.Fields{"content": "@say final"}).OK()
	s.AwaitEntry(providers.Assistant, "behind it")
	equal(t, "prompts", s.Entries().Of(providers.User).Contents(), []string{"@hold go", "@say final", "@say behind it"})
}

func TestStaleChangeToTheBoardGetsTheCurrentValue(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	p := d.Project()
	task := harness.Post[wire.Task](d, p.Route("/tasks"), harness.Fields{"title": "first"})
	note := harness.Post[wire.Note](d, p.Route("/notes"), harness.Fields{"kind": "idea", "content": "first"})
	for _, item := range []struct {
		route, field string
		version      int
	}{{"/tasks/" + task.ID, "title", task.Version}, {"/notes/" + note.ID, "content", note.Version}, {p.Route("/board"), "goal", 0}} {
		d.Do("PATCH", item.route, harness.Fields{item.field: "theirs", "expected_version": item.version}).OK()
		stale := d.Do("PATCH", item.route, harness.Fields{item.field: "mine", "expected_version": item.version})
		stale.Refused("stale_version")
		var refusal struct {
			Data struct{ Current map[string]any }
		}
		d.Root.Must(json.Unmarshal(stale.Body, &refusal))
		equal(t, "the current "+item.field, refusal.Data.Current[item.field], any("theirs"))
		d.Do("PATCH", item.route, harness.Fields{item.field: "both", "expected_version": refusal.Data.Current["version"]}).OK()
	}
}
