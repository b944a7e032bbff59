package review

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"agentd/daemon/problem"
	"agentd/daemon/session"
	"agentd/daemon/workspace"
	"agentd/providers"
)

const (
	setupKey = "agentd:setup"
	// liveSetup is how many bytes of a set-up's output its entry shows while it runs.
	liveSetup = 48 << 10
)

// BeforeTurn waits for the worktree to be ready, and takes a checkpoint.
func (s *Service) BeforeTurn(ctx context.Context, sess session.Session, turn session.Turn, hold func(string)) error {
	if sess.ProjectID == "" {
		return nil
	}
	unlock, _ := s.changing.TryLock(sess.Worktree)
	if unlock == nil {
		hold("waiting for a merge, update or rewind of its worktree")
		var err error
		if unlock, err = s.changing.Lock(ctx, sess.Worktree); err != nil {
			return err
		}
	}
	unlock() // the session counts as busy by now, which keeps the next one out

	c, err := s.Workspace.CheckoutAt(ctx, sess.ProjectID, sess.Worktree)
	if err != nil {
		return err
	}
	sub := subject{sess, c}
	if err := s.awaitSetup(ctx, sub, hold); err != nil {
		return err
	}
	if err := s.recordBefore(ctx, sub, turn); err != nil && ctx.Err() == nil {
		s.note(ctx, sess.ID, CodeNoCheckpoint, "No checkpoint could be taken, so a rewind cannot restore the files to this point: "+err.Error())
	}
	return ctx.Err()
}

// AfterTurn takes a checkpoint, and follows the worktree if the agent switched its branch.
func (s *Service) AfterTurn(ctx context.Context, sess session.Session, turn session.Turn) error {
	if sess.ProjectID == "" {
		return nil
	}
	c, err := s.Workspace.CheckoutAt(ctx, sess.ProjectID, sess.Worktree)
	if err != nil {
		return err
	}
	if c.Branch != "" && c.Branch != sess.Branch {
		err = s.Sessions.Edit(ctx, sess.ID, func(d session.Draft) error {
			d.Session.Branch = c.Branch
			return nil
		})
	}
	return errors.Join(err, s.recordAfter(ctx, subject{sess, c}, turn))
}

func (s *Service) outfit(ctx context.Context, sess session.Session, outfit *session.Outfit) error {
	if sess.ProjectID == "" {
		return nil
	}
	c, err := s.Workspace.CheckoutAt(ctx, sess.ProjectID, sess.Worktree)
	if err != nil {
		return err
	}
	env, err := s.Workspace.Environment(ctx, c)
	outfit.Env = append(outfit.Env, env...)
	return err
}

// awaitSetup reports a set-up that fails or is held back, and lets the turn go on: the agent may be asked to fix it.
func (s *Service) awaitSetup(ctx context.Context, sub subject, hold func(string)) error {
	run, err := s.Workspace.Prepare(ctx, sub.checkout)
	switch code := problem.Code(err); {
	case code == "untrusted", code == "invalid_config":
		if sub.EntryCount == 0 { // once is enough
			s.note(ctx, sub.ID, providers.CodeUntrusted, "The worktree is not set up: "+err.Error()+".")
		}
		return nil
	case err != nil || run == nil:
		return err
	}
	hold("waiting for the worktree's set-up")
	result, err := s.showSetup(ctx, sub.ID, run)
	if err == nil && result.Status != workspace.RunSucceeded {
		s.add(ctx, sub.ID, providers.Entry{Type: providers.Error, Code: CodeSetupFailed, ExitCode: result.ExitCode, Content: fmt.Sprintf(
			"The worktree's set-up %s, so the agent starts without it. Run it again with `agentd worktree setup %s`.", outcomeOf(result), sub.ID)})
	}
	return err
}

// showSetup streams a run into one entry, which in the end holds the last of its output.
func (s *Service) showSetup(ctx context.Context, id string, run *workspace.Run) (workspace.CommandRun, error) {
	apply := func(ctx context.Context, event providers.Event) error {
		return s.Sessions.Edit(ctx, id, func(d session.Draft) error {
			d.Apply(event)
			return nil
		})
	}
	entry := providers.Entry{Type: providers.System, Code: CodeSetup}
	heading := strings.TrimSuffix("Setting up the worktree: "+run.State().Command, ": ") + "\n"
	unshown, shown := heading, 0
	err := run.Follow(ctx, func(state workspace.CommandRun) error {
		text := unshown + state.Output
		if unshown, shown = "", shown+len(text); shown > liveSetup || text == "" {
			return nil
		}
		return apply(ctx, providers.Grow{Key: setupKey, Entry: entry, Text: text})
	})
	result := run.State()
	entry.Content = strings.TrimSpace(heading + result.Ending())
	if shown == 0 {
		return result, err
	}
	return result, errors.Join(err, apply(context.WithoutCancel(ctx), providers.Put{Key: setupKey, Entry: entry}))
}

func outcomeOf(run workspace.CommandRun) string {
	switch {
	case run.Status == workspace.RunStopped:
		return "was stopped"
	case run.ExitCode != nil:
		return fmt.Sprintf("failed with exit status %d", *run.ExitCode)
	}
	return "failed"
}
