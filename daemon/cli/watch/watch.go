// Package watch follows a session at a terminal: it shows the conversation, asks for approvals and takes messages.
package watch

import (
	"context"
	"errors"
	"maps"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"agentd/daemon/cli/app"
	"agentd/daemon/cli/client"
	"agentd/daemon/cli/console"
	"agentd/daemon/cli/render"
	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
	"agentd/providers"
)

// ErrDetached ends a watch at the user's wish.
var ErrDetached = errors.New("detached")

// Watch follows one session for run, attach, log -f and wait.
type Watch struct {
	*app.App
	Session wire.Session
	From    int // the first entry of interest

	Show     bool // print the conversation; with --json, an entry a line
	Verbose  bool
	Ask      bool                     // ask for approvals, given a terminal
	Converse bool                     // take messages there too
	until    func(client.Update) bool // nil means until the user detaches

	transcript *render.Transcript
	console    *console.Console // nil unless the user is asked
	dialog     dialog
	pending    map[int]providers.Entry // the requests that wait for an answer
	messages   map[string]wire.Message
	offline    bool
}

// Follow returns when w.until is met, or with ErrDetached.
func (w *Watch) Follow(ctx context.Context) error {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	if w.Ask && w.Interactive() {
		var err error
		if w.console, err = console.Open(w.Stdin, w.Out.TTY); err != nil {
			return err
		}
		defer w.console.Close()
		// All output must pass through the console, which knows where the prompt is.
		above := w.Out.Through(w.console)
		redirected := *w.App
		redirected.Out, redirected.Notes = above, above
		w.App = &redirected
	}
	w.pending = map[int]providers.Entry{}
	w.transcript = render.NewTranscript(w.Out, w.Session.Worktree, w.Verbose)
	defer w.transcript.Pause()

	err := w.loop(ctx)
	if ctx.Err() != nil && !errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return ErrDetached
	}
	return err
}

func (w *Watch) loop(ctx context.Context) error {
	updates, failed := make(chan client.Update), make(chan error, 1)
	go func(id string) {
		for update, err := range w.Daemon.Follow(ctx, id, w.From) {
			if err != nil {
				failed <- err
				return
			}
			select {
			case updates <- update:
			case <-ctx.Done(): // which also ends Follow, with an error
			}
		}
	}(w.Session.ID)
	continued := make(chan os.Signal, 1)
	signal.Notify(continued, syscall.SIGCONT)
	defer signal.Stop(continued)

	for w.Out.Err == nil {
		var keys <-chan []byte
		if w.console != nil {
			if err := w.draw(); err != nil {
				return err
			}
			keys = w.console.Keys()
		}
		var err error
		select {
		case err = <-failed:
		case update := <-updates:
			if err = w.apply(ctx, update); err == nil && !update.Offline && w.until != nil && w.until(update) {
				return nil
			}
		case input, open := <-keys:
			err = ErrDetached
			if open {
				err = w.typed(ctx, input)
			}
		case <-continued:
			if w.console != nil {
				err = w.console.Resume()
			}
		}
		if err != nil {
			return err
		}
	}
	return w.Out.Err
}

// notice says something between the lines of the conversation.
func (w *Watch) notice(text render.Styled) {
	w.transcript.Pause()
	w.Notes.Linef("%s", text)
}

func (w *Watch) apply(ctx context.Context, update client.Update) error {
	w.reportState(update)
	if update.Offline {
		return nil
	}
	w.Session, w.messages = update.Session, update.Messages
	if update.Restarted {
		w.notice(render.Yellow("The session was restarted with an empty conversation."))
		w.transcript.Reset()
		clear(w.pending)
	}
	var asked []providers.Entry
	for _, change := range update.Changes {
		if entry := change.Entry; entry != nil {
			if err := FetchWhole(ctx, w.App, w.Session.ID, entry, w.Verbose || w.JSON && w.Show); err != nil {
				return err
			}
			if _, known := w.pending[entry.Index]; entry.Type != providers.ApprovalRequest || entry.Decision != "" {
				delete(w.pending, entry.Index)
			} else if !known {
				w.pending[entry.Index] = *entry
				asked = append(asked, *entry)
			}
		}
		if err := w.showChange(change); err != nil {
			return err
		}
	}
	if w.console == nil {
		for _, request := range asked {
			w.notice(render.Yellow("Waiting for an answer: " + render.Cut(render.RequestSubject(request), render.ToolLineSize) + "\n" + AnswerCommands(w.Session, request)))
		}
	}
	return nil
}

func (w *Watch) showChange(change client.Change) error {
	switch {
	case w.Show && !w.JSON:
		w.transcript.Apply(change)
	case w.Show && change.Entry != nil && change.Entry.Chunks == nil:
		return w.Out.JSONLine(change.Entry)
	}
	return nil
}

// reportState says why nothing is happening. On a console the footer does.
func (w *Watch) reportState(update client.Update) {
	wasOffline := w.offline
	w.offline = update.Offline
	switch now := update.Session; {
	case w.console != nil:
	case update.Offline:
		w.notice(render.Yellow(offlineNote))
	case wasOffline:
		w.notice(render.Dim("agentd is back."))
	case now.Fault != "" && now.Fault != w.Session.Fault:
		w.notice(render.Red(now.Fault))
	case now.Status == wire.SessionQueued && now.StatusReason != "" && (w.messages == nil || now.StatusReason != w.Session.StatusReason):
		w.notice(render.Dim("Queued: " + now.StatusReason))
	}
}

const offlineNote = "agentd is not answering; waiting for it to come back."

// FetchWhole replaces an entry that a list or stream has cut with all of it. Tools' traffic and
// images, which are abridged for people anyway, stay cut unless all is set.
func FetchWhole(ctx context.Context, a *app.App, sessionID string, entry *providers.Entry, all bool) error {
	bulky := entry.Type == providers.ToolUse || entry.Type == providers.ToolResult
	if !entry.Truncated || entry.Chunks != nil || bulky && !all {
		return nil
	}
	whole, err := client.Persist(ctx, a.Daemon, route.GetEntry, route.EntryPath{ID: sessionID, Index: entry.Index})
	if err == nil {
		*entry = whole
	}
	return err
}

// oldestRequest returns the request to ask about next.
func (w *Watch) oldestRequest() (providers.Entry, bool) {
	if len(w.pending) == 0 {
		return providers.Entry{}, false
	}
	return w.pending[slices.Min(slices.Collect(maps.Keys(w.pending)))], true
}

// SayDetached tells the user that leaving stopped nothing.
func SayDetached(a *app.App, s wire.Session) {
	if id := render.ShortID(s.ID); s.Status.Busy() {
		a.Notes.Linef("\nDetached; the agent goes on.\n  agentd attach %s      to come back\n  agentd interrupt %s   to end its turn", id, id)
	} else {
		a.Notes.Linef("\nDetached; the session goes on. Come back with `agentd attach %s`.", id)
	}
}
