package git

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"agentd/daemon/system/process"
	"agentd/daemon/wire/problem"
	"agentd/lazy"
	"agentd/xslices"
)

// Any hook can run code that a branch wrote, as husky, lint-staged and pre-commit do. So those of a placed worktree run
// in its place. That has neither the repository's hooks nor its settings, so each run is a script that brings them along.

const (
	maxHookFiles  = 1 << 20 // bytes, of a folder of hooks that is sent
	maxHookOutput = 1 << 20
)

// hookCall is one event, with what git would give its hooks.
type hookCall struct {
	event   string
	args    []string
	stdin   string
	message *string // if set, a file with it is the first argument, and it gets what the hooks leave there
}

// hookInPlace runs the hooks of an event. A hook's refusal is an *Error.
func (r *Repo) hookInPlace(ctx context.Context, call hookCall) error {
	if !r.hooks || !r.HasHook(ctx, call.event) {
		return nil
	}
	if skips, err := r.skipsHook(ctx, call.event); err != nil || skips {
		return err // the caller has refused, or warns
	}
	script, err := r.hookScript(ctx, call)
	if err != nil {
		return err
	}
	message, err := r.inPlace(ctx, call.event, script)
	if err == nil && call.message != nil {
		*call.message = message
	}
	return err
}

// inPlace runs a shell script in the worktree's place, and returns its output.
func (r *Repo) inPlace(ctx context.Context, name, script string) (string, error) {
	if r.placed.run == nil {
		return "", r.refuse("%s has to run", name)
	}
	stdout, stderr := process.Head{Limit: maxHookOutput}, process.Head{Limit: maxHookOutput}
	// In braces, it is read whole before any of it runs.
	err := r.placed.run(ctx, []string{"sh", "-s"}, process.Stdio{In: strings.NewReader("{\n" + script + "\n} </dev/null\n"), Out: &stdout, Err: &stderr})
	if exit, exited := errors.AsType[process.Exit](err); exited && ctx.Err() == nil {
		err = &Error{Command: name, ExitCode: exit.ExitCode(), Output: plainWords(stderr.String())}
	}
	return stdout.String(), err
}

func (r *Repo) hookScript(ctx context.Context, call hookCall) (string, error) {
	script := []string{
		`git=$(git rev-parse --absolute-git-dir) && dir=$git/agentd-hooks-$$ && mkdir -p "$dir" || exit`,
		`trap 'rm -rf "$dir"' EXIT`,
		`export GIT_EDITOR=: GIT_INDEX_FILE="$git/index" PATH="$(git --exec-path):$PATH"`,
	}
	var args []string
	if call.message != nil {
		script, args = append(script, printing(*call.message)+` >"$dir/COMMIT_EDITMSG" || exit`), []string{`"$dir/COMMIT_EDITMSG"`}
	}
	args = append(args, xslices.Map(call.args, shellescape.Quote)...)
	var hooks []string
	for _, name := range r.namedHooks(call.event) {
		hooks = append(hooks, "sh -c "+shellescape.Quote(r.Config(ctx, "hook."+name+".command")+` "$@"`)+" "+shellescape.Quote(name))
	}
	switch file, err := r.hookFile(ctx, call.event); {
	case err != nil:
		return "", err
	case file == "":
	case r.HooksInCheckout() != "" && r.lentHooks == "":
		hooks = append(hooks, shellescape.Quote("./"+filepath.Join(r.HooksInCheckout(), call.event)))
	default:
		folder := filepath.Dir(file)
		if r.lentHooks != "" && filepath.Base(folder) == "_" { // husky's, which call those above them
			folder = filepath.Dir(folder)
		}
		writing, err := writingFolder(folder)
		if err != nil {
			return "", err
		}
		script, hooks = append(script, writing...), append(hooks, `"$dir/hooks"`+shellescape.Quote(strings.TrimPrefix(file, folder)))
	}
	for _, hook := range hooks {
		script = append(script, printing(call.stdin)+" | "+hook+" "+strings.Join(args, " ")+" >&2 || exit")
	}
	if call.message != nil {
		script = append(script, `cat "$dir/COMMIT_EDITMSG"`)
	}
	return strings.Join(script, "\n"), nil
}

