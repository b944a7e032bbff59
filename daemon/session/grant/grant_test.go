package grant_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agentd/daemon/session/grant"
	"agentd/providers"
)

func run(command string) providers.Need {
	return providers.Need{Kind: providers.NeedCommand, Subject: command}
}

func runIn(dir, command string) providers.Need {
	return providers.Need{Kind: providers.NeedCommand, Subject: command, Dir: dir}
}
func edit(path string) providers.Need { return providers.Need{Kind: providers.NeedEdit, Subject: path} }
func fetch(url string) providers.Need { return providers.Need{Kind: providers.NeedFetch, Subject: url} }
func call(tool, input string) providers.Need {
	return providers.Need{Kind: providers.NeedTool, Tool: tool, Subject: input}
}

// worktree has a link to a folder outside it, and a dangling one.
func worktree(t *testing.T) string {
	t.Helper()
	top := t.TempDir()
	for name, target := range map[string]string{"out": "/usr", "dangling": "/nowhere/file", "loop": "loop"} {
		if err := os.Symlink(target, filepath.Join(top, name)); err != nil {
			t.Fatal(err)
		}
	}
	return top
}

func TestParse(t *testing.T) {
	for text, want := range map[string]string{
		" Bash(go test *)\r\n": "Bash(go test *)",
		"Bash(go test:*)":      "Bash(go test *)",
		`Bash(f \(x\) \* \n)`:  `Bash(f (x) \* \\n)`,
		"Bash(*)":              "Bash",
		"mcp__db__*":           "mcp__db",
		"Edit(//data/**)":      "Edit(//data/**)",
	} {
		if r, err := grant.Parse(text); err != nil || r.String() != want {
			t.Errorf("Parse(%q) = %q, %v; want %q", text, r, err, want)
		}
	}
	for text, want := range map[string]string{
		"":                                 "such as Bash(go test *)",
		"go test":                          "such as Bash(go test *)",
		"bash(make)":                       "such as Bash(go test *)",
		"Bash(make":                        "closing parenthesis",
		"Bash( )":                          "empty",
		"Bash(a\x00)":                      "NUL",
		"Bash(\xff)":                       "UTF-8",
		"Edit(docs/**)":                    "starts with ./",
		"Edit(/etc/**)":                    "starts with ./",
		"Edit(./a/../../b)":                "no ..",
		"Edit(./docs/)":                    "final slash",
		"WebFetch(https://example.com*)":   "domain:",
		"Bash(" + long + long + long + ")": "at most 16384 bytes",
	} {
		if _, err := grant.Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Parse(%.40q) fails with %v; want %q", text, err, want)
		}
	}
}

var long = strings.Repeat("a", grant.MaxRuleBytes/2)

func TestWhatIsOffered(t *testing.T) {
	top := worktree(t)
	for _, tt := range []struct {
		need  providers.Need
		exact string
		wider []string
	}{
		{run("git push origin work"), "Bash(git push origin work)", []string{"Bash(git push origin *)", "Bash(git push *)"}},
		{run("rm *.o"), `Bash(rm \*.o)`, []string{"Bash(rm *)"}},
		{run("make && go vet ./... | tail -5"), "Bash(make && go vet ./... | tail -5)", []string{"Bash(make *)", "Bash(go vet *)"}},
		{run("for f in a; do rm $f; done"), "Bash(for f in a; do rm $f; done)", nil},
		{runIn(top, "make"), "Bash(make)", []string{"Bash(make *)"}},
		{runIn(top+"/my api", "make"), "Bash(cd 'my api' && make)", []string{"Bash(make *)"}},
		{edit(top + "/docs/a.md"), "Edit(./docs/a.md)", []string{"Edit(./docs/**)", "Edit(./**)"}},
		{edit(top + "/.env"), "Edit(./.env)", nil},
		{edit(top + "/out/a"), "Edit(//usr/a)", []string{"Edit(//usr/**)"}},
		{edit("/a"), "Edit(//a)", nil},
		{fetch("https://Example.com/a"), "WebFetch(https://Example.com/a)", []string{"WebFetch(domain:example.com)"}},
		{call("mcp__db__query", `{"b": 1, "a": 2}`), `mcp__db__query({"a":2,"b":1})`, []string{"mcp__db__query"}},
		{call("WebSearch", ""), "Tool(WebSearch {})", []string{"Tool(WebSearch *)"}},
	} {
		exact := grant.Exact([]providers.Need{tt.need}, top)
		if wider := grant.Wider(exact); !slices.Equal(exact, []string{tt.exact}) || !slices.Equal(wider, tt.wider) {
			t.Errorf("%+v is offered %q and %q; want %q and %q", tt.need, exact, wider, tt.exact, tt.wider)
		}
	}
	if exact := grant.Exact([]providers.Need{edit("a"), edit("")}, top); exact != nil {
		t.Errorf("a request that names no file is offered %q", exact)
	}
}

