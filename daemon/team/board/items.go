package board

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/store"
	"agentd/xslices"
)

// recentHistory is how long the feed's snapshot keeps a task or note that is closed.
const recentHistory = 7 * 24 * time.Hour

// item is a document on the board. Its JSON is a stored format: add fields, and never rename one.
type item interface {
	wire.Board | wire.Task | wire.Note | wire.Claim | storedWorker
}

// itemInfo says where an item is kept, and what clients are shown of it.
type itemInfo struct {
	kind       string // a stored name
	collection string // of the overview
	id         string
	projectID  string
	open       bool
	shown      any // nil takes it off the feed
}

func infoOf(item any) itemInfo {
	switch i := item.(type) {
	case wire.Board:
		return itemInfo{"board", wire.Boards.Name, i.ProjectID, i.ProjectID, true, i}
	case wire.Task:
		return itemInfo{"task", wire.Tasks.Name, i.ID, i.ProjectID, i.Status.Open() || i.Status == wire.TaskFailed, i}
	case wire.Note: // nobody resolves progress, so it counts as history from the start
		return itemInfo{"note", wire.Notes.Name, i.ID, i.ProjectID, i.Status == wire.NoteOpen && i.Kind != wire.NoteProgress, i}
	case wire.Claim:
		return itemInfo{"claim", wire.Claims.Name, i.ID, i.ProjectID, true, i}
	case storedWorker:
		if !i.Present {
			return itemInfo{"worker", wire.Workers.Name, i.ID, i.ProjectID, false, nil}
		}
		return itemInfo{"worker", wire.Workers.Name, i.ID, i.ProjectID, true, i.Worker}
	}
	panic(fmt.Sprintf("%T is no item of the board", item))
}

func kindOf[T item]() string { return infoOf(*new(T)).kind }

// provide puts a kind of item on the feed: the open ones, and those closed within history.
func provide[T item](s *Service, history time.Duration) {
	s.Feed.Provide(infoOf(*new(T)).collection, func(ctx context.Context) (map[string]any, error) {
		items, err := current[T](ctx, s, history)
		members := make(map[string]any, len(items))
		for _, item := range items {
			if at := infoOf(item); at.shown != nil {
				members[at.id] = at.shown
			}
		}
		return members, err
	})
}

func current[T item](ctx context.Context, s *Service, history time.Duration) ([]T, error) {
	return store.DecodeAll[T](store.Get(ctx, s.Store, func(tx *store.Tx) ([]string, error) {
		return tx.CurrentBoardItems(kindOf[T](), store.Now().Add(-history))
	}))
}

// load returns the zero item if there is none.
func load[T item](tx *store.Tx, id string) (T, error) {
	return store.Decode[T](tx.BoardItem(kindOf[T](), id))
}

// find returns an item that the actor may see, or the problem unknown_KIND.
func find[T item](tx *store.Tx, by wire.Actor, id string) (none T, _ error) {
	found, err := load[T](tx, id)
	if at := infoOf(found); err == nil && (at.id == "" || !by.Sees(at.projectID) || hidden(found, by)) {
		return none, problem.UnknownItem(at.kind).New("no %s has the id %q; list the project's %[1]ss to see their ids", at.kind, id)
	}
	return found, err
}

// listAll returns a project's items of one kind, oldest first.
func listAll[T item](tx *store.Tx, projectID string) ([]T, error) {
	return store.DecodeAll[T](tx.BoardItems(kindOf[T](), projectID, false))
}

// listOpen is listAll without history.
func listOpen[T item](tx *store.Tx, projectID string) ([]T, error) {
	return store.DecodeAll[T](tx.BoardItems(kindOf[T](), projectID, true))
}

// listWith returns a project's items that have a value in any field, so that a write need not decode all the others.
func listWith[T item](tx *store.Tx, projectID string, value any) ([]T, error) {
	return store.DecodeAll[T](tx.BoardItemsWith(kindOf[T](), projectID, wire.EncodeString(value)))
}

