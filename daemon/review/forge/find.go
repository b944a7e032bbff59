package forge

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"agentd/daemon/system/git"
	"agentd/daemon/system/git/remote"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/store"
)

// listed is how long a pull request that has ended is listed.
const listed = 30 * 24 * time.Hour

// Get returns a session's pull request, and looks for one that was opened by hand. With refresh it reads the forge now.
func (s *Service) Get(ctx context.Context, sessionID string, refresh bool) (wire.PullRequest, error) {
	r, err := s.ofSession(ctx, sessionID, refresh)
	return r.PullRequest, err
}

func (s *Service) ofSession(ctx context.Context, sessionID string, refresh bool) (record, error) {
	sess, err := s.Sessions.Get(ctx, sessionID)
	if err != nil {
		return record{}, err
	}
	why := whenShown
	if refresh {
		why = whenAsked
	}
	failure := errors.Join(s.search(ctx, sess.ProjectID, []wire.Session{sess}, why)...)
	r, err := s.latest(ctx, sess.ProjectID, sess.Branch)
	switch {
	case err != nil:
		return r, err
	case r.Number == 0 && failure != nil:
		return r, problem.NoPullRequest.New("no pull request of session %s is known, and looking for one failed: %v", sess.ID, failure)
	case r.Number == 0:
		return r, problem.NoPullRequest.New("session %s has no pull request; open one with `agentd push %[1]s --pr`", sess.ID)
	case refresh:
		return s.refresh(ctx, r.ID, true)
	}
	return r, nil
}

// List returns a project's pull requests that are open or have ended lately. With refresh it reads the forge now, and looks for those opened by hand.
func (s *Service) List(ctx context.Context, projectID string, refresh bool) (wire.PullRequests, error) {
	list := wire.PullRequests{Warnings: []string{}}
	if _, err := s.Workspace.Project(ctx, projectID); err != nil {
		return list, err
	}
	if refresh {
		sessions, err := s.Sessions.List(ctx, store.SessionFilter{ProjectID: projectID, Archived: new(false), Mirrored: new(false), ByActivity: true})
		if err != nil {
			return list, err
		}
		for _, failure := range s.search(ctx, projectID, sessions, whenAsked) {
			list.Warnings = append(list.Warnings, failure.Error())
		}
	}
	records, err := s.records(ctx, projectID, store.Now().Add(-listed))
	for i, r := range records {
		if refresh && err == nil && r.open() {
			records[i], err = s.refresh(ctx, r.ID, true)
		}
		if fault := records[i].Fault; fault != "" && !slices.Contains(list.Warnings, fault) {
			list.Warnings = append(list.Warnings, fault)
		}
	}
	list.Items = shown(records)
	return list, err
}

// Update turns following on or off. It is this session's agent that makes the fixes from then on.
func (s *Service) Update(ctx context.Context, sessionID string, change wire.PullChange) (wire.PullRequest, error) {
	r, err := s.ofSession(ctx, sessionID, change.Follow)
	if err != nil {
		return r.PullRequest, err
	} else if change.Follow && !r.open() {
		return r.PullRequest, problem.NothingToFix.New("pull request #%d is %s; open another with `agentd push %s --pr --follow`", r.Number, r.State, sessionID)
	}
	r, err = s.set(ctx, r, func(r *record) {
		r.Fixing, r.SessionID = r.Fixing && r.SessionID == sessionID, sessionID
		r.follow(change.Follow)
	})
	s.steps.Add(r.ID)
	return r.PullRequest, err
}

// Forget drops what agentd knows of a pull request, such as one whose repository is gone. The forge is not told.
func (s *Service) Forget(ctx context.Context, id string) error {
	r, err := s.stored(ctx, id)
	if err != nil {
		return err
	} else if r.ID == "" {
		return problem.NoPullRequest.New("no pull request has the id %.100q; `agentd pr ls` lists them", id)
	}
	return errors.Join(s.remove(ctx, r), s.alert(ctx))
}

// occasion is why a pull request is looked for, which decides whether it is worth a request.
type occasion int

const (
	whenPushed occasion = iota // once for each commit that was pushed
	whenShown                  // also after forge_poll has passed
	whenAsked                  // always, and on any host
)

type search struct {
	commit string
	at     time.Time
}

func (s *Service) searchAfterTurn(ctx context.Context, sessionID string) error {
	if sess, err := s.Sessions.Get(ctx, sessionID); err == nil {
		s.search(ctx, sess.ProjectID, []wire.Session{sess}, whenPushed) // nobody asked, so nobody is told of a failure
	}
	return nil
}

// search looks for the pull requests of sessions whose branch has been pushed and has none open. It returns each different failure.
func (s *Service) search(ctx context.Context, projectID string, sessions []wire.Session, why occasion) (failures []error) {
	var lacking []wire.Session
	for _, sess := range sessions {
		if sess.Branch == "" || sess.Ephemeral || sess.ReviewOf != "" || slices.ContainsFunc(lacking, func(other wire.Session) bool { return other.Branch == sess.Branch }) {
			continue
		}
		if r, err := s.latest(ctx, projectID, sess.Branch); err == nil && !r.open() && !r.Due {
			lacking = append(lacking, sess)
		}
	}
	if len(lacking) == 0 {
		return nil
	}
	c, err := s.clone(ctx, projectID)
	if err != nil || len(c.routes.Remotes()) == 0 {
		return nil // whatever needs the repository says what is wrong with it
	}
	tracked, _ := c.Refs(ctx, git.Remotes)
	for _, sess := range lacking {
		upstream, _ := c.routes.Upstream(sess.Branch)
		if upstream.Branch == "" && !slices.ContainsFunc(tracked, func(ref git.Ref) bool { return strings.HasSuffix(ref.Name, "/"+sess.Branch) }) {
			continue
		}
		err := s.find(ctx, sess, why)
		if err != nil && !slices.ContainsFunc(failures, func(known error) bool { return known.Error() == err.Error() }) {
			failures = append(failures, err)
		}
	}
	return failures
}

func (s *Service) find(ctx context.Context, sess wire.Session, why occasion) error {
	p, err := s.plan(ctx, sess)
	if err != nil {
		return nil //nolint:nilerr // a branch that could have no pull request has none
	}
	key := branchKey(sess.ProjectID, sess.Branch)
	unlock, err := s.branches.Lock(ctx, key)
	if err != nil {
		return err
	}
	defer unlock()
	pushed, _ := p.Resolve(ctx, p.routes.Ref(remote.Branch{Remote: p.route.HeadRemote, Branch: p.route.Head.Branch}))
	known, err := s.latest(ctx, sess.ProjectID, sess.Branch)
	if err != nil || pushed == "" || known.open() || known.State == wire.PullMerged && known.Head == pushed {
		return err
	}
	stored, _ := s.searched.Load(key)
	last, _ := stored.(search)
	if lately := last.commit == pushed && (why == whenPushed || time.Since(last.at) < s.Config.ForgePoll.Duration); why != whenAsked && (lately || !s.sites.Familiar(p.route.Repo)) {
		return nil
	}
	s.searched.Store(key, search{pushed, time.Now()})
	forge, err := s.sites.Forge(p.route.Repo, p.project.Env())
	if err != nil {
		return err
	}
	pull, err := forge.Find(ctx, p.route.Head)
	news := pull.State != known.State
	if pull.URL != known.URL { // one that has ended may be that of an earlier branch of the same name
		news = pull.State == wire.PullOpen || pull.Head == pushed
	}
	if err != nil || !news {
		return err
	}
	_, err = s.adopt(ctx, p, pull, func(*record) {})
	return err
}
