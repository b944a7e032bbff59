package forge

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"agentd/daemon/review"
	"agentd/daemon/review/branch"
	"agentd/daemon/review/forge/site"
	"agentd/daemon/system/git"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/wire/quote"
)

// The most that every forge takes, in characters, less room for a prefix and the issues that it closes.
const maxTitle, maxBody = 240, 60_000

// Push pushes a session's branch, and gives it a pull request if asked. Once the branch is pushed, a failure is only a warning.
func (s *Service) Push(ctx context.Context, id string, req wire.PushRequest) (wire.PushResult, error) {
	var sess wire.Session
	result, err := branch.Exclusively(ctx, s.Review.Subjects, id, func(sub branch.Owned) (wire.PushResult, error) {
		sess = sub.Session
		return review.Push(ctx, sub, req)
	})
	if err != nil {
		return result, err
	}
	sess.Branch = result.Branch
	if err := s.afterPush(ctx, sess, req, &result); err != nil && (req.PullRequest || req.Follow) {
		result.Warnings = append(result.Warnings, "no pull request was opened: "+err.Error())
	}
	s.notePush(ctx, id, result)
	return result, nil
}

func (s *Service) notePush(ctx context.Context, sessionID string, result wire.PushResult) {
	s.Review.Subjects.Note(ctx, sessionID, review.CodePushed, strings.TrimSpace(fmt.Sprintf("Pushed %s to %s. %s", result.Branch, result.Remote, result.URL)))
}

func (s *Service) afterPush(ctx context.Context, sess wire.Session, req wire.PushRequest, result *wire.PushResult) error {
	p, err := s.plan(ctx, sess)
	if err != nil {
		return err
	}
	result.URL = p.route.Repo.ComparePage(p.base, p.route.Head)
	r, err := s.latest(ctx, sess.ProjectID, sess.Branch)
	switch {
	case err != nil:
	case req.PullRequest || req.Follow:
		r, err = s.propose(ctx, p, req)
	case r.open():
		r, err = s.set(ctx, r, func(r *record) { r.pushed(p.tip) })
		s.pollSoon(r.ID)
	default:
		s.searches.Add(sess.ID)
	}
	if err == nil && r.open() {
		result.URL, result.Opened, result.PullRequest = r.URL, true, &r.PullRequest
	}
	return err
}

// pushed drops what was known of the last head, and with it any reason to leave that to the user.
func (r *record) pushed(head string) {
	if r.setHead(head); !r.Fixing {
		r.Reason = ""
	}
}

// plan is the pull request that a branch would get.
type plan struct {
	clone
	session wire.Session
	route   route
	tip     string
	base    string
	parent  record      // the pull request whose branch is the base, if any
	tasks   []wire.Task // those that were done on the branch and have not landed, the latest first
}

func (s *Service) plan(ctx context.Context, sess wire.Session) (p plan, err error) {
	p.session = sess
	if p.clone, err = s.clone(ctx, sess.ProjectID); err != nil {
		return p, err
	}
	if p.route, err = p.routeOf(ctx, sess.Branch); err != nil {
		return p, err
	}
	if p.route.Repo.Has(p.route.Head) && p.route.Head.Branch == p.route.Into {
		return p, problem.NothingToReview.New("%s is the base itself; work on another branch", sess.Branch)
	}
	if p.tip, err = p.Resolve(ctx, git.Heads+sess.Branch); err != nil {
		return p, git.Explain(err)
	}
	all, err := s.Board.Tasks(ctx, sess.ProjectID)
	if err != nil {
		return p, err
	}
	p.tasks = tasksOn(all, sess.Branch)
	p.parent, err = s.parent(ctx, all, sess.ProjectID, sess.Branch, p.route)
	p.base = cmp.Or(p.parent.Route.Head.Branch, p.route.Into)
	return p, err
}

