// Package site speaks to forges: to GitHub through gh, to GitLab through glab, and to Gitea and Forgejo itself.
//
// All are REST APIs behind one interface, and gh and glab only carry the requests, with the user's log-in.
// An answer is not trusted: what is returned of it is bounded, and a commit or an address in it is well formed.
package site

import (
	"context"
	"fmt"
	"net/url"
	"strings"
	"time"

	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/wire/quote"
	"agentd/lazy"
)

// Forge is one repository on a forge. It can neither merge nor close anything.
//
// Its errors are the problems forge_login, forge_limited, forge_refused and forge_unavailable.
type Forge interface {
	// Find returns a branch's open pull request, or else its latest. The number is 0 if it has none.
	Find(ctx context.Context, head Head) (Pull, error)
	Open(ctx context.Context, p Proposal) (Pull, error)
	Read(ctx context.Context, number int) (Pull, error)
	Retarget(ctx context.Context, number int, base string) error

	Checks(ctx context.Context, p Pull) ([]Check, error)
	// Log returns the output of a failed check, or "" if the forge does not have it.
	Log(ctx context.Context, p Pull, c Check) (string, error)
	// Reviews leaves out the threads that the forge says are resolved.
	Reviews(ctx context.Context, p Pull) (wire.ReviewState, []wire.PullComment, error)

	Issue(ctx context.Context, number int) (wire.Issue, error)
	// Issues lists the open ones that have a label.
	Issues(ctx context.Context, label string) ([]wire.Issue, error)
}

// Head is the branch that a pull request comes from. Its JSON is a stored format.
type Head struct {
	Path   string `json:"path"` // of its repository, which may be a fork
	Branch string `json:"branch"`
}

// Proposal is a pull request to open.
type Proposal struct {
	Head              Head
	Base, Title, Body string
	Draft             bool
}

// Pull is a pull request.
type Pull struct {
	Number       int
	URL, Title   string
	State        wire.PullState
	Draft        bool
	Base         string
	Head, Commit string // Commit is the base's, once it is merged
	MergedAt     time.Time
	// Mergeable is the forge's word. Gitea and GitLab also say conflict for other reasons.
	Mergeable wire.Mergeability
	// Cursor changes when someone reviews or comments.
	Cursor string

	gitlab *mergeRequest
}

// Check is one of a commit's checks.
type Check struct {
	wire.ForgeCheck
	State     wire.CheckState
	Cancelled bool   // it counts as failed, but says nothing of the code
	Summary   string // what the forge says of it beside the log

	log string // the path of that log in the API, if it is known
}

// Limits, in characters.
const (
	maxName    = 200
	maxComment = 8000
	maxURL     = 2000
)

func isCommit(id string) bool {
	return (len(id) == 40 || len(id) == 64) && strings.Trim(id, "0123456789abcdef") == ""
}

// vetted refuses what is no pull request. GitLab knows the head of a new one only a moment later.
func (p Pull) vetted(err error) (Pull, error) {
	if err != nil {
		return Pull{}, err
	}
	if p.State != wire.PullMerged || !isCommit(p.Commit) {
		p.Commit = ""
	}
	p.URL, p.Title, p.Cursor = link(p.URL), name(p.Title), name(p.Cursor)
	if p.Number <= 0 || p.URL == "" || p.Base == "" || len(p.Base) > maxURL || p.Head != "" && !isCommit(p.Head) {
		return Pull{}, problem.ForgeUnavailable.New("the forge answered with something that is no pull request; check its kind under [forges] in config.toml")
	}
	return p, nil
}

func name(text string) string { return quote.Excerpt(Defuse(quote.Line(text)), maxName) }

var fileMention = lazy.Regexp(`(^|[\s\pZ\x{feff}])@(["/~.]|\S*/\.)`)

// Defuse escapes an @ before a path that is hidden or outside the worktree. An agent's CLI takes that for a file to attach, in a quotation too.
func Defuse(text string) string { return fileMention().ReplaceAllString(text, `$1\@$2`) }

// link returns "" for what a browser should not be sent to.
func link(address string) string {
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || len(address) > maxURL {
		return ""
	}
	return u.String()
}

func newCheck(title, address string, state wire.CheckState, summary ...string) Check {
	return Check{
		ForgeCheck: wire.ForgeCheck{Name: name(title), URL: link(address)},
		State:      state, Summary: quote.Excerpt(Defuse(quote.Plain(strings.TrimSpace(strings.Join(summary, "\n")))), maxComment),
	}
}

// addComment leaves out one that says nothing, such as a bare approval.
func addComment(list []wire.PullComment, kind string, id int64, c wire.PullComment) []wire.PullComment {
	c.ID, c.Author, c.URL = fmt.Sprint(kind, id), name(c.Author), link(c.URL)
	c.Body = quote.Excerpt(Defuse(strings.TrimSpace(quote.Plain(c.Body))), maxComment)
	c.Path, c.Quote, c.Line = quote.Excerpt(c.Path, maxURL), quote.Excerpt(c.Quote, maxURL), max(c.Line, 0)
	if c.Body == "" {
		return list
	}
	return append(list, c)
}

func (r Repo) issue(number int, address, author, title, body string, open bool) wire.Issue {
	return wire.Issue{
		TaskIssue: wire.TaskIssue{Repository: r.Path, Number: number, URL: link(address), Author: name(author)},
		Title:     Defuse(quote.Line(title)), Body: Defuse(quote.Plain(body)), Open: open,
	}
}
