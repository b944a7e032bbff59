package e2e

import (
	"encoding/base64"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"agentd/daemon/e2e/harness"
	"agentd/daemon/system/git/gittest"
	"agentd/daemon/wire"
	"agentd/providers"
)

func TestBadProjectIsRefused(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	add := func(path string) harness.Reply { return d.Do("POST", "/projects", harness.Fields{"path": path}) }
	add(d.User.Path).Refused("not_a_repository", d.User.Path, "git init")
	add(d.User.At("nowhere").Path).Refused("invalid_path", "does not exist")
	add("relative/path").Refused("invalid_path", "absolute")
	d.Do("POST", "/projects", `{"path": `).Refused("malformed_json", "JSON")
	d.Do("POST", "/projects", `{"path": 7}`).Refused("invalid_request", "path")
	d.Run("run", "hello").Exits(1, "git init")
	equal(t, "projects", len(harness.List[any](d, "/projects")), 0)
}

func TestRepositoryWithoutCommitsHasOnlyItsMainCheckout(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	p := d.AddProject(gittest.Empty(t))
	p.Run("run", "-b", "work", "hello").Exits(1, "no commits yet", "git commit")
	equal(t, "sessions", len(harness.List[any](d, "/sessions")), 0)

	s := p.Session("demo")
	equal(t, "errors", len(s.Turn("@write first.txt hello").Of(providers.Error)), 0)
	p.Run("diff", s.ID).Exits(1, "no commits yet", "git commit")
	p.Run("conflicts").OK()
	p.Run("worktree", "ls").OK("main")
	p.Run("rewind", s.ID).OK()
	equal(t, "the file after a rewind", p.Has("first.txt"), false)
	if log := d.Log(); strings.Contains(log, `"WARN"`) || strings.Contains(log, `"ERROR"`) {
		t.Errorf("the log complains:\n%s", log)
	}

	p.Commit("README.md", "Now there is one.")
	p.Run("run", "-b", "work", "@say hello").OK("hello")
}

func TestBadSessionIsRefusedWithNothingHalfMade(t *testing.T) {
	t.Parallel()
	d := harness.Start(t, "[agents.absent]\nprotocol = 'claude'\ncommand = ['no-such-program']")
	p := d.Project()
	create := func(fields harness.Fields) harness.Reply {
		body := harness.Fields{"project_id": p.ID, "branch": "work"}
		maps.Copy(body, fields)
		return d.Do("POST", "/sessions", body)
	}
	create(harness.Fields{"project_id": "nope"}).Refused("unknown_project", "nope", "agentd project ls")
	create(harness.Fields{"agent": "hal"}).Refused("unknown_agent", "hal", "claude", "codex", "demo")
	create(harness.Fields{"agent": "absent"}).Refused("agent_not_found", "no-such-program", "PATH")
	create(harness.Fields{"mode": "yolo"}).Refused("invalid_request", "plan")
	create(harness.Fields{"base": "no-such-ref"}).Refused("unknown_base", "no-such-ref")
	for _, branch := range []string{"two words", "-b", "--force", "a..b", "../out", "a.lock", "@{-1}", "HEAD", "a\x00b", "main/below"} {
		create(harness.Fields{"branch": branch}).Refused("invalid_branch")
	}
	for _, dir := range []string{"..", "/etc", "missing", "README.md"} {
		create(harness.Fields{"dir": dir}).Refused("invalid_dir", dir)
	}
	d.Do("POST", "/sessions", `{"project_id"`).Refused("malformed_json")

	worktrees, _ := filepath.Glob(filepath.Join(d.Paths.Worktrees, "*", "*"))
	equal(t, "folders of worktrees", worktrees, nil)
	equal(t, "branches", p.Git("branch", "--format=%(refname:short)"), "main")
	equal(t, "sessions", sessionIDs(d, ""), nil)
}

