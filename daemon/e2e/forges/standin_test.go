package forges

import (
	"cmp"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"agentd/daemon/e2e/harness"
	"agentd/daemon/system/git/gittest"
)

const dummyToken = "dummy"

// standIn is what GitHub and GitLab have in common: real repositories, and a record of what was said about them.
type standIn struct {
	t     *testing.T
	d     *harness.Daemon
	url   string
	repos gittest.Dir
	mux   *http.ServeMux

	mu     sync.Mutex
	issues []issue
	all    []*pull
	logs   map[string]string // by commit, once its check has ended
	jobs   []string          // the commit of each, by its id less one
}

type issue struct {
	number             int
	title, body, label string
}

type pull struct {
	proposed
	head, merged string
	closed       bool
	approved     bool
	conflict     bool
	comments     []lineComment
	checked      string // the last head whose check has ended
	updated      time.Time
}

type lineComment struct {
	path, body, head string
	line             int
}

// newStandIn serves TLS, which is all that gh speaks. The user's remotes go by an SSH alias.
func newStandIn(t *testing.T, d *harness.Daemon, f *front, kind, client string, authorised func(*http.Request) bool) *standIn {
	t.Helper()
	s := &standIn{t: t, d: d, repos: gittest.Dir{T: t, Path: gittest.TempDir(t)}, mux: http.NewServeMux(), logs: map[string]string{}}
	server := httptest.NewUnstartedServer(f.before(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		if _, pattern := s.mux.Handler(r); pattern == "" {
			t.Errorf("%s asked for %s %s, which the stand-in does not have", client, r.Method, r.URL)
		}
		if !authorised(r) {
			answer(w, http.StatusUnauthorized, harness.Fields{"message": "Bad credentials"})
			return
		}
		s.mux.ServeHTTP(w, r)
	})))
	server.Config.ErrorLog = log.New(io.Discard, "", 0) // of clients that were killed
	server.StartTLS()
	t.Cleanup(server.Close)
	s.url = server.URL
	s.repos.Git("init", "--quiet", "--bare", "--initial-branch=main", upstream+".git")

	d.Root.Write("site.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	d.Root.Write("ssh-config", "Host work\nHostName forge.invalid\n")
	d.Program("ssh", fmt.Sprintf(`[[ $1 == -G ]] && exec %s -F %s "$@"`, harness.Need(t, "ssh"), d.Root.At("ssh-config").Path))
	d.Program(client, fmt.Sprintf(`token=${GITHUB_TOKEN:+$(< ~/token)}; GH_ENTERPRISE_TOKEN=$token GITLAB_TOKEN=$token exec %s "$@"`, program(t, client)))
	d.User.Write(".gitconfig", d.User.Read(".gitconfig")+fmt.Sprintf("\n[url %q]\ninsteadOf = git@work:\n", s.repos.Path+"/"))
	d.Env = append(d.Env, "SSL_CERT_FILE="+d.Root.At("site.pem").Path,
		"GH_NO_UPDATE_NOTIFIER=1", "GH_TELEMETRY=false", "DO_NOT_TRACK=1", "GLAB_CHECK_UPDATE=false", "GLAB_SEND_TELEMETRY=false")
	d.User.Write(".config/glab-cli/config.yml", "check_update: false\ntelemetry: false\n")
	harness.Must(t, os.Chmod(d.User.At(".config/glab-cli/config.yml").Path, 0o600))
	d.Configure(fmt.Sprintf("[forges.\"forge.invalid\"]\nkind = %q\nurl = %q", kind, s.url))
	return s
}

func answer(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the client may have been killed
}

// page returns the part of a list that was asked for, and links to the next.
func (s *standIn) page(w http.ResponseWriter, r *http.Request, items []harness.Fields) []harness.Fields {
	number, _ := strconv.Atoi(cmp.Or(r.FormValue("page"), "1"))
	if number*pageSize < len(items) {
		next := r.URL.Query()
		next.Set("page", strconv.Itoa(number+1))
		w.Header().Set("Link", fmt.Sprintf(`<%s%s?%s>; rel="next"`, s.url, r.URL.EscapedPath(), next.Encode()))
	}
	return append([]harness.Fields{}, items[min(len(items), (number-1)*pageSize):min(len(items), number*pageSize)]...)
}

// git is for a handler too, which may not end the test.
func (s *standIn) git(args ...string) (string, error) {
	return s.repos.At(upstream + ".git").Try(append([]string{"-c", "user.name=Forge", "-c", "user.email=forge@example.com"}, args...)...)
}

// current brings an open pull request up to date with its branches.
func (s *standIn) current(p *pull) *pull {
	if p.closed {
		return p
	}
	ref := fmt.Sprintf("refs/pull/%d/head", p.Number)
	if _, err := s.git("fetch", "--quiet", s.direct(p.Repo), "+refs/heads/"+p.Branch+":"+ref); err != nil {
		return p
	}
	if head, err := s.git("rev-parse", ref); err == nil && head != p.head {
		p.head, p.updated = head, time.Now()
	}
	_, err := s.git("merge-tree", "--write-tree", p.Base, p.head)
	p.conflict = err != nil
	return p
}

