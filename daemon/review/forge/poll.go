package forge

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"time"

	"agentd/daemon/review/forge/site"
	"agentd/daemon/system/git/merging"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/store"
	"agentd/xslices"
)

const (
	// The pause doubles with each poll that finds no news, up to so many times forge_poll.
	slowest, slowestWhileRunning = 20, 4
	// rereadEvery is how many quiet polls pass before the comments are read anyway, since not every edit moves the cursor.
	rereadEvery = 6
	maxFailures = 20
	// never is a time after which nothing has changed.
	never = 24 * time.Hour
)

func branchKey(projectID, branch string) string { return projectID + "/" + branch }

func (s *Service) quietPolls(id string) int {
	count, _ := s.quiet.Load(id)
	polls, _ := count.(int)
	return polls
}

// pause is how long a pull request rests after so many polls without news.
func pause(base time.Duration, quiet int, running bool) time.Duration {
	doubled := base << min(quiet, 10)
	if running {
		return min(doubled, base*slowestWhileRunning)
	}
	return min(doubled, base*slowest)
}

func (s *Service) pollSoon(id string) {
	s.quiet.Delete(id)
	s.polls.Add(id)
}

func (s *Service) poll(ctx context.Context, id string) error {
	if id == "" {
		live, err := s.records(ctx, "", store.Now().Add(never))
		for _, r := range live {
			s.polls.Add(r.ID)
			s.steps.Add(r.ID)
		}
		return err
	}
	defer s.asking.Enter(ctx)()
	quiet := s.quietPolls(id)
	s.quiet.Store(id, quiet+1) // news takes it back to none
	// The poll after any news reads the comments again, since a cursor counts in seconds.
	r, err := s.refresh(ctx, id, quiet%rereadEvery == 0)
	if r.open() {
		s.polls.AddAfter(id, pause(s.Config.ForgePoll.Duration, s.quietPolls(id), r.Running && r.Fault == ""))
	} else if !r.Due {
		s.quiet.Delete(id)
	}
	return err
}

// refresh brings a pull request up to date with its forge. If that fails, the pull request says why, and it is no error.
func (s *Service) refresh(ctx context.Context, id string, reread bool) (record, error) {
	r, err := s.stored(ctx, id)
	if err != nil || r.Number == 0 || r.Settled {
		return r, errors.Join(err, s.alert(ctx))
	}
	unlock, err := s.branches.Lock(ctx, branchKey(r.ProjectID, r.Branch))
	if err != nil {
		return r, err
	}
	defer unlock()
	defer s.steps.Add(id)
	if r, err = s.stored(ctx, id); err == nil && r.open() {
		was := r.news()
		if r, err = s.read(ctx, r, reread); err == nil && r.news() != was {
			s.quiet.Delete(id)
			s.polls.AddAfter(id, s.Config.ForgePoll.Duration)
		}
	}
	if err == nil {
		r, err = s.restack(ctx, r)
	}
	if err == nil && r.ended() && !r.Settled {
		r, err = s.settle(ctx, r)
	}
	if problem.Code(err) != "" && r.open() {
		r, err = s.fault(ctx, r, err)
	}
	if errors.Is(err, errStale) {
		r, err = record{}, nil
	}
	return r, errors.Join(err, s.alert(ctx))
}

// news is what makes polling quick again when it changes. A fault does not, or one that comes and goes would keep it so.
func (r record) news() string {
	r.Fault, r.UpdatedAt = "", time.Time{}
	return wire.EncodeString(r.PullRequest)
}

func (s *Service) fault(ctx context.Context, r record, cause error) (record, error) {
	return s.set(ctx, r, func(r *record) { r.Fault, r.LoggedOut = cause.Error(), problem.Is(cause, problem.ForgeLogin) })
}

// alert shows one alert for as long as any pull request lacks a log-in.
func (s *Service) alert(ctx context.Context) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	live, err := s.records(ctx, "", store.Now().Add(never))
	var message string
	if i := slices.IndexFunc(live, func(r record) bool { return r.LoggedOut }); i >= 0 {
		message = "Pull requests are not followed: " + live[i].Fault + ". They go on by themselves once that is done."
	}
	s.Workers.Alert("forge_login", message)
	return err
}

