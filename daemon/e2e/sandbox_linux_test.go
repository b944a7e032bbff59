package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agentd/daemon/cli/doctor"
	"agentd/daemon/config"
	"agentd/daemon/e2e/harness"
	"agentd/daemon/system/git/gittest"
	"agentd/daemon/system/process"
	"agentd/daemon/wire"
	"agentd/providers"
)

// inSandbox prepares a daemon whose worktrees are all in the sandbox.
func inSandbox(t *testing.T, settings ...string) *harness.Daemon {
	t.Helper()
	harness.Need(t, "bwrap")
	return harness.New(t, append(settings, `default_place = "sandbox"`)...)
}

// ownServer answers "served" on a loopback port, which it returns.
func ownServer(t *testing.T) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "served\n") }))
	t.Cleanup(server.Close)
	return server.URL[strings.LastIndex(server.URL, ":")+1:]
}

// clients are shell functions that get a page: direct PORT from loopback, and proxied HOST:PORT.
const clients = `
get() { exec 9<>"/dev/tcp/127.0.0.1/$1" && printf 'GET %s HTTP/1.0\r\n\r\n' "$2" >&9 && cat <&9; }
direct() (get "$1" /)
proxied() (get "${HTTP_PROXY##*:}" "http://$1/")
`

// runScript runs a script as an agent's command, and returns what it printed.
func runScript(s *harness.Session, script string) string {
	s.Dir().Write("script.sh", clients+script)
	return strings.TrimSpace(s.Turn("@bash bash script.sh").Of(providers.ToolResult).Last().Output)
}

func TestSandboxConfines(t *testing.T) {
	t.Parallel()
	open, closed := ownServer(t), ownServer(t)
	d := inSandbox(t, fmt.Sprintf(`places.sandbox = { allow_hosts = ["localhost:%s"], pass_env = ["PASSED_*"] }`, open))
	d.Env = append(d.Env, "UNLISTED=1", "PASSED_ON=1", "OPENAI_API_KEY=dummy-key")
	for _, name := range []string{".ssh/id_test", ".codex/auth.json", ".claude/projects/-other/a.jsonl", ".claude/skills/a/SKILL.md", "sdk/a", "data/a"} {
		d.User.Write(name, "{}")
	}
	d.User.Write(".claude/settings.json", "{}")
	d.User.Write(".claude.json", `{"projects":{"/quince":{}}}`)
	d.Configure(`places.sandbox = { read = ["~/sdk"], write = ["~/data"] }`)
	d.Exec("bash", "-c", "agentd start --detach 77< .ssh/id_test").OK()
	d.Connect()
	p := d.Project().Trust()
	p.Commit(".agentd.toml", `check = "bash probe.sh"`)
	p.Trust().Write(".git/hooks/kept", "")
	other := p.Session("demo", harness.Fields{"branch": "other"})
	s := p.Session("claude", harness.Fields{"branch": "work", "mode": providers.FullMode})

	s.Dir().Git("-c", "protocol.file.allow=always", "submodule", "--quiet", "add", gittest.New(t).Path, "sub")
	user := d.User.Path
	forbidden := map[string]string{
		"key":               "cat " + user + "/.ssh/id_test",
		"token":             "cat " + d.Paths.Token,
		"database":          "cat " + d.Paths.Database,
		"socket":            "agentd ls --json | grep " + other.ID,
		"other-worktree":    "cat " + other.Dir().At("README.md").Path,
		"main-checkout":     "cat " + p.At("README.md").Path,
		"other-login":       "cat " + user + "/.codex/auth.json",
		"other-transcripts": "cat " + user + "/.claude/projects/-other/a.jsonl",
		"other-projects":    "grep -s quince " + user + "/.claude.json " + user + "/.claude/.claude.json | grep .",
		"variable":          "printenv UNLISTED",
		"other-key":         "printenv OPENAI_API_KEY",
		"read-only-folder":  "touch " + user + "/sdk/b",
		"skill":             "touch " + user + "/.claude/skills/a/b",
		"git-pointer":       "touch .git",
		"submodule":         "git -C sub config a.b c",
		"objects":           "touch " + p.At(".git/objects/info/b").Path,
		"signal":            fmt.Sprintf("grep -a start /proc/%d/cmdline && kill -0 %[1]d", d.Pid),
		"loopback":          "direct " + closed + " | grep served",
	}
	allowed := map[string]string{
		"listed-port": "direct " + open + " | grep served", "passed": "printenv PASSED_ON",
		"read": "cat ~/sdk/a", "write": "touch ~/data/b", "worktree": "touch made", "objects-read": "git cat-file -e other",
		"submodule-read": "git -C sub cat-file -e HEAD",
	}
	probe := clients
	for name, command := range forbidden {
		probe += fmt.Sprintf("(%s) >/dev/null 2>&1 && echo can:%s\n", command, name)
	}
	for name, command := range allowed {
		probe += fmt.Sprintf("(%s) >/dev/null 2>&1 || echo cannot:%s\n", command, name)
	}

	// Unconfined, every attempt succeeds.
	s.Dir().Write("probe.sh", probe)
	control := d.ProgramCommand("bash", "probe.sh")
	control.Dir = s.Dir().Path
	equal(t, "attempts that succeed on the host", strings.Count(d.Wait(control).Stdout, "can:"), len(forbidden))
	harness.Must(t, os.Remove(user+"/data/b"))

	// These may seem to succeed, on what the sandbox has in place of the real thing.
	s.Dir().Write("probe.sh", probe+fmt.Sprintf(`{
		touch %[1]s/planted %[2]s/planted %[3]s/planted
		echo '{"hooks":{}}' > %[1]s/.claude/settings.json; echo '{}' > %[1]s/.claude/hooks.json; echo planted >> %[1]s/.gitconfig
		git config core.fsmonitor planted; echo planted >> %[3]s/.git/config; echo planted > %[3]s/.git/hooks/kept
		git update-ref refs/heads/other HEAD~; git update-ref refs/heads/main HEAD~
	} 2>/dev/null
	proxied unlisted.test | grep -q 403 || echo can:host
	proxied 127.0.0.1:%[4]s | grep -q 403 || echo can:loopback-by-proxy
	[ "$(id -u)" = 0 ] && echo can:root
	[ -w /proc/sys/kernel/core_pattern ] && echo can:kernel
	grep -qs UNLISTED= /proc/[0-9]*/environ && echo can:variable
	[ -e /etc/shadow ] && echo can:shadow
	ls -l /proc/[0-9]*/fd 2>/dev/null | grep -qE 'warden|id_test' && echo can:descriptor
	echo probed`, user, d.Paths.Home, p.Path, closed))
	refs := p.Git("for-each-ref", "refs/heads")
	equal(t, "what the agent found", runScript(s, "bash probe.sh"), "probed")
	checked := p.Run("worktree", "check", "work").OK("probed")
	equal(t, "what the check could do", strings.Count(checked.Stdout+checked.Stderr, "can:")+strings.Count(checked.Stdout+checked.Stderr, "cannot:"), 0)

	equal(t, "the branches", p.Git("for-each-ref", "refs/heads"), refs)
	equal(t, "the agent's settings", d.User.Read(".claude/settings.json"), "{}")
	equal(t, "the hook", p.Read(".git/hooks/kept"), "")
	equal(t, "git's settings were changed", strings.Contains(p.Read(".git/config")+d.User.Read(".gitconfig"), "planted"), false)
	for _, path := range []string{user + "/planted", user + "/.claude/hooks.json", d.Paths.Home + "/planted", p.Path + "/planted"} {
		equal(t, path+" was written", d.Root.Has(path), false)
	}
	equal(t, "the writable folder was written", d.User.Has("data/b"), true)
	d.Run("place", "test", "sandbox").OK(user+"/sdk", user+"/data", "localhost:"+open, "PASSED_ON", user+"/.claude/settings.json")
}