func TestBadRequestLeavesTheSessionAsItWas(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	s := d.Project().Session("demo")
	s.Send("@escalate git tag v1")
	request, before := s.Approval(), s.Info()

	d.Do("GET", "/sessions/nope", nil).Refused("unknown_session", "nope")
	d.Do("POST", "/sessions/nope/messages", harness.Fields{"content": "hi"}).Refused("unknown_session")
	d.Do("GET", "/sessions?limit=-1", nil).Refused("invalid_request", "limit")
	d.Do("GET", s.Route("/entries?after=soon"), nil).Refused("invalid_request", "after")
	d.Do("GET", s.Route("/entries/999"), nil).Refused("unknown_entry", "999")
	d.Do("PATCH", s.Route(""), harness.Fields{"title": "new", "agent": "hal"}).Refused("unknown_agent")
	d.Do("PATCH", s.Route(""), harness.Fields{"budget_usd": -1}).Refused("invalid_request", "budget_usd")
	d.Do("POST", s.Route("/restart"), harness.Fields{"agent": "hal"}).Refused("unknown_agent")
	d.Do("POST", s.Route("/messages"), `{"content": "hi"`).Refused("malformed_json")
	d.Do("POST", s.Route("/messages"), harness.Fields{"content": " \n"}).Refused("empty_message")
	d.Do("DELETE", s.Route("/messages/nope"), nil).Refused("unknown_message")
	d.Do("POST", s.Route("/approvals/nope"), harness.Fields{"decision": "allow"}).Refused("unknown_approval")
	d.Do("POST", s.ApprovalRoute(request), harness.Fields{"decision": "withdrawn"}).Refused("invalid_request", "allow_session")
	d.Do("POST", s.Route("/jobs/nope/stop"), nil).Refused("unknown_job")

	equal(t, "the session", s.Info(), before)
	s.Answer(request, providers.Allow)
	equal(t, "the outcome", s.Finish().Outcome(), providers.Succeeded)
}

func TestMessageLimits(t *testing.T) {
	t.Parallel()
	d, s := fake(t, `grep -m 1 '"type":"user"' | wc -c >"$HOME/received"; say thanks; finish false; linger`)
	send := func(text string, images ...providers.Image) harness.Reply {
		return d.Do("POST", s.Route("/messages"), harness.Fields{"content": text, "images": append([]providers.Image{}, images...)})
	}
	png := func(size int) providers.Image {
		const signature = "\x89PNG\r\n\x1a\n"
		file := signature + strings.Repeat("\x00", size-len(signature))
		return providers.Image{MediaType: "image/png", Data: base64.StdEncoding.EncodeToString([]byte(file))}
	}
	send(strings.Repeat("é", 1<<19)+"!").Refused("message_too_large", "1 MiB")
	send("look", png(10<<20), png(10<<20+1)).Refused("images_too_large", "20 MiB")
	send("look", providers.Image{MediaType: "image/png", Data: "not base64!"}).Refused("invalid_image", "base64")
	send("look", providers.Image{MediaType: "text/html", Data: png(64).Data}).Refused("invalid_image", "image/png")
	equal(t, "entries", s.Entries().String(), "")

	send(strings.Repeat("é", 1<<19)).OK()
	equal(t, "the reply to a message of just the limit", s.Finish().Reply(), "thanks")
	if received, _ := strconv.Atoi(strings.TrimSpace(d.User.Read("received"))); received < 1<<20 {
		t.Errorf("the agent received %d bytes, want the whole 1 MiB", received)
	}
}

func TestLoggedOutAgentSaysHowToLogIn(t *testing.T) {
	t.Parallel()
	for name, advice := range map[string]string{"claude": "claude auth login", "codex": "codex login"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := harness.New(t)
			d.Env = slices.DeleteFunc(d.Env, func(variable string) bool { return strings.HasPrefix(variable, "ANTHROPIC_API_KEY=") })
			d.User.Write(".codex/config.toml", d.User.Read(".codex/config.toml")+"requires_openai_auth = true\n")
			d.Start()
			s := d.Project().Session(name)
			s.Send("hello")
			failure := s.AwaitEntry(providers.Error, "")
			equal(t, "the code", failure.Code, providers.CodeAuth)
			contains(t, "the error", failure.Content, advice)
			s.Await(wire.SessionIdle, wire.SessionErrored)
		})
	}
}
