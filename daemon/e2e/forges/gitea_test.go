package forges

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"agentd/daemon/e2e/harness"
	"agentd/daemon/system/git/gittest"
)

const password = "not-a-secret-1"

// gitea is the real one. The test is also the runner of its Actions, so a check has a real log.
type gitea struct {
	t      *testing.T
	d      *harness.Daemon
	url    string // its front's
	client *http.Client
	token  string
	label  int64
	runner http.Header
	jobs   map[string]string // by commit: the task that the runner has fetched
}

// sparePort holds a port that neither a worktree nor the kernel hands out, so that it stays free while Gitea starts.
func sparePort(t *testing.T) (listener net.Listener) {
	harness.Eventually(t, "a free port", func() bool {
		listener, _ = net.Listen("tcp", fmt.Sprint("127.0.0.1:", 30000+rand.IntN(2768)))
		return listener != nil
	})
	return listener
}

func startGitea(t *testing.T, d *harness.Daemon, f *front) forge {
	t.Helper()
	binary, dir := program(t, "gitea"), gittest.Dir{T: t, Path: gittest.TempDir(t)}
	listener := sparePort(t)
	backend := listener.Addr().(*net.TCPAddr)
	proxy := &httputil.ReverseProxy{ErrorLog: log.New(io.Discard, "", 0), Transport: &http.Transport{}, Rewrite: func(r *httputil.ProxyRequest) {
		r.Out.URL.Scheme, r.Out.URL.Host = "http", backend.String()
	}}
	server := httptest.NewUnstartedServer(f.before(proxy))
	server.Config.SetKeepAlivesEnabled(false) // or it would close a body that the proxy still reads, which cuts the answer off
	server.Start()
	t.Cleanup(server.Close)
	g := &gitea{t: t, d: d, url: server.URL, client: &http.Client{Transport: roundTrip{backend.String()}}, jobs: map[string]string{}}

	dir.Write("custom/conf/app.ini", fmt.Sprintf(`WORK_PATH = %s
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = %d
ROOT_URL = %s/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 30000
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[api]
MAX_RESPONSE_ITEMS = %d
[repository.pull-request]
DELAY_CHECK_FOR_INACTIVE_DAYS = -1
[indexer]
ISSUE_INDEXER_TYPE = db
[queue]
TYPE = channel
[cron.update_checker]
ENABLED = false
[log]
LEVEL = error
`, dir.Path, backend.Port, server.URL, pageSize))
	command := func(args ...string) *exec.Cmd {
		if args = append([]string{binary}, args...); os.Geteuid() == 0 { // it does not run as root
			args = append([]string{harness.Need(t, "unshare"), "--map-user=1000", "--map-group=1000"}, args...)
		}
		cmd := exec.Command(args[0], args[1:]...)
		cmd.Dir, cmd.Env = dir.Path, []string{"HOME=" + dir.Path, "GITEA_WORK_DIR=" + dir.Path, "USER=git", "PATH=" + os.Getenv("PATH")}
		return cmd
	}
	d.Wait(command("migrate")).OK()
	for _, name := range []string{"acme", "me"} {
		made := d.Wait(command("admin", "user", "create", "--username", name, "--password", password, "--email", name+"@example.com",
			"--admin", "--must-change-password=false", "--access-token")).OK()
		g.token = made.Stdout[strings.LastIndex(made.Stdout, "... ")+4:][:40]
	}
	web := command("web")
	web.SysProcAttr = harness.InterruptedWithParent()
	harness.Must(t, listener.Close())
	harness.Must(t, web.Start())
	t.Cleanup(func() {
		_ = web.Process.Kill() // it keeps nothing that is needed
		_ = web.Wait()
	})
	harness.Eventually(t, "Gitea to answer", func() bool { return g.try("GET", "/api/v1/version", nil, nil, nil) == nil })

	g.call("POST", "user/repos", harness.Fields{"name": "shop", "default_branch": "main"}, nil)
	var label struct{ ID int64 }
	g.call("POST", "repos/acme/shop/labels", harness.Fields{"name": "agent", "color": "#000000"}, &label)
	g.label = label.ID
	d.Configure(fmt.Sprintf("[forges.%q]\nkind = \"gitea\"\nurl = %q\ntoken_file = \"~/gitea-token\"", strings.TrimPrefix(g.url, "http://"), g.url))
	return g
}

// roundTrip goes past the front, so that the test's own requests are not counted.
type roundTrip struct{ host string }

func (to roundTrip) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.URL.Host = to.host
	return http.DefaultTransport.RoundTrip(r)
}

