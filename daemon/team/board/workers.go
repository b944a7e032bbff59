package board

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"time"

	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/store"
	"agentd/xslices"
)

// storedWorker is a Worker as it is stored.
type storedWorker struct {
	wire.Worker
	Present  bool      `json:"present"`
	Ended    bool      `json:"ended,omitempty"`    // an outside worker ended its work session, and its id is spent
	TokenID  string    `json:"token_id,omitempty"` // outside: the token that got it
	KeyHash  string    `json:"key_hash,omitempty"` // agentd's own: of its process's token
	LookedAt time.Time `json:"looked_at,omitzero"` // its last full briefing
}

// Arrival is what a worker says of itself. An empty field keeps what was said before.
type Arrival struct {
	ProjectID, Role, Model, Client string
	WorkerID                       string // an outside worker that comes back
}

// Join makes the caller a worker of a project. An outside caller becomes a new one, unless it names one that it got before.
func (s *Service) Join(ctx context.Context, caller Caller, a Arrival) (wire.Worker, error) {
	if err := cmp.Or(problem.CheckLength("role", a.Role, MaxLine), problem.CheckLength("model", a.Model, MaxLine), problem.CheckLength("client", a.Client, MaxLine)); err != nil {
		return wire.Worker{}, err
	}
	return writeIn(ctx, s, a.ProjectID, func(c *change) (wire.Worker, error) {
		w, err := c.joiningWorker(caller, a)
		if err != nil {
			return w.Worker, err
		}
		w.Role, w.Model, w.Agent = cmp.Or(a.Role, w.Role), cmp.Or(a.Model, w.Model), cmp.Or(w.Agent, a.Client)
		return c.markPresent(w)
	})
}

func (c *change) joiningWorker(caller Caller, a Arrival) (storedWorker, error) {
	if caller.SessionID != "" || a.WorkerID != "" {
		w, err := workerOf(c.Tx, caller, a.WorkerID)
		if err == nil && w.ProjectID != a.ProjectID {
			err = problem.InvalidWorker.New("the worker %s is in another project; leave worker_id out to get a new one", w.ID)
		}
		return w, err
	}
	w := storedWorker{Worker: wire.Worker{ID: "w" + strings.ToLower(rand.Text()[:9]), ProjectID: a.ProjectID}, TokenID: caller.TokenID}
	earlier, err := listAll[storedWorker](c.Tx, a.ProjectID)
	for _, other := range earlier { // an agent that comes back without its id still wants only what is new
		if !other.Present && other.SessionID == "" && other.TokenID == w.TokenID && other.LookedAt.After(w.LookedAt) {
			w.LookedAt = other.LookedAt
		}
	}
	return w, err
}

// Enlist makes an agent that is about to start a worker, known from now on by the hash
// of its process's token. It returns what the agent is to be told of the project.
func (s *Service) Enlist(ctx context.Context, sess wire.Session, keyHash string) (instructions []string, err error) {
	settings, err := write(ctx, s, func(c *change) (wire.Board, error) {
		w, err := load[storedWorker](c.Tx, sess.ID)
		if err != nil {
			return wire.Board{}, err
		}
		w.ID, w.SessionID, w.ProjectID, w.Agent, w.Branch, w.KeyHash = sess.ID, sess.ID, sess.ProjectID, sess.Agent, sess.Branch, keyHash
		if _, err := c.markPresent(w); err != nil {
			return wire.Board{}, err
		}
		return settingsOf(c.Tx, sess.ProjectID)
	})
	if settings.Goal != "" {
		instructions = append(instructions, "The goal of this project:\n"+settings.Goal)
	}
	if settings.Instructions != "" {
		instructions = append(instructions, "The user's standing instructions for this project:\n"+settings.Instructions)
	}
	return instructions, err
}

// workerOf returns the worker that a caller acts as. A worker's id is good only with the token that got it.
func workerOf(tx *store.Tx, caller Caller, id string) (storedWorker, error) {
	if caller.SessionID != "" && id != "" && id != caller.SessionID {
		return storedWorker{}, problem.ForeignWorker.New("%q is not your worker_id; leave it out, since agentd knows who you are", id)
	}
	id = cmp.Or(caller.SessionID, id)
	if id == "" {
		return storedWorker{}, errNoWorker()
	}
	w, err := find[storedWorker](tx, wire.Actor{ProjectID: caller.ProjectID}, id)
	if problem.Code(err) != "" || err == nil && (w.SessionID != caller.SessionID || w.TokenID != caller.TokenID || w.Ended) {
		return storedWorker{}, problem.UnknownWorker.New("this token has no worker %q, or it has ended; call start_work_session without worker_id to get one", id)
	}
	return w, err
}

