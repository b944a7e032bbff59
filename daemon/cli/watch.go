package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"agentd/daemon/cli/client"
	"agentd/daemon/cli/console"
	"agentd/daemon/wire"
	"agentd/providers"
)

// errDetached ends a watch at the user's wish.
var errDetached = errors.New("detached")

// watch follows one session for run, attach, log -f and wait.
type watch struct {
	*app
	session wire.Session
	from    int // the first entry of interest

	show     bool // print the conversation; with --json, an entry a line
	verbose  bool
	ask      bool                     // ask for approvals, given a terminal
	converse bool                     // take messages there too
	until    func(client.Update) bool // nil means until the user detaches

	transcript *transcript
	console    *console.Console // nil unless the user is asked
	dialog     dialog
	pending    map[int]providers.Entry // the requests that wait for an answer
	messages   map[string]wire.Message
	offline    bool
}

// follow returns when w.until is met, or with errDetached.
func (w *watch) follow(ctx context.Context) error {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	if w.ask && !w.json && w.interactive() {
		var err error
		if w.console, err = console.Open(w.stdin, w.out.tty); err != nil {
			return err
		}
		defer w.console.Close()
		// All output must pass through the console, which knows where the prompt is.
		above := &printer{w: w.console, tty: w.out.tty, colour: w.out.colour}
		redirected := *w.app
		redirected.out, redirected.notes = above, above
		w.app = &redirected
	}
	w.pending = map[int]providers.Entry{}
	w.transcript = newTranscript(w.out, w.session.Worktree, w.verbose)
	defer w.transcript.pause()

	err := w.loop(ctx)
	if ctx.Err() != nil && !errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return errDetached
	}
	return err
}

func (w *watch) loop(ctx context.Context) error {
	updates, failed := make(chan client.Update), make(chan error, 1)
	go func(id string) {
		for update, err := range w.daemon.Follow(ctx, id, w.from) {
			if err != nil {
				failed <- err
				return
			}
			select {
			case updates <- update:
			case <-ctx.Done(): // which also ends Follow, with an error
			}
		}
	}(w.session.ID)
	continued := make(chan os.Signal, 1)
	signal.Notify(continued, syscall.SIGCONT)
	defer signal.Stop(continued)

	for w.out.err == nil {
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
			if err = errDetached; open {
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
	return w.out.err
}

// remark says something between the lines of the conversation.
func (w *watch) remark(text styled) {
	w.transcript.pause()
	w.notes.Linef("%s", text)
}

func (w *watch) apply(ctx context.Context, update client.Update) error {
	w.reportState(update)
	if update.Offline {
		return nil
	}
	w.session, w.messages = update.Session, update.Messages
	if update.Restarted {
		w.remark(yellow("The session was restarted with an empty conversation."))
		w.transcript.reset()
		clear(w.pending)
	}
	var asked []providers.Entry
	for _, change := range update.Changes {
		if entry := change.Entry; entry != nil {
			if err := w.uncut(ctx, w.session.ID, entry, w.verbose || w.json && w.show); err != nil {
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
			w.remark(yellow("Waiting for an answer: " + cut(requestSubject(request), toolLineSize) + "\n" + answerCommands(w.session, request)))
		}
	}
	return nil
}

func (w *watch) showChange(change client.Change) error {
	switch {
	case w.show && !w.json:
		w.transcript.apply(change)
	case w.show && change.Entry != nil && change.Entry.Chunks == nil:
		return w.out.JSONLine(change.Entry)
	}
	return nil
}

// reportState says why nothing is happening. On a console the footer does.
func (w *watch) reportState(update client.Update) {
	wasOffline := w.offline
	w.offline = update.Offline
	switch now := update.Session; {
	case w.console != nil:
	case update.Offline:
		w.remark(yellow(offlineNote))
	case wasOffline:
		w.remark(dim("agentd is back."))
	case now.Fault != "" && now.Fault != w.session.Fault:
		w.remark(red(now.Fault))
	case now.Status == wire.SessionQueued && now.StatusReason != "" && (w.messages == nil || now.StatusReason != w.session.StatusReason):
		w.remark(dim("Queued: " + now.StatusReason))
	}
}

const offlineNote = "agentd is not answering; waiting for it to come back."

// uncut replaces an entry that a list or stream has cut with all of it. Tools' traffic and
// images, which are abridged for people anyway, stay cut unless all is set.
func (a *app) uncut(ctx context.Context, sessionID string, entry *providers.Entry, all bool) error {
	bulky := entry.Type == providers.ToolUse || entry.Type == providers.ToolResult
	if !entry.Truncated || entry.Chunks != nil || bulky && !all {
		return nil
	}
	whole, err := client.Retry(ctx, restartPatience, func() (providers.Entry, error) {
		return a.daemon.Entry(ctx, sessionID, entry.Index)
	})
	if err == nil {
		*entry = whole
	}
	return err
}

// oldestRequest returns the request to ask about next.
func (w *watch) oldestRequest() (providers.Entry, bool) {
	if len(w.pending) == 0 {
		return providers.Entry{}, false
	}
	return w.pending[slices.Min(slices.Collect(maps.Keys(w.pending)))], true
}

func answerCommands(s wire.Session, request providers.Entry) string {
	which := fmt.Sprint(shortID(s.ID), " ", request.Index)
	approve := "agentd approve " + which + strings.Repeat(" --answer TEXT", len(request.Questions))
	return fmt.Sprintf("  %s\n  agentd deny %s --message WHY", approve, which)
}

// sayDetached tells the user that leaving stopped nothing.
func (a *app) sayDetached(s wire.Session) {
	if id := shortID(s.ID); s.Status.Busy() {
		a.notes.Linef("\nDetached; the agent goes on.\n  agentd attach %s      to come back\n  agentd interrupt %s   to end its turn", id, id)
	} else {
		a.notes.Linef("\nDetached; the session goes on. Come back with `agentd attach %s`.", id)
	}
}
