package worker

import (
	"context"
	"sync"
)

// Locks is a mutex for each key, which takes memory only while it is held. The zero value is ready.
type Locks struct {
	mu   sync.Mutex
	held map[string]chan struct{}
}

// Lock waits until the key is free, or ctx ends.
func (l *Locks) Lock(ctx context.Context, key string) (unlock func(), err error) {
	for {
		unlock, freed := l.TryLock(key)
		if unlock != nil {
			return unlock, nil
		}
		select {
		case <-freed:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// TryLock takes the key if it is free. Otherwise unlock is nil, and freed is closed once it was.
func (l *Locks) TryLock(key string) (unlock func(), freed <-chan struct{}) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if freed, taken := l.held[key]; taken {
		return nil, freed
	}
	if l.held == nil {
		l.held = map[string]chan struct{}{}
	}
	l.held[key] = make(chan struct{})
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		close(l.held[key])
		delete(l.held, key)
	}, nil
}
