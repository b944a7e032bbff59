package site

import (
	"cmp"
	"context"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"agentd/daemon/config"
	"agentd/daemon/system/process"
	"agentd/lazy"
)

// Bitbucket is a kind for which agentd knows only the page that opens a pull request.
const Bitbucket = "bitbucket"

// Repo is a repository on a forge's web site. Its JSON is a stored format.
type Repo struct {
	Kind string `json:"kind"`
	Host string `json:"host"` // its name under [forges] in config.toml, whether or not it is there
	Site string `json:"site"` // the address of the web site
	Path string `json:"path"`
}

// address is a remote's, without any user name or password.
type address struct {
	scheme, host, path string
	ssh                bool
}

var (
	scpLike  = lazy.Regexp(`^(?:[^/@]+@)?([^/:]+):/?([^/].*)$`)
	hostName = lazy.Regexp(`^[\w\[][\w.:\[\]-]*$`)
	repoPath = lazy.Regexp(`^[\w~.+-]+(/[\w~.+-]+)+$`)
)

func parseAddress(remote string) (a address, ok bool) {
	if match := scpLike().FindStringSubmatch(remote); match != nil {
		a = address{"https", match[1], match[2], true}
	} else if u, err := url.Parse(remote); err != nil {
		return a, false
	} else if u.Scheme == "http" || u.Scheme == "https" {
		a = address{u.Scheme, u.Host, u.Path, false}
	} else {
		a = address{"https", u.Hostname(), u.Path, u.Scheme != "git"}
	}
	a.path = strings.TrimSuffix(strings.Trim(a.path, "/"), ".git")
	return a, hostName().MatchString(a.host) && repoPath().MatchString(a.path) && !strings.Contains("/"+a.path+"/", "/../")
}

// Locate finds the repository at a remote's address. It reports false for a folder.
func (s *Sites) Locate(ctx context.Context, env process.Env, remote string) (Repo, bool) {
	a, ok := parseAddress(remote)
	if !ok {
		return Repo{}, false
	}
	if _, named := s.Config[strings.ToLower(a.host)]; a.ssh && !named {
		a.host = behindAlias(ctx, env, a.host)
	}
	return s.repoAt(a), true
}

// behindAlias asks ssh which host a name stands for. It connects to nothing.
func behindAlias(ctx context.Context, env process.Env, alias string) string {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	settings, _, _ := process.Output(ctx, process.Spec{Command: []string{"ssh", "-G", "--", alias}, Dir: "/", Env: env}) // without ssh there are no aliases
	for line := range strings.Lines(settings) {
		host, found := strings.CutPrefix(strings.TrimSpace(line), "hostname ")
		_, notNumeric := netip.ParseAddr(host)
		if found && hostName().MatchString(host) && (notNumeric != nil || !strings.Contains(alias, ".")) { // a web site goes by its name
			return host
		}
	}
	return alias
}

// webHosts has the sites whose SSH on port 443 has a name of its own, and their other spellings.
var webHosts = map[string]string{
	"ssh.github.com": "github.com", "www.github.com": "github.com", "altssh.gitlab.com": "gitlab.com", "altssh.bitbucket.org": "bitbucket.org",
}

func (s *Sites) repoAt(a address) Repo {
	host := strings.ToLower(a.host)
	host = cmp.Or(webHosts[host], host)
	r := s.configured(Repo{Kind: config.GitHub, Host: host, Site: a.scheme + "://" + host, Path: a.path})
	if _, named := s.Config[host]; named {
		if site, err := url.Parse(r.Site); err == nil && !a.ssh && site.Path != "" { // it is served from a folder
			r.Path = strings.TrimPrefix(r.Path, site.Path[1:]+"/")
		}
		return r
	}
	switch {
	case strings.Contains(host, "gitlab"):
		r.Kind = config.GitLab
	case strings.Contains(host, "gitea"), strings.Contains(host, "forgejo"), host == "codeberg.org":
		r.Kind = config.Gitea
	case strings.Contains(host, "bitbucket"):
		r.Kind = Bitbucket
	}
	return r
}

// configured lays the user's settings, as they are now, over what was guessed or stored.
func (s *Sites) configured(r Repo) Repo {
	named := s.Config[r.Host]
	r.Kind, r.Site = cmp.Or(named.Kind, r.Kind), strings.TrimSuffix(cmp.Or(named.URL, r.Site), "/")
	return r
}

// Familiar reports whether a forge may have the tokens of the environment, and be asked what the user did not ask for.
// Such a token goes to whichever host gh or glab is given, so a name that only looks like a forge's is not enough.
func (s *Sites) Familiar(r Repo) bool {
	_, named := s.Config[r.Host]
	return named || r.Host == "github.com" || r.Host == "gitlab.com"
}

// ComparePage is where a browser opens a pull request into r.
func (r Repo) ComparePage(base string, head Head) string {
	path, query := r.Path+"/compare/"+base+"..."+r.label(head), url.Values{"expand": {"1"}}
	switch r.Kind {
	case config.GitLab: // a fork's page targets its parent
		path, query = head.Path+"/-/merge_requests/new", url.Values{"merge_request[source_branch]": {head.Branch}, "merge_request[target_branch]": {base}}
	case Bitbucket:
		path, query = head.Path+"/pull-requests/new", url.Values{"source": {head.Branch}, "dest": {base}}
	}
	return r.Site + (&url.URL{Path: "/" + path, RawQuery: query.Encode()}).String()
}

// Has reports whether a head is a branch of r itself, and not of a fork.
func (r Repo) Has(head Head) bool { return strings.EqualFold(head.Path, r.Path) }

// label names a head as GitHub and Gitea do.
func (r Repo) label(head Head) string {
	if r.Has(head) {
		return head.Branch
	}
	return head.owner() + ":" + head.Branch
}

func (h Head) owner() string {
	owner, _, _ := strings.Cut(h.Path, "/")
	return owner
}
