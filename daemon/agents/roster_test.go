package agents

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agentd/daemon/config"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/providers"
)

func build(t *testing.T, o Options) *Roster {
	t.Helper()
	roster, err := New(o)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(roster.Close)
	return roster
}

func write(t *testing.T, path, text string, mode os.FileMode) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), mode); err != nil {
		t.Fatal(err)
	}
}

func listed(t *testing.T, r *Roster, name string) wire.Agent {
	t.Helper()
	all := r.List(t.Context())
	return all[slices.IndexFunc(all, func(info wire.Agent) bool { return info.Name == name })]
}

func TestEnvironmentAndDefault(t *testing.T) {
	r := build(t, Options{
		Home: "/nowhere", Executable: "/bin/agentd",
		Inherited:  []string{"CLAUDECODE=1", "CODEX_THREAD_ID=t", "CLAUDE_CONFIG_DIR=/mine", "A=daemon", "B=daemon"},
		EnvFile:    []string{"A=file", "B=file"},
		Configured: map[string]config.Agent{"work": {Protocol: "claude", Env: map[string]string{"B": "own"}}},
	})
	work, err := r.Get("work")
	if want := []string{"A=file", "B=own", "CLAUDE_CONFIG_DIR=/mine"}; err != nil || !slices.Equal(work.Env, want) || work.Command[0] != "claude" {
		t.Errorf("work = %+v, %v; want the environment %q", work, err, want)
	}
	demo, err := r.Get("")
	if err != nil || !slices.Equal(demo.Command, []string{"/bin/agentd", "demo-agent"}) || demo.Getenv("AGENTD_DEMO_STATE") != "/nowhere/demo" {
		t.Errorf("the default = %+v, %v", demo, err)
	}
	if _, err := r.Get("nope"); !problem.Is(err, problem.UnknownAgent) || !strings.Contains(err.Error(), "work") {
		t.Errorf("an unknown agent gave %v", err)
	}
}

func TestBadConfiguration(t *testing.T) {
	for want, o := range map[string]Options{
		`protocol = "smoke"`:  {Configured: map[string]config.Agent{"codex": {Protocol: "smoke"}}},
		`protocol = ""`:       {Configured: map[string]config.Agent{"x": {Command: []string{"x"}}}},
		"has no command":      {Configured: map[string]config.Agent{"x": {Protocol: "codex", Command: []string{""}}}},
		`default_agent = "x"`: {Default: "x"},
	} {
		o.Home, o.Executable = t.TempDir(), "/bin/agentd"
		if _, err := New(o); !problem.Is(err, problem.InvalidConfig) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestResolve(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	t.Setenv("HOME", dir)
	write(t, "tool", "#!/bin/sh\n", 0o700)
	write(t, "text", "", 0o600)
	for _, tt := range []struct{ command, path, want string }{
		{"tool", "/none:" + dir, dir + "/tool"},
		{"~/tool", "", dir + "/tool"},
		{"tool", ".:", "npm install -g @openai/codex"},
		{"./tool", dir, "is a relative path"},
		{dir + "/text", "", "is not an executable file"},
		{dir + "/gone", "", "does not exist"},
	} {
		r := build(t, Options{
			Home: dir, Executable: "/bin/agentd", Inherited: []string{"PATH=" + tt.path},
			Configured: map[string]config.Agent{"codex": {Command: []string{tt.command}}},
		})
		agent, err := r.Resolve("codex")
		if err == nil && agent.Command[0] != tt.want || err != nil && !strings.Contains(err.Error(), tt.want) {
			t.Errorf("%q on %q gave %q, %v; want %q", tt.command, tt.path, agent.Command, err, tt.want)
		}
	}
}

func TestVersionIsAskedOnceForEachFile(t *testing.T) {
	dir := t.TempDir()
	program, log := filepath.Join(dir, "tool"), filepath.Join(dir, "log")
	install := func(version string) { write(t, program, "#!/bin/sh\necho $1 >> $LOG\necho tool "+version+"\n", 0o700) }
	install("1.2.3")
	r := build(t, Options{
		Home: dir, Executable: "/bin/agentd", Inherited: []string{"LOG=" + log},
		Configured: map[string]config.Agent{"x": {Protocol: "codex", Command: []string{program}}},
	})
	versions := []string{listed(t, r, "x").Version, listed(t, r, "x").Version}
	install("1.10.0-beta")
	versions = append(versions, listed(t, r, "x").Version)
	if asked, _ := os.ReadFile(log); string(asked) != "--version\n--version\n" || !slices.Equal(versions, []string{"1.2.3", "1.2.3", "1.10.0-beta"}) {
		t.Errorf("asked %q and got %q", asked, versions)
	}
}

func TestLearnedModelsOutliveTheDaemon(t *testing.T) {
	o := Options{Home: t.TempDir(), Executable: "/bin/agentd"}
	write(t, filepath.Join(o.Home, "agents.json"), "{damaged", 0o600)
	r := build(t, o)
	if info := listed(t, r, "codex"); len(info.Models) == 0 || r.Models("codex") != nil || info.Found || info.Problem == "" {
		t.Errorf("before any run: %+v", info)
	}
	r.Learn("codex", providers.Described{Models: []providers.Model{{ID: "new"}}})
	r.Learn("codex", providers.Described{Commands: []providers.SlashCommand{{Name: "review"}}})
	r.Close()
	if info := listed(t, build(t, o), "codex"); len(info.Models) != 1 || info.Models[0].ID != "new" || len(info.Commands) != 1 {
		t.Errorf("after a restart: %+v", info)
	}
}

func TestTheDefaultIsTheFirstRealAgentThatIsInstalled(t *testing.T) {
	dir := t.TempDir()
	r := build(t, Options{
		Home: dir, Executable: "/bin/sh", Inherited: []string{"PATH=" + dir},
		Configured: map[string]config.Agent{"aider": {Protocol: "acp", Command: []string{"aider"}}},
	})
	if err := r.RequireDefault(); r.Default() != "demo" || !problem.Is(err, problem.NoAgent) {
		t.Errorf("with nothing installed, the default is %s, %v", r.Default(), err)
	}
	for _, name := range []string{"aider", "gemini", "opencode", "codex", "claude"} {
		write(t, filepath.Join(dir, name), "#!/bin/sh\n", 0o700)
		if agent, _ := r.Get(""); agent.Name != name || r.RequireDefault() != nil {
			t.Errorf("after %s was installed, the default is %s, %v", name, agent.Name, r.RequireDefault())
		}
	}
	chosen := build(t, Options{Home: dir, Executable: "/bin/sh", Inherited: []string{"PATH=" + dir}, Default: "demo"})
	if err := chosen.RequireDefault(); chosen.Default() != "demo" || err != nil {
		t.Errorf(`with default_agent = "demo", the default is %s, %v`, chosen.Default(), err)
	}
}