func (g *gitea) try(method, path string, header http.Header, body, into any) error {
	encoded, err := json.Marshal(body)
	harness.Must(g.t, err)
	request, err := http.NewRequest(method, g.url+path, bytes.NewReader(encoded))
	harness.Must(g.t, err)
	if header == nil {
		request.SetBasicAuth("acme", password)
	} else {
		request.Header = header.Clone()
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := g.client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if response.StatusCode >= 300 {
		return fmt.Errorf("%s %s gave %s %s", method, path, response.Status, answer)
	} else if err != nil || into == nil {
		return err
	}
	return json.Unmarshal(answer, into)
}

func (g *gitea) call(method, path string, body, into any) {
	g.t.Helper()
	harness.Must(g.t, g.try(method, "/api/v1/"+path, nil, body, into))
}

func (g *gitea) remote(repo string) string {
	return strings.Replace(g.url, "//", "//me:"+password+"@", 1) + "/" + repo + ".git"
}

func (g *gitea) direct(repo string) string { return g.remote(repo) }

// logIn saves the token as an editor on Windows would.
func (g *gitea) logIn(token string) {
	g.d.User.Write("gitea-token.next", "\ufeff"+cmp.Or(token, g.token)+"\r\n\r\n")
	harness.Must(g.t, os.Rename(g.d.User.At("gitea-token.next").Path, g.d.User.At("gitea-token").Path))
}

func (g *gitea) addIssue(title, body, label string) int {
	fields := harness.Fields{"title": title, "body": body}
	if label != "" {
		fields["labels"] = []int64{g.label}
	}
	var issue struct{ Number int }
	g.call("POST", "repos/acme/shop/issues", fields, &issue)
	return issue.Number
}

func (g *gitea) open(branch string) int {
	var pull struct{ Number int }
	harness.Eventually(g.t, "Gitea to know the branch", func() bool {
		return g.try("POST", "/api/v1/repos/acme/shop/pulls", nil, harness.Fields{"head": branch, "base": "main", "title": "By hand"}, &pull) == nil
	})
	return pull.Number
}

func (g *gitea) pulls() (all []proposed) {
	for number := 1; ; number++ {
		var page []struct {
			Number      int
			Title, Body string
			Draft       bool
			Base, Head  struct {
				Label string
				Repo  struct {
					Name string `json:"full_name"`
				}
			}
		}
		if g.call("GET", fmt.Sprint("repos/acme/shop/pulls?state=all&page=", number), nil, &page); len(page) == 0 {
			slices.Reverse(all)
			return all
		}
		for _, p := range page {
			all = append(all, proposed{p.Number, p.Title, p.Body, p.Base.Label, p.Head.Repo.Name, p.Head.Label, p.Draft})
		}
	}
}

func (g *gitea) run(method string, body, into any) {
	g.t.Helper()
	harness.Must(g.t, g.try("POST", "/api/actions/runner.v1.RunnerService/"+method, g.runner, body, into))
}

func (g *gitea) finishCheck(commit, log string) {
	if g.runner == nil {
		var registration struct{ Token string }
		var registered struct{ Runner struct{ UUID, Token string } }
		g.call("POST", "repos/acme/shop/actions/runners/registration-token", nil, &registration)
		g.runner = http.Header{}
		g.run("Register", harness.Fields{"name": "test", "token": registration.Token, "labels": []string{"any"}}, &registered)
		g.runner = http.Header{"X-Runner-Uuid": {registered.Runner.UUID}, "X-Runner-Token": {registered.Runner.Token}}
	}
	harness.Eventually(g.t, "a job for "+commit, func() bool {
		var fetched struct {
			Task struct {
				ID      string
				Context struct{ SHA string }
			}
		}
		g.run("FetchTask", harness.Fields{}, &fetched)
		g.jobs[fetched.Task.Context.SHA] = fetched.Task.ID
		return g.jobs[commit] != ""
	})
	result, rows := "RESULT_SUCCESS", []harness.Fields{}
	for line := range strings.Lines(log) {
		result, rows = "RESULT_FAILURE", append(rows, harness.Fields{"time": time.Now(), "content": strings.TrimSuffix(line, "\n")})
	}
	g.run("UpdateLog", harness.Fields{"taskId": g.jobs[commit], "rows": rows, "noMore": true}, nil)
	g.run("UpdateTask", harness.Fields{"state": harness.Fields{"id": g.jobs[commit], "result": result, "stoppedAt": time.Now()}}, nil)
}

func (g *gitea) comment(number int, path string, line int, body string) {
	comment := harness.Fields{"path": path, "new_position": line, "body": body}
	g.call("POST", fmt.Sprintf("repos/acme/shop/pulls/%d/reviews", number), harness.Fields{"event": "COMMENT", "comments": []harness.Fields{comment}}, nil)
}

func (g *gitea) approve(number int) {
	g.call("POST", fmt.Sprintf("repos/acme/shop/pulls/%d/reviews", number), harness.Fields{"event": "APPROVED"}, nil)
}

func (g *gitea) squash(number int) {
	harness.Eventually(g.t, "Gitea to find it mergeable", func() bool {
		return g.try("POST", fmt.Sprintf("/api/v1/repos/acme/shop/pulls/%d/merge", number), nil, harness.Fields{"do": "squash"}, nil) == nil
	})
	// The keyword in the body is all that closes an issue.
	var pull struct{ Body string }
	g.call("GET", fmt.Sprint("repos/acme/shop/pulls/", number), nil, &pull)
	if _, issue, closes := strings.Cut(pull.Body, "Closes #"); closes {
		var closed struct{ State string }
		g.call("GET", "repos/acme/shop/issues/"+issue, nil, &closed)
		equal(g.t, "the issue", closed.State, "closed")
	}
}

func (g *gitea) close(number int) {
	g.call("PATCH", fmt.Sprint("repos/acme/shop/pulls/", number), harness.Fields{"state": "closed"}, nil)
}

func (g *gitea) reopen(number int) {
	g.call("PATCH", fmt.Sprint("repos/acme/shop/pulls/", number), harness.Fields{"state": "open"}, nil)
}

func (g *gitea) makeFork() { g.call("POST", "repos/acme/shop/forks?sudo=me", harness.Fields{}, nil) }
