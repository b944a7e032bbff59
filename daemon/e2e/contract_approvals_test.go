package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"agentd/daemon/e2e/harness"
	"agentd/daemon/session"
	"agentd/daemon/wire"
	"agentd/providers"
)

func asksAndIsAllowed(t *testing.T, c *conversation) {
	c.Send("@escalate git tag v1")
	request := c.Approval()
	equal(t, "the kind", request.Kind, providers.ApproveCommand)
	contains(t, "the command", request.Command, "git tag v1")
	equal(t, "the folder", request.Cwd, c.dir.Path)
	equal(t, "the status", c.Info().Status, wire.SessionWaiting)
	equal(t, "tags before the answer", c.git("tag"), "")

	c.Answer(request, providers.Allow)
	c.d.Do("POST", c.ApprovalRoute(request), harness.Fields{"decision": "deny"}).Want(http.StatusConflict)
	equal(t, "the decision", only(t, "request", c.Finish().Of(providers.ApprovalRequest)).Decision, providers.Allow)
	equal(t, "tags", c.git("tag"), "v1")

	c.Send("@write notes.txt hello")
	request = c.Approval()
	equal(t, "the kind", request.Kind, providers.ApproveFileChange)
	contains(t, "the change", fmt.Sprint(request.Changes), "notes.txt", "+hello")
	equal(t, "the file is there before the answer", c.dir.Has("notes.txt"), false)
	c.Answer(request, providers.Allow)
	c.Finish()
	equal(t, "the file", strings.TrimSpace(c.dir.Read("notes.txt")), "hello")
}

func asksAndIsDenied(t *testing.T, c *conversation) {
	c.Send("@escalate git tag v1")
	c.Answer(c.Approval(), providers.Deny, harness.Fields{"message": "tags are frozen"})
	turn := c.Finish()
	request := only(t, "request", turn.Of(providers.ApprovalRequest))
	equal(t, "the decision", request.Decision, providers.Deny)
	equal(t, "its reason", request.Message, "tags are frozen")
	equal(t, "the result is an error", only(t, "result", turn.Of(providers.ToolResult)).IsError, true)
	equal(t, "the outcome", turn.Outcome(), providers.Succeeded)
	equal(t, "tags", c.git("tag"), "")
	c.modelHeard("tags are frozen")
}

func asksAQuestion(t *testing.T, c *conversation) {
	c.Send("@ask Which database?|SQLite|Postgres")
	request := c.Approval()
	if request.Kind != providers.ApproveQuestion || len(request.Questions) != 1 {
		t.Fatalf("want one question, got %+v", request)
	}
	question := request.Questions[0]
	equal(t, "the question", question.Question, "Which database?")
	contains(t, "the options", fmt.Sprint(question.Options), "SQLite", "Postgres")

	// The answer is not among the options, so the model can have it from nowhere else.
	c.Answer(request, providers.Allow, harness.Fields{"answers": harness.Fields{question.ID: "DuckDB"}})
	answered := only(t, "request", c.Finish().Of(providers.ApprovalRequest))
	equal(t, "the stored answers", answered.Answers, map[string][]string{question.ID: {"DuckDB"}})
	c.modelHeard("DuckDB")
}

func plansWithoutWriting(t *testing.T, c *conversation) {
	c.Turn("@write early.txt no")
	c.Turn("@bash touch early.txt")
	c.Turn("@escalate touch early.txt")
	equal(t, "what plan mode changed", c.dir.Git("status", "--porcelain"), "")

	c.Send("@plan Add the table")
	if c.agent.has("plan request") {
		request := c.Approval()
		equal(t, "the kind", request.Kind, providers.ApprovePlan)
		contains(t, "the plan", request.Plan, "Add the table")
	} else {
		contains(t, "the plan", c.Finish().Reply(), "Add the table")
	}
	c.d.Do("POST", c.Route("/accept-plan"), harness.Fields{"plan": "Add the table and an index"}).OK()
	if !c.agent.scripted {
		harness.Eventually(t, "the edited plan to reach the model", func() bool { return c.d.Model.Last().Contains("and an index") })
	}
	equal(t, "the mode", c.Await(wire.SessionIdle).Mode, providers.EditMode)

	c.CatchUp()
	c.Turn("@write table.sql yes")
	equal(t, "what edit mode changed", c.dir.Git("status", "--porcelain"), "?? table.sql")
}

func keepsGrants(t *testing.T, c *conversation) {
	const commit, tag = "@escalate git commit --allow-empty -m granted", "@escalate git tag --force v1"
	other := c.project.Session(c.agent.name, harness.Fields{"branch": "other"})
	other.Turn("@say awake before anything is granted")
	grant := func(s *harness.Session, prompt string, decision providers.Decision) {
		s.Send(prompt)
		s.Answer(s.Approval(), decision)
		s.Finish()
	}
	grant(c.Session, commit, providers.Allow) // once only, so it asks again
	grant(c.Session, commit, providers.AllowSession)
	grant(c.Session, tag, providers.AllowProject)
	c.Turn(commit)

	c.Stop()
	c.Turn(commit)
	equal(t, "commits", c.dir.Git("rev-list", "--count", "main..work"), "4")

	other.Turn(tag)
	theirs := &conversation{Session: other, d: c.d, dir: other.Dir(), far: c.far}
	equal(t, "the tagged commit", theirs.git("rev-parse", "v1"), c.dir.Git("rev-parse", "other"))
	grant(other, commit, providers.Deny) // a session's grant is its own
	grantsWhatWasShown(t, c, theirs)
	equal(t, "files that the grants left", c.project.Git("status", "--porcelain", "--ignored"), "")
}

