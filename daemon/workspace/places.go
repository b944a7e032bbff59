package workspace

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"agentd/daemon/place"
	"agentd/daemon/system/git"
	"agentd/daemon/system/process"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/store"
)

// briefFetch bounds the wait for a place, where the work can go on without it.
const briefFetch = 20 * time.Second

// Placed reports whether the checkout's processes run anywhere but on the host.
func (c Checkout) Placed() bool { return c.Place != "" && c.Place != wire.Host }

// Site returns the checkout in its place, or nil if it is on the host.
func (c Checkout) Site(ctx context.Context) (site *place.Site, err error) {
	if !c.Placed() {
		return site, nil
	}
	if _, err := c.service.Places.Kind(c.Place); err != nil {
		return nil, err
	}
	port, err := c.service.port(ctx, c)
	if err != nil {
		return nil, err
	}
	return c.service.Places.Site(place.Worktree{ID: c.ID, ProjectID: c.Project.ID, Place: c.Place, Folders: c.repo.Folders, Port: port})
}

// Runner returns what starts the checkout's processes, once its place has caught up with home.
// With waiting, it waits for a place that cannot be reached, and says why. The caller shares the lease, or holds it.
func (c Checkout) Runner(ctx context.Context, waiting func(reason string)) (place.Runner, error) {
	site, err := c.Site(ctx)
	if site == nil || err != nil {
		return place.Host, err
	}
	return site, site.Send(ctx, c.repo, waiting)
}

// gitFor returns the checkout's git, with its place to run hooks in.
func (c Checkout) gitFor(purpose place.Purpose) *git.Repo {
	if !c.Placed() {
		return c.repo
	}
	return c.repo.In(func(ctx context.Context, command []string, stdio process.Stdio) error {
		runner, err := c.Runner(ctx, nil)
		if err != nil {
			return err
		}
		err = runner.Run(ctx, place.Job{Spec: process.Spec{Command: command, Dir: c.Path, Env: c.Project.env}, Purpose: purpose}, stdio)
		return cmp.Or(c.Fetch(ctx), err)
	})
}

// exposureOf says how a place gets at its worktrees. A kind that can make one read-only has it mounted.
func (s *Service) exposureOf(name string) git.Exposure {
	if name == "" || name == wire.Host {
		return ""
	}
	if kind, err := s.Places.Kind(name); err == nil && !kind.Traits().ReadOnly {
		return git.Copied
	}
	return git.Shared
}

// Fetch brings home what was committed and staged in the checkout's place. The caller shares the lease, or holds it.
func (c Checkout) Fetch(ctx context.Context) error {
	site, err := c.Site(ctx)
	if site == nil || err != nil {
		return err
	}
	return site.Fetch(ctx, c.repo)
}

// Refresh is Fetch for someone who only looks. It does not wait for an owner, and a failure leaves what home knew.
func (c Checkout) Refresh(ctx context.Context) {
	if !c.Placed() {
		return
	}
	if unlock, _ := c.service.leases.TryLock(c.Path); unlock != nil {
		defer unlock()
		c.refresh(ctx)
	}
}

// lookPatience is how long a link may be silent before someone who only looks is shown what home knows.
const lookPatience = 2 * time.Second

// refresh wakes no place, and waits for none that is down.
func (c Checkout) refresh(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, briefFetch)
	defer cancel()
	if site, _ := c.Site(ctx); site != nil && site.Linked() && (!site.Remote() || site.Answers(ctx, lookPatience)) {
		if err := site.Fetch(ctx, c.repo); err != nil && ctx.Err() == nil {
			c.service.opts.Log.WarnContext(ctx, "cannot bring a place level", "worktree", c.Path, "error", err)
		}
	}
}

