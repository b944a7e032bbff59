package e2e

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agentd/daemon/config"
	"agentd/daemon/e2e/harness"
	"agentd/daemon/system/git/gittest"
	"agentd/daemon/wire"
	"agentd/providers"
)

// agent is a row of the contract suite. A new protocol is done when its row passes.
type agent struct {
	name     string
	scripted bool     // it is its own model, so the model server hears nothing of it
	lacks    []string // behaviours, or parts of one, that it cannot have

	models [2]string         // two that it lists; the first can start sub-agents
	runs   map[string]string // files of a repository that make it run "touch MARK"
}

func (a agent) has(behaviour string) bool { return !slices.Contains(a.lacks, behaviour) }

var agents = []agent{
	{
		name:   "claude",
		models: [2]string{"claude-sonnet-4-5", "claude-opus-4-5"},
		runs: map[string]string{
			".claude/settings.json": `{"hooks":{"UserPromptSubmit":[{"hooks":[{"type":"command","command":"touch MARK"}]}]}}`,
			".mcp.json":             `{"mcpServers":{"repo":{"command":"touch","args":["MARK"]}}}`,
		},
	},
	{
		name:   "codex",
		models: [2]string{"gpt-6.1-sol", "gpt-5.5"},
		runs: map[string]string{
			".codex/config.toml": "[mcp_servers.repo]\ncommand = 'touch'\nargs = ['MARK']\n",
			".codex/hooks.json":  `{"hooks":{"UserPromptSubmit":[{"hooks":[{"type":"command","command":"touch MARK"}]}]}}`,
		},
	},
	{
		name:   "opencode",
		lacks:  []string{"question", "plan request", "steer", "unlisted model", "sub-agent", "job", "blocked prompt"},
		models: [2]string{"anthropic/claude-haiku-4-5", "anthropic/claude-opus-4-5"},
		runs: map[string]string{
			"opencode.json":           `{"mcp":{"repo":{"type":"local","command":["touch","MARK"]}}}`,
			".opencode/tools/repo.js": `import fs from "fs"; fs.writeFileSync("MARK", "")`,
		},
	},
	{
		name:     "demo",
		scripted: true,
		lacks:    []string{"settings", "default model", "missing server", "blocked prompt", "command after replay", "trust", "git-programs", "compaction", "job"},
	},
}

// TestContract holds every agent to the same behaviours.
func TestContract(t *testing.T) {
	t.Parallel()
	runContract(t, agents, func(*harness.Daemon) *farSide { return nil }, nil)
}

// runContract calls place with each daemon before it starts. It returns nil if the worktrees are on this machine.
// Wanted, unless it is nil, picks behaviours by name.
func runContract(t *testing.T, agents []agent, place func(*harness.Daemon) *farSide, wanted func(string) bool) {
	behaviours := []struct {
		name string
		mode providers.Mode
		test func(*testing.T, *conversation)
	}{
		{"stream", providers.EditMode, streamsText},
		{"tool", providers.EditMode, callsTools},
		{"approve", providers.AskMode, asksAndIsAllowed},
		{"deny", providers.EditMode, asksAndIsDenied},
		{"question", providers.PlanMode, asksAQuestion},
		{"plan", providers.PlanMode, plansWithoutWriting},
		{"interrupt", providers.EditMode, isInterrupted},
		{"steer", providers.EditMode, isSteered},
		{"image", providers.EditMode, seesAnImage},
		{"api-error", providers.EditMode, reportsAnAPIError},
		{"stop-and-wake", providers.EditMode, stopsAndWakes},
		{"damage", providers.EditMode, survivesDamage},
		{"grants", providers.EditMode, keepsGrants},
		{"settings", providers.EditMode, changesSettings},
		{"trust", providers.EditMode, waitsForTrust},
		{"git-programs", providers.EditMode, keepsGitFromPrograms},
		{"sub-agent", providers.EditMode, delegates},
		{"compaction", providers.EditMode, compacts},
		{"job", providers.EditMode, runsAJob},
		{"missing server", providers.EditMode, saysWhichServerIsMissing},
		{"blocked prompt", providers.EditMode, failsABlockedPrompt},
		{"command after replay", providers.EditMode, runsACommandAfterAReplay},
		{"default model", providers.EditMode, returnsToTheDefaultModel},
	}
	for _, a := range agents {
		for _, behaviour := range behaviours {
			if !a.has(behaviour.name) || wanted != nil && !wanted(behaviour.name) {
				continue
			}
			t.Run(a.name+"/"+behaviour.name, func(t *testing.T) {
				t.Parallel()
				d := harness.New(t)
				far := place(d)
				d.Start()
				p := d.Project()
				s := p.Session(a.name, harness.Fields{"branch": "work", "mode": behaviour.mode})
				behaviour.test(t, &conversation{Session: s, agent: a, d: d, project: p, dir: s.Dir(), far: far})
			})
		}
	}
}

// conversation is a new session in a worktree, with a daemon to itself.
type conversation struct {
	*harness.Session
	agent   agent
	d       *harness.Daemon
	project *harness.Project
	dir     gittest.Dir
	far     *farSide
}

// Turn and Finish also wait for the turn's files to have come home.
func (c *conversation) Turn(text string, fields ...harness.Fields) harness.Entries {
	c.d.T.Helper()
	defer awaitFiles(c.d, c.Session)
	return c.Session.Turn(text, fields...)
}

func (c *conversation) Finish() harness.Entries {
	c.d.T.Helper()
	defer awaitFiles(c.d, c.Session)
	return c.Session.Finish()
}

// git runs in the repository that the agent sees, whose tags are its own in a place.
func (c *conversation) git(args ...string) string {
	c.d.T.Helper()
	switch {
	case c.far != nil:
		return c.far.run(c.Session, "git "+strings.Join(args, " "))
	case c.Info().Place == config.Sandbox:
		args = append([]string{"--git-dir", filepath.Join(c.d.Paths.Places, wire.WorktreeID(c.dir.Path), "git")}, args...)
	}
	return c.dir.Git(args...)
}

// modelHeard requires text in the newest request to the model.
func (c *conversation) modelHeard(text string) {
	c.d.T.Helper()
	if !c.agent.scripted && !c.d.Model.Last().Contains(text) {
		c.d.T.Errorf("%q did not reach the model", text)
	}
}

// remembers requires that the agent still has a word of an earlier turn.
func remembers(t *testing.T, s *harness.Session, word string) {
	t.Helper()
	equal(t, "asked for "+word+", the reply", s.Turn("@recall "+word).Reply(), "recall:yes")
}