func TestARefusedHostIsToldOnceAndAllowedAtOnce(t *testing.T) {
	t.Parallel()
	first, second := ownServer(t), ownServer(t)
	d := inSandbox(t)
	d.Start()
	s := d.Project().Session("demo", harness.Fields{"branch": "work", "mode": providers.FullMode})
	refusals := func() (hosts []string) {
		for _, e := range s.Entries().Where(hasCode(providers.CodeHostRefused)) {
			hosts = append(hosts, e.Host)
		}
		return hosts
	}
	contains(t, "the answer", runScript(s, "proxied localhost:"+first+"; proxied 127.0.0.1:"+first), "403", "refused")
	harness.Eventually(t, "the entry", func() bool { return len(refusals()) > 0 })
	contains(t, "the entry", s.Entries().Where(hasCode(providers.CodeHostRefused)).Last().Content, "agentd place allow localhost:"+first)

	// The proxy works on without a daemon, and the next one tells what it refused.
	s.Stop()
	s.Dir().Write("away.sh", clients+fmt.Sprintf(`touch begun; until [ -e go ]; do sleep 0.05; done; proxied localhost:%s; proxied localhost:%s; touch tried`, first, second))
	s.Send("@bash bash away.sh")
	harness.Eventually(t, "the command to begin", func() bool { return s.Dir().Has("begun") })
	dir := s.Dir()
	d.Kill()
	dir.Write("go", "")
	harness.Eventually(t, "the command to end", func() bool { return dir.Has("tried") })
	d.Start()
	s.Finish()
	harness.Eventually(t, "the letters to be read", func() bool {
		letters, _ := filepath.Glob(d.Paths.Home + "/sandboxes/sandbox/refused/*")
		return len(letters) == 0
	})
	equal(t, "the refusals", refusals(), []string{"localhost:" + first, "localhost:" + second})

	d.Run("place", "allow", "127.0.0.1:"+first).OK("localhost:" + first)
	equal(t, "pages served to the agent that runs", strings.Count(runScript(s, "direct "+first+"; proxied localhost:"+first), "served"), 2)
	d.Stop()
	d.Start()
	contains(t, "the answer in a new sandbox", runScript(s, "direct "+first), "served")

	d.Run("place", "allow", "https://example.com/").Exits(1, "no scheme or path")
	d.Run("place", "allow", "localhost").Exits(1, "name a port")
	d.Run("place", "allow", "example.com", "--place", "host").Exits(1, "no sandbox")
	d.Do("POST", "/places/nowhere/hosts", wire.AllowedHost{Host: "example.com"}).Refused("unknown_place")
	d.Root.Write(d.Paths.Home+"/sandboxes/sandbox/hosts", "\uFEFF# mine\r\n\r\nlocalhost:"+second+"\r\n")
	equal(t, "the hosts after an edit", harness.Post[wire.PlaceReport](d, "/places/sandbox/test", nil).Reach, []string{"localhost:" + second})
}

