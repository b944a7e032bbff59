package session

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"time"

	"agentd/daemon/system/keeper"
	"agentd/daemon/system/tail"
	"agentd/daemon/wire"
	"agentd/providers"
	"agentd/store"
)

const (
	maxLine = 64 << 20
	// batchBytes bounds one commit, and so how long a command or another session waits for it.
	batchBytes = 256 << 10
	trimEvery  = 4 << 20
)

// runState is stored as JSON, and a later agentd adopts it, so its field names are a format.
type runState struct {
	Agent     string             `json:"agent"`
	Protocol  string             `json:"protocol"`
	Cwd       string             `json:"cwd"`
	Settings  providers.Settings `json:"settings"` // those that the process has
	StartedAt time.Time          `json:"started_at"`
	NativeID  string             `json:"native_id,omitempty"`

	Recorded processRecord `json:"custody,omitzero"`

	Resumed     bool       `json:"resumed,omitempty"`     // it was asked to resume its own record
	OwesReplay  bool       `json:"owes_replay,omitempty"` // it has not been told the conversation yet
	Ready       bool       `json:"ready,omitempty"`
	Recording   bool       `json:"recording,omitempty"` // see providers.Recording
	ShownDamage bool       `json:"shown_damage,omitempty"`
	FirstDamage string     `json:"first_damage,omitempty"` // what it wrote instead of starting its protocol
	Stopping    stopReason `json:"stopping,omitempty"`

	Machine providers.Machine `json:"machine"`

	watchedSince time.Time // by this daemon: the last one may have died before it had said a word to the agent
}

// run is one process of the session's agent.
type run struct {
	runState
	id       string
	cursor   int64
	inputEnd int64
	outbox   []byte
	dirty    bool

	process     *keeper.Run
	reader      *tail.Reader
	found       fs.FileInfo // the output as this daemon found it, or nil
	changed     <-chan struct{}
	unwatch     func()
	trimmedAt   int64
	behind      bool // there may be lines to read without a further signal
	exited      bool
	endedUnseen bool  // it was over when this daemon found it
	startErr    error // the keeper could not be spawned
}

func (a *actor) runDir(id string) string { return filepath.Join(a.Paths.Runs, id) }

func (r *run) signals() (output, exited <-chan struct{}) {
	if r.behind {
		return always, nil
	}
	return r.changed, r.process.Done()
}

func (a *actor) loadRun(tx *store.Tx) error {
	row, err := tx.Run(a.ID)
	if errors.Is(err, store.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	var named struct{ Protocol string }
	if err := wire.Decode([]byte(row.State), &named); err != nil {
		return err
	}
	protocol, known := a.Agents.Protocol(named.Protocol)
	if !known {
		return fmt.Errorf("this agentd does not speak %q, the protocol of the session's agent; upgrade agentd", named.Protocol)
	}
	a.run = &run{id: row.ID, cursor: row.Cursor, inputEnd: row.InputEnd, outbox: row.Outbox, trimmedAt: row.Cursor}
	a.run.Machine = protocol.Machine()
	return wire.Decode([]byte(row.State), &a.run.runState)
}

// adopt takes over the stored run, and repeats what the last daemon may not have got to.
func (a *actor) adopt() error {
	r := a.run
	process, err := keeper.Adopt(a.runDir(r.id))
	if err != nil {
		return err
	}
	if err := a.attach(process); err != nil {
		return err
	}
	r.endedUnseen = process.FoundEnded()
	if r.Stopping != "" {
		process.Stop()
	}
	lines := r.outbox
	r.outbox = nil
	return r.writeInput(lines)
}

func (a *actor) attach(process *keeper.Run) (err error) {
	r := a.run
	r.process, r.behind, r.watchedSince = process, true, now()
	r.found, _ = os.Stat(process.Output())
	if r.changed, r.unwatch, err = a.Watcher.Watch(process.Output()); err == nil {
		r.reader, err = tail.Open(process.Output(), r.cursor, maxLine)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil // it was never spawned, and is about to be Done
	}
	return err
}

func (r *run) writeInput(lines []byte) error {
	if len(lines) == 0 {
		return nil
	}
	return r.process.WriteAt(r.inputEnd-int64(len(lines)), lines)
}

func (r *run) release() {
	if r.unwatch != nil {
		r.unwatch()
	}
	if r.reader != nil {
		_ = r.reader.Close()
	}
	if r.process != nil {
		_ = r.process.Close()
	}
}

// saveRun adds the cursor, the machine and the outgoing lines to the batch. The lines are written
// only after the commit that fixes their place, so a crash can neither lose nor repeat them.
func (a *actor) saveRun() {
	r := a.run
	if !r.dirty {
		return
	}
	r.inputEnd += int64(len(r.outbox))
	row := store.Run{ID: r.id, Cursor: r.cursor, InputEnd: r.inputEnd, State: wire.EncodeString(r.runState), Outbox: r.outbox}
	r.outbox, r.dirty = nil, false
	a.save(func(tx *store.Tx) error { return tx.PutRun(a.ID, row) })
	a.afterCommit(func() error { return r.writeInput(row.Outbox) })

	if r.cursor-r.trimmedAt >= trimEvery {
		r.trimmedAt, a.batch.sync = r.cursor, true
		a.afterCommit(func() error {
			if err := r.process.Trim(row.Cursor); err != nil {
				a.Log.Warn("cannot trim a run folder", "session", a.id, "error", err)
			}
			return nil
		})
	}
}

// ingest reads the lines that are there, up to one batch of them.
func (a *actor) ingest() error {
	r := a.run
	r.behind = false
	for start := r.cursor; r.reader != nil; {
		if r.cursor-start >= batchBytes {
			r.behind = true
			return nil
		}
		line, ok, err := r.reader.Next()
		if err != nil {
			return err
		} else if !ok {
			break
		}
		r.cursor, r.dirty = r.reader.Offset(), true
		a.decode(line)
	}
	a.heardAt.Store(time.Now().UnixMilli())
	r.process.Reserve(r.cursor)
	a.stopIfStarved()
	if r.exited {
		a.closeRun()
	}
	return nil
}

// Streaming reports whether an agent has written within the last second, so that bulk work can make way.
func (m *Manager) Streaming() bool { return time.Since(time.UnixMilli(m.heardAt.Load())) < time.Second }

func (a *actor) decode(line tail.Line) {
	if line.Skipped > 0 {
		a.add(providers.Entry{Type: providers.Error, Code: CodeLineTooLong, Content: fmt.Sprintf(
			"%s wrote a line of %d MiB, which was skipped: the limit is %d MiB.", a.run.Agent, line.Skipped>>20, maxLine>>20)})
		return
	}
	step := a.decodeSafely(line.Data)
	if slices.ContainsFunc(step.Events, isDamage) {
		if torn, whole, ok := tail.SplitTorn(line.Data); ok {
			a.take(a.decodeSafely(torn))
			step = a.decodeSafely(whole)
		}
	}
	a.take(step)
}

func isDamage(event providers.Event) bool {
	_, damaged := event.(providers.Damaged)
	return damaged
}

// decodeSafely keeps a bug in a provider to the line that shows it. The line is read again
// at every start, so a panic would otherwise take down each daemon from here on.
func (a *actor) decodeSafely(line []byte) (step providers.Step) {
	defer func() {
		if bug := recover(); bug != nil {
			a.Log.Error("internal error: a provider panicked", "session", a.id, "panic", bug, "stack", string(debug.Stack()))
			step.Emit(providers.Damaged{Text: string(line[:min(len(line), damageShown)])})
		}
	}()
	return a.run.Machine.Decode(line)
}
