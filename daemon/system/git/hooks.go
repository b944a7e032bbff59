package git

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"agentd/daemon/system/git/gitconfig"
	"agentd/daemon/system/git/scan"
)

// hookSettings turns the hooks off, unless they were asked for. Those that the configuration
// names, as git allows from 2.54 on, have no common switch.
func (r *Repo) hookSettings() []gitconfig.Setting {
	if r.hooks && !r.Placed() {
		if r.lentHooks == "" || len(r.withheld(gitconfig.HooksFolder)) > 0 {
			return nil
		}
		return []gitconfig.Setting{{Key: "core.hooksPath", Value: r.lentHooks}}
	}
	off := []gitconfig.Setting{{Key: "core.hooksPath", Value: os.DevNull}}
	for _, p := range r.programs {
		if name, variable := p.Name(); p.Role() == gitconfig.NamedHook && variable == "event" {
			off = append(off, gitconfig.HookOff(name))
		}
	}
	return off
}

// HooksInCheckout returns the folder of hooks, if core.hooksPath puts it inside each checkout, as husky does.
func (r *Repo) HooksInCheckout() string {
	for _, p := range slices.Backward(r.programs) {
		if p.Role() != gitconfig.HooksFolder {
			continue
		}
		if filepath.IsLocal(p.Value) && !strings.HasPrefix(p.Value, "~") {
			return filepath.Clean(p.Value)
		}
		break
	}
	return ""
}

// hooksToBorrow finds the main checkout's hooks for a worktree that lacks their folder, since git ignores it.
func (r *Repo) hooksToBorrow(ctx context.Context) string {
	folder := r.HooksInCheckout()
	if folder == "" || r.GitDir == r.CommonDir || scan.Exists(filepath.Join(r.WorkTree, folder)) {
		return ""
	}
	main, err := r.MainWorkTree(ctx)
	if err != nil || main == "" || !scan.Exists(filepath.Join(main, folder)) {
		return ""
	}
	return filepath.Join(main, folder)
}

// hookFile returns the executable that the user's own git would run for an event, or "".
func (r *Repo) hookFile(ctx context.Context, event string) (string, error) {
	folder := r.lentHooks
	if !slices.ContainsFunc(r.programs, func(p gitconfig.Program) bool { return p.Role() == gitconfig.HooksFolder }) {
		folder = filepath.Join(r.CommonDir, "hooks")
	} else if folder == "" {
		var err error
		if folder, err = r.asConfigured().line(ctx, "rev-parse", "--path-format=absolute", "--git-path", "hooks"); err != nil {
			return "", err
		}
	}
	file := filepath.Join(folder, event)
	if unix.Access(file, unix.X_OK) != nil || r.Placed() && r.HooksInCheckout() == "" && isLFSHook(file) {
		return "", nil
	}
	return file, nil
}

// namedHooks lists the hooks that the configuration gives an event.
func (r *Repo) namedHooks(event string) (names []string) {
	listens, off := map[string]bool{}, map[string]bool{}
	for _, p := range r.programs {
		switch name, variable := p.Name(); {
		case p.Role() != gitconfig.NamedHook:
		case variable == "enabled":
			off[name] = slices.Contains([]string{"false", "no", "off", "0"}, strings.ToLower(p.Value))
		case variable == "event" && (p.Value == event || p.Value == ""): // an empty one clears the list
			listens[name] = p.Value == event
			names = append(names, name)
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return !listens[name] || off[name] || off[event] })
}

// skipsHook reports whether the user's own git would run a hook for an event where agentd, even WithHooks, does not.
func (r *Repo) skipsHook(ctx context.Context, event string) (bool, error) {
	named := r.namedHooks(event)
	runs := r.trusted && (!r.Placed() || r.placed.run != nil)
	if len(named) > 0 && !runs {
		return true, nil
	}
	for _, p := range r.withheld(gitconfig.NamedHook) {
		if name, _ := p.Name(); slices.Contains(named, name) {
			return true, nil
		}
	}
	if runs && len(r.withheld(gitconfig.HooksFolder)) == 0 {
		return false, nil
	}
	file, err := r.hookFile(ctx, event)
	return file != "", err
}

// SkippedHooks returns a warning for each event whose hook does not run. It is for the hooks that
// only hear of a change, such as post-merge. One that could forbid the change makes agentd refuse it.
func (r *Repo) SkippedHooks(ctx context.Context, events ...string) (warnings []string) {
	for _, event := range events {
		if skips, _ := r.skipsHook(ctx, event); skips { // the change is made, so an error could undo nothing
			warnings = append(warnings, "the "+event+" hook was not run: "+r.whyWithheld())
		}
	}
	return warnings
}

// HasHook reports whether the user's own git would run a hook for an event, or may.
func (r *Repo) HasHook(ctx context.Context, event string) bool {
	return len(r.withHook(ctx, event)) > 0
}

// AnnounceCheckout runs the post-checkout hook of a new worktree, as git worktree add does.
func (r *Repo) AnnounceCheckout(ctx context.Context) error {
	if !r.hooks {
		return nil
	}
	head, err := r.Resolve(ctx, "HEAD")
	if err != nil {
		return err
	}
	return r.runHook(ctx, "post-checkout", zeroLike(head), head, "1")
}

func (r *Repo) runHook(ctx context.Context, event string, args ...string) error {
	if r.Placed() {
		return r.hookInPlace(ctx, hookCall{event: event, args: args})
	}
	return r.do(ctx, append([]string{"hook", "run", "--ignore-missing", event, "--"}, args...)...)
}
