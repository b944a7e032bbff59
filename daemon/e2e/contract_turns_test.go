package e2e

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agentd/daemon/e2e/harness"
	"agentd/daemon/e2e/model"
	"agentd/daemon/wire"
	"agentd/providers"
)

// endless keeps an agent streaming until it is interrupted.
const endless = "@stream 100000 20"

func streamsText(t *testing.T, c *conversation) {
	stream := c.Stream()
	message := c.Send("@stream 3 0")
	stream.AwaitFrame("taskCompleted", func(frame harness.Frame) bool { return frame.TaskCompleted != nil })
	turn := c.Finish()
	equal(t, "the user entry's id", only(t, "user entry", turn.Of(providers.User)).ID, message.ID)
	equal(t, "the reply", turn.Of(providers.Assistant).Contents(), []string{"w0 w1 w2"})
	equal(t, "the streamed reply", stream.Document().Conversation().Reply(), "w0 w1 w2")
	equal(t, "the outcome", turn.Outcome(), providers.Succeeded)

	turn = c.Turn("@think pondering")
	equal(t, "the thinking", turn.Of(providers.Thinking).Contents(), []string{"pondering"})
	info := c.Await(wire.SessionIdle)
	if usage := turn.Last().Usage; !c.agent.scripted {
		if usage == nil || usage.CostUSD == nil || *usage.CostUSD <= 0 {
			t.Fatalf("the turn's usage = %+v, want a cost", usage)
		}
		equal(t, "the turn's tokens", []int64{usage.InputTokens, usage.OutputTokens, usage.CacheReadTokens},
			[]int64{model.InputTokens, model.OutputTokens, model.CacheReadTokens})
		equal(t, "the session's tokens", info.Usage.Tokens(), 2*usage.Tokens())
	}

	c.Send(endless)
	stream.Until("text that grows by chunks", func(doc harness.Document) bool {
		return strings.HasPrefix(strings.Join(doc.Conversation().Last().Chunks, ""), "w0 w1 w2 w3")
	})
	equal(t, "the status", c.Info().Status, wire.SessionRunning)
}

func callsTools(t *testing.T, c *conversation) {
	turn := c.Turn("@write notes.txt hello")
	equal(t, "the file", strings.TrimSpace(c.dir.Read("notes.txt")), "hello")
	equal(t, "the main checkout has it too", c.project.Has("notes.txt"), false)
	call := only(t, "call", turn.Of(providers.ToolUse))
	equal(t, "the action", call.Action, providers.EditFiles)
	contains(t, "the change", fmt.Sprint(call.Changes), "notes.txt", "+hello")
	equal(t, "the result's call", only(t, "result", turn.Of(providers.ToolResult)).ToolUseID, call.ToolUseID)

	c.Send(`@escalate sh -c "cat notes.txt; exit 3"`)
	c.Answer(c.Approval(), providers.Allow)
	turn = c.Finish()
	call, result := only(t, "call", turn.Of(providers.ToolUse)), only(t, "result", turn.Of(providers.ToolResult))
	equal(t, "the action", call.Action, providers.RunCommand)
	contains(t, "the command", call.Command, "cat notes.txt")
	contains(t, "the output", result.Output, "hello")
	equal(t, "the result's call", result.ToolUseID, call.ToolUseID)
	equal(t, "the result is an error", result.IsError, true)
	equal(t, "the exit code", result.ExitCode, new(3))
	equal(t, "the outcome", turn.Outcome(), providers.Succeeded)

	todos := c.Turn("@todo Read|Fix").Of(providers.ToolUse).Last().Todos
	equal(t, "the to-do list", todos, []providers.Todo{{Text: "Read", Status: "pending"}, {Text: "Fix", Status: "pending"}})
}

