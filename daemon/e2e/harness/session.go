package harness

import (
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"

	"agentd/daemon/system/git/gittest"
	"agentd/daemon/wire"
	"agentd/providers"
)

// Info is a session as the API shows it.
type Info = wire.Session

// Session is a handle on a conversation. It stays good when the daemon restarts.
type Session struct {
	ID string

	d    *Daemon
	next int // the first entry that Finish has not returned
}

// Session returns a handle on a session that exists.
func (d *Daemon) Session(id string) *Session { return &Session{ID: id, d: d} }

// Route is the session's path in the API, followed by rest.
func (s *Session) Route(rest string) string { return "/sessions/" + s.ID + rest }

// Info fetches the session.
func (s *Session) Info() Info {
	s.d.T.Helper()
	return Get[Info](s.d, s.Route(""))
}

// Dir is the folder that the agent works in.
func (s *Session) Dir() gittest.Dir {
	s.d.T.Helper()
	return gittest.Dir{T: s.d.T, Path: s.Info().Cwd}
}

// Set changes settings.
func (s *Session) Set(fields Fields) Info {
	s.d.T.Helper()
	return Patch[Info](s.d, s.Route(""), fields)
}

// Send posts a message, with any other fields of the request, and does not wait for the agent.
func (s *Session) Send(text string, fields ...Fields) (message wire.Message) {
	s.d.T.Helper()
	body := with(Fields{"content": text}, fields...)
	s.d.Do("POST", s.Route("/messages"), body).Want(http.StatusAccepted).Into(&message)
	return message
}

// Turn sends a message and returns what Finish does. The agent must need no approval.
func (s *Session) Turn(text string, fields ...Fields) Entries {
	s.d.T.Helper()
	s.Send(text, fields...)
	return s.finish(func(e Entry) {
		if e.Type == providers.ApprovalRequest && e.Decision == "" {
			s.d.T.Fatalf("the agent asks for approval of %.200q", text)
		}
	})
}

// Finish waits for the end of a turn, and returns its entries: those since the last turn that was returned.
func (s *Session) Finish() Entries {
	s.d.T.Helper()
	return s.finish(func(Entry) {})
}

// AwaitHome returns once the commits of a turn that has ended in a place are home.
func (s *Session) AwaitHome() { s.d.Do("GET", s.Route("/turn"), nil).OK() }

// CatchUp makes Finish and AwaitEntry pass over every entry so far.
func (s *Session) CatchUp() {
	s.d.T.Helper()
	s.next = s.Info().EntryCount
}

func (s *Session) finish(check func(Entry)) (turn Entries) {
	s.d.T.Helper()
	Eventually(s.d.T, "the turn to end", func() bool {
		turn = s.entriesFrom(s.next)
		for i, e := range turn {
			if check(e); e.Type == providers.TurnEnd {
				turn, s.next = turn[:i+1], e.Index+1
				return true
			}
		}
		return false
	})
	return turn
}

// Entries fetches the whole conversation.
func (s *Session) Entries() Entries {
	s.d.T.Helper()
	return s.entriesFrom(0)
}

func (s *Session) entriesFrom(index int) (entries Entries) {
	s.d.T.Helper()
	const limit = 1000
	for {
		window := fmt.Sprintf("after=%d", index-1)
		if index == 0 {
			window = fmt.Sprintf("before=%d", limit)
		}
		more := List[Entry](s.d, s.Route(fmt.Sprintf("/entries?limit=%d&%s", limit, window)))
		entries = append(entries, more...)
		if len(more) < limit {
			return entries
		}
		index += limit
	}
}

// Await waits until the session has one of the statuses.
func (s *Session) Await(statuses ...wire.SessionStatus) (info Info) {
	s.d.T.Helper()
	Eventually(s.d.T, fmt.Sprint("the status ", statuses), func() bool {
		info = s.Info()
		return slices.Contains(statuses, info.Status)
	})
	return info
}

// AwaitEntry waits for an entry of a type that holds text, after the last turn that was returned.
func (s *Session) AwaitEntry(kind providers.EntryType, text string) Entry {
	s.d.T.Helper()
	var found Entries
	Eventually(s.d.T, fmt.Sprintf("an entry of type %s with %q", kind, text), func() bool {
		found = s.entriesFrom(s.next).Of(kind).With(text)
		return len(found) > 0
	})
	return found[0]
}

// Approval waits until the agent needs an answer, and returns its oldest open request.
func (s *Session) Approval() Entry {
	s.d.T.Helper()
	var open []int
	Eventually(s.d.T, "a request for approval", func() bool {
		open = s.Info().Approvals
		return len(open) > 0
	})
	return Get[Entry](s.d, s.Route(fmt.Sprint("/entries/", slices.Min(open))))
}

// Answer settles a request, with any other fields such as "message" or "answers".
func (s *Session) Answer(request Entry, decision providers.Decision, fields ...Fields) {
	s.d.T.Helper()
	body := with(Fields{"decision": decision}, fields...)
	s.d.Do("POST", s.ApprovalRoute(request), body).OK()
}

// ApprovalRoute is the path in the API that settles a request.
func (s *Session) ApprovalRoute(request Entry) string {
	return s.Route("/approvals/" + url.PathEscape(request.RequestID))
}

// Interrupt asks the agent to end its turn.
func (s *Session) Interrupt() {
	s.d.T.Helper()
	s.d.Do("POST", s.Route("/interrupt"), nil).OK()
}

// Stop ends the agent's process and waits until the session is dormant.
func (s *Session) Stop() {
	s.d.T.Helper()
	s.d.Do("POST", s.Route("/stop"), nil).OK()
	s.Await(wire.SessionDormant)
}

// Restart empties the conversation, with any fields of the request.
func (s *Session) Restart(fields Fields) {
	s.d.T.Helper()
	s.d.Do("POST", s.Route("/restart"), with(Fields{}, fields)).OK()
	s.next = 0
}

// with returns body, changed by each of more.
func with(body Fields, more ...Fields) Fields {
	for _, fields := range more {
		maps.Copy(body, fields)
	}
	return body
}