// RunnerAt is [Checkout.Runner] for work that takes no lease.
func (s *Service) RunnerAt(ctx context.Context, projectID, path string) (place.Runner, error) {
	if !s.Manages(path) {
		return place.Host, nil
	}
	c, err := s.CheckoutAt(ctx, projectID, path)
	if err != nil {
		return nil, err
	}
	if !c.Placed() {
		return place.Host, nil
	}
	leave, err := s.enter(ctx, c)
	if err != nil {
		return nil, err
	}
	defer leave()
	return c.Runner(ctx, nil)
}

// PlaceAt names the place of the checkout at a path, for showing.
func (s *Service) PlaceAt(ctx context.Context, path string) string {
	if !s.Manages(path) {
		return wire.Host
	}
	row, _ := s.worktreeRow(ctx, wire.WorktreeID(path)) // one that is gone has none
	return cmp.Or(row.Place, wire.Host)
}

// defaultPlace is where a project's new worktrees go. Only the user's own settings say so.
func (s *Service) defaultPlace(p Project) string {
	return cmp.Or(Settings(s.opts.Projects, p.Path).DefaultPlace, s.opts.DefaultPlace, wire.Host)
}

// PlaceOfBranch names the place in which a branch was written, or is "" for the host.
func (s *Service) PlaceOfBranch(ctx context.Context, projectID, branch string) (string, error) {
	name, err := store.Get(ctx, s.db, func(tx *store.Tx) (string, error) {
		return tx.BranchPlace(projectID, strings.TrimPrefix(branch, git.Heads))
	})
	if name == wire.Host {
		name = ""
	}
	return name, err
}

// BaseIsPlaced reports whether the checkout's base was written in a place, or may have been.
func (c Checkout) BaseIsPlaced(ctx context.Context) bool {
	name, err := c.service.PlaceOfBranch(ctx, c.Project.ID, c.row.Base)
	return name != "" || err != nil
}

// placeFor chooses the place of a worktree that is about to be made. A branch keeps the one that it had, and so does one that starts from it.
func (s *Service) placeFor(ctx context.Context, p Project, want Branching, exists bool) (name string, err error) {
	if name = want.Place; name == "" && (exists || want.From != "") {
		name, err = store.Get(ctx, s.db, func(tx *store.Tx) (string, error) { return tx.BranchPlace(p.ID, cmp.Or(want.From, want.Branch)) })
	}
	if err == nil && name == "" {
		name, err = s.PlaceOfBranch(ctx, p.ID, want.Base)
	}
	if err != nil {
		return "", err
	}
	name = cmp.Or(name, s.defaultPlace(p))
	return name, s.Places.Require(ctx, name)
}

// requirePlace refuses a checkout that is not in the place that was asked for. One of the user's own never is in any.
func (s *Service) requirePlace(c Checkout, wanted string) error {
	switch {
	case c.Managed && slices.Contains([]string{"", c.Place}, wanted):
		return nil
	case c.Managed:
		return problem.PlaceDiffers.New("the worktree of %s is in the place %s, not %s; use another branch, or first remove it with `agentd worktree rm`", c.Name(), c.Place, wanted)
	}
	if wanted = cmp.Or(wanted, s.defaultPlace(c.Project)); wanted == wire.Host {
		return nil
	}
	return problem.PlaceDiffers.New("%s is your own checkout, and only a worktree of agentd's can be in the place %s; "+
		"name a new branch with -b, or work here unconfined with --place host", c.Path, wanted)
}

// CheckoutIn is [Service.Checkout] for work that is to run in a place. None means the worktree's, or for a new one the default.
func (s *Service) CheckoutIn(ctx context.Context, projectID, branch, base, place string) (Checkout, error) {
	if place != "" && place != wire.Host {
		if _, err := s.Places.Kind(place); err != nil {
			return Checkout{}, err
		}
	}
	c, err := s.checkout(ctx, projectID, Branching{Branch: branch, Base: base, Place: place})
	if err == nil {
		err = s.requirePlace(c, place)
	}
	return c, err
}
