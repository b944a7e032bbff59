package session

import (
	"context"
	"slices"
	"time"

	"agentd/daemon/agents"
	"agentd/daemon/session/record"
	"agentd/daemon/session/run"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/lazy"
	"agentd/providers"
	"agentd/store"
)

// TurnHook takes part in every turn. Hooks run in order, outside the session's loop, so they may
// block and may call the Manager. Either method can be called again for the same turn.
type TurnHook interface {
	// BeforeTurn runs before a message is sent between turns. If it has to wait for long, it calls
	// hold with the reason, which shows the session as queued. An error fails the message.
	BeforeTurn(ctx context.Context, s wire.Session, turn record.TurnInfo, hold func(reason string)) error
	// AfterTurn runs once a turn has ended, even across a crash, and before the next BeforeTurn.
	AfterTurn(ctx context.Context, s wire.Session, turn record.TurnInfo) error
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

// StandIn may answer a request that would otherwise wait for the user.
type StandIn func(ctx context.Context, s wire.Session, request providers.Entry) (answer providers.Answer, stands bool)

// SetHooks sets the hooks of every turn, in the order in which they run. Call it before Recover.
func (m *Manager) SetHooks(hooks ...TurnHook) { m.hooks = hooks }

// AddLaunchHook adds one. Call it before Recover.
func (m *Manager) AddLaunchHook(hook LaunchHook) { m.launchHooks = append(m.launchHooks, hook) }

// Draft is a session while a feature changes it. All changes are committed together.
type Draft struct {
	// Session may be changed where a field does not follow from the conversation.
	Session *wire.Session
	actor   *actor
}

// Add appends an entry and returns its index.
func (d Draft) Add(e providers.Entry) int { return d.actor.entries.Add(e) }

// AddRefusal is Add for an entry about a refused host, unless the conversation has one about that, or has very many.
func (d Draft) AddRefusal(e providers.Entry) {
	const maxRefusals = 100
	if noted := &d.actor.rec.State.Noted; !slices.Contains(noted.Refused, e.Host) && len(noted.Refused) < maxRefusals {
		noted.Refused = append(noted.Refused, e.Host)
		d.Add(e)
	}
}

// Apply takes events as if the agent had caused them. Those about a process are ignored.
func (d Draft) Apply(events ...providers.Event) {
	for _, event := range events {
		d.actor.applyToConversation(event)
	}
}

// Announce tells followers of an entry.
func (d Draft) Announce(kind EventKind, index int) { d.actor.announce(kind, index) }

// Also writes something else in the same transaction, such as a cursor.
func (d Draft) Also(write func(*store.Tx) error) { d.actor.batch.Save(write) }

// Sync makes the commit survive a power cut, for what cannot be read again.
func (d Draft) Sync() { d.actor.batch.Sync = true }

// Resume says how the session's agent would take the conversation up again.
func (d Draft) Resume() providers.Resume { return d.actor.rec.State.Memory.Resume }

// SetResume says where the session's agent keeps the conversation.
func (d Draft) SetResume(resume providers.Resume) {
	d.actor.rec.State.Memory = record.Memory{Agent: d.Session.Agent, Resume: resume}
}

// Edit changes a session from outside. A change that refuses with a problem must do so before it
// has changed anything. It runs in the session's loop, so it must not block.
func (m *Manager) Edit(ctx context.Context, id string, change func(Draft) error) error {
	return m.do(ctx, id, func(a *actor) error { return change(Draft{Session: &a.rec.Session, actor: a}) })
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
	if !validID().MatchString(s.ID) {
		s.ID = newID()
	}
	s.EntryCount, s.Usage = 0, providers.Usage{}.Plus(providers.Usage{})
	s.Place = m.Workspace.PlaceAt(ctx, s.Worktree)
	if s.CreatedAt.IsZero() {
		s.CreatedAt = store.Now()
	}
	s.CreatedAt = s.CreatedAt.UTC().Truncate(time.Microsecond)
	s.UpdatedAt = s.CreatedAt
	return s.ID, m.call(ctx, s.ID, &s, func(a *actor) error {
		if err := fill(Draft{Session: &a.rec.Session, actor: a}); err != nil {
			a.unload()
			return err
		}
		return nil
	})
}

var validID = lazy.Regexp(`^[0-9a-f]{12}$`)

func newID() string { return randomHex(6) }

// ResetRetention has retention count from now, however old the conversation is.
func (d Draft) ResetRetention() { d.actor.rec.State.KeptSince = store.Now() }

// ErrAtWork refuses entries from elsewhere while the session's own agent is in a turn.
var ErrAtWork = problem.SessionBusy.New("the session's agent is at work; wait for its turn to end")

// StopIdleProcess prepares for entries that the session's agent has not seen: an idle process
// is stopped, so that the next one reads them from the agent's own record.
func (d Draft) StopIdleProcess() error {
	a := d.actor
	if a.atWork() {
		return ErrAtWork
	}
	if a.run != nil {
		a.stop(run.Replaced)
	}
	return nil
}

// Undo marks everything from an index on as undone, because the agent's own record was taken back.
func (d Draft) Undo(from int, note providers.Entry) {
	a := d.actor
	a.entries.SetTimeline(record.Timeline{End: from, Undone: a.rec.State.Undone, Memory: a.rec.State.Memory})
	note.Type, note.Code = providers.System, CodeRewound
	a.entries.Add(note)
}

// JoinProject puts a session that has none into a project. A turn that was about to begin passes its hooks again.
func (d Draft) JoinProject(projectID, worktree string) {
	a := d.actor
	a.rec.ProjectID, a.rec.Worktree = projectID, worktree
	a.batch.Save(func(tx *store.Tx) error { return tx.MoveToProject(a.id, projectID) })
	a.closeGate()
}