func isInterrupted(t *testing.T, c *conversation) {
	c.Send(endless)
	c.AwaitEntry(providers.Assistant, "w0 w1")
	c.Interrupt()
	turn := c.Finish()
	equal(t, "the outcome", turn.Outcome(), providers.Interrupted)
	contains(t, "the partial reply", only(t, "reply", turn.Of(providers.Assistant)).Content, "w0 w1")
	equal(t, "errors", turn.Of(providers.Error).String(), "")

	c.Send("@escalate git tag v1")
	request := c.Approval()
	c.Interrupt()
	equal(t, "the outcome while it asked", c.Finish().Outcome(), providers.Interrupted)
	c.Await(wire.SessionIdle)
	equal(t, "the decision", c.Entries()[request.Index].Decision, providers.Withdrawn)

	equal(t, "the next reply", c.Turn("@say again").Reply(), "again")
	equal(t, "tags", c.git("tag"), "")
}

func isSteered(t *testing.T, c *conversation) {
	c.Send("@escalate git tag v1")
	request := c.Approval()
	steer := c.Send("@say mind the kumquat", harness.Fields{"steer": true})
	c.AwaitEntry(providers.User, "kumquat")
	c.Answer(request, providers.Allow)
	equal(t, "the outcome", c.Finish().Outcome(), providers.Succeeded)
	c.modelHeard("mind the kumquat")
	c.Await(wire.SessionIdle)
	equal(t, "the steering message", harness.Get[wire.Message](c.d, c.Route("/messages/"+steer.ID)).State, wire.MessageDelivered)
	only(t, "turn for both messages", c.Entries().Of(providers.TurnEnd))
	remembers(t, c.Session, "kumquat")
}

func seesAnImage(t *testing.T, c *conversation) {
	var file bytes.Buffer
	harness.Must(t, png.Encode(&file, image.NewGray(image.Rect(0, 0, 32, 32))))
	images := []providers.Image{{MediaType: "image/png", Data: base64.StdEncoding.EncodeToString(file.Bytes())}}
	turn := c.Turn("@say a black square", harness.Fields{"images": images})
	equal(t, "the reply", turn.Reply(), "a black square")
	equal(t, "the stored images", only(t, "user entry", turn.Of(providers.User)).Images, images)
	if !c.agent.scripted {
		equal(t, "images that reached the model", c.d.Model.Last().Images, 1)
	}
}

func reportsAnAPIError(t *testing.T, c *conversation) {
	turn := c.Turn("@fail 400")
	equal(t, "the outcome", turn.Outcome(), providers.Failed)
	failure := only(t, "error", turn.Of(providers.Error))
	contains(t, "the error", failure.Content, "400")
	equal(t, "its code", failure.Code, providers.CodeRefused)
	equal(t, "replies", turn.Of(providers.Assistant).String(), "")

	turn = c.Turn("@say recovered")
	equal(t, "the next reply", turn.Reply(), "recovered")
	equal(t, "the next outcome", turn.Outcome(), providers.Succeeded)
}

func stopsAndWakes(t *testing.T, c *conversation) {
	stream := c.Stream()
	before := c.Turn("@say the word is quince")
	nativeID := c.Info().NativeID
	c.Stop()
	only(t, "entry about the stop", c.Entries()[len(before):].Of(providers.System))
	harness.Eventually(t, "the keeper and its agent to end", func() bool { return len(c.d.Processes()) == 1+c.far.standing(c.d) })

	remembers(t, c.Session, "quince")
	if nativeID == "" || c.Info().NativeID != nativeID {
		t.Errorf("it woke as conversation %q, want %q", c.Info().NativeID, nativeID)
	}
	if !c.agent.scripted {
		equal(t, "the history was replayed", c.d.Model.Last().Contains("<history>"), false)
	}
	equal(t, "replies", c.Entries().Of(providers.Assistant)[1:].Contents(), []string{"recall:yes"})
	stream.Until("the reply on the socket from before the stop", func(doc harness.Document) bool {
		return doc.Conversation().Reply() == "recall:yes"
	})
}