// grantsWhatWasShown goes on from keepsGrants, with both agents awake.
func grantsWhatWasShown(t *testing.T, c, other *conversation) {
	route := "/projects/" + c.Info().ProjectID + "/grants"
	rules := func() (list []string) {
		for _, g := range harness.List[wire.Grant](c.d, route) {
			list = append(list, g.Scope+" "+g.Rule)
		}
		return list
	}
	exact := []string{"session Bash(git commit --allow-empty -m granted)", "project Bash(git tag --force v1)"}
	equal(t, "the grants", rules(), exact)

	c.Send("@escalate git tag v2")
	other.Send("@escalate git tag v3")
	request := c.Approval()
	other.Approval()
	equal(t, "the wider rules", request.WiderGrants, []string{"Bash(git tag v2 *)", "Bash(git tag *)"})
	contains(t, "the refusal", c.project.Run("approve", c.ID, "--project", "--rule", "Bash(git *)").Exits(1).Stderr, "Bash(git tag *)")
	contains(t, "the output", c.project.Run("approve", c.ID, "--project", "--rule", "Bash(git tag *)").OK().Stdout, "Granted Bash(git tag *)")
	c.Finish()
	other.Finish()
	equal(t, "tags", slices.Compact(slices.Sorted(strings.FieldsSeq(c.git("tag")+" "+other.git("tag")))), []string{"v1", "v2", "v3"})

	// Taken back in the middle of a turn, then given again in other words.
	c.Send("@escalate git tag v4 @then @escalate git tag v5 && git branch b @then @escalate git tag v6")
	request = c.Approval()
	contains(t, "the first request", request.Command, "git branch b")
	c.project.Run("grant", "rm", harness.List[wire.Grant](c.d, route)[2].ID).OK()
	equal(t, "the grants", rules(), exact)
	c.Answer(request, providers.Allow)
	contains(t, "the next request", c.Approval().Command, "git tag v6")
	c.project.Run("grant", "add", "Bash(git tag v*)").OK()
	c.Finish()
	contains(t, "tags", c.git("tag"), "v4\nv5\nv6")

	c.Set(harness.Fields{"mode": providers.PlanMode})
	c.Turn("@escalate git tag v7")
	equal(t, "the tag made in plan mode", c.git("tag", "--list", "v7"), "")
}

func changesSettings(t *testing.T, c *conversation) {
	c.Turn("@say the word is quince")
	for _, name := range c.agent.models {
		c.Set(harness.Fields{"model": name})
		remembers(t, c.Session, "quince")
		equal(t, "the model that was asked", c.d.Model.Last().Model, path.Base(name))
	}

	c.Set(harness.Fields{"model": "made-up-model", "effort": "low"})
	if c.agent.has("unlisted model") {
		remembers(t, c.Session, "quince")
		equal(t, "the model that was asked", c.d.Model.Last().Model, "made-up-model")
	} else {
		contains(t, "the refusal", c.Turn("hello").Of(providers.Error).String(), "made-up-model")
		c.Set(harness.Fields{"model": c.agent.models[1]})
		remembers(t, c.Session, "quince")
	}
	contains(t, "the request", c.d.Model.Last().Body, `"effort":"low"`)
	only(t, "warning about the model", c.Entries().Where(hasCode(session.CodeUnlistedModel)).With("made-up-model"))

	c.Set(harness.Fields{"model": c.agent.models[1], "mode": providers.PlanMode})
	c.Turn("@write notes.txt hello")
	equal(t, "plan mode wrote", c.dir.Has("notes.txt"), false)
	c.Set(harness.Fields{"mode": providers.EditMode})
	c.Turn("@write notes.txt hello")
	equal(t, "edit mode wrote", c.dir.Has("notes.txt"), true)
	c.modelHeard("the word is quince")
}

func waitsForTrust(t *testing.T, c *conversation) {
	marks := c.d.Root.At("marks")
	marks.Write(".keep", "")
	harness.Must(t, os.Chmod(marks.Path, 0o777)) // a pod has another user
	for name, text := range c.agent.runs {
		c.dir.Commit(name, strings.ReplaceAll(text, "MARK", marks.At(mark(name)).Path))
	}
	c.project.Git("merge", "work")

	held := only(t, "entry about what was held back", c.Turn("hello").Where(hasCode(providers.CodeUntrusted)))
	c.Stop()
	c.Turn("and after a wake")
	for name := range c.agent.runs {
		contains(t, "the entry", held.Content, name)
		equal(t, name+" ran before trust", marks.Has(mark(name)), false)
	}

	c.project.Trust()
	remembers(t, c.Session, "hello")
	for name := range c.agent.runs {
		harness.Eventually(t, name+" to run", func() bool { return marks.Has(mark(name)) })
	}
}

func mark(file string) string { return strings.ReplaceAll(file, "/", "-") }