// propose makes sure that a branch which was pushed has an open pull request. It looks first, so it can be done twice.
func (s *Service) propose(ctx context.Context, p plan, req wire.PushRequest) (record, error) {
	unlock, err := s.branches.Lock(ctx, branchKey(p.session.ProjectID, p.session.Branch))
	if err != nil {
		return record{}, err
	}
	defer unlock()
	forge, err := s.sites.Forge(p.route.Repo, p.project.Env())
	if err != nil {
		return record{}, err
	}
	pull, err := forge.Find(ctx, p.route.Head)
	if err == nil && pull.State == wire.PullMerged {
		err = s.takeMissedMerge(ctx, p, pull)
	}
	if err == nil && pull.State != wire.PullOpen {
		var proposal site.Proposal
		if proposal, err = p.proposal(ctx, req); err == nil {
			pull, err = forge.Open(ctx, proposal)
		}
	}
	if err != nil {
		return record{}, err
	}
	return s.adopt(ctx, p, pull, func(r *record) {
		r.SessionID, r.Due = p.session.ID, false
		r.pushed(p.tip)
		if req.Follow {
			r.follow(true)
		}
	})
}

// takeMissedMerge adopts a pull request that was reopened and merged while it was taken for closed. It refuses if that leaves nothing to propose.
func (s *Service) takeMissedMerge(ctx context.Context, p plan, pull site.Pull) error {
	known, err := s.latest(ctx, p.session.ProjectID, p.session.Branch)
	if err != nil || known.URL != pull.URL || known.State != wire.PullClosed {
		return err
	}
	if _, err := s.adopt(ctx, p, pull, func(*record) {}); err != nil || p.tip != pull.Head && p.tip != known.Head {
		return err
	}
	return problem.NothingToReview.New("#%d was reopened, and has been merged with this work", pull.Number)
}

// adopt stores what a forge has as a branch's pull request. Its caller holds the branch.
func (s *Service) adopt(ctx context.Context, p plan, pull site.Pull, change func(*record)) (record, error) {
	r, err := s.latest(ctx, p.session.ProjectID, p.session.Branch)
	if err != nil {
		return r, err
	}
	if r.ID == "" || r.Number > 0 && r.URL != pull.URL {
		earlier := r
		r = newRecord(p.session)
		if r.Follow = earlier.Follow && earlier.Due; earlier.Due { // the queue's request is met by this one
			if _, err := s.set(ctx, earlier, func(r *record) { r.Due = false }); err != nil {
				return r, err
			}
		}
	}
	r, err = s.set(ctx, r, func(r *record) {
		r.Route = p.route
		if len(p.tasks) > 0 {
			r.TaskID = p.tasks[0].ID
		}
		if pull.Base == p.base {
			r.StackedOn = p.parent.Branch
		}
		r.take(pull)
		change(r)
	})
	s.pollSoon(r.ID)
	return r, err
}

// proposal leaves the text of an imported task out: it is a stranger's, and would be posted in the user's name.
func (p plan) proposal(ctx context.Context, req wire.PushRequest) (site.Proposal, error) {
	start, err := p.start(ctx)
	if err != nil {
		return site.Proposal{}, err
	}
	subjects, err := p.Subjects(ctx, start, p.tip)
	if err != nil {
		return site.Proposal{}, git.Explain(err)
	}
	var title string
	var parts, closes []string
	for _, t := range p.tasks {
		if title = cmp.Or(title, t.Title); t.Issue == nil {
			parts = append(parts, t.Description)
		} else if strings.EqualFold(t.Issue.Repository, p.route.Repo.Path) {
			closes = append(closes, fmt.Sprintf("Closes #%d", t.Issue.Number))
		} else {
			closes = append(closes, fmt.Sprintf("Closes %s#%d", t.Issue.Repository, t.Issue.Number))
		}
	}
	if len(subjects) > 0 {
		parts = append(parts, "- "+strings.Join(subjects, "\n- "))
	}
	body := cmp.Or(req.Body, strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n\n"))
	return site.Proposal{
		Head: p.route.Head, Base: p.base, Draft: req.Draft,
		Title: quote.Excerpt(cmp.Or(quote.Line(req.Title), title, quote.Line(p.session.Title), "Work on "+p.session.Branch), maxTitle),
		Body:  strings.TrimSpace(quote.Excerpt(body, maxBody) + "\n\n" + strings.Join(closes, "\n")),
	}, nil
}

// start is the commit that the pull request's own work comes after.
func (p plan) start(ctx context.Context) (string, error) {
	if parent, _ := p.Resolve(ctx, p.parent.Head); parent != "" {
		return parent, nil
	}
	base, err := p.service.Workspace.TargetOf(ctx, p.project.ID, p.session.Branch, "")
	return base.Commit, err
}