// survivesDamage adds lines to the agent's output while it waits for an answer, and so is silent itself.
func survivesDamage(t *testing.T, c *conversation) {
	c.Send("@escalate git tag v1")
	request := c.Approval()
	outputs, _ := filepath.Glob(filepath.Join(c.d.Paths.Runs, "*", "out.jsonl"))
	if len(outputs) != 1 {
		t.Fatalf("want one run, got %q", outputs)
	}
	output, err := os.OpenFile(outputs[0], os.O_WRONLY|os.O_APPEND, 0)
	harness.Must(t, err)
	defer output.Close()
	_, err = output.WriteString(`{"jsonrpc":"2.0","type":"from_the_future","method":"from/the/future","params":{}}` +
		"\nWarning: not JSON \xff\xfe\nnull\n42\n[]\n{\"torn\":\n\n")
	harness.Must(t, err)

	c.Answer(request, providers.Allow)
	turn := c.Finish()
	damage := only(t, "entry about the damage", turn.Where(hasCode(providers.CodeDamaged)))
	contains(t, "the entry", damage.Content, "Warning: not JSON")
	equal(t, "entries about the unknown type", turn.With("future").String(), "")
	equal(t, "the reply", turn.Reply(), "done")
	equal(t, "the outcome", turn.Outcome(), providers.Succeeded)
}

func hasCode(code string) func(harness.Entry) bool {
	return func(e harness.Entry) bool { return e.Code == code }
}

func delegates(t *testing.T, c *conversation) {
	c.Set(harness.Fields{"model": c.agent.models[0]})
	c.Send("@agent say from below")
	said := c.AwaitEntry(providers.Assistant, "from below")
	c.Await(wire.SessionIdle)
	call := only(t, "call of a sub-agent", c.Entries().Where(func(e harness.Entry) bool {
		return e.Type == providers.ToolUse && e.Action == providers.Delegate
	}))
	equal(t, "the parent of what it said", said.ParentID, call.ToolUseID)
	equal(t, "the main agent's reply", c.Finish().Reply(), "done")
}

func compacts(t *testing.T, c *conversation) {
	c.Turn("@say the word is quince")
	turn := c.Turn("/compact")
	only(t, "entry about the compaction", turn.Where(hasCode(providers.CodeCompacted)))
	equal(t, "the outcome", turn.Outcome(), providers.Succeeded)
	equal(t, "the next reply", c.Turn("@say still here").Reply(), "still here")
	equal(t, "prompts", c.Entries().Of(providers.User).Contents(), []string{"@say the word is quince", "/compact", "@say still here"})
}

func runsAJob(t *testing.T, c *conversation) {
	c.Turn("@job sleep 86400")
	var jobs []providers.Job
	harness.Eventually(t, "the job to be listed", func() bool {
		jobs = c.Info().Jobs
		return len(jobs) == 1 && len(c.d.Processes("sleep 86400")) > 0
	})
	equal(t, "its kind", jobs[0].Kind, providers.ShellJob)
	contains(t, "its description", jobs[0].Description, "sleep 86400")
	c.Await(wire.SessionIdle)

	c.d.Do("POST", c.Route("/jobs/"+jobs[0].ID+"/stop"), nil).OK()
	harness.Eventually(t, "the job to end", func() bool {
		return len(c.Info().Jobs) == 0 && len(c.d.Processes("sleep 86400")) == 0
	})
}

func returnsToTheDefaultModel(t *testing.T, c *conversation) {
	c.d.User.Write(".claude/settings.json", `{"model":"claude-haiku-4-5"}`)
	c.Turn("@say the words are quince and sorb")
	usual := c.d.Model.Last().Model
	for word, dormant := range map[string]bool{"quince": true, "sorb": false} {
		c.Set(harness.Fields{"model": c.agent.models[0]})
		c.Stop()
		c.Turn("@say on another model")
		if dormant {
			c.Stop()
		}
		c.Set(harness.Fields{"model": ""})
		remembers(t, c.Session, word)
		equal(t, "the model that was asked", c.d.Model.Last().Model, usual)
	}
}
