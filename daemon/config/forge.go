package config

import (
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
)

// The kinds of forge.
const (
	GitHub  = "github"
	GitLab  = "gitlab"
	Gitea   = "gitea"
	Forgejo = "forgejo"
)

// Forge says what is at a host.
type Forge struct {
	Kind      string `toml:"kind"`
	URL       string `toml:"url"`        // of its web site; empty: the host itself
	TokenFile string `toml:"token_file"` // for Gitea and Forgejo
}

func (f *faults) checkForges(forges map[string]Forge) {
	for _, host := range slices.Sorted(maps.Keys(forges)) {
		forge := forges[host]
		f.unless(hostName().MatchString(host) && host == strings.ToLower(host), key("forges", host),
			`name a forge by the host in its remotes' addresses, in lower case, like [forges."git.example.com"]`)
		f.unless(slices.Contains([]string{GitHub, GitLab, Gitea, Forgejo}, forge.Kind), key("forges", host, "kind"),
			"%q is no kind of forge; use %q, %q, %q or %q", forge.Kind, GitHub, GitLab, Gitea, Forgejo)
		site, err := url.Parse(forge.URL)
		plain := err == nil && (site.Scheme == "http" || site.Scheme == "https") && site.Host != "" && site.User == nil && !strings.ContainsAny(forge.URL, "?#")
		f.unless(forge.URL == "" || plain, key("forges", host, "url"), `give the address of its web site, like "https://git.example.com"`)
		f.unless(forge.TokenFile == "" || filepath.IsAbs(ExpandHome(forge.TokenFile)), key("forges", host, "token_file"), "start it with / or ~/")
		f.unless(forge.TokenFile == "" || forge.Kind == Gitea || forge.Kind == Forgejo, key("forges", host, "token_file"), "gh and glab keep their own log-ins; remove it")
	}
}