func (s *Service) read(ctx context.Context, r record, reread bool) (record, error) {
	forge, err := s.forgeOf(ctx, r)
	if err != nil {
		return r, err
	}
	pull, err := forge.Read(ctx, r.Number)
	if err != nil {
		return r, err
	} else if pull.State != wire.PullOpen || pull.Head == "" {
		return s.set(ctx, r, func(r *record) { r.take(pull) })
	}
	checks, err := forge.Checks(ctx, pull)
	if err != nil {
		return r, err
	}
	var review wire.ReviewState
	var comments []wire.PullComment
	if pull.Cursor != r.Cursor || reread {
		if review, comments, err = forge.Reviews(ctx, pull); err != nil {
			return r, err
		}
	}
	if pull.Mergeable == wire.MergeConflict && s.mergesCleanly(ctx, r, pull) {
		pull.Mergeable = wire.MergeUnknown
	}
	return s.edit(ctx, r, func(tx *store.Tx, r *record) error {
		r.take(pull)
		r.takeChecks(checks)
		if r.Mergeable = pull.Mergeable; r.Handed != "" && !r.Fixing && r.mended() {
			r.Handed, r.Reason = "", ""
		}
		if review == "" {
			return nil
		}
		r.Review, r.Cursor = review, pull.Cursor
		return r.takeComments(tx, comments)
	})
}

// mergesCleanly tests a forge's word that there is a conflict, which Gitea also gives while it looks.
func (s *Service) mergesCleanly(ctx context.Context, r record, pull site.Pull) bool {
	c, err := s.clone(ctx, r.ProjectID)
	if err != nil {
		return false
	}
	base, err := c.fetch(ctx, r.Route.BaseRemote, pull.Base)
	if err != nil || !c.has(ctx, r.Route.BaseRemote, pull.Head) {
		return false
	}
	trial, err := merging.TryMerge(ctx, c.Repo, base, pull.Head)
	return err == nil && trial.Clean
}

func (r *record) take(p site.Pull) {
	r.Settled = r.Settled && r.State == p.State
	r.URL, r.Number, r.Title, r.State, r.Draft, r.Base, r.Commit = p.URL, p.Number, p.Title, p.State, p.Draft, p.Base, p.Commit
	r.Fault, r.LoggedOut = "", false
	r.setHead(cmp.Or(p.Head, r.Head))
	if !p.MergedAt.IsZero() && p.MergedAt.Add(time.Second).Before(r.HeadAt) { // it was found only afterwards
		r.HeadAt = p.MergedAt.Add(time.Second)
	}
	if !r.open() {
		r.Fixing, r.Reason = false, ""
	}
}

func (r *record) setHead(head string) {
	if head == r.Head {
		return
	}
	r.Head, r.HeadAt, r.Mergeable, r.LogFaults = head, store.Now(), wire.MergeUnknown, 0
	if r.takeChecks(nil); !r.Fixing {
		r.Reason = ""
	}
}

func (r *record) takeChecks(checks []site.Check) {
	failed := xslices.Filter(checks, func(c site.Check) bool { return c.State == wire.ChecksFailed })
	r.Failures = xslices.Map(failed[:min(len(failed), maxFailures)], func(c site.Check) wire.ForgeCheck { return c.ForgeCheck })
	r.Running = slices.ContainsFunc(checks, func(c site.Check) bool { return c.State == wire.ChecksPending })
	r.Cancelled = len(failed) > 0 && !slices.ContainsFunc(failed, func(c site.Check) bool { return !c.Cancelled })
	switch {
	case len(failed) > 0:
		r.Checks = wire.ChecksFailed
	case r.Running:
		r.Checks = wire.ChecksPending
	case len(checks) > 0:
		r.Checks = wire.ChecksPassed
	default:
		r.Checks = wire.ChecksNone
	}
}

// takeComments replaces the stored comments. One that was edited after it was sent counts as new.
func (r *record) takeComments(tx *store.Tx, comments []wire.PullComment) error {
	slices.SortStableFunc(comments, func(a, b wire.PullComment) int { return a.CreatedAt.Compare(b.CreatedAt) })
	for i, c := range comments {
		comments[i].Digest = digest(c.ID, c.Body)
	}
	return r.putComments(tx, comments)
}

func (r *record) putComments(tx *store.Tx, comments []wire.PullComment) error {
	r.Comments, r.Unsent = len(comments), 0
	for i, c := range comments {
		if comments[i].Sent = slices.Contains(r.Sent, c.Digest); !comments[i].Sent {
			r.Unsent++
		}
	}
	return tx.PutPullComments(r.ID, wire.EncodeString(wire.ListOf(comments).Items))
}

func digest(parts ...string) string {
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(wire.EncodeString(parts))))
}

// notice adds a line for the conversation, which goes on from "Pull request #N".
func (r *record) notice(format string, args ...any) {
	r.Notices = append(slices.Clip(r.Notices), fmt.Sprintf("Pull request #%d %s. %s", r.Number, fmt.Sprintf(format, args...), r.URL))
}
