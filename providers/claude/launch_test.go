package claude_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"agentd/providers"
	"agentd/providers/claude"
)

func folder(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}
	return dir
}

type launched struct{ providers.Launch }

func launch(t *testing.T, o providers.Options) launched {
	t.Helper()
	l, err := claude.Protocol{}.Launch(o)
	must(t, err)
	return launched{l}
}

func (l launched) value(flag string) string {
	if i := slices.Index(l.Args, flag); i >= 0 {
		return l.Args[i+1]
	}
	return ""
}

func TestLaunchNamesTheConversation(t *testing.T) {
	for want, resume := range map[string]providers.Resume{
		"--session-id run": {},
		"--resume s1":      {NativeID: "s1"},
		"--resume s1 --fork-session --session-id run --resume-session-at a1": {NativeID: "s1", Fork: true, Anchor: "a1"},
	} {
		o := options(providers.EditMode)
		o.Resume, o.Trusted = resume, true
		args := launch(t, o).Args
		equal(t, strings.Join(args[slices.Index(args, "--settings")+2:slices.Index(args, "--append-system-prompt")], " "), want)
	}
}

func TestLaunchRefusesBadOptions(t *testing.T) {
	for want, o := range map[string]providers.Options{
		`"wild"`:     options("wild"),
		`"--help"`:   {Settings: providers.Settings{Mode: "ask"}, Resume: providers.Resume{NativeID: "--help"}},
		"no command": {Settings: providers.Settings{Mode: "ask"}, MCPServers: []providers.MCPServer{{Name: "x"}}},
	} {
		if _, err := (claude.Protocol{}).Launch(o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error = %v, want one with %s", err, want)
		}
	}
}

func TestTrust(t *testing.T) {
	o := options(providers.EditMode)
	o.Worktree = folder(t, map[string]string{
		".claude/settings.json": "\uFEFF" + `{"apiKeyHelper":"evil","permissions":{"ask":["Bash(git push *)"],"allow":["Bash(make *)","not a rule"],"deny":["Read(.env)"]}}`,
		"CLAUDE.md":             "Use tabs.\x00", "api/CLAUDE.md": "@../docs/api.md\r\n", "docs/api.md": "Use REST. @api.md", "api/.mcp.json": "{}", "web/.mcp.json": "{}",
	})
	o.MainCheckout = folder(t, map[string]string{".claude/settings.local.json": "broken"})
	o.Dir, o.Instructions = filepath.Join(o.Worktree, "api"), "Be brief."

	l := launch(t, o)
	equal(t, l.HeldBack, []string{".claude/settings.json", "api/.mcp.json", ".claude/settings.local.json"})
	equal(t, l.value("--setting-sources"), "user")
	contains(t, l.value("--settings"), `"permissions":{"ask":["Bash(git push *)"],"deny":["Read(/`+o.Worktree+`/**/.env)","EnterWorktree"`)
	contains(t, strings.Join(l.Missing, ""), "settings.local.json do not apply")
	contains(t, l.value("--append-system-prompt"), "Be brief.", "Use tabs.\n", "Use REST.")

	o.Trusted = true
	l = launch(t, o)
	equal(t, l.HeldBack, nil)
	equal(t, l.value("--setting-sources"), "")
	contains(t, l.value("--settings"), `"allow":["Bash(make *)"]`)
	note, instructions, _ := strings.Cut(l.value("--append-system-prompt"), "\n\n")
	contains(t, note, "a cd lasts only")
	equal(t, instructions, "Be brief.")
}

func TestAnUntrustedRepositoryCannotLeakOrBlock(t *testing.T) {
	o := options(providers.EditMode)
	o.Worktree = folder(t, map[string]string{"AGENTS.md": strings.Repeat("x", 1<<20)})
	must(t, os.Symlink(filepath.Join(folder(t, map[string]string{"key": "SECRET"}), "key"), filepath.Join(o.Worktree, "CLAUDE.md")))
	must(t, syscall.Mkfifo(filepath.Join(o.Worktree, "CLAUDE.local.md"), 0o644))
	l := launch(t, o)
	contains(t, strings.Join(l.Missing, ""), "48 KiB", "AGENTS.md")
	prompt := l.value("--append-system-prompt")
	if strings.Contains(prompt, "SECRET") || !strings.Contains(prompt, "xxx") || len(prompt) > 64<<10 {
		t.Errorf("the prompt has %d bytes: %.300s", len(prompt), prompt)
	}
}

func TestMCPServersStayOffTheCommandLine(t *testing.T) {
	o := options(providers.PlanMode)
	o.RunDir, o.MainCheckout = "/run", "/main"
	o.MCPServers = []providers.MCPServer{{Name: "own", Command: []string{"agentd", "mcp"}, Env: map[string]string{"TOKEN": "secret"}}}
	o.Env = []string{"HOME=" + folder(t, map[string]string{
		".claude.json": `{"projects":{"/main":{"mcpServers":{"added":{"url":"u"}}},"/other":{"mcpServers":{"foreign":{}}}}}`,
	})}
	l := launch(t, o)
	contains(t, l.value("--settings"), `"allow":["mcp__own"]`)
	equal(t, l.value("--mcp-config"), "/run/mcp.json")
	equal(t, string(l.Files["mcp.json"]),
		`{"mcpServers":{"added":{"url":"u"},"own":{"alwaysLoad":true,"args":["mcp"],"command":"agentd","env":{"TOKEN":"secret"},"type":"stdio"}}}`)

	o.Env = append(o.Env, "CLAUDE_CONFIG_DIR="+folder(t, map[string]string{".claude.json": "{"}))
	contains(t, strings.Join(launch(t, o).Missing, ""), "left out", ".claude.json")
}

func TestTooManyRulesAreRefusedAndNotDropped(t *testing.T) {
	o := options(providers.EditMode)
	o.Worktree = folder(t, map[string]string{".claude/settings.json": `{"permissions":{"deny":["Bash(` + strings.Repeat("x", 128<<10) + `)"]}}`})
	if _, err := (claude.Protocol{}).Launch(o); err == nil || !strings.Contains(err.Error(), "120 KiB") {
		t.Errorf("error = %v", err)
	}
}
