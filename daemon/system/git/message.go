package git

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentd/daemon/wire/problem"
)

// vetMessage has the hooks that git commit would run edit or refuse the message of a commit that is built among git's objects.
func (r *Repo) vetMessage(ctx context.Context, message string) (string, error) {
	events := r.withHook(ctx, "prepare-commit-msg", "commit-msg")
	if err := r.requireHooks(ctx, events...); err != nil || len(events) == 0 {
		return message, err
	}
	scratch, err := os.MkdirTemp("", "agentd-message-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(scratch)
	file := filepath.Join(scratch, "COMMIT_EDITMSG")
	if err := os.WriteFile(file, []byte(strings.TrimSpace(message)+"\n"), 0o600); err != nil {
		return "", err
	}
	for _, event := range events {
		args := []string{"hook", "run", "--ignore-missing", event, "--", file}
		if event == "prepare-commit-msg" {
			args = append(args, "message") // where it came from
		}
		err := r.WithHooks().do(ctx, args...)
		if refusal, ok := errors.AsType[*Error](err); ok {
			return "", problem.CommitFailed.New("the %s hook refused the message; give another with -m:\n%s", event, cmp.Or(refusal.Output, message))
		} else if err != nil {
			return "", err
		}
	}
	vetted, err := os.ReadFile(file)
	return string(vetted), err
}

// BypassedHooks warns of the hooks that git merge would have run for a commit, if it is a merge and none of those that were given.
// They look for a merge under way in a checkout, and agentd builds its merges without one.
func (r *Repo) BypassedHooks(ctx context.Context, commit string, given ...string) []string {
	events := r.withHook(ctx, "pre-merge-commit", "prepare-commit-msg", "commit-msg")
	if len(events) == 0 || slices.Contains(given, commit) {
		return nil
	}
	if second, _ := r.Resolve(ctx, commit+"^2"); second == "" { // the commit is made, so an error could undo nothing
		return nil
	}
	return []string{"the merge commit was built without a checkout, so these hooks did not see it: " + strings.Join(events, ", ")}
}

// withHook lists those of the events for which the user's own git would run a hook, or may.
func (r *Repo) withHook(ctx context.Context, events ...string) []string {
	return slices.DeleteFunc(events, func(event string) bool {
		file, err := r.hookFile(ctx, event)
		return err == nil && file == "" && len(r.namedHooks(event)) == 0
	})
}