// read runs a query on a project that exists.
func read[T any](ctx context.Context, s *Service, projectID string, query func(*store.Tx) (T, error)) (result T, err error) {
	if _, err := s.Workspace.Project(ctx, projectID); err != nil {
		return result, err
	}
	return store.Get(ctx, s.Store, query)
}

// change is a transaction, and what is to be published once it is committed.
type change struct {
	*store.Tx
	service *Service
	after   []func()
}

// write commits what apply does, or nothing.
func write[T any](ctx context.Context, s *Service, apply func(*change) (T, error)) (result T, err error) {
	s.changing.Lock()
	defer s.changing.Unlock()
	c := &change{service: s}
	err = s.Store.WriteSync(ctx, func(tx *store.Tx) (err error) {
		c.Tx = tx
		result, err = apply(c)
		return err
	})
	if err != nil {
		var none T
		return none, err
	}
	for _, publish := range c.after {
		publish()
	}
	return result, nil
}

// writeIn is write on a project that exists.
func writeIn[T any](ctx context.Context, s *Service, projectID string, apply func(*change) (T, error)) (result T, err error) {
	if _, err := s.Workspace.Project(ctx, projectID); err != nil {
		return result, err
	}
	return write(ctx, s, apply)
}

// do is write without a result.
func (s *Service) do(ctx context.Context, apply func(*change) error) error {
	_, err := write(ctx, s, func(c *change) (struct{}, error) { return struct{}{}, apply(c) })
	return err
}

// removeByID is a change that only removes an item, in the user's name.
func removeByID[T item](ctx context.Context, s *Service, id string) error {
	return s.do(ctx, func(c *change) error {
		found, err := find[T](c.Tx, User(), id)
		if err != nil {
			return err
		}
		return c.remove(found)
	})
}

func (c *change) put(i any) error {
	at := infoOf(i)
	c.publish(i, at.shown)
	return c.PutBoardItem(store.BoardItem{Kind: at.kind, ID: at.id, ProjectID: at.projectID, Open: at.open, UpdatedAt: store.Now(), Doc: wire.EncodeString(i)})
}

func (c *change) remove(i any) error {
	at := infoOf(i)
	c.publish(i, nil)
	return c.DeleteBoardItem(at.kind, at.id)
}

func (c *change) publish(i any, shown any) {
	c.after = append(c.after, func() {
		at := infoOf(i)
		c.service.Feed.Put(at.collection, at.id, shown)
		switch i := i.(type) {
		case wire.Task:
			c.service.TaskChanged.Publish(i.ProjectID)
		case wire.Note:
			c.service.NoteChanged.Publish(i.ProjectID)
		}
	})
}

// newID returns an id such as t12: short enough to type, and cheap for a model to repeat.
func (c *change) newID(prefix string) (string, error) {
	number, err := c.NextBoardNumber(prefix)
	return prefix + strconv.Itoa(number), err
}

// Limits on text, in bytes. What is on the board goes into prompts and onto the feed.
const (
	MaxLine   = 500
	MaxText   = 64 << 10
	maxRecord = 1 << 20
)

func checkRequired(field, text string, limit int) error {
	if strings.TrimSpace(text) == "" {
		return problem.InvalidField(field).New("%s is empty; give it some text", field)
	}
	return problem.CheckLength(field, text, limit)
}

// checkVersion refuses a change that was made to another version than the current one.
func checkVersion(name string, current any, version int, expected *int) error {
	if expected == nil || *expected == version {
		return nil
	}
	return problem.StaleVersion.New("%s was changed meanwhile, and is at version %d, not %d; read it again, then repeat your change", name, version, *expected).
		With(map[string]any{"current": current})
}

func checkChoice[T ~string](field string, value T, choices ...T) error {
	if slices.Contains(choices, value) {
		return nil
	}
	names := xslices.Map(choices, func(choice T) string { return string(choice) })
	return problem.InvalidField(field).New("%q is no %s; use one of %s", value, field, strings.Join(names, ", "))
}
