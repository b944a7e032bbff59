// Package forges runs one suite on three forges: a real Gitea, and the real gh and glab against stand-ins for GitHub and GitLab.
// All of them listen on loopback.
package forges

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"agentd/daemon/e2e/harness"
	"agentd/daemon/system/git/gittest"
	"agentd/daemon/wire"
	"agentd/providers"
)

func TestMain(m *testing.M) { harness.Main(m) }

// The repository, and the user's fork of it.
const upstream, fork = "acme/shop", "me/shop"

// pageSize is the most that any list holds, so that most have several pages.
const pageSize = 3

// forge is what the other people of a project do on its web site.
type forge interface {
	// remote is a repository's address for the user, and direct is one that works outside the daemon's environment.
	remote(repo string) string
	direct(repo string) string
	logIn(token string) // "" is the right one

	addIssue(title, body, label string) int
	open(branch string) int
	pulls() []proposed // oldest first
	// finishCheck ends the one check of a commit. It fails if it has a log.
	finishCheck(commit, log string)
	comment(number int, path string, line int, body string)
	approve(number int)
	squash(number int)
	close(number int)
	reopen(number int)
	makeFork()
}

// proposed is a pull request as its forge has it.
type proposed struct {
	Number                          int
	Title, Body, Base, Repo, Branch string
	Draft                           bool
}

// front stands before a forge's API, to count its requests and to meddle with them.
type front struct {
	mu       sync.Mutex
	requests int
	meddler  func(w http.ResponseWriter, r *http.Request, forge http.Handler)
}

func (f *front) before(forge http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasPrefix(r.URL.Path, "/api/") {
			forge.ServeHTTP(w, r)
			return
		}
		f.mu.Lock()
		f.requests++
		meddler := f.meddler
		f.mu.Unlock()
		if meddler == nil {
			forge.ServeHTTP(w, r)
		} else {
			meddler(w, r, forge)
		}
	})
}

func (f *front) meddle(with func(w http.ResponseWriter, r *http.Request, forge http.Handler)) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.meddler = with
}

func (f *front) count() int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.requests
}

// program returns one of those that scripts/test gets from conda-forge, and never the developer's own.
func program(t *testing.T, name string) string {
	t.Helper()
	path := filepath.Join(harness.Source(), ".tools", "forges", name)
	if _, err := os.Stat(path); err != nil {
		harness.Missing(t, name)
	}
	return path
}

// rig is a daemon, a clone that it knows, and that clone's forge.
type rig struct {
	forge
	t         *testing.T
	d         *harness.Daemon
	p         *harness.Project
	front     *front
	colleague gittest.Dir // someone else's clone
}

func newRig(t *testing.T, start func(*testing.T, *harness.Daemon, *front) forge) *rig {
	t.Helper()
	r := &rig{t: t, d: harness.New(t, `forge_poll = "400ms"`, "max_fixes = 2"), front: &front{}}
	r.forge = start(t, r.d, r.front)
	r.logIn("")
	r.d.Env = append(r.d.Env, "GITHUB_TOKEN=for-home") // the stand-ins' programs and pushes need it, and the check fails with it
	r.colleague = gittest.New(t)
	r.colleague.Commit(".agentd.toml", `check = "! printenv GITHUB_TOKEN && test ! -e broken || { cat broken; false; }"`+"\n")
	r.colleague.Commit(".gitea/workflows/ci.yml", "name: ci\non: pull_request\njobs:\n  test:\n    runs-on: any\n    steps:\n      - run: make\n")
	r.colleague.Git("remote", "add", "origin", r.direct(upstream))
	r.colleague.Git("push", "--quiet", "--set-upstream", "origin", "main")
	r.d.Start()
	r.p = r.addClone(upstream)
	return r
}

func (r *rig) addClone(repo string) *harness.Project {
	r.t.Helper()
	clone := gittest.Dir{T: r.t, Path: filepath.Join(gittest.TempDir(r.t), "shop")}
	r.d.Exec("git", "clone", "--quiet", r.remote(repo), clone.Path).OK()
	if strings.HasPrefix(r.remote(repo), "git@") {
		clone.Git("config", "remote.origin.receivepack", `test -n "$GITHUB_TOKEN" && git receive-pack`)
	}
	return r.d.AddProject(clone).Trust()
}

