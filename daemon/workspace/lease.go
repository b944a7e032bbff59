package workspace

import (
	"cmp"

	"agentd/daemon/wire"

	"context"
	"errors"
)

// A checkout's lease keeps agentd's changes to it apart from each other and from the work that goes on in it.
//
// Turns, set-ups and checks share it. They pass through [Service.Share] as they begin, and from then on are known by their own
// state, which for a turn outlives the daemon. Whatever changes the files or HEAD holds it alone, through [Service.Own].
// An editor or a shell takes no lease, so each change also compares what it is about to replace with what it saw.

// Tenant is work that goes on in checkouts and that this package does not run itself.
type Tenant struct {
	// Idle refuses while the tenant is at work in a checkout.
	Idle func(ctx context.Context, projectID, path string) error
	// Evict ends what the tenant has in a worktree that is being removed.
	Evict func(ctx context.Context, projectID, path string) error
}

// AddTenant is for the daemon's start. Either function may be nil.
func (s *Service) AddTenant(t Tenant) { s.tenants = append(s.tenants, t) }

// Lease is a checkout that its holder has alone.
type Lease struct {
	Checkout
	Release func()
}

// Shared is the checkout for use after the lease was released.
func (l Lease) Shared() Checkout {
	l.leased = false
	return l.Checkout
}

// Share returns once nobody has the checkout alone. If it has to wait, it calls waiting first.
func (s *Service) Share(ctx context.Context, path string, waiting func()) error {
	unlock, _ := s.leases.TryLock(path)
	if unlock == nil {
		waiting()
		var err error
		if unlock, err = s.leases.Lock(ctx, path); err != nil {
			return err
		}
	}
	defer unlock()
	return s.settle(ctx, path)
}

// enter holds off anyone who would own a checkout, while work that shares it is being started.
func (s *Service) enter(ctx context.Context, c Checkout) (leave func(), err error) {
	if c.leased {
		return func() {}, nil
	}
	return s.leases.Lock(ctx, c.Path)
}

// Own waits for a checkout's other owner, its set-up and its check. It refuses while a turn is under way there.
func (s *Service) Own(ctx context.Context, projectID, path string) (Lease, error) {
	release, err := s.own(ctx, projectID, path)
	if err != nil {
		return Lease{}, err
	}
	err = s.Runs.Await(ctx, wire.WorktreeID(path), wire.CommandSetup, wire.CommandCheck)
	var c Checkout
	if err == nil {
		c, err = s.CheckoutAt(ctx, projectID, path)
	}
	if err == nil {
		err = c.Fetch(ctx)
	}
	if err != nil {
		release()
		return Lease{}, err
	}
	c.leased = true
	return Lease{c, func() {
		c.refresh(context.WithoutCancel(ctx)) // a shell that is open there sees the change
		release()
	}}, nil
}

// own is Own for a checkout that may be gone, or whose commands are about to be ended.
func (s *Service) own(ctx context.Context, projectID, path string) (release func(), err error) {
	if release, err = s.leases.Lock(ctx, path); err != nil {
		return nil, err
	}
	if err = s.RequireIdle(ctx, projectID, path); err == nil {
		err = s.settle(ctx, path)
	}
	if err != nil {
		release()
		return nil, err
	}
	return release, nil
}

// RequireIdle refuses while a turn is under way in a checkout.
func (s *Service) RequireIdle(ctx context.Context, projectID, path string) (err error) {
	for _, t := range s.tenants {
		if t.Idle != nil {
			err = cmp.Or(err, t.Idle(ctx, projectID, path))
		}
	}
	return err
}

func (s *Service) evict(ctx context.Context, projectID, path string) (err error) {
	for _, t := range s.tenants {
		if t.Evict != nil {
			err = errors.Join(err, t.Evict(ctx, projectID, path))
		}
	}
	return err
}
