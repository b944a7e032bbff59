package e2e

import (
	"net/http"
	"net/url"
	"testing"

	"agentd/daemon/e2e/harness"
	"agentd/daemon/wire"
	"agentd/providers"
)

func TestTheAPIHasTheRulesOfRun(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	p := d.Project()
	d.Do(http.MethodDelete, p.Route(""), nil).OK()
	locate := func(what, name string) string {
		return "/locate/" + what + "?" + url.Values{"name": {name}, "path": {p.Path}}.Encode()
	}

	request := wire.RunRequest{Path: p.Path, Branch: "fix", Agent: "nobody", New: true, Message: wire.Prompt{ID: "first", Content: "@say one"}}
	d.Do(http.MethodPost, "/run", request).Refused("unknown_agent")
	d.Do(http.MethodGet, locate("project", ""), nil).Refused("not_a_project")

	request.Agent = "demo"
	first, again := harness.Post[wire.RunResult](d, "/run", request), harness.Post[wire.RunResult](d, "/run", request)
	equal(t, "the session of a repeated request", again.Session.ID, first.Session.ID)
	equal(t, "the project", harness.Get[wire.Project](d, locate("project", "")).ID, first.Session.ProjectID)
	for _, name := range []string{"fix", first.Session.ID, first.Session.ID[:6]} {
		equal(t, "the session named "+name, harness.Get[wire.Session](d, locate("session", name)).ID, first.Session.ID)
	}
	d.Do(http.MethodGet, locate("session", "no/such"), nil).Refused("unknown_session")

	request.New, request.Message = false, wire.Prompt{ID: "second", Content: "@say two"}
	equal(t, "a new session for the branch's next task", harness.Post[wire.RunResult](d, "/run", request).Created, false)
	turn := func(messageID string) wire.Turn {
		return harness.Get[wire.Turn](d, "/sessions/"+first.Session.ID+"/turn?message_id="+messageID)
	}
	harness.Eventually(t, "the second turn to end", func() bool { return turn("second").Ended })
	for messageID, reply := range map[string]string{"first": "one", "second": "two", "": "two"} {
		got := turn(messageID)
		equal(t, "the reply to "+messageID, got.Reply, reply)
		equal(t, "its outcome", got.Outcome, providers.Outcome("success"))
	}
}
