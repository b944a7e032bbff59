package git

import "context"

// SendLargeFiles does the work of Git LFS's pre-push hook if there is none. Its filter
// installs that hook when it first runs, but cannot while the hooks are turned off.
func (r *Repo) SendLargeFiles(ctx context.Context, remote, branch string) error {
	if large, err := r.lfsFiles(ctx); err != nil || len(large) == 0 {
		return err
	}
	if hook, err := r.hookFile(ctx, "pre-push"); err != nil || hook != "" && !r.Placed() { // a place has no log-in
		return err
	}
	return r.do(ctx, "lfs", "push", "--", remote, Heads+branch)
}
