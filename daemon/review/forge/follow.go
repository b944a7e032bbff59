package forge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"agentd/daemon/review"
	"agentd/daemon/review/branch"
	"agentd/daemon/system/git"
	"agentd/daemon/system/git/merging"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/wire/quote"
	"agentd/daemon/worker"
	"agentd/providers"
	"agentd/store"
)

const (
	// busyPause is how long a step waits for another session to leave its worktree.
	busyPause = 3 * time.Second
	// maxTries bounds a step that keeps failing for what might have been a passing reason, such as the network.
	maxTries = 5
	// patience is how many quiet polls a failed check waits for the others to end, so that the agent hears of all at once.
	patience  = 5
	maxReason = 4000 // characters
)

func (r *record) follow(on bool) {
	if r.Follow, r.Tries = on, 0; !on || !r.Fixing {
		r.Fixing, r.Handed, r.Reason = false, "", ""
	}
}

// trouble names what is wrong with the head, or is "". A conflict comes first, since a forge may run no checks until it is resolved.
func (r record) trouble() string {
	switch {
	case r.Mergeable == wire.MergeConflict:
		return "conflict " + r.Head + " " + r.Base
	case r.Checks == wire.ChecksFailed:
		return "checks " + r.Head
	}
	return ""
}

// mended reports whether the head is known to be sound, and not merely being looked at again.
func (r record) mended() bool {
	return r.Mergeable == wire.MergeClean && (r.Checks == wire.ChecksPassed || r.Checks == wire.ChecksNone)
}

// stop leaves a pull request to the user.
func (r *record) stop(why string) {
	if why = quote.Excerpt(why, maxReason); why != r.Reason && r.Number > 0 {
		r.notice("needs you: %s", why)
	}
	r.Fixing, r.Reason = false, why
}

// ask stores a message for the agent, whose turn is then awaited.
func (r *record) ask(about, prompt string) {
	r.Fixes++
	r.Fixing, r.Reason, r.Awaited = true, about, fmt.Sprintf("pull-%s-%d", r.ID, r.Fixes)
	r.Outbox = append(slices.Clip(r.Outbox), wire.Prompt{ID: r.Awaited, Content: prompt})
}

// decide changes a pull request, unless the user has meanwhile changed what is being done about it.
func (s *Service) decide(ctx context.Context, was record, change func(*record)) error {
	_, err := s.edit(ctx, was, func(_ *store.Tx, r *record) error {
		if !r.stillAs(was) {
			return errStale
		}
		change(r)
		return nil
	})
	s.steps.Add(was.ID)
	return err
}

func (r record) stillAs(was record) bool {
	return r.open() && r.Follow && r.Fixing == was.Fixing && r.Awaited == was.Awaited && r.SessionID == was.SessionID && (r.Fixing || r.trouble() == was.trouble())
}

// step does what a pull request needs of its branch or its agent next.
func (s *Service) step(ctx context.Context, id string) error {
	r, err := s.stored(ctx, id)
	if err == nil {
		r, err = s.tell(ctx, r)
	}
	if err == nil {
		r, err = s.recall(ctx, r)
	}
	s.awaited.CompareAndDelete(r.SessionID, id)
	switch {
	case err != nil:
	case r.Due:
		err = s.openDue(ctx, r)
	case !r.open() || !r.Follow:
	case r.Fixing:
		err = s.finishFix(ctx, r)
	case r.trouble() != "" && (r.Reason == "" || r.Handed != r.trouble()):
		err = s.beginFix(ctx, r)
	}
	lasting := s.steps.Failures(id)+1 >= maxTries
	switch {
	case err == nil, errors.Is(err, errStale), ctx.Err() != nil:
		return nil
	case problem.Is(err, problem.SessionBusy):
		return worker.Later(busyPause)
	case problem.Is(err, problem.ForgeLogin, problem.ForgeLimited, problem.ForgeUnavailable):
		s.quiet.Store(id, s.quietPolls(id)+1)
		s.steps.AddAfter(id, pause(s.Config.ForgePoll.Duration, s.quietPolls(id), false))
		_, err = s.fault(ctx, r, err)
		return errors.Join(err, s.alert(ctx))
	case problem.Code(err) == "", !lasting && problem.Is(err, problem.PushFailed, problem.GitRefused, problem.ShuttingDown):
		return err
	}
	_, err = s.set(ctx, r, func(now *record) {
		if r.Due || now.stillAs(r) {
			now.Due, now.Handed, now.Fault, now.LoggedOut = false, r.trouble(), "", false
			now.stop(err.Error())
		}
	})
	s.steps.Add(id)
	return errors.Join(err, s.alert(ctx))
}

