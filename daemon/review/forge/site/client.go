package site

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"

	"agentd/daemon/config"
	"agentd/daemon/system/process"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/wire/quote"
)

const (
	requestLimit = time.Minute
	maxAnswer    = 32 << 20 // bytes; a longer log is cut there
	maxPages     = 100
	// A forge that says to slow down is left alone for as long as it asks, within these bounds.
	usualPause, longestPause = time.Minute, time.Hour
)

// Sites knows the user's forges, and which of them have asked for a pause. It is safe for concurrent use.
type Sites struct {
	Config map[string]config.Forge

	paused sync.Map // by host: until when
}

// Forge returns the forge of a repository. Its programs get env.
func (s *Sites) Forge(r Repo, env process.Env) (Forge, error) {
	r = s.configured(r)
	c := s.client(r, env)
	switch r.Kind {
	case config.GitHub:
		return github{hub{c}}, nil
	case config.GitLab:
		return gitlab{c}, nil
	case config.Gitea, config.Forgejo:
		return gitea{hub{c}}, nil
	}
	return nil, problem.NoForge.New("agentd cannot speak to %s, so use a browser; if it is GitHub, GitLab, Gitea or Forgejo, give its kind under [forges.%[1]q] in config.toml", r.Host)
}

// Account returns the name under which the user is logged in to a forge.
func (s *Sites) Account(ctx context.Context, r Repo, env process.Env) (string, error) {
	var me user
	err := s.client(s.configured(r), env).get(ctx, "user", &me)
	return name(me.name()), err
}

func (s *Sites) client(r Repo, env process.Env) client {
	c := client{Repo: r, sites: s}
	_, host, _ := strings.Cut(r.Site, "://")
	var orName string
	if !s.Familiar(r) { // a log-in that gh or glab has stored is for one host, and still works
		env, orName = WithoutTokens(env), fmt.Sprintf(", or let it have a token from the environment by naming it as [forges.%q] in config.toml", r.Host)
	}
	switch r.Kind {
	case config.GitHub:
		c.send = program{"gh", env.With([]string{"GH_HOST=" + host})}.send
		c.login = fmt.Sprintf("run `gh auth login --hostname %s`%s", host, orName)
	case config.GitLab:
		c.send = program{"glab", env.With([]string{"GITLAB_HOST=" + host})}.send
		c.login = fmt.Sprintf("run `glab auth login --hostname %s`%s", host, orName)
	default:
		c.send = direct{r.Site + "/api/v1/", config.ExpandHome(s.Config[r.Host].TokenFile)}.send
		c.login = fmt.Sprintf("save an access token in a file, and name that as token_file under [forges.%q] in config.toml", r.Host)
	}
	return c
}

// request has a path below the root of the API, with its query.
type request struct {
	method, path string
	body         []byte
}

type response struct {
	status int
	header http.Header
	body   []byte
}

// client makes requests of one forge, and puts its failures in words.
type client struct {
	Repo
	sites *Sites
	send  func(context.Context, request) (response, error)
	login string // how the user logs in
}

func (c client) do(ctx context.Context, req request) (response, error) {
	if until, ok := c.sites.paused.Load(c.Host); ok && time.Now().Before(until.(time.Time)) {
		return response{}, c.limited(until.(time.Time))
	}
	limited, cancel := context.WithTimeout(ctx, requestLimit)
	defer cancel()
	resp, err := c.send(limited, req)
	switch {
	case ctx.Err() != nil:
		return resp, ctx.Err()
	case problem.Is(err, problem.ForgeLogin):
		return resp, problem.ForgeLogin.New("agentd is not logged in to %s (%v); %s", c.Host, err, c.login)
	case err != nil:
		return resp, problem.ForgeUnavailable.New("%s cannot be reached: %v", c.Host, cmp.Or(limited.Err(), err))
	}
	return resp, c.judge(resp)
}

func (c client) judge(resp response) error {
	pause := resp.pause()
	if pause > 0 {
		c.sites.paused.Store(c.Host, time.Now().Add(pause))
	}
	switch status := resp.status; {
	case status/100 == 2:
		return nil
	case pause > 0:
		return c.limited(time.Now().Add(pause))
	case status == http.StatusUnauthorized:
		return problem.ForgeLogin.New("agentd is not logged in to %s (%s); %s", c.Host, resp.complaint(), c.login)
	case status == http.StatusNotFound: // which is also how a private repository is hidden
		return problem.ForgeRefused.New("%s does not have that in %s, or does not show it to you (%s); check its name, or %s", c.Host, c.Path, resp.complaint(), c.login)
	case status/100 == 4:
		return problem.ForgeRefused.New("%s refused: %s", c.Host, resp.complaint())
	}
	return problem.ForgeUnavailable.New("%s failed: %s", c.Host, resp.complaint())
}

