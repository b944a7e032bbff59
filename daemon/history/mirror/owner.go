package mirror

import (
	"slices"
	"time"

	"agentd/daemon/session/view"
	"agentd/providers"
	"agentd/store"
)

// owner says which session a conversation belongs to, and when agentd's own processes had it.
type owner struct {
	sessionID string
	deleted   bool
	changes   []store.ProcessChange
}

func ownerOf(tx *store.Tx, nativeID string) (s owner, notes string, err error) {
	conversation, err := tx.Conversation(nativeID)
	claimed, err := found(err)
	if err != nil {
		return s, "", err
	}
	s = owner{sessionID: conversation.SessionID, deleted: claimed && conversation.SessionID == ""}
	s.changes, err = tx.ProcessChanges(nativeID)
	return s, conversation.Notes, err
}

// busy reports whether agentd's process is at work in the conversation now.
func (s owner) busy() bool {
	return len(s.changes) > 0 && s.changes[len(s.changes)-1].State == store.ProcessBusy
}

// author returns the session whose process wrote a line, or "" for a terminal. Beside an idle
// process, a terminal's turn begins with a prompt; all else there goes with the line before it.
func (s owner) author(l line, afterTerminal bool) string {
	for _, c := range slices.Backward(s.changes) {
		switch {
		case c.Since.After(l.Time):
			continue
		case l.Terminal && c.Since.Unix() > 0: // a time of zero marks the history that one of agentd's forks copied
			return ""
		case c.State == store.NoProcess, c.State == store.ProcessIdle && (afterTerminal || slices.ContainsFunc(l.Events, isPrompt)):
			return ""
		}
		return c.SessionID
	}
	return ""
}

func isPrompt(event providers.Event) bool {
	put, ok := event.(providers.Put)
	return ok && put.Entry.Type == providers.User
}

// checkOwner makes sure, once the lines have been read, that they were given to the right author.
func (p *pass) checkOwner(tx *store.Tx) error {
	now, _, err := ownerOf(tx, p.nativeID)
	switch {
	case err != nil:
		return err
	case now.sessionID != p.sessionID || now.deleted || len(now.changes) != len(p.changes):
		return errStale
	case len(p.batch.lines) == 0:
		return nil
	}
	unnamed, err := p.mayBeUnnamed(tx)
	if unnamed && err == nil {
		return errLater
	}
	return err
}

// mayBeUnnamed reports whether the lines could be those of an agent that has not named its conversation yet.
func (p *pass) mayBeUnnamed(tx *store.Tx) (bool, error) {
	if p.sessionID != "" {
		return view.HasUnnamedTurn(tx, p.sessionID)
	}
	const coarseness = time.Second // of a file's time
	var modified int64
	for _, s := range p.sources {
		modified = max(modified, s.stamp.Modified)
	}
	return view.AnyUnnamedTurn(tx, time.Unix(0, modified).Add(coarseness))
}