// add returns nil if the branch is missing, or has a pull request that is open.
func (s *standIn) add(p proposed) *pull {
	for _, other := range s.all {
		if !other.closed && other.Repo == p.Repo && other.Branch == p.Branch {
			return nil
		}
	}
	p.Number = len(s.issues) + len(s.all) + 1
	added := s.current(&pull{proposed: p})
	if added.head == "" {
		return nil
	}
	s.all = append(s.all, added)
	return added
}

func (s *standIn) find(number int) *pull {
	for _, p := range s.all {
		if p.Number == number {
			return p
		}
	}
	return nil
}

// onPull serves a route that has the {number} of a pull request.
func (s *standIn) onPull(pattern string, serve func(http.ResponseWriter, *http.Request, *pull) any) {
	s.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		number, _ := strconv.Atoi(r.PathValue("number"))
		if p := s.find(number); p != nil {
			answer(w, http.StatusOK, serve(w, r, p))
		} else {
			answer(w, http.StatusNotFound, harness.Fields{"message": "Not Found"})
		}
	})
}

// onIssues serves their list and each of them. A wildcard stands for any label.
func (s *standIn) onIssues(path string, show func(issue) harness.Fields, wildcards ...string) {
	s.mux.HandleFunc("GET "+path, func(w http.ResponseWriter, r *http.Request) {
		var found []harness.Fields
		for _, i := range s.issues {
			if label := r.FormValue("labels"); i.label == label || i.label != "" && slices.Contains(wildcards, strings.ToLower(label)) {
				found = append([]harness.Fields{show(i)}, found...)
			}
		}
		answer(w, http.StatusOK, s.page(w, r, found))
	})
	s.mux.HandleFunc("GET "+path+"/{number}", func(w http.ResponseWriter, r *http.Request) {
		for _, i := range s.issues {
			if strconv.Itoa(i.number) == r.PathValue("number") {
				answer(w, http.StatusOK, show(i))
				return
			}
		}
		answer(w, http.StatusNotFound, harness.Fields{"message": "Not Found"})
	})
}

// logOf returns the log of the job whose {id} is in a request, with a prefix on each line.
func (s *standIn) logOf(r *http.Request, prefix string) string {
	id, _ := strconv.Atoi(r.PathValue("id"))
	return prefix + strings.ReplaceAll(s.logs[s.jobs[id-1]], "\n", "\n"+prefix) + "\n"
}

func (s *standIn) remote(repo string) string { return "git@work:" + repo + ".git" }

func (s *standIn) direct(repo string) string { return s.repos.At(repo + ".git").Path }

func (s *standIn) logIn(token string) {
	s.d.User.Write("token.next", cmp.Or(token, dummyToken))
	harness.Must(s.t, os.Rename(s.d.User.At("token.next").Path, s.d.User.At("token").Path))
}

func (s *standIn) addIssue(title, body, label string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.issues = append(s.issues, issue{len(s.issues) + len(s.all) + 1, title, body, label})
	return s.issues[len(s.issues)-1].number
}

func (s *standIn) open(branch string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.add(proposed{Title: "By hand", Base: "main", Repo: upstream, Branch: branch}).Number
}

func (s *standIn) pulls() (all []proposed) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, p := range s.all {
		all = append(all, p.proposed)
	}
	return all
}

func (s *standIn) finishCheck(commit, log string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.logs[commit], s.jobs = log, append(s.jobs, commit)
	for _, p := range s.all {
		if s.current(p).head == commit {
			p.checked = commit
		}
	}
}

func (s *standIn) change(number int, change func(*pull)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	p := s.current(s.find(number))
	change(p)
	p.updated = time.Now()
}

func (s *standIn) comment(number int, path string, line int, body string) {
	s.change(number, func(p *pull) { p.comments = append(p.comments, lineComment{path, body, p.head, line}) })
}

func (s *standIn) approve(number int) { s.change(number, func(p *pull) { p.approved = true }) }

func (s *standIn) close(number int) { s.change(number, func(p *pull) { p.closed = true }) }

func (s *standIn) reopen(number int) { s.change(number, func(p *pull) { p.closed = false }) }

func (s *standIn) squash(number int) {
	s.change(number, func(p *pull) {
		tree, err := s.git("merge-tree", "--write-tree", p.Base, p.head)
		harness.Must(s.t, err)
		p.merged, err = s.git("commit-tree", "-p", p.Base, "-m", p.Title, tree)
		harness.Must(s.t, err)
		_, err = s.git("update-ref", "refs/heads/"+p.Base, p.merged)
		harness.Must(s.t, err)
		p.closed = true
	})
}

func (s *standIn) makeFork() { s.repos.Git("clone", "--quiet", "--bare", upstream+".git", fork+".git") }

// orNull is how the forges write what is not there.
func orNull[T any](there bool, value T) any {
	if there {
		return value
	}
	return nil
}

func stamp(at time.Time) string { return at.UTC().Format(time.RFC3339) }
