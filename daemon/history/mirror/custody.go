package mirror

import (
	"slices"
	"time"

	"agentd/daemon/session"
	"agentd/providers"
	"agentd/store"
)

// standing is whose a conversation is, and when agentd's own processes had it.
type standing struct {
	sessionID string
	deleted   bool
	custody   []store.Custody
}

func standingOf(tx *store.Tx, nativeID string) (s standing, notes string, err error) {
	conversation, err := tx.Conversation(nativeID)
	claimed, err := found(err)
	if err != nil {
		return s, "", err
	}
	s = standing{sessionID: conversation.SessionID, deleted: claimed && conversation.SessionID == ""}
	s.custody, err = tx.Custodies(nativeID)
	return s, conversation.Notes, err
}

// driven reports whether agentd's process is at work in the conversation now.
func (s standing) driven() bool {
	return len(s.custody) > 0 && s.custody[len(s.custody)-1].Grip == store.Driving
}

// author returns the session whose process wrote a line, or "" for a terminal. Beside an idle
// process, a terminal's turn begins with a prompt; all else there goes with the line before it.
func (s standing) author(l line, afterTerminal bool) string {
	for _, c := range slices.Backward(s.custody) {
		switch {
		case c.Since.After(l.Time):
			continue
		case l.Terminal && c.Since.Unix() > 0: // since 1970 is for the history that a fork of agentd's copies
			return ""
		case c.Grip == store.Released, c.Grip == store.Holding && (afterTerminal || slices.ContainsFunc(l.Events, isPrompt)):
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

// checkStanding makes sure, once the lines have been read, that they were given to the right author.
func (p *pass) checkStanding(tx *store.Tx) error {
	now, _, err := standingOf(tx, p.nativeID)
	switch {
	case err != nil:
		return err
	case now.sessionID != p.sessionID || now.deleted || len(now.custody) != len(p.custody):
		return errStale
	case len(p.batch.lines) == 0:
		return nil
	}
	openings, err := session.Openings(tx)
	for _, opening := range openings {
		const coarseness = time.Second // of a file's time
		since := opening.Since.Add(-coarseness).UnixNano()
		mayBeIts := p.sessionID == "" && slices.ContainsFunc(p.sources, func(s *source) bool { return s.stamp.Modified >= since })
		if mayBeIts || opening.SessionID == p.sessionID {
			return errLater
		}
	}
	return err
}
