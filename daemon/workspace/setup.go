package workspace

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"agentd/daemon/system/crash"
	"agentd/daemon/system/git"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/workspace/command"
	"agentd/store"
)

// Prepare starts the set-up of a worktree that has had none, or returns the one that is under way.
// The run is nil if there is nothing to wait for. With the problem untrusted, the set-up stays pending.
func (s *Service) Prepare(ctx context.Context, c Checkout) (*command.Run, error) {
	leave, err := s.enter(ctx, c)
	if err != nil {
		return nil, err
	}
	defer leave()
	if run, err := s.Runs.Latest(c.ID, wire.CommandSetup); err == nil && run.Running() {
		return run, nil
	}
	if row, err := s.worktreeRow(ctx, c.ID); err != nil || row.Setup != wire.SetupPending {
		return nil, err
	}
	commands, err := s.commandsOf(c.Project)
	if err != nil {
		return nil, err
	}
	held := slices.DeleteFunc(slices.Clone(commands.HeldBack), func(key string) bool { return key != "copy" && key != "setup" })
	inherited, err := c.inherited(ctx)
	if err != nil {
		return nil, Explain(err)
	}
	var gits []string // what git's own files ask for
	if c.repo.HasSubmodules() {
		gits = append(gits, "the submodules")
	}
	if len(inherited) > 0 {
		gits = append(gits, "the copy of ignored files such as "+inherited[0])
	}
	switch {
	case len(held) > 0:
		return nil, untrusted(c.Project, strings.Join(held, " and "))
	case commands.Setup != "" || len(commands.Copy) > 0 || len(gits) > 0 && c.Project.Trusted:
		return s.startSetup(ctx, c, commands)
	case len(gits) > 0:
		return nil, untrusted(c.Project, strings.Join(gits, " and "))
	}
	if err := s.recordSetup(ctx, c, wire.SetupDone); err != nil {
		return nil, err
	}
	if skipped := c.repo.SkippedHooks(ctx, "post-checkout"); len(skipped) > 0 {
		return nil, problem.Untrusted.New("%s", skipped[0])
	}
	return nil, nil
}

func (s *Service) startSetup(ctx context.Context, c Checkout, commands wire.ProjectCommands) (*command.Run, error) {
	return s.launch(ctx, c, wire.CommandSetup, commands.Setup, func(ctx context.Context, sh command.Shell) error {
		err := setUp(ctx, c, commands, sh)
		outcome := wire.SetupDone
		if err != nil && s.Runs.Closed() {
			outcome = wire.SetupPending // the next daemon starts it again
		} else if err != nil {
			outcome = wire.SetupFailed
		}
		return errors.Join(err, s.recordSetup(context.WithoutCancel(ctx), c, outcome))
	})
}

func (s *Service) recordSetup(ctx context.Context, c Checkout, outcome string) error {
	return s.db.Write(ctx, func(tx *store.Tx) error { return tx.SetWorktreeSetup(c.ID, outcome) })
}

func setUp(ctx context.Context, c Checkout, commands wire.ProjectCommands, sh command.Shell) error {
	if c.Managed && c.Project.Trusted && c.repo.HasSubmodules() {
		_, _ = fmt.Fprintln(sh.Out, "Checking out submodules")
		if err := c.repo.InitSubmodules(ctx); err != nil {
			return err
		}
	}
	if !c.Main && !commands.Holds("copy") {
		if err := copyFiles(ctx, c.Project.Path, c.Path, commands.Copy, sh.Out); err != nil {
			return err
		}
	}
	if err := c.copyInherited(ctx, sh.Out); err != nil {
		return err
	}
	if commands.Setup == "" {
		return nil
	}
	return sh.Run(ctx, commands.Setup)
}

// copyFiles copies what the globs match. It overwrites nothing, and writes nothing outside the worktree.
func copyFiles(ctx context.Context, from, to string, globs []string, log io.Writer) error {
	source := os.DirFS(from)
	target, err := os.OpenRoot(to)
	if err != nil {
		return err
	}
	defer target.Close()
	for _, glob := range globs {
		pattern := path.Clean(glob)
		if !fs.ValidPath(pattern) || !doublestar.ValidatePattern(pattern) {
			return fmt.Errorf(`copy: %q is not a glob inside the repository; write one like ".env" or "config/**/*.local"`, glob)
		}
		matches, err := doublestar.Glob(source, pattern, doublestar.WithNoFollow())
		if err != nil {
			return fmt.Errorf("copy %s: %w", glob, err)
		}
		for _, match := range matches {
			if err := copyTree(ctx, source, target, match); err != nil {
				return fmt.Errorf("copy %s: %w", match, err)
			}
		}
		_, _ = fmt.Fprintf(log, "Copied %s (%d found)\n", glob, len(matches))
	}
	return nil
}

// copyTree follows a link at the top, whose target may be relative to the main checkout, and keeps those below it.
func copyTree(ctx context.Context, source fs.FS, target *os.Root, top string) error {
	return fs.WalkDir(source, top, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil:
			return err
		case slices.Contains(strings.Split(name, "/"), ".git"), entry.IsDir():
			return ctx.Err()
		}
		if err := target.MkdirAll(path.Dir(name), 0o777); err != nil {
			return err
		}
		if err := copyEntry(source, target, name, entry); !errors.Is(err, fs.ErrExist) {
			return err
		}
		return nil
	})
}

func copyEntry(source fs.FS, target *os.Root, name string, entry fs.DirEntry) error {
	info, err := entry.Info()
	switch {
	case err != nil:
		return err
	case info.Mode()&fs.ModeSymlink != 0:
		link, err := fs.ReadLink(source, name)
		if err != nil {
			return err
		}
		return target.Symlink(link, name)
	case !info.Mode().IsRegular():
		return nil
	}
	in, err := source.Open(name)
	if err != nil {
		return err
	}
	defer in.Close()
	if _, err := target.Lstat(name); err == nil {
		return fs.ErrExist
	}
	// It gets its name last, since half a file would pass for a whole one next time.
	temp := path.Join(path.Dir(name), git.HalfWritten)
	_ = target.Remove(temp)   // as a crash may have left it
	defer target.Remove(temp) //nolint:errcheck // no snapshot takes it in
	out, err := target.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	if err = errors.Join(err, out.Close()); err != nil {
		return err
	}
	crash.Point()
	return target.Rename(temp, name)
}
