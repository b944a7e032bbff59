// Package run is one process of a session's agent: its stored state, its input and output, and what its exit means.
package run

import (
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"runtime/debug"
	"time"

	"agentd/daemon/place"
	"agentd/daemon/session/record"
	"agentd/daemon/system/tail"
	"agentd/daemon/wire"
	"agentd/providers"
	"agentd/store"
)

const (
	// MaxLine is the longest line that is read.
	MaxLine = 64 << 20
	// BatchBytes bounds one commit, and so how long a command or another session waits for it.
	BatchBytes = 256 << 10
	trimEvery  = 4 << 20
)

// DamageShown is how much of a line that is not the protocol an error entry quotes.
const DamageShown = 2000

// Version grows when a process must be started differently to be held to its settings.
// One that was started under an older version finishes its turn, and is replaced before the next.
const Version = 1

// State is stored as JSON, and a later agentd adopts it, so its field names are a format.
type State struct {
	Version   int                `json:"version,omitempty"`
	Agent     string             `json:"agent"`
	Protocol  string             `json:"protocol"`
	Cwd       string             `json:"cwd"`
	Settings  providers.Settings `json:"settings"` // those that the process has
	StartedAt time.Time          `json:"started_at"`
	Walled    bool               `json:"walled,omitempty"` // its place keeps it from writing the worktree, whatever its mode becomes
	Paths     Paths              `json:"paths,omitzero"`
	NativeID  string             `json:"native_id,omitempty"`

	Recorded Activity `json:"custody,omitzero"`

	Resumed     bool       `json:"resumed,omitempty"`     // it was asked to resume its own record
	NeedsReplay bool       `json:"owes_replay,omitempty"` // it has not been told the conversation yet
	Ready       bool       `json:"ready,omitempty"`
	Recording   bool       `json:"recording,omitempty"` // see providers.Recording
	ShownDamage bool       `json:"shown_damage,omitempty"`
	FirstDamage string     `json:"first_damage,omitempty"` // what it wrote instead of starting its protocol
	Stopping    StopReason `json:"stopping,omitempty"`

	Machine providers.Machine `json:"machine"`

	WatchedSince time.Time `json:"-"` // by this daemon, since the last one may never have sent the agent anything
}

// Run is one process of the session's agent.
type Run struct {
	State
	ID        string
	SessionID string
	Cursor    int64
	inputEnd  int64
	Outbox    []byte
	Dirty     bool

	Process   place.Run
	Reader    *tail.Reader
	found     fs.FileInfo // the output as this daemon found it, or nil
	changed   <-chan struct{}
	unwatch   func()
	trimmedAt int64
	Behind    bool // there may be lines to read without a further signal
	Exited    bool
	adopted   bool
	StartErr  error // the keeper could not be spawned
}

// always is a channel that never blocks.
var always = func() chan struct{} {
	c := make(chan struct{})
	close(c)
	return c
}()

// Signals returns the channels that tell of new output and of the exit.
func (r *Run) Signals() (output, exited <-chan struct{}) {
	if r.Behind {
		return always, nil
	}
	return r.changed, r.Process.Done()
}

// Load returns a session's stored run, or nil if it has none.
func Load(tx *store.Tx, sessionID string, protocolOf func(string) (providers.Protocol, bool)) (r *Run, err error) {
	row, err := tx.Run(sessionID)
	if errors.Is(err, store.ErrNotFound) {
		return r, nil
	} else if err != nil {
		return nil, err
	}
	var named struct{ Protocol string }
	if err := wire.Decode([]byte(row.State), &named); err != nil {
		return nil, err
	}
	protocol, known := protocolOf(named.Protocol)
	if !known {
		return nil, fmt.Errorf("this agentd does not speak %q, the protocol of the session's agent; upgrade agentd", named.Protocol)
	}
	r = &Run{ID: row.ID, SessionID: sessionID, Cursor: row.Cursor, inputEnd: row.InputEnd, Outbox: row.Outbox, trimmedAt: row.Cursor}
	r.Machine = protocol.Machine()
	return r, wire.Decode([]byte(row.State), &r.State)
}

// Adopt takes over the stored run, and repeats what the last daemon may not have got to.
func (r *Run) Adopt(places *place.Service, dir string, watcher *tail.Watcher) error {
	process, err := places.Adopt(dir)
	if err != nil {
		return err
	}
	if err := r.Attach(process, watcher); err != nil {
		return err
	}
	r.adopted = true
	if r.Stopping != "" {
		process.Stop()
	}
	lines := r.Outbox
	r.Outbox = nil
	return r.writeInput(lines)
}

// EndedUnseen reports whether the process was over when this daemon found it.
func (r *Run) EndedUnseen() bool { return r.adopted && r.Process.FoundEnded() }

// Attach starts to follow the process's output.
func (r *Run) Attach(process place.Run, watcher *tail.Watcher) (err error) {
	r.Process, r.Behind, r.WatchedSince = process, true, store.Now()
	r.found, _ = os.Stat(process.Output())
	if r.changed, r.unwatch, err = watcher.Watch(process.Output()); err == nil {
		r.Reader, err = tail.Open(process.Output(), r.Cursor, MaxLine)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil // it was never spawned, and is about to be Done
	}
	return err
}

func (r *Run) writeInput(lines []byte) error {
	if len(lines) == 0 {
		return nil
	}
	return r.Process.WriteAt(r.inputEnd-int64(len(lines)), lines)
}

// Release lets go of the process, which goes on.
func (r *Run) Release() {
	if r.unwatch != nil {
		r.unwatch()
	}
	if r.Reader != nil {
		_ = r.Reader.Close()
	}
	if r.Process != nil {
		_ = r.Process.Close()
	}
}

// Save adds the cursor, the machine and the outgoing lines to the batch. The lines are written
// only after the commit that fixes their place, so a crash can neither lose nor repeat them.
func (r *Run) Save(b *record.Batch, log *slog.Logger) {
	if !r.Dirty {
		return
	}
	r.inputEnd += int64(len(r.Outbox))
	row := store.Run{ID: r.ID, Cursor: r.Cursor, InputEnd: r.inputEnd, State: wire.EncodeString(r.State), Outbox: r.Outbox}
	r.Outbox, r.Dirty = nil, false
	b.Save(func(tx *store.Tx) error { return tx.PutRun(r.SessionID, row) })
	b.AfterCommit(func() error { return r.writeInput(row.Outbox) })

	if r.Cursor-r.trimmedAt >= trimEvery {
		r.trimmedAt, b.Sync = r.Cursor, true
		b.AfterCommit(func() error {
			if err := r.Process.Trim(row.Cursor); err != nil {
				log.Warn("cannot trim a run folder", "session", r.SessionID, "error", err)
			}
			return nil
		})
	}
}

// Decode keeps a bug in a provider to the line that shows it. The line is read again
// at every start, so a panic would otherwise take down each daemon from here on.
func (r *Run) Decode(line []byte, log *slog.Logger) (step providers.Step) {
	defer func() {
		if bug := recover(); bug != nil {
			log.Error("internal error: a provider panicked", "session", r.SessionID, "panic", bug, "stack", string(debug.Stack()))
			step.Emit(providers.Damaged{Text: string(line[:min(len(line), DamageShown)])})
		}
	}()
	return r.Machine.Decode(translate(line, r.Paths.There, r.Paths.Home))
}

// UnfinishedLine returns the output after the last newline.
func (r *Run) UnfinishedLine() []byte {
	if r.Reader == nil {
		return nil
	}
	return r.Reader.Rest()
}