// tip is where a branch is on the forge.
func (r *rig) tip(branch string) string {
	r.t.Helper()
	r.colleague.Git("fetch", "--quiet", "origin")
	return r.colleague.Git("rev-parse", "origin/"+branch)
}

// file is a file of a branch on the forge, or "".
func (r *rig) file(branch, name string) string {
	r.t.Helper()
	content, err := r.colleague.Try("show", r.tip(branch)+":"+name)
	if err != nil {
		return ""
	}
	return content
}

// pushTo has the colleague add a commit to a branch.
func (r *rig) pushTo(branch, name, content string) string {
	r.t.Helper()
	r.colleague.Git("checkout", "--quiet", "--detach", r.tip(branch))
	commit := r.colleague.Commit(name, content)
	r.colleague.Git("push", "--quiet", "origin", "HEAD:"+branch)
	return commit
}

// await hurries the daemon's next poll, and then waits until a session's pull request is as wanted.
func (r *rig) await(s *harness.Session, what string, wanted func(wire.PullRequest) bool) (pull wire.PullRequest) {
	r.t.Helper()
	r.d.Do("GET", s.Route("/pull-request?refresh=true"), nil)
	defer func() {
		if r.t.Failed() {
			r.t.Logf("the pull request was %+v", pull)
		}
	}()
	harness.Eventually(r.t, what, func() bool {
		reply := r.d.Do("GET", s.Route("/pull-request"), nil)
		if pull = (wire.PullRequest{}); reply.Status == http.StatusOK {
			reply.Into(&pull)
		}
		return pull.Number > 0 && wanted(pull)
	})
	return pull
}

// awaitPush waits until a fix has ended with a commit other than the last.
func (r *rig) awaitPush(s *harness.Session, last wire.PullRequest) wire.PullRequest {
	r.t.Helper()
	return r.await(s, "the fix to be pushed", func(p wire.PullRequest) bool {
		return p.Fixes >= last.Fixes && !p.Fixing && p.Head != last.Head && p.Head == r.tip(p.Branch)
	})
}

func (r *rig) task(id string) wire.Task {
	r.t.Helper()
	return harness.Get[wire.Task](r.d, "/tasks/"+id)
}

func (r *rig) addTask(title, command string, flags ...string) string {
	r.t.Helper()
	var added wire.Task
	r.p.Run(append([]string{"task", "add", title, "-d", "@bash " + command, "--json"}, flags...)...).Into(&added)
	return added.ID
}

// proposal waits until the queue has opened a task's pull request.
func (r *rig) proposal(id string) (*harness.Session, wire.PullRequest) {
	r.t.Helper()
	harness.Eventually(r.t, id+" to be done", func() bool { return r.task(id).Status == wire.TaskDone })
	s := r.d.Session(r.task(id).SessionID)
	return s, r.await(s, "the pull request of "+id, func(p wire.PullRequest) bool { return p.Head != "" })
}

func (r *rig) awaitLanded(id string) wire.TaskLanding {
	r.t.Helper()
	harness.Eventually(r.t, id+" to land", func() bool { return r.task(id).Landed != nil })
	return *r.task(id).Landed
}

func (r *rig) session(branch, command string) *harness.Session {
	r.t.Helper()
	s := r.p.Session("demo", harness.Fields{"branch": branch, "mode": "full", "title": "Work on " + branch})
	s.Turn("@bash " + command)
	return s
}

func (r *rig) onForge(number int) proposed {
	r.t.Helper()
	for _, p := range r.pulls() {
		if p.Number == number {
			return p
		}
	}
	r.t.Fatalf("the forge has no pull request %d", number)
	return proposed{}
}

// messages lists what the agent was sent that holds text.
func messages(s *harness.Session, text string) []string {
	return s.Entries().Of(providers.User).With(text).Contents()
}

// failure is a log, with colours, that has the demo agent run a command.
func failure(command string) string {
	return fmt.Sprintf("compiling\n\x1b[31mFAIL\x1b[0m @bash %s; exit", command)
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func contains(t *testing.T, what, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			t.Errorf("%s lacks %q: %s", what, word, text)
		}
	}
}