// writingFolder returns the lines of shell that make a copy of a folder of the user's at $dir/hooks.
func writingFolder(folder string) (lines []string, err error) {
	room := int64(maxHookFiles)
	err = fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		to := `"$dir/hooks/"` + shellescape.Quote(name)
		if entry.IsDir() {
			lines = append(lines, "mkdir -p "+to+" || exit")
			return nil
		}
		info, err := os.Stat(filepath.Join(folder, name))
		if err != nil || !info.Mode().IsRegular() || strings.HasSuffix(name, ".sample") {
			return nil
		}
		if room -= info.Size(); room < 0 {
			return problem.WorktreeConfig.New("the hooks in %s are over 1 MiB, too much to send to a place; have small ones call programs that it has", folder)
		}
		content, err := os.ReadFile(filepath.Join(folder, name))
		lines = append(lines, fmt.Sprintf("%s >%s && chmod %o %s || exit", printing(string(content)), to, info.Mode().Perm(), to))
		return err
	})
	return lines, err
}

// printing returns the command that prints any bytes.
func printing(text string) string {
	return "printf -- " + shellescape.Quote(strings.NewReplacer(`\`, `\\`, "%", "%%", "\x00", `\000`).Replace(text))
}

var lfsHook = lazy.Regexp(`\A#!/bin/sh\ncommand -v git-lfs [^\n]*\ngit lfs [a-z-]+ "\$@"\s*\z`)

// isLFSHook reports whether a file of the user's is just what Git LFS installs. Sending its objects takes the user's log-in, so that is done here.
func isLFSHook(file string) bool {
	content, _ := os.ReadFile(file) // what cannot be read is something else
	return lfsHook().Match(bytes.TrimSpace(content))
}

// vetInPlace is the hooks' part of git commit, for an index that holds all that is to be committed. It returns
// the message, and makes the index what the hooks have left. If one refuses, the checkout's own index is as it was.
func (s scratch) vetInPlace(ctx context.Context, r *Repo, d Draft, message string) (string, error) {
	if !r.hooks || len(r.withHook(ctx, "pre-commit", "prepare-commit-msg", "commit-msg")) == 0 {
		return message, nil
	}
	if err := s.adopt(); err != nil {
		return "", err
	}
	err := r.hookInPlace(ctx, hookCall{event: "pre-commit"})
	if err == nil {
		message, err = r.VetMessage(ctx, message)
	}
	if err == nil {
		err = copyIndex(r.indexPath(), s.index)
	}
	return message, errors.Join(err, r.unstage(context.WithoutCancel(ctx), d))
}

// unstage gives the index back what it held before a draft that has no commit.
func (r *Repo) unstage(ctx context.Context, d Draft) error {
	if head, err := r.Resolve(ctx, "HEAD"); err != nil || head != d.Parent {
		return err
	}
	staged, err := r.Staged(ctx, d.Parent)
	if err != nil {
		return err
	}
	return r.restage(ctx, Span{staged, d.Staged})
}

// BeforePush runs a placed worktree's pre-push hook, which git cannot. Any other's is left to git push.
func (r *Repo) BeforePush(ctx context.Context, remote, ref, theirRef string) error {
	if !r.Placed() || !r.HasHook(ctx, "pre-push") {
		return nil
	}
	ours, err := r.Resolve(ctx, ref)
	if err != nil {
		return err
	}
	address, _ := r.line(ctx, "remote", "get-url", "--push", "--", remote) // a remote may be given by its address
	address = cmp.Or(address, remote)
	listed, err := r.Run(ctx, "ls-remote", "--", address, theirRef)
	if err != nil {
		return err
	}
	theirs, words := zeroLike(ours), strings.Fields(listed)
	if i := slices.Index(words, theirRef); i > 0 {
		theirs = words[i-1]
	}
	hide := func(address string) string { return userInAddress().ReplaceAllString(address, "://") } // it may be a token
	return r.hookInPlace(ctx, hookCall{event: "pre-push", args: []string{hide(remote), hide(address)}, stdin: fmt.Sprintln(ref, ours, theirRef, theirs)})
}

var userInAddress = lazy.Regexp(`://[^/]*@`)

// leftInPlace is leftIn for a submodule of a placed worktree, which only the place may open.
func (r *Repo) leftInPlace(ctx context.Context, path string) (why string, err error) {
	const script = `path=%s
[ -z "$(git --literal-pathspecs diff --name-only --ignore-submodules=none -- "$path" || echo failed)" ] || { echo changed; exit; }
cd "./$path" && head=$(git rev-list -1 HEAD --not --remotes) || exit
[ -z "$head" ] || echo "local $head"`
	out, err := r.inPlace(ctx, "a look at the submodule "+path, fmt.Sprintf(script, shellescape.Quote(path)))
	switch head, local := strings.CutPrefix(chomp(out), "local "); {
	case err != nil || out == "":
		return "", err
	case local:
		return r.unlessRecorded(ctx, head, path)
	}
	return "is a submodule that differs from what is staged; commit and push there, then `git add` it, or discard the changes", nil
}
