package e2e

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"agentd/daemon/e2e/harness"
	"agentd/daemon/wire/tool"
)

// overStdio connects through `agentd mcp`, as the user if there is no token.
func overStdio(d *harness.Daemon, token string, options *sdk.ClientOptions) *harness.Outsider {
	d.T.Helper()
	cmd := d.Command("mcp")
	if token != "" {
		cmd.Env = append(slices.Clip(cmd.Env), "AGENTD_TOKEN="+token)
	}
	return d.OutsiderOn(&sdk.CommandTransport{Command: cmd}, options)
}

func TestTwentyClientsRace(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	token := d.Project().Token()
	racers, personas := make([]*harness.Outsider, 20), map[string]bool{}
	for i := range racers {
		racers[i] = d.Outsider(token).Join()
		personas[racers[i].Persona] = true
	}
	equal(t, "personas", len(personas), len(racers))

	race := func(tool string, arguments harness.Fields, refusal string) {
		t.Helper()
		results := make([]harness.ToolResult, len(racers))
		var running sync.WaitGroup
		for i, racer := range racers {
			running.Go(func() { results[i] = racer.Call(tool, arguments) })
		}
		running.Wait()
		winner := slices.IndexFunc(results, func(r harness.ToolResult) bool { return !r.Failed })
		if winner < 0 {
			t.Fatalf("nobody won %s: %s", tool, results[0].Text)
		}
		for _, lost := range slices.Delete(results, winner, winner+1) {
			lost.Refused(refusal, racers[winner].Persona)
		}
	}
	for round := range 3 {
		task := racers[0].Call("add_task", harness.Fields{"title": "The one task"}).OK().Get("id")
		race("update_task", harness.Fields{"task_id": task, "status": "in_progress"}, "task_taken")
		race("claim_files", harness.Fields{"paths": []string{fmt.Sprintf("file%d.go", round)}}, "file_claimed")
		race("session_save_handoff", harness.Fields{"last_summary": "mine", "expected_version": round}, "stale_version")
	}
	equal(t, "the version", racers[0].Call("session_load_context", nil).Get("version"), "3")
}

func TestStdioWaitsForTheDaemon(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	p := d.Project()
	token := p.Token()
	d.Kill()

	updates := make(chan string, 100)
	agent := overStdio(d, token, &sdk.ClientOptions{
		ResourceUpdatedHandler: func(_ context.Context, req *sdk.ResourceUpdatedNotificationRequest) { updates <- req.Params.URI },
	})
	tools, err := agent.ListTools(t.Context(), nil)
	harness.Must(t, err)
	equal(t, "tools with no daemon", len(tools.Tools), len(tool.All()))
	added := make(chan harness.ToolResult, 1)
	go func() { added <- agent.Call("add_task", harness.Fields{"title": "Made while it was down"}) }()
	d.Start()
	(<-added).OK()
	equal(t, "the tasks", agent.Call("list_tasks", nil).Get("items.*.id"), `["t1"]`)

	uri := "agentd://projects/" + p.ID + "/handoff"
	harness.Must(t, agent.Subscribe(t.Context(), &sdk.SubscribeParams{URI: uri}))
	// This version of the protocol does not say when a subscription begins.
	harness.Eventually(t, "a notification", func() bool {
		agent.Call("session_save_handoff", harness.Fields{"last_summary": "again"}).OK()
		return len(updates) > 0
	})
	d.Stop("--keep-agents").OK()
	for len(updates) > 0 {
		<-updates
	}
	d.Start()
	for _, what := range []string{"what may have been missed", "a save"} {
		select {
		case got := <-updates:
			equal(t, what, got, uri)
		case <-time.After(harness.Patience()):
			t.Fatalf("no notification of %s", what)
		}
		p.Run("handoff", "save", "--summary", "after the restart").OK()
	}
}

func TestAProjectIsFoundByAnyName(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	p, other := d.Project(), d.Project()
	p.Git("remote", "add", "origin", "git@example.com:acme/shop.git")
	worktree := p.Session("demo", harness.Fields{"branch": "side"}).Dir().Path
	user, limited := overStdio(d, "", nil), d.Outsider(other.Token())

	for _, name := range []string{p.ID, p.Path, worktree, "file://" + p.Path, "https://example.com/Acme/shop/", "example.com/acme/shop"} {
		equal(t, name, user.Call("start_work_session", harness.Fields{"project": name}).OK().Get("project.id"), p.ID)
		limited.Call("start_work_session", harness.Fields{"project": name}).Refused("unknown_project")
	}
	user.Call("start_work_session", harness.Fields{"project": "/no/such place"}).Refused("unknown_project", "agentd project add '/no/such place'")
	refusal := user.Call("start_work_session", harness.Fields{"project": "https://me:hunter2@example.com/x"}).Refused("unknown_project", "agentd project add")
	equal(t, "the password is repeated", strings.Contains(refusal.Text, "hunter2"), false)
	user.Call("list_tasks", nil).Refused("project_required", "start_work_session")

	other.Run("project", "rm").OK()
	limited.Call("list_tasks", nil).Refused("unknown_project")
}