func errNoWorker() error {
	return problem.WorkerRequired.New("this needs a worker_id; call start_work_session, and pass the one that it returns")
}

// presentWorker guards what is released when a worker leaves: one that has just left must not take more.
func presentWorker(tx *store.Tx, by wire.Actor) (storedWorker, error) {
	if by.WorkerID == "" {
		return storedWorker{}, errNoWorker()
	}
	w, err := find[storedWorker](tx, by, by.WorkerID)
	if err == nil && !w.Present {
		err = problem.WorkerGone.New("%s has left the project; call start_work_session again", w.Persona)
	}
	return w, err
}

// Heartbeat returns the worker that a caller acts as, and keeps it present. One that had fallen silent comes back.
func (s *Service) Heartbeat(ctx context.Context, caller Caller, workerID string, activity *string) (wire.Worker, error) {
	return write(ctx, s, func(c *change) (wire.Worker, error) {
		w, err := workerOf(c.Tx, caller, workerID)
		wire.Set(&w.Activity, activity)
		if err = cmp.Or(err, problem.CheckLength("activity", w.Activity, MaxLine)); err != nil {
			return w.Worker, err
		}
		return c.markPresent(w)
	})
}

// markPresent stores a worker as present now.
func (c *change) markPresent(w storedWorker) (wire.Worker, error) {
	w.SeenAt = store.Now()
	if !w.Present {
		others, err := listOpen[storedWorker](c.Tx, w.ProjectID)
		if err != nil {
			return w.Worker, err
		}
		w.Present, w.StartedAt, w.Persona = true, w.SeenAt, persona(w.ID, w.Persona, others)
		if w.SessionID == "" {
			c.after = append(c.after, c.service.timeouts.Wake) // so that it times out if it stops calling
		}
	}
	return w.Worker, c.put(w)
}

var personas = strings.Fields(`Alder Aspen Basil Birch Cedar Clover Elm Fennel Fern Hazel Heather Holly Iris Ivy Juniper Larch
	Laurel Linden Maple Myrtle Nettle Olive Poppy Reed Rowan Sage Sorrel Spruce Tansy Thistle Willow Yarrow`)

// persona keeps the name that a worker had if it is free. Otherwise the id says where to start looking,
// so that a newcomer is seldom mistaken for the one who has just left.
func persona(id, had string, present []storedWorker) string {
	taken := map[string]bool{"": true}
	for _, w := range present {
		taken[w.Persona] = true
	}
	start := 0
	for _, letter := range id {
		start += int(letter)
	}
	name := had
	for i := 0; taken[name]; i++ {
		name = personas[(start+i)%len(personas)]
		if i >= len(personas) {
			name = fmt.Sprintf("%s %d", name, i/len(personas)+1)
		}
	}
	return name
}

// Workers lists who is present in a project, in the order of their first arrival.
func (s *Service) Workers(ctx context.Context, projectID string) ([]wire.Presence, error) {
	present, err := read(ctx, s, projectID, func(tx *store.Tx) ([]wire.Presence, error) { return presences(tx, projectID) })
	for i, p := range present {
		if p.SessionID == "" {
			continue
		}
		if sess, err := s.Sessions.Get(ctx, p.SessionID); err == nil {
			present[i].Status, present[i].Activity = string(sess.Status), cmp.Or(p.Activity, sess.Activity, sess.Title)
			present[i].Model = cmp.Or(sess.ActiveModel, sess.Model, p.Model)
		}
	}
	return present, err
}

func presences(tx *store.Tx, projectID string) ([]wire.Presence, error) {
	workers, errWorkers := listOpen[storedWorker](tx, projectID)
	tasks, errTasks := listOpen[wire.Task](tx, projectID)
	claims, errClaims := listOpen[wire.Claim](tx, projectID)
	present := xslices.Map(workers, func(w storedWorker) wire.Presence {
		return wire.Presence{Worker: w.Worker, Tasks: idsOf(heldTasks(tasks, w.Actor())), Files: pathsOf(heldClaims(claims, w.Actor()))}
	})
	return present, cmp.Or(errWorkers, errTasks, errClaims)
}

func heldTasks(tasks []wire.Task, by wire.Actor) []wire.Task {
	return xslices.Filter(tasks, func(t wire.Task) bool { return t.Status == wire.TaskInProgress && t.HeldBy(by) })
}

func idsOf[T item](items []T) []string {
	return xslices.Map(items, func(item T) string { return infoOf(item).id })
}
