package site

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"agentd/daemon/config"
	"agentd/daemon/system/process"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
)

var (
	head  = strings.Repeat("a", 40)
	older = strings.Repeat("b", 40)
)

// script puts a program on an otherwise empty PATH. Another process makes the file that is run, which a fork here could hold open.
func script(t *testing.T, name, text string) process.Env {
	t.Helper()
	dir := t.TempDir()
	source := filepath.Join(dir, "source")
	if err := os.WriteFile(source, []byte("#!/bin/sh\n"+text+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := exec.Command("install", source, filepath.Join(dir, name)).Run(); err != nil {
		t.Fatal(err)
	}
	return process.Env{"PATH=" + dir}
}

func TestWhereARemoteIs(t *testing.T) {
	env := script(t, "ssh", `case $3 in
		github-work|github.com-me) echo hostname ssh.github.com;; corp) echo hostname ssh.corp.example;; *.lan) echo hostname 10.0.0.5;; *) echo "hostname $3";; esac`)
	sites := &Sites{Config: map[string]config.Forge{
		"ssh.corp.example": {Kind: config.GitLab, URL: "https://corp.example/"},
		"example.org":      {Kind: config.Forgejo, URL: "https://example.org/git"},
	}}
	const lab = "/-/merge_requests/new?merge_request%5Bsource_branch%5D=a%23b&merge_request%5Btarget_branch%5D=main"
	const hub = "/compare/main...a%23b?expand=1"
	for remote, want := range map[string]string{
		"git@github.com:team/app.git":                   "github https://github.com/team/app" + hub,
		"git@github-work:team/app.git":                  "github https://github.com/team/app" + hub,
		"ssh://git@github.com-me:443/team/app":          "github https://github.com/team/app" + hub,
		"git@git.lan:team/app":                          "github https://git.lan/team/app" + hub,
		"corp:a/b/app.git":                              "gitlab https://corp.example/a/b/app" + lab,
		"https://user:secret@example.com:8443/team/app": "github https://example.com:8443/team/app" + hub,
		"ssh://git@gitlab.example.com:2222/a/b/app.git": "gitlab https://gitlab.example.com/a/b/app" + lab,
		"https://Codeberg.org/team/app.git/":            "gitea https://codeberg.org/team/app" + hub,
		"https://example.org/git/team/app.git":          "forgejo https://example.org/git/team/app" + hub,
		"git@example.org:git/app.git":                   "forgejo https://example.org/git/git/app" + hub,
		"git@bitbucket.org:team/app.git":                "bitbucket https://bitbucket.org/team/app/pull-requests/new?dest=main&source=a%23b",
		"/srv/git/app.git":                              "",
		"file:///srv/git/app.git":                       "",
		"../app":                                        "",
		"https://example.com/team/../user":              "",
	} {
		var got string
		if r, ok := sites.Locate(t.Context(), env, remote); ok {
			got = r.Kind + " " + r.ComparePage("main", Head{r.Path, "a#b"})
		}
		if got != want {
			t.Errorf("%s gave %q; want %q", remote, got, want)
		}
	}
	if lookalike, _ := sites.Locate(t.Context(), env, "https://gitlab.example.com/a/b"); sites.Familiar(lookalike) {
		t.Error("a host that only looks like GitLab would be asked unbidden")
	}
}

func TestHowLongAForgeIsLeftAlone(t *testing.T) {
	const date, later = "Date: Thu, 01 Jan 2026 00:00:00 GMT\r\n", "1767225900" // five minutes on
	for printed, want := range map[string]time.Duration{
		"200 OK\nX-Ratelimit-Remaining: 1\r\nX-Ratelimit-Reset: " + later + "\r\n" + date + "\r\n":            0,
		"200 OK\nX-Ratelimit-Remaining: 0\r\nX-Ratelimit-Reset: " + later + "\r\n" + date + "\r\n":            5 * time.Minute,
		"429 Too Many Requests\nRatelimit-Remaining: 0\r\nRatelimit-Reset: " + later + "\r\n" + date + "\r\n": 5 * time.Minute,
		"403 Forbidden\nRetry-After: 30\r\n\r\n":                                                              30 * time.Second,
		"503 Unavailable\nRetry-After: Thu, 01 Jan 2026 00:02:00 GMT\r\n" + date + "\r\n":                     2 * time.Minute,
		"429 Too Many Requests\nRetry-After: 999999\r\n\r\n":                                                  time.Hour,
		"403 Forbidden\n\r\n" + `{"message":"You have exceeded a secondary rate limit"}`:                      time.Minute,
		"403 Forbidden\n\r\n" + `{"message":"Resource not accessible by personal access token"}`:              0,
	} {
		if resp, ok := parseResponse("HTTP/2.0 " + printed); !ok || resp.pause() != want {
			t.Errorf("%q gave %v, %v; want %v", printed, resp.pause(), ok, want)
		}
	}
}

func TestFailuresOfTheProgramsNameTheFix(t *testing.T) {
	for name, tt := range map[string]struct{ program, text, code, words string }{
		"not installed":   {"other", "", "forge_login", "gh is not installed"},
		"never logged in": {"gh", "echo 'To get started with GitHub CLI, please run:  gh auth login' >&2; exit 4", "forge_login", "gh auth login --hostname forge.invalid"},
		"offline":         {"gh", "echo 'error connecting to forge.invalid' >&2; exit 1", "forge_unavailable", "error connecting"},
		"cut short":       {"gh", `printf 'HTTP/2.0 200 OK\n\r\n{"num'; echo 'unexpected EOF' >&2; exit 1`, "forge_unavailable", "unexpected EOF"},
		"a web page":      {"gh", `printf 'HTTP/2.0 200 OK\n\r\n<html>'`, "forge_unavailable", "check its kind"},
		"something else":  {"gh", `printf 'HTTP/2.0 200 OK\n\r\n{}'`, "forge_unavailable", "no pull request"},
		"refused":         {"gh", `printf 'HTTP/2.0 422 X\n\r\n{"message":"Validation Failed","errors":[{"message":"No commits"}]}'; exit 1`, "forge_refused", "Validation Failed: No commits"},
	} {
		forge, _ := new(Sites).Forge(Repo{config.GitHub, "forge.invalid", "https://forge.invalid", "a/b"}, script(t, tt.program, tt.text))
		if _, err := forge.Read(t.Context(), 1); problem.Code(err) != tt.code || !strings.Contains(err.Error(), tt.words) {
			t.Errorf("%s: got %s, %v", name, problem.Code(err), err)
		}
	}
}

func TestATokenGoesOnlyWhereItWasConfigured(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a request was made") }))
	defer server.Close()
	file := filepath.Join(t.TempDir(), "token")
	if err := os.WriteFile(file, []byte("two words\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	sites := &Sites{Config: map[string]config.Forge{"mine": {Kind: config.Gitea, TokenFile: file}}}
	for host, words := range map[string]string{"gitea.other": "it has no token", "mine": "the token and nothing else"} {
		if _, err := sites.Account(t.Context(), Repo{config.Gitea, host, server.URL, "a/b"}, nil); !problem.Is(err, problem.ForgeLogin) || !strings.Contains(err.Error(), words) {
			t.Errorf("%s: got %v", host, err)
		}
	}
}

func TestATokenGoesOnlyToAFamiliarHost(t *testing.T) {
	bin := t.TempDir()
	if err := os.WriteFile(filepath.Join(bin, "glab"), []byte("#!/bin/sh\n"+`printf 'HTTP/2.0 200 OK\n\n{"username":"[%s]"}' "$GITLAB_TOKEN$OAUTH_TOKEN"`), 0o700); err != nil {
		t.Fatal(err)
	}
	sites, env := &Sites{Config: map[string]config.Forge{"named.invalid": {Kind: config.GitLab}}}, process.Env{"PATH=" + bin, "GITLAB_TOKEN=a", "OAUTH_TOKEN=b"}
	for host, want := range map[string]string{"named.invalid": "[ab]", "gitlab.invalid": "[]"} {
		if got, err := sites.Account(t.Context(), Repo{config.GitLab, host, "https://" + host, "a/b"}, env); got != want {
			t.Errorf("%s got %q, %v; want %s", host, got, err, want)
		}
	}
}

func TestWhichVariablesAreTokens(t *testing.T) {
	const tokens = "GH_TOKEN= GITHUB_ENTERPRISE_TOKEN= GITHUB_PERSONAL_ACCESS_TOKEN= GITHUB_PAT= GITLAB_ACCESS_TOKEN= CI_JOB_TOKEN= GITEA_TOKEN="
	const others = "GH_HOST= GITHUB_PATH= GLOBAL_TOKEN= CLAUDE_CODE_OAUTH_TOKEN="
	env := strings.Fields(tokens + " " + others)
	if kept, left := strings.Join(Tokens(env), " "), strings.Join(WithoutTokens(env), " "); kept != tokens || left != others {
		t.Errorf("got the tokens %s, and the others %s", kept, left)
	}
}

// canned is a client that answers with the body whose key ends the request's path, or else with an empty list.
func canned(bodies map[string]string, sent *[]string) client {
	return client{Repo: Repo{Site: "https://forge.invalid", Path: "a/b"}, sites: &Sites{}, send: func(_ context.Context, req request) (response, error) {
		if sent != nil {
			*sent = append(*sent, string(req.body))
		}
		path, _, _ := strings.Cut(req.path, "?")
		for end, body := range bodies {
			if strings.HasSuffix(path, end) {
				return response{status: http.StatusOK, body: []byte(body)}, nil
			}
		}
		return response{status: http.StatusOK, body: []byte("[]")}, nil
	}}
}

func describe(checks []Check, err error) (words string) {
	for _, c := range checks {
		if words += fmt.Sprintf(" %s:%s", c.Name, c.State); c.Cancelled {
			words += "(cancelled)"
		}
	}
	if err != nil {
		return err.Error()
	}
	return strings.TrimSpace(words)
}

func TestGitHubsChecks(t *testing.T) {
	g := github{hub{canned(map[string]string{
		"/status": `{"statuses":[{"context":"old","state":"error","target_url":"javascript:alert(1)"}]}`,
		"/check-runs": `{"check_runs":[{"id":1,"name":"again","conclusion":"cancelled"},{"id":2,"name":"again","conclusion":"success"},
			{"id":3,"name":"stopped","conclusion":"cancelled"},{"id":4,"name":"slow","conclusion":"timed_out"},{"id":5,"name":"new","conclusion":null}]}`,
	}, nil)}}
	checks, err := g.Checks(t.Context(), Pull{Head: head})
	if got := describe(checks, err); got != "old:failed again:passed stopped:failed(cancelled) slow:failed new:pending" || checks[0].URL != "" {
		t.Errorf("got %s, with the address %q", got, checks[0].URL)
	}
}

func TestGitLabsPipelineCountsOnlyForItsOwnCommit(t *testing.T) {
	merge := strings.Repeat("c", 40)
	for name, tt := range map[string]struct{ sha, ref, parent, want string }{
		"the head's":                  {head, "work", "", "pipeline:failed"},
		"the last push's":             {older, "work", head, ""},
		"a trial merge's":             {merge, "refs/merge-requests/1/merge", head, "pipeline:failed"},
		"the last push's trial merge": {merge, "refs/merge-requests/1/merge", older, ""},
	} {
		g := gitlab{canned(map[string]string{
			"/merge_requests/1": fmt.Sprintf(`{"iid":1,"web_url":"https://x/1","target_branch":"main","sha":%q,"head_pipeline":{"sha":%q,"ref":%q,"status":"failed"}}`, head, tt.sha, tt.ref),
			merge:               fmt.Sprintf(`{"parent_ids":[%q]}`, tt.parent),
		}, nil)}
		p, _ := g.Read(t.Context(), 1)
		if got := describe(g.Checks(t.Context(), p)); got != tt.want {
			t.Errorf("%s: got %q; want %q", name, got, tt.want)
		}
	}
}

func TestADescriptionGivesGitLabNoOrders(t *testing.T) {
	var sent []string
	_, _ = gitlab{canned(nil, &sent)}.Open(t.Context(), Proposal{Head: Head{"a/b", "work"}, Body: "/merge\r\n/close\nand/or"})
	if want := `"description":"\\/merge\n\\/close\nand/or"`; !strings.Contains(sent[0], want) {
		t.Errorf("sent %s; want %s", sent[0], want)
	}
}

func TestAStrangersTextAttachesNoFile(t *testing.T) {
	const text = "@~/a\x00 @/b @.env @src/../../c\r\n@\"d e\" but @dana, @scope/pkg and me@.example"
	const want = "\\@~/a \\@/b \\@.env \\@src/../../c\n\\@\"d e\" but @dana, @scope/pkg and me@.example"
	comment, issue := addComment(nil, "c", 1, wire.PullComment{Body: text})[0], Repo{}.issue(1, "", "", "", text, true)
	if comment.Body != want || issue.Body != want {
		t.Errorf("got %q and %q; want %q", comment.Body, issue.Body, want)
	}
}

func TestEachReviewersLatestVerdictCounts(t *testing.T) {
	for verdicts, want := range map[string]wire.ReviewState{
		"a:COMMENTED":                     wire.ReviewNone,
		"a:APPROVED a:COMMENTED":          wire.ReviewApproved,
		"a:CHANGES_REQUESTED a:APPROVED":  wire.ReviewApproved,
		"a:REQUEST_CHANGES b:APPROVED":    wire.ReviewChanges,
		"a:CHANGES_REQUESTED a:DISMISSED": wire.ReviewNone,
	} {
		var reviews []hubReview
		for word := range strings.FieldsSeq(verdicts) {
			who, state, _ := strings.Cut(word, ":")
			reviews = append(reviews, hubReview{User: user{Login: who}, State: state})
		}
		if got := decision(reviews); got != want {
			t.Errorf("%s: got %s; want %s", verdicts, got, want)
		}
	}
}

// FuzzAnswers gives every request of every forge the same printed answer, and holds what comes of it to the package's promise.
func FuzzAnswers(f *testing.F) {
	const ok = "HTTP/2.0 200 OK\nContent-Type: application/json\r\n\r\n"
	for _, seed := range []string{
		ok + `{"number":1,"html_url":"https://x/1","state":"open","mergeable":null,"merged_at":null,"head":{"sha":"` + head + `","repo":null},"base":{"ref":"main"}}`,
		ok + `{"iid":1,"web_url":"https://x/1","state":"merged","sha":"` + head + `","target_branch":"main","squash_commit_sha":"--all","head_pipeline":{"sha":"` + head + `","status":"failed"}}`,
		ok + `[{"id":1,"body":"Why?","path":"a","line":-1,"diff_hunk":"@@ -1 +1 @@\n+a\n\\ No newline at end of file","html_url":"javascript:x","user":null,"comments_count":1}]`,
		ok + `[{"id":1,"body":"Why?","position":{"new_line":2,"new_path":"a"},"status":"failed","name":"a\u001b[2J"}]`,
		ok + `{"statuses":[{"status":"failure","target_url":"/a/b/actions/runs/1/jobs/0"}],"check_runs":[{"conclusion":"failure"}],"workflow_runs":[{"html_url":"/actions/runs/1"}]}`,
		"HTTP/1.1 200 OK\nLink: <x>; rel=\"next\"\r\nX-Total-Count: 99999\r\n\r\n[{}]",
		"HTTP/1.1 429 Too Many Requests\nRetry-After: -1\r\n\r\n" + `{"message":{"base":["no"]},"errors":["x"]}`,
		ok + "null", ok + "\xff", "HTTP/", "",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, printed string) {
		resp, answered := parseResponse(printed)
		if !answered {
			return
		}
		// Gitea asks once for each review on each page, so an endless list would take long.
		left := 3 * maxPages
		c := canned(nil, nil)
		c.send = func(context.Context, request) (response, error) {
			if left--; left < 0 {
				return response{status: http.StatusBadGateway}, nil
			}
			return resp, nil
		}
		for _, forge := range []Forge{github{hub{c}}, gitlab{c}, gitea{hub{c}}} {
			left = 3 * maxPages
			c.sites.paused.Clear()
			exercise(t, forge)
		}
	})
}

func exercise(t *testing.T, forge Forge) {
	t.Helper()
	must := func(holds bool, what any, err error) {
		if err != nil && problem.Code(err) == "" || err == nil && !holds {
			t.Fatalf("%T gave %+v, %v", forge, what, err)
		}
	}
	safe := func(address string) bool {
		return address == "" || strings.HasPrefix(address, "http://") || strings.HasPrefix(address, "https://")
	}
	p, err := forge.Read(t.Context(), 1)
	must(p.Number > 0 && safe(p.URL) && (p.Head == "" || isCommit(p.Head)) && (p.Commit == "" || isCommit(p.Commit)), p, err)
	if err != nil {
		p = Pull{Number: 1, Head: head, gitlab: &mergeRequest{}}
	}
	found, err := forge.Find(t.Context(), Head{"me/b", ""})
	must(safe(found.URL), found, err)
	checks, _ := forge.Checks(t.Context(), p)
	for _, c := range checks[:min(len(checks), 3)] {
		_, err := forge.Log(t.Context(), p, c)
		must(safe(c.URL) && !strings.ContainsAny(c.Name, "\n\x1b"), c, err)
	}
	_, comments, err := forge.Reviews(t.Context(), p)
	for _, c := range comments {
		must(safe(c.URL) && c.Body != "" && c.Line >= 0 && len([]rune(c.Body)) <= maxComment+1, c, err)
	}
	issues, err := forge.Issues(t.Context(), "")
	for _, i := range issues {
		must(safe(i.URL) && !strings.Contains(i.Title, "\n"), i, err)
	}
}