// idle returns a pull request's session with its checkout, or errStale while it is at work.
func (s *Service) idle(ctx context.Context, r record) (branch.Subject, error) {
	s.awaited.Store(r.SessionID, r.ID)
	sess, err := s.Sessions.Get(ctx, r.SessionID)
	switch {
	case problem.Is(err, problem.UnknownSession), err == nil && sess.Archived:
		return branch.Subject{}, problem.NotMended.New("its session is archived or deleted; run `agentd pr follow` with another on %s", r.Branch)
	case err != nil:
		return branch.Subject{}, err
	case sess.Status == wire.SessionQueued && r.Fixing && sess.StatusReason != "" && sess.StatusReason != r.Held: // as by a budget
		_, err = s.set(ctx, r, func(r *record) { r.Held = sess.StatusReason })
		return branch.Subject{}, errors.Join(err, errStale)
	case sess.Status != wire.SessionQueued && r.Held != "":
		if _, err = s.set(ctx, r, func(r *record) { r.Held = "" }); err != nil {
			return branch.Subject{}, err
		}
	}
	if sess.Status.Busy() {
		return branch.Subject{}, errStale
	}
	s.awaited.Delete(r.SessionID)
	sub, err := s.Review.Subjects.Open(ctx, r.SessionID)
	if err == nil && sub.Checkout.Branch != r.Branch {
		err = problem.WorktreeChanged.New("%s is no longer on %s; switch it back, and run `agentd pr follow %s`", sub.Worktree, r.Branch, sub.ID)
	}
	if err != nil {
		return sub, err
	}
	// This also waits for the end of the turn's hooks, which bring its work home from a place.
	return sub, s.Workspace.RequireIdle(ctx, sub.ProjectID, sub.Worktree)
}

// errUnpushed keeps a fix from beginning, since its push would publish the rest too.
var errUnpushed = errors.New("its worktree has work that the pull request lacks, and a fix would publish that too; push it, or take it out")

// level brings an idle checkout to the head that the remote has now, and returns that.
func (s *Service) level(ctx context.Context, c clone, r record, sub branch.Subject) (head string, err error) {
	if head, err = c.fetchHead(ctx, r.Route); err != nil {
		return "", err
	}
	work, dirty, err := snapshot(ctx, sub)
	if err != nil {
		return "", err
	}
	if pushed, err := c.Contains(ctx, head, work.Head); err != nil {
		return "", git.Explain(err)
	} else if dirty || !pushed {
		return "", errUnpushed
	}
	if head != work.Head {
		if err := s.Review.TakeInAt(ctx, sub.Checkout, r.Route.HeadRemote+"/"+r.Route.Head.Branch, head); err != nil {
			return "", git.Explain(err)
		}
	}
	return head, nil
}

func snapshot(ctx context.Context, sub branch.Subject) (work git.Snapshot, dirty bool, err error) {
	if work, err = sub.Checkout.Git().Snapshot(ctx); err != nil {
		return work, false, git.Explain(err)
	}
	committed, err := sub.Checkout.Git().Tree(ctx, work.Head)
	return work, committed != work.Tree, git.Explain(err)
}

func (s *Service) beginFix(ctx context.Context, r record) error {
	conflict := r.Mergeable == wire.MergeConflict
	if !conflict && r.Running && s.quietPolls(r.ID) < patience {
		return nil
	}
	sub, err := s.idle(ctx, r)
	if err != nil {
		return err
	}
	c, err := s.clone(ctx, r.ProjectID)
	if err != nil {
		return err
	}
	head, err := s.level(ctx, c, r, sub)
	switch {
	case errors.Is(err, errUnpushed) && r.Reason != err.Error(): // each poll looks again
		return s.decide(ctx, r, func(r *record) {
			r.Handed = cmp.Or(r.Handed, "nothing") // so that the reason goes with the trouble
			r.stop(err.Error())
		})
	case errors.Is(err, errUnpushed), err == nil && head != r.Head: // or the forge has yet to hear of a push
		return nil
	case err != nil:
		return err
	case r.Handed == r.trouble():
		return problem.NotMended.New("its agent changed nothing; see `agentd log %s`", sub.ID)
	case !conflict && r.Cancelled:
		return problem.NotMended.New("its checks were cancelled; run them again on the forge")
	}
	var about, prompt string
	if conflict {
		about = "it conflicts with " + r.Base
		prompt, err = s.resolve(ctx, c, r, sub)
	} else {
		about = english.Plural(len(r.Failures), "check", "") + " failed"
		prompt, err = s.checksPrompt(ctx, r)
	}
	if err != nil {
		return err
	}
	return s.handBack(ctx, r, about, prompt, func(now *record) { now.Handed, now.From = r.trouble(), head })
}

