package e2e

import (
	"fmt"
	"strings"
	"testing"

	"agentd/daemon/e2e/harness"
	"agentd/providers"
)

// These behaviours are about what a user has set up for an agent.

func saysWhichServerIsMissing(t *testing.T, c *conversation) {
	for name, text := range c.agent.runs {
		if strings.Contains(text, "mcp") { // touch is no MCP server
			c.dir.Commit(name, strings.ReplaceAll(text, "MARK", c.d.Root.At("mark").Path))
		}
	}
	c.project.Trust()
	c.Turn("@say hello")
	c.Turn("@say again")
	contains(t, "what it lacks", only(t, "entry about it", c.Entries().Of(providers.System).With("did not start")).Content, "repo")
}

// wakesByReplay gives the conversation a word that its agent can learn only from a replay.
func (c *conversation) wakesByReplay(word string) {
	c.Set(harness.Fields{"agent": "demo"})
	c.Turn("@say the word is " + word)
	c.Set(harness.Fields{"agent": c.agent.name})
}

func failsABlockedPrompt(t *testing.T, c *conversation) {
	hook := c.d.Program("screen", `if grep -q durian; then echo "no such fruit" >&2; exit 2; fi`)
	for name, text := range c.agent.runs {
		if strings.Contains(text, "UserPromptSubmit") {
			c.project.Commit(name, strings.ReplaceAll(text, "touch MARK", hook))
		}
	}
	c.dir.Git("merge", "main")
	c.project.Trust()
	c.wakesByReplay("quince")
	c.d.Run("send", c.ID, "--wait", "@say durian").Exits(1, "no such fruit")
	c.CatchUp()
	remembers(t, c.Session, "quince")
}

func runsACommandAfterAReplay(t *testing.T, c *conversation) {
	for _, folder := range []string{".claude/commands", ".config/opencode/command"} {
		c.d.User.Write(folder+"/check.md", "@recall $ARGUMENTS")
	}
	c.wakesByReplay("quince")
	if c.agent.name == "codex" { // it has only its own commands
		only(t, "compaction", c.Turn("/compact").Where(hasCode(providers.CodeCompacted)))
	} else {
		equal(t, "the command's reply", c.Turn("/check quince").Reply(), "recall:yes")
	}
	equal(t, "messages that are left", fmt.Sprint(harness.List[any](c.d, c.Route("/messages"))), "[]")
}
