package store

import (
	"context"
	"errors"
	"slices"
)

// maxGroup bounds how long the first job of a group waits for the others.
const maxGroup = 64

type job struct {
	fn   func(*Tx) error
	sync bool
	err  error
	done chan struct{}
}

// Write runs fn and commits, or keeps nothing if fn fails. The commit survives the death
// of the daemon, but not always a power cut. Fn holds up every other writer: it must not wait.
func (s *Store) Write(ctx context.Context, fn func(*Tx) error) error {
	return s.submit(ctx, &job{fn: fn})
}

// WriteSync is Write with the commit on disk. Use it for whatever a user is told was stored.
func (s *Store) WriteSync(ctx context.Context, fn func(*Tx) error) error {
	return s.submit(ctx, &job{fn: fn, sync: true})
}

func (s *Store) submit(ctx context.Context, j *job) error {
	j.done = make(chan struct{})
	select {
	case s.jobs <- j:
	case <-s.closed:
		return ErrClosed
	case <-ctx.Done():
		return ctx.Err()
	}
	<-j.done // not ctx: the caller has to learn whether it was committed
	return s.explain(j.err)
}

func (s *Store) writeLoop(tx *Tx) {
	defer tx.close()
	log := wal{store: s, writer: tx}
	defer log.wait()
	for {
		select {
		case <-log.copied:
			log.finishCopy()
		case emptied := <-s.emptying:
			emptied <- log.empty()
		case first := <-s.jobs:
			group := s.gather(first)
			err := commit(tx, group)
			for _, j := range group {
				if j.err == nil {
					j.err = err
				}
				close(j.done)
			}
			log.copyIfLong()
		case <-s.closed:
			return
		}
	}
}

// gather takes the jobs that queued up during the last commit. It never waits for more.
func (s *Store) gather(first *job) []*job {
	group := []*job{first}
	for len(group) < maxGroup {
		select {
		case j := <-s.jobs:
			group = append(group, j)
		default:
			return group
		}
	}
	return group
}

func commit(tx *Tx, group []*job) error {
	if slices.ContainsFunc(group, func(j *job) bool { return j.sync }) {
		if err := tx.pragma("synchronous = full"); err != nil {
			return err
		}
		defer func() { _ = tx.pragma("synchronous = normal") }() // failing only costs speed
	}
	if err := tx.exec("BEGIN IMMEDIATE"); err != nil {
		return err
	}
	err := runAll(tx, group)
	if err == nil {
		err = tx.exec("COMMIT")
	}
	if err != nil {
		tx.rollback()
	}
	return err
}

// runAll keeps one job's failure from the others, unless the storage itself has failed.
func runAll(tx *Tx, group []*job) error {
	if len(group) == 1 {
		return group[0].fn(tx)
	}
	for _, j := range group {
		if err := tx.exec("SAVEPOINT job"); err != nil {
			return err
		}
		if j.err = j.fn(tx); j.err != nil {
			if err := tx.exec("ROLLBACK TO job"); err != nil {
				return errors.Join(j.err, err)
			}
		}
		if err := tx.exec("RELEASE job"); err != nil {
			return err
		}
	}
	return nil
}