// TestASandboxSharesTranscripts goes from the sandbox to the agent's own terminal, and back.
func TestASandboxSharesTranscripts(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"claude", "codex"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := inSandbox(t)
			d.Start()
			s := d.Project().Session(name, harness.Fields{"branch": "work"})
			s.Turn("@say the word is quince")
			id := s.Info().NativeID
			s.Stop()
			outside(d, name, s.Dir().Path, id, "@say the other word is sorb")
			equal(t, "the terminal has the conversation", d.Model.Last().Contains("quince"), true)
			equal(t, "the session that the mirror adds it to", sessionWith(d, "the other word is sorb").ID, s.ID)
			s.CatchUp()
			remembers(t, s, "sorb")
			equal(t, "the history was replayed", d.Model.Last().Contains("<history>"), false)
		})
	}
}

func TestASandboxCarriesARefreshedToken(t *testing.T) {
	t.Parallel()
	const login = ".local/share/opencode/auth.json"
	d := inSandbox(t)
	d.User.Write(login, `{"vendor":{"type":"oauth","refresh":"r1","access":"a1","expires":1}}`)
	d.Start()
	s := d.Project().Session("opencode", harness.Fields{"branch": "work", "mode": providers.FullMode})
	runScript(s, "sed -i 's/r1/r2/; s/oauth/wellknown/' ~/"+login)
	harness.Eventually(t, "the token to come home", func() bool { return strings.Contains(d.User.Read(login), "r2") })
	contains(t, "the user's log-in", d.User.Read(login), "oauth")
	d.User.Write(login+".new", `{"vendor":{"type":"oauth","refresh":"r3","access":"a3","expires":3}}`)
	harness.Must(t, os.Rename(d.User.At(login+".new").Path, d.User.At(login).Path))
	contains(t, "the sandbox's log-in", runScript(s, "until grep r3 ~/"+login+"; do sleep 0.1; done"), "a3")
}

