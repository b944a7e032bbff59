package session

import (
	"context"
	"regexp"
	"time"

	"agentd/daemon/agents"
	"agentd/daemon/wire"
	"agentd/daemon/worker"
	"agentd/providers"
	"agentd/store"
)

// Turn is what a hook is told.
type Turn struct {
	MessageID string            `json:"message_id,omitempty"` // the id of the user entry that begins it; empty if the agent did
	Start     int               `json:"start"`                // after the turn: the index of its first entry
	End       int               `json:"end"`                  // after the turn: the index of its turn_end
	Outcome   providers.Outcome `json:"outcome"`              // after the turn
}

// TurnHook takes part in every turn. Hooks run in order, outside the session's loop, so they may
// block and may call the Manager. Either method can be called again for the same turn.
type TurnHook interface {
	// BeforeTurn runs before a message is sent between turns. If it has to wait for long, it calls
	// hold with the reason, which shows the session as queued. An error fails the message.
	BeforeTurn(ctx context.Context, s wire.Session, turn Turn, hold func(reason string)) error
	// AfterTurn runs once a turn has ended, even across a crash, and before the next BeforeTurn.
	AfterTurn(ctx context.Context, s wire.Session, turn Turn) error
}

// LaunchExtras is what features add to an agent's process.
type LaunchExtras struct {
	RunDir       string // private to this process, and removed with it; create it to put a file there
	Agent        agents.Agent
	Env          []string
	Instructions []string
	MCPServers   []providers.MCPServer
	HeldBack     []string // files of an untrusted repository that would have had effect
}

// LaunchHook is called before each process starts. It runs in the session's loop, so it must be
// quick, and must not call a method of the Manager that changes that session.
type LaunchHook func(ctx context.Context, s wire.Session, extras *LaunchExtras) error

// extensions are set before Recover, and only read after it.
type extensions struct {
	// Changed gets a session's id after each commit to it that clients can see.
	Changed worker.Topic[string]
	// Erased has the id of each session whose rows were deleted.
	Erased worker.Topic[string]

	newEvents   worker.Topic[string] // likewise, after one that stored events
	hooks       []TurnHook
	launchHooks []LaunchHook
}

// SetHooks sets the hooks of every turn, in the order in which they run. Call it before Recover.
func (x *extensions) SetHooks(hooks ...TurnHook) { x.hooks = hooks }

// AddLaunchHook adds one. Call it before Recover.
func (x *extensions) AddLaunchHook(hook LaunchHook) {
	x.launchHooks = append(x.launchHooks, hook)
}

// Draft is a session while a feature changes it. All changes are committed together.
type Draft struct {
	// Session may be changed where a field does not follow from the conversation.
	Session *wire.Session
	actor   *actor
}

// Add appends an entry and returns its index.
func (d Draft) Add(e providers.Entry) int { return d.actor.add(e) }

// Apply takes events as if the agent had caused them. Those about a process are ignored.
func (d Draft) Apply(events ...providers.Event) {
	for _, event := range events {
		d.actor.applyToConversation(event)
	}
}

// Announce tells followers of an entry.
func (d Draft) Announce(kind EventKind, index int) { d.actor.announce(kind, index) }

// Also writes something else in the same transaction, such as a cursor.
func (d Draft) Also(write func(*store.Tx) error) { d.actor.save(write) }

// Sync makes the commit survive a power cut, for what cannot be read again.
func (d Draft) Sync() { d.actor.batch.sync = true }

// Awake reports whether agentd has a process for the session.
func (d Draft) Awake() bool { return d.actor.run != nil }

// Resume says how the session's agent would take the conversation up again.
func (d Draft) Resume() providers.Resume { return d.actor.state.Memory.Resume }

// SetResume says where the session's agent keeps the conversation.
func (d Draft) SetResume(resume providers.Resume) {
	d.actor.state.Memory = memory{Agent: d.Session.Agent, Resume: resume}
}

// Edit changes a session from outside. A change that refuses with a problem must do so before it
// has changed anything. It runs in the session's loop, so it must not block.
func (m *Manager) Edit(ctx context.Context, id string, change func(Draft) error) error {
	return m.do(ctx, id, func(a *actor) error { return change(Draft{Session: &a.Session, actor: a}) })
}

// Note appends an entry to a conversation. The agent does not see it.
func (m *Manager) Note(ctx context.Context, id string, e providers.Entry) error {
	return m.Edit(ctx, id, func(d Draft) error {
		d.Add(e)
		return nil
	})
}

// Import stores a conversation that began elsewhere, under s.ID or else a new id. It checks nothing:
// a session with no project works in its Cwd as it is, and that folder is never trusted.
func (m *Manager) Import(ctx context.Context, s wire.Session, fill func(Draft) error) (string, error) {
	if !validID.MatchString(s.ID) {
		s.ID = newID()
	}
	s.EntryCount, s.Usage = 0, providers.Usage{}.Plus(providers.Usage{})
	if s.CreatedAt.IsZero() {
		s.CreatedAt = now()
	}
	s.CreatedAt = s.CreatedAt.UTC().Truncate(time.Microsecond)
	s.UpdatedAt = s.CreatedAt
	return s.ID, m.call(ctx, s.ID, &s, func(a *actor) error {
		if err := fill(Draft{Session: &a.Session, actor: a}); err != nil {
			a.unload()
			return err
		}
		return nil
	})
}

var validID = regexp.MustCompile(`^[0-9a-f]{12}$`)

func newID() string { return randomHex(6) }
