package wire

import (
	"context"
	"reflect"

	"agentd/patch"
)

// The collections of the overview, which is the document that GET /stream follows. The feed keeps alerts itself.
var (
	Alerts    = collect("alerts", func(a patch.Alert) string { return a.ID })
	Projects  = collect("projects", func(p Project) string { return p.ID })
	Sessions  = collect("sessions", func(s Session) string { return s.ID })
	Imports   = collect("imports", func(i ImportProgress) string { return i.ID })
	Conflicts = collect("conflicts", func(p BranchPair) string { return p.ID })
	Overlaps  = collect("overlaps", func(p BranchPair) string { return p.ID })
	Commands  = collect("commands", func(r CommandRun) string { return r.ID })
	Boards    = collect("boards", func(b Board) string { return b.ProjectID })
	Queues    = collect("queues", func(q Queue) string { return q.ProjectID })
	AllNeeds  = collect("needs", func(n Needs) string { return n.ProjectID })
	Landings  = collect("landings", func(l Landing) string { return l.ID })
	Pulls     = collect("pull_requests", func(p PullRequest) string { return p.ID })
	Tasks     = collect("tasks", func(t Task) string { return t.ID })
	Notes     = collect("notes", func(n Note) string { return n.ID })
	Workers   = collect("workers", func(w Worker) string { return w.ID })
	Claims    = collect("claims", func(c Claim) string { return c.ID })
	Handoffs  = collect("handoffs", func(h Handoff) string { return h.ID })
)

// Overview has the type of each collection's members, by its name, for the OpenAPI document.
var Overview = map[string]reflect.Type{}

// Collection is one part of the overview: an object whose members are published whole.
type Collection[T any] struct {
	Name string
	key  func(T) string
}

func collect[T any](name string, key func(T) string) *Collection[T] {
	Overview[name] = reflect.TypeFor[T]()
	return &Collection[T]{name, key}
}

// Provide says how to read the members for a snapshot. Call it before clients connect.
func (c *Collection[T]) Provide(feed *patch.Feed, list func(context.Context) ([]T, error)) {
	feed.Provide(c.Name, func(ctx context.Context) (map[string]any, error) {
		members, err := list(ctx)
		return patch.ByID(members, c.key), err
	})
}

// Put publishes a member. It is encoded later, so nothing that it points to may change afterwards.
func (c *Collection[T]) Put(feed *patch.Feed, member T) { feed.Put(c.Name, c.key(member), member) }

// Remove takes a member from the clients that have it.
func (c *Collection[T]) Remove(feed *patch.Feed, key string) { feed.Remove(c.Name, key) }