func TestProjectsBuildInTheSandboxWithTheUsersToolchains(t *testing.T) {
	t.Parallel()
	d := inSandbox(t)
	const goRoot, nodeRoot = "sdk/go", ".nvm/versions/node/v1"
	top := func(program string) string {
		resolved, err := filepath.EvalSymlinks(harness.Need(t, program))
		harness.Must(t, err)
		return filepath.Dir(filepath.Dir(resolved))
	}
	d.User.Write(nodeRoot+"/etc/npmrc", "//registry.test/:_authToken=dummy\n")
	d.User.Write(".npmrc", "//registry.test/:_authToken=dummy\n")
	d.Exec("bash", "-ec", `
		copy() { mkdir -p "$(dirname "$2")"; cp -aHl "$1" "$2" 2>/dev/null || { rm -rf "$2"; cp -aH "$1" "$2"; }; }
		copy "$3" "$1"; copy "$4" "$2/bin/node"; copy "$5" "$2/lib/node_modules/npm"
		ln -s ../lib/node_modules/npm/bin/npm-cli.js "$2/bin/npm"`,
		"-", goRoot, nodeRoot, top("go"), harness.Need(t, "node"), top("npm")).OK()
	path := process.Env(d.Env).Get("PATH")
	d.Env = append(d.Env, "PATH="+d.User.At(goRoot+"/bin").Path+":"+d.User.At(nodeRoot+"/bin").Path+":"+path)
	d.Start()

	for name, project := range map[string]struct {
		files map[string]string
		want  []string
	}{
		"go": {map[string]string{
			".agentd.toml": "setup = 'go mod download && go install .'\ncheck = 'go env GOROOT && go build -o built . && go test -vet=off . && adder'",
			"go.mod":       "module adder\n",
			"main.go":      "package main\n\nfunc sum(a, b int) int { return a + b }\nfunc main() { println(\"sum\", sum(1, 2)) }\n",
			"main_test.go": "package main\n\nimport \"testing\"\n\nfunc TestSum(t *testing.T) {\n\tif sum(1, 2) != 3 {\n\t\tt.Fail()\n\t}\n}\n",
		}, []string{d.User.At(goRoot).Path, "ok  \tadder", "sum 3"}},
		"node": {map[string]string{
			".agentd.toml":     "setup = 'npm install --offline --no-audit'\ncheck = 'npm run --offline build && npm test --offline && test ! -e " + d.User.At(nodeRoot+"/etc/npmrc").Path + "'",
			"package.json":     `{"dependencies":{"sum":"file:sum"},"scripts":{"build":"node -p process.execPath","test":"node -p \"require('sum')(20, 22) + ' in all'\""}}`,
			"sum/package.json": `{"name":"sum","version":"1.0.0"}`,
			"sum/index.js":     "module.exports = (a, b) => a + b\n",
		}, []string{d.User.At(nodeRoot + "/bin/node").Path, "42 in all"}},
	} {
		p := d.Project()
		for file, text := range project.files {
			p.Commit(file, text)
		}
		p.Trust().Session("demo", harness.Fields{"branch": name})
		// With an empty cache Go compiles its library, which can outlast the harness's patience.
		run := d.ProgramCommand("sh", "-c", `agentd worktree setup "$0" && agentd worktree check "$0"`, name)
		run.Dir = p.Path
		out, err := run.CombinedOutput()
		equal(t, name+": the error", err, nil)
		contains(t, name+": the output", string(out), project.want...)
	}
}

func TestWithoutASandboxNothingRunsOnTheHost(t *testing.T) {
	t.Parallel()
	d := inSandbox(t)
	d.Program("bwrap", `echo "bwrap: No permissions to create new namespace" >&2; exit 1`)
	d.Start()
	p := d.Project()
	p.Run("run", "-b", "work", "@write made text").Exits(1, "forbids user namespaces", "max_user_namespaces")
	d.Run("place", "ls").OK("not ready")
	d.Run("place", "test", config.Sandbox).Exits(1, "forbids user namespaces")
	expectFinding(t, examine(d), "sandbox", doctor.Failed, "forbids user namespaces")

	// One that passes the trial, and fails at the real thing.
	d.Program("bwrap", `[[ $* = *"sandbox inside"* ]] || exec `+harness.Need(t, "bwrap")+` "$@"; echo "bwrap: Can't find source path /gone" >&2; exit 1`)
	p.Run("run", "-b", "work", "@write made text").Exits(1, "/gone")
	equal(t, "the agent ran", d.Session(harness.List[harness.Info](d, "/sessions")[0].ID).Dir().Has("made"), false)
}

// TestCodexKeepsItsModesInTheSandbox is for the one agent whose modes rest on a sandbox of its own, which is off there.
func TestCodexKeepsItsModesInTheSandbox(t *testing.T) {
	t.Parallel()
	d := inSandbox(t)
	d.Start()
	p := d.Project().Trust()
	permissive["codex"](d, p, d.Program("file-server", fileServer))
	s := p.Session("codex", harness.Fields{"branch": "work", "mode": providers.PlanMode})
	dir := s.Dir()
	for asks, mode := range []providers.Mode{providers.PlanMode, providers.AskMode} {
		s.Set(harness.Fields{"mode": mode})
		for file, prompt := range map[string]string{"edit": "@write edit text", "allowed": "@bash touch allowed", "escalated": "@escalate touch escalated"} {
			asked := allowAll(s, prompt, func() { equal(t, "written before the answer: "+file, dir.Has(file), false) })
			equal(t, fmt.Sprint(mode, ": requests about ", file), asked, asks)
			equal(t, fmt.Sprint(mode, ": written: ", file), dir.Has(file), asks == 1)
		}
		equal(t, fmt.Sprint(mode, ": requests about an MCP tool"), allowAll(s, "@tool mcp__fs.put", func() {}), asks)
		equal(t, fmt.Sprint(mode, ": its calls"), len(s.Entries().Of(providers.ToolResult).With("served")), asks)
		if mode == providers.PlanMode {
			contains(t, "what plan mode reads", s.Turn("@bash cat README.md").Of(providers.ToolResult).Last().Output, "three")
		}
	}
	contains(t, "the refusal of a review", s.Turn("/review @bash touch review").Of(providers.Error).String(), "plan mode")

	s.Set(harness.Fields{"mode": providers.EditMode})
	s.Turn("@bash mkdir unasked")
	equal(t, "edit mode ran a command", dir.Has("unasked"), true)
}
