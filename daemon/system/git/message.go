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

// VetMessage has the hooks that git commit would run edit or refuse the message of a commit that is built among git's objects.
func (r *Repo) VetMessage(ctx context.Context, message string) (string, error) {
	events := r.withHook(ctx, "prepare-commit-msg", "commit-msg")
	if err := r.requireHooks(ctx, events...); err != nil || len(events) == 0 {
		return message, err
	}
	message = strings.TrimSpace(message) + "\n"
	for _, event := range events {
		call := hookCall{event: event, message: &message}
		if event == "prepare-commit-msg" {
			call.args = []string{"message"} // where it came from
		}
		err := r.WithHooks().messageHook(ctx, call)
		if refusal, ok := errors.AsType[*Error](err); ok {
			return "", problem.CommitFailed.New("the %s hook refused the message; give another with -m:\n%s", event, cmp.Or(refusal.Output, chomp(message)))
		} else if err != nil {
			return "", err
		}
	}
	return message, nil
}

func (r *Repo) messageHook(ctx context.Context, call hookCall) error {
	if r.Placed() {
		return r.hookInPlace(ctx, call)
	}
	scratch, err := os.MkdirTemp("", "agentd-message-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	file := filepath.Join(scratch, "COMMIT_EDITMSG")
	if err := os.WriteFile(file, []byte(*call.message), 0o600); err != nil {
		return err
	}
	if err := r.runHook(ctx, call.event, append([]string{file}, call.args...)...); err != nil {
		return err
	}
	vetted, err := os.ReadFile(file)
	*call.message = string(vetted)
	return err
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