func TestToolsRefuseBadArguments(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	agent := d.Outsider(d.Project().Token())
	for _, tool := range []string{"heartbeat", "release_files", "end_work_session"} {
		agent.Call(tool, nil).Refused("worker_required", "start_work_session")
	}
	agent.Join()
	for _, bad := range []struct {
		tool       string
		arguments  harness.Fields
		code, says string
	}{
		{"add_task", nil, "invalid_arguments", "title"},
		{"add_task", harness.Fields{"title": 7}, "invalid_arguments", "string"},
		{"add_task", harness.Fields{"title": "x", "urgency": 1}, "invalid_arguments", "takes title, description, priority"},
		{"add_task", harness.Fields{"title": " \n"}, "invalid_title", "empty"},
		{"add_task", harness.Fields{"title": "x", "branch": "a..b"}, "invalid_branch", "a..b"},
		{"add_note", harness.Fields{"kind": "gossip", "content": "x"}, "invalid_arguments", "blocker"},
		{"claim_files", harness.Fields{"paths": []string{"../other"}}, "invalid_paths", "not in the repository"},
		{"claim_files", harness.Fields{"paths": []string{}}, "invalid_paths", "give 1 to"},
		{"session_save_handoff", nil, "invalid_handoff", "nothing to save"},
		{"session_store", harness.Fields{"content": strings.Repeat("x", 1<<20+1)}, "invalid_content", "shorten"},
		{"session_list", harness.Fields{"since": "yesterday"}, "invalid_since", "2026-03-01"},
		{"session_list", harness.Fields{"offset": -1}, "invalid_arguments", "negative"},
		{"session_get", harness.Fields{"id": ""}, "unknown_id", "session_list"},
	} {
		agent.Call(bad.tool, bad.arguments).Refused(bad.code, bad.says)
	}
	agent.Call("add_task", harness.Fields{"title": "null is left out", "priority": nil, "depends_on": nil}).OK(`"priority":3`)

	empty := d.Command("mcp")
	empty.Env = append(slices.Clip(empty.Env), "AGENTD_TOKEN=")
	d.Wait(empty).Exits(1, "the token is empty")
}

func TestHistoryIsPaged(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	p := d.Project()
	s := p.Session("demo")
	s.Turn("@say the walrus is grey")
	p.Session("demo", harness.Fields{"ephemeral": true})
	agent := d.Outsider(p.Token())
	long := strings.Repeat("é", 45_000) + " Walrus"
	id := agent.Call("session_store", harness.Fields{"content": long, "agent_id": "scribe"}).OK().Get("id")

	first := agent.Call("session_get", harness.Fields{"id": id}).OK(`"next_offset":30000`)
	last := agent.Call("session_get", harness.Fields{"id": id, "offset": 30_000}).OK()
	equal(t, "the record", first.Get("content")+last.Get("content")+last.Get("next_offset"), long+"null")

	equal(t, "the list", agent.Call("session_list", nil).Get("items.*.id"), fmt.Sprintf("[%q,%q]", id, s.ID))
	agent.Call("session_list", harness.Fields{"limit": 1}).OK(id, `"next_offset":1`)
	equal(t, "by agent", agent.Call("session_list", harness.Fields{"agent_id": "demo"}).Get("items.*.kind"), `["conversation"]`)
	equal(t, "the future", agent.Call("session_list", harness.Fields{"since": "2999-01-01"}).Get("items"), "[]")

	for i, e := range s.Entries() {
		got := agent.Call("session_get", harness.Fields{"id": s.ID, "offset": i, "limit": 1})
		equal(t, "the entry", got.Get("entries.*.type"), fmt.Sprintf("[%q]", e.Type))
	}
	equal(t, "past the end", agent.Call("session_get", harness.Fields{"id": s.ID, "offset": 99}).Get("entries"), "[]")
	harness.Eventually(t, "the index", func() bool {
		found := agent.Call("search_history", harness.Fields{"query": "walrus"}).OK()
		return found.Get("items.0.session_id") == s.ID && found.Get("records.0.id") == id
	})
}
