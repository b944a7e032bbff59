package queue

import "sync"

// news is what has happened since the loop last looked.
type news struct {
	wake chan struct{}

	mu       sync.Mutex
	anything bool
	sessions map[string]bool
}

func (n *news) ofAnything() { n.add(func() { n.anything = true }) }

func (n *news) ofSession(id string) {
	n.add(func() {
		if n.sessions == nil {
			n.sessions = map[string]bool{}
		}
		n.sessions[id] = true
	})
}

func (n *news) add(record func()) {
	n.mu.Lock()
	defer n.mu.Unlock()
	record()
	select {
	case n.wake <- struct{}{}:
	default:
	}
}

func (n *news) take() (anything bool, sessions map[string]bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	anything, sessions = n.anything, n.sessions
	n.anything, n.sessions = false, nil
	return anything, sessions
}
