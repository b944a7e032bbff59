package patch

import (
	"context"
	"errors"
	"slices"
	"sync"
)

// queueLimit is how many bytes may wait for one subscriber. Frames are shared, not copied.
const queueLimit = 1 << 20

// ErrBehind tells a subscriber that frames were dropped. Later ones are queued again,
// so it can read the missing changes from the store and go on.
var ErrBehind = errors.New("the subscriber fell behind")

// Frame is one message to clients.
type Frame struct {
	Rev  int64 // the revision that a client has after it; zero for a hint that changes nothing stored
	Data []byte
}

// Hub passes frames to the subscribers of a topic, in order. The zero value is ready.
type Hub struct {
	mu     sync.RWMutex
	topics map[string][]*Subscriber
}

// Subscriber is one client's queue.
type Subscriber struct {
	hub   *Hub
	topic string
	wake  chan struct{}

	mu     sync.Mutex
	queue  []Frame
	size   int
	behind bool
}

// Subscribe starts queueing. Read the snapshot afterwards, and skip the frames that it covers.
func (h *Hub) Subscribe(topic string) *Subscriber {
	s := &Subscriber{hub: h, topic: topic, wake: make(chan struct{}, 1)}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.topics == nil {
		h.topics = map[string][]*Subscriber{}
	}
	h.topics[topic] = append(h.topics[topic], s)
	return s
}

// Watched reports whether a topic has a subscriber, so that frames for nobody need not be built.
func (h *Hub) Watched(topic string) bool {
	h.mu.RLock()
	defer h.mu.RUnlock()
	return len(h.topics[topic]) > 0
}

// Publish queues a frame, which must not be changed afterwards.
func (h *Hub) Publish(topic string, frame Frame) {
	h.each(topic, func(s *Subscriber) {
		switch {
		case s.behind && frame.Rev != 0:
		case s.size > queueLimit:
			s.drop()
		default:
			s.queue, s.size = append(s.queue, frame), s.size+len(frame.Data)
		}
	})
}

// Invalidate sends every subscriber back to the store, for a change that is too big for a frame.
func (h *Hub) Invalidate(topic string) { h.each(topic, (*Subscriber).drop) }

func (h *Hub) each(topic string, change func(*Subscriber)) {
	h.mu.RLock()
	defer h.mu.RUnlock()
	for _, s := range h.topics[topic] {
		s.mu.Lock()
		change(s)
		s.mu.Unlock()
		notify(s.wake)
	}
}

func (s *Subscriber) drop() { s.queue, s.size, s.behind = nil, 0, true }

// Next waits for frames. It returns ErrBehind once for each gap.
func (s *Subscriber) Next(ctx context.Context) ([]Frame, error) {
	for {
		if frames, err := s.take(); len(frames) > 0 || err != nil {
			return frames, err
		}
		select {
		case <-s.wake:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (s *Subscriber) take() ([]Frame, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.behind {
		s.behind = false
		return nil, ErrBehind
	}
	frames := s.queue
	s.queue, s.size = nil, 0
	return frames, nil
}

// Close ends the subscription.
func (s *Subscriber) Close() {
	h := s.hub
	h.mu.Lock()
	defer h.mu.Unlock()
	h.topics[s.topic] = slices.DeleteFunc(h.topics[s.topic], func(other *Subscriber) bool { return other == s })
	if len(h.topics[s.topic]) == 0 {
		delete(h.topics, s.topic)
	}
}

func notify(wake chan<- struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}