// handBack asks the agent for a fix, unless it has had its share. With no prompt, git has made the fix.
func (s *Service) handBack(ctx context.Context, r record, about, prompt string, also ...func(*record)) error {
	if prompt != "" && r.Tries >= s.Config.MaxFixes {
		return problem.NotMended.New("%s after %s; mend it yourself, or let its agent go on with `agentd pr follow %s`",
			about, english.Plural(r.Tries, "fix", "fixes"), r.SessionID)
	}
	return s.decide(ctx, r, func(r *record) {
		for _, change := range also {
			change(r)
		}
		if r.Fixing, r.Reason, r.Awaited = true, about, ""; prompt != "" {
			r.Tries++
			r.ask(about, fixPreamble(*r)+"\n\n"+prompt)
		}
	})
}

// resolve returns the prompt for a conflict with the base. After a squash of what the branch builds on, agentd knows
// more than the forge and needs no agent: it then merges the base, and returns "".
func (s *Service) resolve(ctx context.Context, c clone, r record, sub branch.Subject) (string, error) {
	commit, err := c.fetch(ctx, r.Route.BaseRemote, r.Base)
	if err != nil {
		return "", err
	}
	trial, err := merging.TryMerge(ctx, c.Repo, commit, r.Head)
	if err != nil {
		return "", git.Explain(err)
	} else if trial.Clean {
		return "", errStale
	}
	// An update merges the local base, which must not bring commits of the user's along.
	if base, err := sub.Checkout.Base(ctx); err == nil && base.Commit == commit {
		if _, err := s.Review.Update(ctx, sub.ID, wire.UpdateRequest{}); !problem.Is(err, problem.MergeConflict) {
			return "", err
		}
	}
	return branch.ConflictPrompt(wire.Clash{Branches: []string{r.Branch, r.Base}, Paths: trial.Conflicts}, commit, nil, wire.StrategyMerge), nil
}

// finishFix checks and pushes what the agent has done, once its turn is over.
func (s *Service) finishFix(ctx context.Context, r record) error {
	sub, err := s.idle(ctx, r)
	if err == nil {
		err = s.requireTurn(ctx, r, sub.Session)
	}
	if err != nil {
		return err
	}
	if err := branch.RequireSettled(ctx, sub.Checkout); problem.Is(err, problem.UnfinishedOperation) {
		return s.handBack(ctx, r, "its agent left git unfinished", refusalPrompt(err))
	} else if err != nil {
		return git.Explain(err)
	}
	head, clash, err := s.takeInOthers(ctx, r, sub)
	if clash != nil {
		return s.handBack(ctx, r, "someone else has pushed to it", othersPrompt(*clash, head))
	} else if err != nil {
		return err
	}
	work, dirty, err := snapshot(ctx, sub)
	switch {
	case err != nil:
		return err
	case !dirty && work.Head == head:
		return s.fixed(ctx, r, head)
	case dirty && !sub.Checkout.Managed:
		return problem.NotMended.New("the fix is uncommitted in a checkout of your own; push it with `agentd push %s --commit`", sub.ID)
	}
	if about, prompt, err := s.objection(ctx, sub, work, head); err != nil {
		return err
	} else if prompt != "" {
		return s.handBack(ctx, r, about, prompt)
	}
	return s.publish(ctx, r, work)
}

// requireTurn refuses unless the awaited message has had a turn that went well.
func (s *Service) requireTurn(ctx context.Context, r record, sess wire.Session) error {
	if r.Awaited == "" {
		return nil
	}
	message, err := s.Sessions.Message(ctx, sess.ID, r.Awaited)
	if err != nil {
		return err
	}
	end, err := s.Sessions.LastTurn(ctx, sess.ID, sess.EntryCount-1)
	advice := fmt.Sprintf("see `agentd log %s`, and push what is good with `agentd push %[1]s`", sess.ID)
	switch {
	case err != nil:
		return err
	case message.State == wire.MessageWithdrawn && strings.Contains(r.Awaited, commentsID):
		return problem.NotMended.New("the message with its comments was withdrawn; `agentd pr send %s` sends them again", sess.ID)
	case message.State == wire.MessageFailed && strings.Contains(r.Awaited, commentsID):
		return problem.NotMended.New("the message with its comments failed; withdraw it, and `agentd pr send %s` sends them again", sess.ID)
	case message.State == wire.MessageFailed || message.State == wire.MessageWithdrawn:
		return problem.NotMended.New("its agent never got the message, which is %s; `agentd pr follow %s` tries again", message.State, sess.ID)
	case end.Outcome == providers.Interrupted:
		return problem.NotMended.New("its agent's turn was interrupted; %s", advice)
	case end.Outcome != providers.Succeeded:
		return problem.NotMended.New("its agent's turn failed (%.300s); %s", end.Error.Content, advice)
	}
	return nil
}

