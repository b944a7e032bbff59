// Package wall runs git on a worktree that a sandbox may be writing meanwhile.
package wall

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"agentd/beneath"
	"agentd/daemon/system/process"
	"agentd/daemon/wire/problem"
	"agentd/daemon/worker"
)

// Git looks whether a name is a link, and then opens it. Whoever shares the worktree could swap the two in between,
// and so have git store the user's keys where the place can read them, or write over the user's files.
// So there git gets a mount of the worktree on which the kernel follows no link.

// behindWall returns the command line that runs a command on such a mount.
func behindWall(top string, command ...string) []string {
	return append([]string{
		"bwrap", "--unshare-user", "--cap-add", "CAP_SYS_ADMIN", "--dev-bind", "/", "/", "--bind", top, top, "--chdir", top,
		"/bin/sh", "-c", `mount --no-mtab --options remount,bind,nosymfollow "$0" && exec "$@"`, top,
	}, command...)
}

var wallWorks atomic.Bool

// CanShare says why git cannot work safely here in a worktree that a sandbox writes, or returns nil.
func CanShare(ctx context.Context, env process.Env) error {
	if wallWorks.Load() {
		return nil
	}
	if env == nil {
		env = process.NewEnv(os.Environ())
	}
	top, err := os.MkdirTemp("", "agentd-wall-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(top)
	if err := os.Symlink("/", filepath.Join(top, "link")); err != nil {
		return err
	}
	// An old kernel or mount takes the option, and ignores it.
	_, said, err := process.Output(ctx, process.Spec{Command: behindWall(top, "/bin/sh", "-c", "[ -L link ] && [ ! -e link ]"), Env: env})
	if err != nil && ctx.Err() == nil {
		return problem.GitRefused.New("git cannot work safely in a worktree that a sandbox writes; that takes bubblewrap, "+
			"user namespaces that may mount, and the mount option nosymfollow of Linux 5.10: %s", strings.TrimSpace(err.Error()+"\n"+said))
	}
	wallWorks.Store(err == nil)
	return err
}

// maxWait ends a git that waits on a pipe which has lost its name since.
const maxWait = 10 * time.Minute

// watchForPipes cancels the context if git takes long and the worktree has a pipe where git would open one, and wait for ever.
func watchForPipes(ctx context.Context, top string) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	go func() {
		for pause, began := time.Second, time.Now(); time.Since(began) < maxWait; pause = min(2*pause, time.Minute) {
			if !worker.Sleep(ctx, pause) {
				return
			}
			if name := findPipe(ctx, top); name != "" {
				cancel(problem.GitRefused.New("%q is a named pipe, on which git would wait for ever; delete it", filepath.Join(top, name)))
			}
		}
		cancel(problem.GitRefused.New("git took over %v in %s; end what runs there, and try again", maxWait, top))
	}()
	return ctx, func() { cancel(nil) }
}

func findPipe(ctx context.Context, top string) (found string) {
	opened := []string{".gitignore", ".gitattributes", ".gitmodules", ".lfsconfig", "HEAD", "commondir", "config", "packed-refs"}
	_ = fs.WalkDir(beneath.Dir(top), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type() == fs.ModeNamedPipe && (slices.Contains(opened, entry.Name()) || strings.Contains(name, ".git/")) {
			found = name
			return fs.SkipAll
		}
		return ctx.Err()
	})
	return found
}

// Run is process.Run for a command that reads or writes the files of a shared worktree.
func Run(ctx context.Context, spec process.Spec, stdio process.Stdio) error {
	if err := CanShare(ctx, spec.Env); err != nil {
		return err
	}
	watched, cancel := watchForPipes(ctx, spec.Dir)
	defer cancel()
	spec.Command = behindWall(spec.Dir, spec.Command...)
	err := process.Run(watched, spec, stdio)
	if refusal, stuck := errors.AsType[*problem.Error](context.Cause(watched)); stuck && err != nil {
		return refusal
	}
	return err
}
