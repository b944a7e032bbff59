package git

import (
	"context"
)

// RemoteURL returns the address of a remote, as the user wrote it.
func (r *Repo) RemoteURL(ctx context.Context, remote string) string {
	return r.Config(ctx, "remote."+remote+".url")
}

// Push sends a branch to the remote under its own name, and makes it follow that.
// With force it replaces only commits that the branch once had.
func (r *Repo) Push(ctx context.Context, remote, branch string, force bool) error {
	args := []string{"push", "--quiet", "--set-upstream"}
	if force {
		args = append(args, "--force-with-lease", "--force-if-includes")
	}
	return r.do(ctx, append(args, "--", remote, Heads+branch+":"+Heads+branch)...)
}
