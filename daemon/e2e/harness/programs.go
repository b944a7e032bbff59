package harness

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"
)

// pinnedAgent is a real CLI that scripts/agents/package.json names.
type pinnedAgent struct {
	protocol string
	pattern  string // of its native binary under node_modules, which holds only this platform's
	args     []string
}

var pinned = map[string]pinnedAgent{
	"claude":   {protocol: "claude", pattern: "@anthropic-ai/claude-code-*/claude"},
	"codex":    {protocol: "codex", pattern: "@openai/codex-*/vendor/*/bin/codex"},
	"opencode": {protocol: "acp", pattern: "opencode-*/bin/opencode", args: []string{"acp"}},
}

// path is "" if the CLI is not installed.
func (a pinnedAgent) path() string {
	dir := cmp.Or(os.Getenv("AGENTD_TEST_AGENTS"), filepath.Join(Source(), ".tools", "agents"))
	if found, _ := filepath.Glob(filepath.Join(dir, "node_modules", a.pattern)); len(found) > 0 {
		return found[0]
	}
	return ""
}

// env is what the CLI needs in place of a test's own environment. Codex's sandbox makes and removes placeholders in
// /tmp itself, but counts their users under TMPDIR. With one each, parallel tests would break each other's commands.
func (a pinnedAgent) env() Fields {
	if a.protocol == "codex" {
		return Fields{"TMPDIR": "/tmp"}
	}
	return Fields{}
}

// Need returns the full path of a program, or skips the test by its name. For an agent
// that is the pinned copy, never one that the developer has installed.
func Need(t testing.TB, name string) string {
	t.Helper()
	if agent, ok := pinned[name]; ok {
		if agent.path() == "" {
			Missing(t, "the pinned "+name)
		}
		return agent.path()
	}
	for _, candidate := range []string{name, "/usr/sbin/" + name} {
		if path, err := exec.LookPath(candidate); err == nil {
			return path
		}
	}
	Missing(t, name)
	return ""
}

// withheld are programs that would act with the developer's accounts or on their desktop.
// A test that needs one writes a stand-in with Daemon.Program.
var withheld = []string{
	"agentd", "claude", "codex", "gemini", "opencode",
	"gh", "glab", "kubectl", "loginctl", "systemctl", "systemd-run", "open", "xdg-open", "sensible-browser", "x-www-browser",
}

// systemPrograms is a folder of links to git and the system's other programs, without the withheld ones.
var systemPrograms = sync.OnceValues(func() (string, error) {
	dir := filepath.Join(scratch, "system")
	if err := os.Mkdir(dir, 0o755); err != nil {
		return "", err
	}
	var programs []string
	for _, pattern := range []string{"/usr/bin/*", "/bin/*"} {
		found, _ := filepath.Glob(pattern)
		programs = append(programs, found...)
	}
	for _, name := range []string{"git", "git-crypt", "git-lfs", "node"} { // often installed elsewhere
		if path, err := exec.LookPath(name); err == nil {
			programs = slices.Insert(programs, 0, path)
		}
	}
	for _, path := range programs {
		name := filepath.Base(path)
		if slices.Contains(withheld, name) {
			continue
		}
		if err := os.Symlink(path, filepath.Join(dir, name)); err != nil && !errors.Is(err, fs.ErrExist) {
			return "", err
		}
	}
	return dir, nil
})
