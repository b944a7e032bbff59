package queue

import (
	"cmp"
	"slices"
	"time"

	"agentd/daemon/history/usage"
	"agentd/daemon/session/view"
	"agentd/daemon/wire"
	"agentd/providers"
	"agentd/store"
)

// step is what an attempt needs next.
type step int

const (
	nothing step = iota
	deliverNotice
	release // someone else has moved the task
	open    // make its branch and session
	abandon // its session is archived or deleted
	send
	resume  // its session is at work again
	judge   // its session is no longer busy
	retry   // the pause after a failed turn is over
	catchUp // its base was red, and has moved
)

// nextStep is given a nil session if there is none, or it was deleted.
func nextStep(a attempt, t wire.Task, s *wire.Session, checkHeld bool) step {
	switch {
	case a.Notice != nil:
		return deliverNotice
	case !a.isCurrent(t):
		return release
	case a.SessionID == "":
		return open
	case s == nil || s.Archived:
		return abandon
	case a.Unsent != "":
		return send
	case s.Status.Busy() && a.State != wire.QueueWorking:
		return resume
	case s.Status.Busy(), a.State == wire.QueueChecking && checkHeld:
		return nothing
	case a.State == wire.QueueWorking || a.State == wire.QueueChecking || s.EntryCount != a.SeenEntries:
		return judge
	}
	return nothing
}

// shownState is an attempt's state as the user sees it, which its session may know better.
func shownState(a attempt, s *wire.Session, checkHeld string) (wire.QueueState, string) {
	switch {
	case s != nil && s.Status == wire.SessionWaiting:
		return wire.QueueWaiting, needsAnswer(s)
	case s != nil && s.Status == wire.SessionQueued:
		return wire.QueuePaused, s.StatusReason
	case s != nil && s.Status == wire.SessionRunning:
		return wire.QueueWorking, ""
	case a.State == wire.QueueChecking && checkHeld != "":
		return wire.QueueWaiting, checkHeld
	}
	return a.State, a.Reason
}

func needsAnswer(s *wire.Session) string {
	return "its agent needs an answer; see `agentd attach " + s.ID + "`"
}

// verdict is what the turns since the last one mean for a task.
type verdict int

const (
	unchanged    verdict = iota
	verify               // it is done if the check passes
	continueTurn         // an outage cut the turn short
	resend               // an outage came before the agent had read its message
	askUser
	pause
	backOff // its turn failed for a cause that may pass
	giveUp
)

// evidence is what a verdict is based on.
type evidence struct {
	turn    *view.TurnResult // the last, if it is new
	changed bool             // files have changed since the last verdict
	marked  bool             // the agent says that the task is done
	message wire.Message     // the queue's latest, if any
}

func decide(a attempt, e evidence) (verdict, string) {
	if e.turn == nil {
		return decideWithoutTurn(a, e.message)
	}
	failure := cmp.Or(e.turn.Error.Content, "the agent gave no reason")
	switch code := e.turn.Error.Code; {
	case e.turn.Outcome == providers.Succeeded && (e.changed || a.Changed || e.marked):
		return verify, ""
	case e.turn.Outcome == providers.Succeeded:
		return askUser, "its agent changed no file and did not mark it done; answer it, or set the task's status yourself"
	case e.turn.Outcome == providers.Failed && code == providers.CodeUsageLimit:
		return pause, "its agent hit a usage limit: " + failure
	case e.turn.Outcome == providers.Failed && code == providers.CodeAuth:
		return pause, "its agent is not logged in; send it a message once it is: " + failure
	case e.turn.Outcome == providers.Failed && a.Queued && (code == providers.CodeBlocked || code == providers.CodeRefused):
		return giveUp, failure
	case e.turn.Outcome == providers.Failed && a.Queued:
		return backOff, failure
	case e.turn.Outcome == providers.Failed:
		return askUser, "its last turn failed: " + failure
	case !a.Queued || !e.turn.Outage && !slices.Contains(e.turn.Notes, usage.CodeBudgetSpent):
		return askUser, "its turn was interrupted; send it a message to go on"
	case e.message.State == wire.MessageFailed:
		return resend, ""
	}
	return continueTurn, ""
}

// decideWithoutTurn is for a session that has ended no turn since the last verdict.
func decideWithoutTurn(a attempt, message wire.Message) (verdict, string) {
	switch {
	case a.State == wire.QueueWaiting || a.State == wire.QueuePaused:
		return unchanged, ""
	case a.CaughtUp && a.State == wire.QueueChecking:
		return verify, ""
	case message.State == wire.MessageFailed && a.Queued:
		return giveUp, "its message was not sent: " + message.Error
	}
	return askUser, "its session is at rest, and no turn has finished it; send it a message to go on"
}

// toStart picks from tasks in order of urgency. One branch takes one task at a time.
func toStart(tasks []wire.Task, free int, busyBranches []string) (picked []wire.Task) {
	busy := slices.Clone(busyBranches)
	for _, t := range tasks {
		if len(picked) < free && t.Ready() && !slices.Contains(busy, branchFor(t)) {
			picked, busy = append(picked, t), append(busy, branchFor(t))
		}
	}
	return picked
}

// toAdopt finds the task that a turn on a branch did, if nobody had taken one for it. A turn does one task at most.
func toAdopt(tasks []wire.Task, s wire.Session, began time.Time) (wire.Task, bool) {
	spokenFor := func(t wire.Task) bool {
		return t.SessionID == s.ID && (t.Status == wire.TaskInProgress || t.FinishedAt.After(began))
	}
	if s.Branch == "" || s.ReviewOf != "" || slices.ContainsFunc(tasks, spokenFor) {
		return wire.Task{}, false
	}
	for _, fits := range []func(wire.Task) bool{
		func(t wire.Task) bool {
			return t.Status == wire.TaskInProgress && t.SessionID == "" && t.Assignee != nil && t.Assignee.Kind == wire.ByUser
		},
		func(t wire.Task) bool { return t.Status == wire.TaskFailed && t.SessionID == s.ID },
		wire.Task.Ready,
	} {
		for _, t := range tasks {
			if t.Branch == s.Branch && t.CreatedAt.Before(began) && fits(t) {
				return t, true
			}
		}
	}
	return wire.Task{}, false
}

const (
	resetMargin  = 2 * time.Second  // the provider's clock is not ours
	unknownReset = 15 * time.Minute // a request that is refused again costs nothing
)

// resetTime is when the last of the full windows opens again.
func resetTime(quotas []providers.Quota, hit time.Time) time.Time {
	reset := hit
	for _, q := range quotas {
		if q.UsedPercent >= 100 && q.ResetsAt.After(reset) {
			reset = q.ResetsAt
		}
	}
	if reset.Equal(hit) {
		return hit.Add(unknownReset)
	}
	return reset.Add(resetMargin)
}

// afterLimit says when a limited session goes on, and with which other agent. The zero time is never.
func afterLimit(s wire.QueueSettings, t store.LimitedTurn) (at time.Time, agent string) {
	switch {
	case s.FallbackAgent != "" && s.FallbackAgent != t.Agent:
		return t.EndedAt, s.FallbackAgent
	case s.ResumeAfterLimit:
		return t.ResetsAt, ""
	}
	return time.Time{}, ""
}