func TestCovers(t *testing.T) {
	top := worktree(t)
	type needs = []providers.Need
	for _, tt := range []struct {
		rules   []string
		yes, no needs
	}{
		{
			[]string{"Bash(git push origin work)", `Bash(rm \*.o)`},
			needs{run("git push origin work"), run("git push  origin work 2>&1 | tail -n 5"), run("rm *.o")},
			needs{
				run("git push --force origin main"), run("git push origin work --force"), run("git push origin work; rm x"),
				runIn(top+"/sub", "git push origin work"), run("rm a.o"),
			},
		},
		{
			[]string{"Bash(go test *)", "Bash(git commit *)", "Edit(./logs/**)"},
			needs{
				run("go test"), run(`go test -run "$NAME" ./... >/dev/null`), run("go test > logs/a && go test # fine"),
				run("cd " + top + "/api && go test ./..."), runIn(top+"/api", "go test"),
				run("git commit -m \"$(cat <<'EOF'\nRemove $(all) `of` it\nEOF\n)\""),
			},
			needs{
				run("go testify"), run("go test; rm x"), run("go test\nrm x"), run("go test | sh"), run("go test & rm x"), run("go test &"),
				run("go test $(rm x)"), run("go test `rm x`"), run("go test <(rm x)"), run("go test ${a:=b}"), run("go test $((a))"),
				run("go test <<EOF\n$(rm x)\nEOF"), run("go test '"), run("go test \r#; rm x"), run("(go test)"), run("tail -5"),
				run("PATH=. go test"), run("PATH=.; go test"), run("export A=b; go test"), run("go() { rm x; }; go test"),
				run("go test > a"), run("go test >& a"), run("go test > logs/$A"), run("go test > logs/../a"), run("go test < /etc/passwd"),
				run("go test | tail /etc/passwd"), run("go test; > a"), run("cd api; go test > logs/a"),
				run("cd /; go test"), run("cd; go test"), run("cd ..; go test"), run("cd out; go test"), run("cd .git; go test"),
				runIn("/", "go test"), run("go test " + long + long), edit("a"),
			},
		},
		{
			[]string{"Bash(psql app)", "Bash(python3 -)", "Bash(echo *)", "Bash(psql shown <<< 'select 1')", "Read(./**)"},
			needs{run("psql app < /dev/null | tail"), run("psql app | echo <<< a; python3 -"), run("psql shown <<< 'select 1'")},
			needs{
				run("psql app <<< 'DROP TABLE users'"), run("<<< 'DROP TABLE users' psql app"), run("psql app <<-EOF\nDROP TABLE users\nEOF"),
				run("cat <<EOF | python3 -\nprint(1)\nEOF"), run("echo a |& psql app | tail"), run("psql app < drop.sql"), run("psql app <&3"),
				run(`echo a | echo "$(psql app)"`),
			},
		},
		{[]string{"Bash"}, needs{run("for f in a; do rm $f; done"), run(long + long)}, needs{edit("a")}},
		{[]string{"Bash(s*)"}, needs{run("sort")}, needs{run(long + long)}},
		{
			[]string{"Edit(./**)", "Edit(./.github/**)", "Edit(//data/*.csv)"},
			needs{edit(top + "/a"), edit("new/[b].go"), edit(".github/ci.yml"), edit("/data/a.csv")},
			needs{
				edit(".git/config"), edit("sub/.git/config"), edit(".github/.git/config"), edit("../a"), edit("out/a"), edit("out/../a"),
				edit("dangling"), edit("/data/sub/a.csv"), {Kind: providers.NeedRead, Subject: "a"},
			},
		},
		{
			[]string{"WebFetch(domain:*.example.com)", "WebFetch(https://go.dev/doc/*)"},
			needs{fetch("https://docs.example.com/a"), fetch("https://go.dev/doc/faq")},
			needs{fetch("https://other.test/.example.com"), fetch("https://a.example.com@other.test/"), fetch("https://go.dev/blog")},
		},
		{
			[]string{"mcp__docs", "mcp__db__query", `mcp__db__drop({"table":"scratch"})`, "Tool(WebSearch *)"},
			needs{call("mcp__docs__find", ""), call("mcp__db__query", long+long), call("mcp__db__drop", `{"table": "scratch"}`), call("WebSearch", long+long)},
			needs{call("mcp__docsy__find", ""), call("mcp__db__query__all", ""), call("mcp__db__drop", `{"table":"users"}`), call("WebSearcher", "")},
		},
	} {
		for want, list := range map[bool]needs{true: tt.yes, false: tt.no} {
			for _, need := range list {
				exact := grant.Exact(needs{need}, top)
				if exact == nil || grant.Covers(tt.rules, exact, top) != want {
					t.Errorf("%q covers %.80q: want %v", tt.rules, exact, want)
				}
			}
		}
	}
	if rules := []string{"Edit(./a)"}; grant.Covers(rules, nil, top) || grant.Covers(rules, []string{"Edit(./a)", "Edit(./b)"}, top) {
		t.Error("a request is covered though part of it, or none, has a rule")
	}
}

// FuzzRule holds any text to three promises: a rule reads back as itself, a request's exact
// rule covers it, and no wildcard lets a second command in.
func FuzzRule(f *testing.F) {
	for _, seed := range []string{"Bash(go test:*)", `Bash(\(\*\\)`, "Edit(./**)", "mcp__a__*(b)", "a <<E\n$(b)\nE", "*", "sha256:", "\xff", "loop/a"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if r, err := grant.Parse(text); err == nil {
			if again, err := grant.Parse(r.String()); err != nil || again.String() != r.String() {
				t.Errorf("%q is stored as %q, which reads as %q, %v", text, r, again, err)
			}
		}
		for _, need := range []providers.Need{run(text), edit(text), fetch(text), call("mcp__a__b", text), call(text, text)} {
			exact := grant.Exact([]providers.Need{need}, "/nowhere")
			if exact != nil && !grant.Covers(exact, exact, "/nowhere") {
				t.Errorf("%q does not cover itself", exact)
			}
			grant.Wider(exact)
		}
		if exact := grant.Exact([]providers.Need{run("make; rm " + text)}, "/nowhere"); grant.Covers([]string{"Bash(make *)"}, exact, "/nowhere") {
			t.Errorf("%q is covered", exact)
		}
	})
}