func (c client) limited(until time.Time) error {
	return problem.ForgeLimited.New("%s limits the rate of requests; agentd asks it nothing until %s", c.Host, until.Local().Format(time.TimeOnly))
}

// pause is how long the forge wants no further request. A request that used up the limit may itself have succeeded.
func (r response) pause() time.Duration {
	header := func(name string) string { return cmp.Or(r.header.Get("X-"+name), r.header.Get(name)) }
	now, err := http.ParseTime(r.header.Get("Date")) // its clock may not be ours
	if err != nil {
		now = time.Now()
	}
	var asked time.Duration
	if seconds, err := strconv.ParseUint(header("Retry-After"), 10, 31); err == nil && r.status >= 400 {
		asked = time.Duration(seconds) * time.Second //nolint:gosec // it has 31 bits
	} else if at, err := http.ParseTime(header("Retry-After")); err == nil && r.status >= 400 {
		asked = at.Sub(now)
	} else if reset, err := strconv.ParseInt(header("RateLimit-Reset"), 10, 40); err == nil && header("RateLimit-Remaining") == "0" {
		asked = time.Unix(reset, 0).Sub(now)
	} else if r.status == http.StatusTooManyRequests || r.status == http.StatusForbidden && strings.Contains(r.complaint(), "rate limit") {
		asked = usualPause
	} else {
		return 0
	}
	return min(max(asked, time.Second), longestPause)
}

// complaint is what the forge says of a failure. GitLab's message may be a list or an object.
func (r response) complaint() string {
	var said struct {
		Message, Error any
		Errors         []struct{ Message, Field, Code string }
	}
	_ = json.Unmarshal(r.body, &said) // what does not fit is left out
	parts := []string{fmt.Sprint("HTTP ", r.status)}
	for _, part := range []any{said.Message, said.Error} {
		if part != nil {
			parts = append(parts, fmt.Sprint(part))
		}
	}
	for _, detail := range said.Errors {
		parts = append(parts, cmp.Or(detail.Message, strings.TrimSpace(detail.Field+" "+detail.Code)))
	}
	return quote.Excerpt(quote.Line(strings.Join(parts, ": ")), 500)
}

func (c client) decode(resp response, into any) error {
	if err := json.Unmarshal(resp.body, into); err != nil {
		return problem.ForgeUnavailable.New("%s did not answer as %s does (%.200v); check its kind under [forges.%[1]q] in config.toml", c.Host, c.Kind, err)
	}
	return nil
}

func (c client) get(ctx context.Context, path string, into any) error {
	return c.call(ctx, http.MethodGet, path, nil, into)
}

func (c client) call(ctx context.Context, method, path string, fields map[string]any, into any) error {
	req := request{method: method, path: path}
	if fields != nil {
		req.body = wire.Encode(fields)
	}
	resp, err := c.do(ctx, req)
	if err != nil || into == nil {
		return err
	}
	return c.decode(resp, into)
}

// text returns "" for a log that has expired, or that the user may not read.
func (c client) text(ctx context.Context, path string) (string, error) {
	if path == "" {
		return "", nil
	}
	resp, err := c.do(ctx, request{method: http.MethodGet, path: path})
	if problem.Is(err, problem.ForgeRefused) {
		return "", nil
	}
	return string(resp.body), err
}

// list reads every page of a list.
func list[T any](ctx context.Context, c client, path string, query url.Values) ([]T, error) {
	return listIn(ctx, c, path, query, func(page []T) []T { return page })
}

// listIn is list for pages that are objects. It counts them itself, and so goes to no address that the forge names.
func listIn[Page, T any](ctx context.Context, c client, path string, query url.Values, items func(Page) []T) (all []T, err error) {
	for number := 1; number <= maxPages; number++ {
		// Gitea has its own name for a page's size.
		resp, err := c.do(ctx, request{method: http.MethodGet, path: strings.TrimSuffix(fmt.Sprintf("%s?per_page=100&limit=50&page=%d&%s", path, number, query.Encode()), "&")})
		var page Page
		if err == nil {
			err = c.decode(resp, &page)
		}
		if err != nil {
			return nil, err
		}
		all = append(all, items(page)...)
		total, _ := strconv.Atoi(resp.header.Get("X-Total-Count")) // some of Gitea's lists have no Link
		if len(items(page)) == 0 || len(all) >= total && !strings.Contains(strings.Join(resp.header.Values("Link"), ","), `rel="next"`) {
			return all, nil
		}
	}
	return nil, problem.ForgeRefused.New("%s has more than %d pages of %s, which is more than agentd reads", c.Host, maxPages, path)
}

// user is anyone on any forge.
type user struct{ Login, Username string }

func (u user) name() string { return cmp.Or(u.Login, u.Username, "ghost") }
