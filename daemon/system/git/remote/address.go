package remote

import (
	"cmp"
	"context"
	"net/url"
	"strings"

	"agentd/daemon/system/git"
	"agentd/xslices"
)

// URLs returns the address of every remote, as the user wrote it.
func URLs(ctx context.Context, r *git.Repo) []string {
	names, _ := r.Run(ctx, "remote") // a repository that cannot be read has none
	return xslices.Map(strings.Fields(names), func(name string) string { return URL(ctx, r, name) })
}

// CanonicalURL reduces a remote's address to host and path, so that all its spellings are
// equal: with any scheme or none, as scp has it, with a user, a port, .git, or in another case.
func CanonicalURL(address string) string {
	address = strings.TrimSpace(address)
	if u, err := url.Parse(address); err == nil && strings.Contains(address, "://") {
		address = u.Hostname() + u.Path
	} else if host, path, scp := strings.Cut(address, ":"); scp && !strings.Contains(host, "/") {
		address = host[strings.LastIndex(host, "@")+1:] + "/" + strings.TrimLeft(path, "/")
	}
	address = strings.TrimSuffix(strings.TrimRight(strings.ToLower(address), "/"), ".git")
	return strings.TrimPrefix(strings.TrimRight(address, "/"), "www.")
}

// URL returns the address of a remote, as the user wrote it. Git also takes an address for a remote's name.
func URL(ctx context.Context, r *git.Repo, remote string) string {
	return cmp.Or(r.Config(ctx, "remote."+remote+".url"), remote)
}
