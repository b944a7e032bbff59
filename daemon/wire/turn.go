package wire

import (
	"cmp"

	"agentd/providers"
)

// RunRequest gives an agent a task in the repository that a path is in.
type RunRequest struct {
	Path      string         `json:"path" doc:"An absolute path in a repository; in a sub-folder, the agent works there"`
	Message   Prompt         `json:"message"`
	Branch    string         `json:"branch,omitempty" doc:"Empty for the checkout that holds path"`
	Base      string         `json:"base,omitempty" doc:"Where a new branch starts"`
	Place     string         `json:"place,omitempty" maxLength:"32" doc:"Where the worktree's processes run. By default, where it is already, or else default_place"`
	Agent     string         `json:"agent,omitempty"`
	Model     string         `json:"model,omitempty"`
	Effort    string         `json:"effort,omitempty"`
	Mode      providers.Mode `json:"mode,omitempty" enum:"plan,ask,edit,full"`
	Title     string         `json:"title,omitempty" doc:"By default, the start of the first prompt"`
	New       bool           `json:"new,omitempty" doc:"Add a session even if the branch has one"`
	Ephemeral bool           `json:"ephemeral,omitempty" doc:"A new session that stays out of history, and is erased when it is stopped"`
}

// RunResult is a task that was given.
type RunResult struct {
	Session Session `json:"session" doc:"As it was before the message"`
	Created bool    `json:"created" doc:"Whether the session is new"`
	Message Message `json:"message"`
	Base    string  `json:"base,omitempty" doc:"If a branch was named: the one that it is compared with, and lands on"`
}

// TurnResult is a session, and how a turn of it went.
type TurnResult struct {
	Session
	MessageID string            `json:"message_id,omitempty"`
	Outcome   providers.Outcome `json:"outcome,omitempty"`
	Reply     string            `json:"reply" doc:"The last thing that the agent said"`
	Error     string            `json:"error,omitempty" doc:"Why it failed"`
}

// RecentEntries is how far back to look for the last turn.
const RecentEntries = 50

// Turn finds the end of the turn that one message began, or with no message the end of all work.
// The daemon gives it stored entries, and a client that follows the stream gives it those.
type Turn struct {
	TurnResult
	Ended bool `json:"ended"`
	// A plan can be proposed as its turn ends. If the user is there to accept it, the work that follows belongs to the turn.
	FollowsPlan bool `json:"-"`

	begun     bool // the message is in the conversation
	sawEnd    bool // so is a turn_end after it
	planned   bool
	accepted  bool // a plan was. In a place, its work may be a turn of its own
	lastError string
}

// Note takes the next entry.
func (t *Turn) Note(entry providers.Entry) {
	mine := t.MessageID != ""
	t.accepted = t.accepted || t.begun && !t.sawEnd && entry.Kind == providers.ApprovePlan && entry.Decision == providers.Allow
	switch {
	case entry.ParentID != "", entry.Undone, mine && t.sawEnd && !t.planned:
	case entry.Type == providers.User:
		t.begun = t.begun || entry.ID == t.MessageID
		t.Reply, t.lastError = "", ""
		t.sawEnd = t.sawEnd && mine
	case mine && !t.begun: // the turn before
	case entry.Type == providers.Assistant && entry.Content != "":
		t.Reply = entry.Content
	case entry.Type == providers.Error:
		t.lastError = entry.Content
	case entry.Type == providers.TurnEnd:
		t.sawEnd, t.Outcome = true, entry.Outcome
	}
}

// Judge decides whether the turn has ended, from the session after the entries so far and its waiting messages.
// Restarted says that the conversation was emptied meanwhile.
func (t *Turn) Judge(s Session, waiting map[string]Message, restarted bool) {
	t.Session, t.Error = s, ""
	message, waits := waiting[t.MessageID]
	planWaits := s.Status == SessionWaiting && s.TurnStartedAt.IsZero()
	switch {
	case t.MessageID == "":
		t.Outcome = s.LastOutcome
		if s.Status == SessionErrored {
			t.fail(s.StatusReason)
		}
		t.Ended = !s.Status.Busy() || planWaits && t.sawEnd && len(s.Jobs) == 0 && len(waiting) == 0
	case t.sawEnd:
		t.planned = t.planned || t.FollowsPlan && planWaits || t.accepted && s.Place != Host
		t.Ended = !t.planned || !s.Status.Busy()
	case restarted:
		t.fail("the session was restarted before the turn ended")
	case waits && message.State == MessageFailed:
		t.fail(message.Error)
	case waits:
	case !t.begun:
		t.fail("the message was withdrawn")
	case s.Status == SessionErrored || s.Status == SessionDormant:
		t.fail(cmp.Or(s.StatusReason, t.lastError, "the agent ended before its turn did"))
	}
	if t.Outcome == providers.Failed { // otherwise the agent got over any error
		t.Error = cmp.Or(t.Error, t.lastError)
	}
}

func (t *Turn) fail(reason string) { t.Ended, t.Outcome, t.Error = true, providers.Failed, reason }