// takeInOthers merges what others have pushed since the fix began. A history that either side rewrote is the user's to settle.
func (s *Service) takeInOthers(ctx context.Context, r record, sub branch.Subject) (head string, _ *wire.Clash, err error) {
	c, err := s.clone(ctx, r.ProjectID)
	if err != nil {
		return "", nil, err
	}
	if head, err = c.fetchHead(ctx, r.Route); err != nil {
		return "", nil, err
	}
	theirs, errTheirs := c.Contains(ctx, head, r.From)
	ours, errOurs := c.Contains(ctx, git.Heads+r.Branch, r.From)
	level, errLevel := c.Contains(ctx, git.Heads+r.Branch, head)
	switch err := errors.Join(errTheirs, errOurs, errLevel); {
	case err != nil:
		return "", nil, git.Explain(err)
	case !theirs:
		return "", nil, problem.NotMended.New("someone rewrote its branch on %s during the fix, which was not pushed; join the two yourself", c.nameOf(r.Route.HeadRemote))
	case !ours:
		return "", nil, problem.NotMended.New("its agent rewrote commits that were pushed; if that is right, run `agentd push %s --force`", sub.ID)
	case level:
		return head, nil, nil
	}
	err = git.Explain(s.Review.TakeInAt(ctx, sub.Checkout, r.Route.HeadRemote+"/"+r.Route.Head.Branch, head))
	if refusal, ok := errors.AsType[*problem.Error](err); ok {
		if clash, ok := refusal.Data.(wire.Clash); ok {
			return head, &clash, nil
		}
	} else if conflict, ok := errors.AsType[*merging.ConflictError](err); ok { // with what is uncommitted
		return head, &wire.Clash{Paths: conflict.Paths}, nil
	}
	return head, nil, err
}

// objection is what keeps a fix from being pushed, in words for the user and for the agent.
func (s *Service) objection(ctx context.Context, sub branch.Subject, work git.Snapshot, head string) (about, prompt string, err error) {
	if paths, err := merging.Markers(ctx, sub.Checkout.Git(), head, work.Commit); err != nil {
		return "", "", git.Explain(err)
	} else if len(paths) > 0 {
		return "its agent left conflict markers", branch.ConflictPrompt(wire.Clash{Paths: paths, Markers: true}, "", nil, ""), nil
	}
	settings, err := s.Settings(ctx, sub.ProjectID)
	if err != nil {
		return "", "", err
	}
	run, err := s.Review.Check(ctx, sub.ID, time.Duration(settings.CheckTimeoutMinutes*float64(time.Minute)))
	switch {
	case err != nil || run == nil || run.Status == wire.RunSucceeded:
		return "", "", err
	case run.Status == wire.RunStopped:
		return "", "", problem.NotMended.New("the check of the fix was stopped; push it with `agentd push %s` if it is good", sub.ID)
	}
	return "the project's check fails", review.FailurePrompt(*run), nil
}

// publish pushes a fix, if its files are still those that were checked.
func (s *Service) publish(ctx context.Context, r record, checked git.Snapshot) error {
	var tip string
	result, err := branch.Exclusively(ctx, s.Review.Subjects, r.SessionID, func(sub branch.Owned) (result wire.PushResult, err error) {
		now, errStored := s.stored(ctx, r.ID)
		work, errWork := sub.Checkout.Git().Snapshot(ctx)
		if err := errors.Join(errStored, errWork); err != nil {
			return result, err
		} else if !now.stillAs(r) {
			return result, errStale
		} else if work.Tree != checked.Tree || work.Head != checked.Head {
			return result, problem.GitRefused.New("the files of the fix change while it is checked; have the check leave them alone, or ignore what it writes")
		}
		if result, err = review.Push(ctx, sub, wire.PushRequest{Message: fixSubject(r)}); err == nil {
			tip, err = sub.Checkout.Git().Resolve(ctx, "HEAD")
		}
		return result, err
	})
	if problem.Is(err, problem.CommitFailed) {
		return s.handBack(ctx, r, "the fix could not be committed", refusalPrompt(err))
	} else if err != nil {
		return err
	}
	result.URL = r.URL
	s.notePush(ctx, r.SessionID, result)
	return s.fixed(ctx, r, tip)
}

func (s *Service) fixed(ctx context.Context, r record, head string) error {
	defer s.pollSoon(r.ID)
	return s.decide(ctx, r, func(r *record) {
		r.Fixing = false
		r.pushed(head)
	})
}
