package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"agentd/daemon/history/usage"
	"agentd/daemon/review/land"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/providers"
)

// state is all that a report is made from.
type state struct {
	tasks    []wire.Task
	landings []wire.Landing     // oldest first
	pulls    []wire.PullRequest // newest first
	queue    wire.Queue
	notes    []wire.Note
	sessions []wire.Session
	holds    map[string]usage.Hold // by session
}

// item is a report's item, with what it takes to measure it.
type item struct {
	wire.ReportItem
	landing     wire.Landing // zero if it is about none
	toLand      bool         // it is listed only for work that its target lacks
	nothingLeft bool         // the target has it all, as after a merge by hand
}

type lists struct{ needsYou, failed, ready, landing, proposed, landed, decided []*item }

// sorter puts each piece of work into the first list that wants it.
type sorter struct {
	state
	lists
	since   time.Time
	session map[string]wire.Session
	listed  map[string]bool // sessions and tasks
}

func (now state) sort(since time.Time) lists {
	s := &sorter{state: now, since: since, session: map[string]wire.Session{}, listed: map[string]bool{}}
	for _, sess := range s.sessions {
		s.session[sess.ID] = sess
	}
	s.addApprovals()
	s.addBudgets()
	s.addPulls()
	s.addQueue()
	s.addLandings()
	s.addUnlanded()
	s.addReadyTasks()
	s.addFailedSessions()
	s.addNotes()
	slices.SortStableFunc(s.landed, func(a, b *item) int { return b.At.Compare(a.At) })
	return s.lists
}

// add lists the work of a task, a session or both.
func (s *sorter) add(list *[]*item, i *item) {
	if s.listed[cmp.Or(i.TaskID, i.SessionID)] {
		return
	}
	s.listed[i.TaskID], s.listed[i.SessionID] = true, true
	*list = append(*list, s.describe(i))
}

func (s *sorter) describe(i *item) *item {
	sess, task := s.session[i.SessionID], s.task(func(t wire.Task) bool { return t.ID == i.TaskID })
	i.Branch = cmp.Or(i.Branch, task.Branch, sess.Branch)
	i.Title = cmp.Or(task.Title, sess.Title, i.Branch, i.SessionID)
	i.CostUSD = sess.Usage.CostUSD
	for _, row := range s.queue.Tasks {
		if row.StuckBehind != "" && row.StuckBehind == i.TaskID {
			i.HoldsUp = append(i.HoldsUp, row.TaskID)
		}
	}
	return i
}

func (s *sorter) task(match func(wire.Task) bool) wire.Task {
	if i := slices.IndexFunc(s.tasks, match); i >= 0 {
		return s.tasks[i]
	}
	return wire.Task{}
}

func (s *sorter) taskOf(sess wire.Session) wire.Task {
	return s.task(func(t wire.Task) bool { return t.SessionID == sess.ID && t.Status == wire.TaskInProgress })
}

// putAway reports whether the user has archived or deleted a session.
func (s *sorter) putAway(id string) bool {
	sess, exists := s.session[id]
	return !exists || sess.Archived
}

func ofTask(t wire.Task, kind wire.ReportKind, reason, next string) *item {
	return &item{ReportItem: wire.ReportItem{Kind: kind, TaskID: t.ID, SessionID: t.SessionID, At: t.UpdatedAt, Reason: reason, Next: next}}
}

func (s *sorter) addApprovals() {
	for _, sess := range s.sessions {
		if sess.Status != wire.SessionWaiting || sess.Ephemeral {
			continue
		}
		t := s.taskOf(sess)
		s.add(&s.needsYou, &item{ReportItem: wire.ReportItem{
			Kind: wire.ReportApproval, Need: wire.NeedAnswer, TaskID: t.ID, SessionID: sess.ID, At: sess.UpdatedAt,
			Reason: cmp.Or(sess.Activity, "its agent needs an answer"), Next: "agentd attach " + cmp.Or(t.ID, sess.ID),
		}})
	}
}

func (s *sorter) addBudgets() {
	for _, sess := range s.sessions {
		if hold, held := s.holds[sess.ID]; held && !sess.Ephemeral {
			s.add(&s.needsYou, &item{ReportItem: wire.ReportItem{
				Kind: wire.ReportSession, Need: hold.Need, TaskID: s.taskOf(sess).ID, SessionID: sess.ID, At: sess.UpdatedAt, Reason: hold.Reason, Next: hold.Next,
			}})
		}
	}
}

// addPulls lists the pull requests that need the user, those that wait for their merge, and those that have had it.
func (s *sorter) addPulls() {
	for _, pull := range s.pulls {
		name := cmp.Or(pull.TaskID, pull.SessionID)
		i := &item{ReportItem: wire.ReportItem{
			Kind: wire.ReportPull, TaskID: pull.TaskID, SessionID: pull.SessionID, Branch: pull.Branch, Into: pull.Base, Commit: pull.Commit,
			At: pull.UpdatedAt, Pull: &pull, Next: "agentd pr show " + name,
		}}
		below := slices.IndexFunc(s.pulls, func(other wire.PullRequest) bool { return other.Branch == pull.Base })
		switch task := s.task(func(t wire.Task) bool { return t.ID == pull.TaskID }); {
		case pull.State == wire.PullMerged && below >= 0 && task.Status == wire.TaskDone && task.Landed == nil:
			if s.pulls[below].State == wire.PullOpen {
				i.Reason = fmt.Sprintf("it lands with #%d", s.pulls[below].Number)
				s.add(&s.proposed, i)
			}
		case pull.State == wire.PullMerged && !pull.UpdatedAt.Before(s.since):
			s.landed = append(s.landed, s.describe(i))
		case pull.State != wire.PullOpen, task.Status.Open() && task.Status != wire.TaskInReview, task.Status == wire.TaskFailed:
		case pull.NeedsUser() && !s.putAway(pull.SessionID):
			i.Need, i.Reason = wire.NeedPull, cmp.Or(pull.Reason, strings.Join(pull.Facts(), ", "))
			if pull.Reason == "" && pull.Unsent > 0 {
				i.Next = "agentd pr comments " + name
			} else if pull.Reason == "" {
				i.Next = "agentd pr follow " + name
			}
			s.add(&s.needsYou, i)
		case task.Status != wire.TaskInReview:
			i.Reason = cmp.Or(pull.Fault, pull.Reason)
			s.add(&s.proposed, i)
		}
	}
}

// addQueue lists what the queue says needs the user.
func (s *sorter) addQueue() {
	for _, row := range s.queue.Tasks {
		t := s.task(func(t wire.Task) bool { return t.ID == row.TaskID })
		i, list := ofTask(t, wire.ReportTask, row.Reason, nextFor(row.Need, t.ID)), &s.needsYou
		switch i.Need = row.Need; row.Need {
		case "", wire.NeedAnswer, wire.NeedLanding: // the session that asks and the landing say more
			continue
		case wire.NeedReview:
			i.Kind, i.Reason = wire.ReportReview, cmp.Or(t.Reason, "it waits for your review")
		case wire.NeedRetry:
			list = &s.failed
		}
		s.add(list, i)
	}
	if need := s.queue.Need; need != "" {
		held := wire.ReportItem{Kind: wire.ReportQueue, Need: need, Title: "The queue starts nothing", Reason: s.queue.Held, Next: nextFor(need, "")}
		s.needsYou = append(s.needsYou, &item{ReportItem: held})
	}
}

// addUnlanded lists the tasks whose landing the queue asked for in vain, since it was refused or cancelled.
func (s *sorter) addUnlanded() {
	for _, row := range s.queue.Tasks {
		if row.Need == wire.NeedLanding && !s.putAway(row.SessionID) {
			t := s.task(func(t wire.Task) bool { return t.ID == row.TaskID })
			i := ofTask(t, wire.ReportTask, row.Reason, "agentd land "+t.ID+" --into "+s.queue.LandInto)
			i.Need, i.Into, i.toLand = row.Need, s.queue.LandInto, true
			s.add(&s.failed, i)
		}
	}
}

func nextFor(need wire.Need, taskID string) string {
	switch need {
	case wire.NeedMessage:
		return "agentd attach " + taskID
	case wire.NeedReview:
		return "agentd task done " + taskID
	case wire.NeedRetry:
		return "agentd task retry " + taskID
	case wire.NeedTrust:
		return "agentd project trust"
	case wire.NeedPull:
		return "agentd push " + taskID + " --pr"
	case wire.NeedRelease, wire.NeedApproval, wire.NeedDependency:
		return "agentd task show " + taskID
	}
	return "agentd queue status"
}

func (s *sorter) addLandings() {
	superseded := map[string]bool{} // by branch
	for _, l := range slices.Backward(s.landings) {
		i := &item{landing: l, ReportItem: wire.ReportItem{
			Kind: wire.ReportLanding, TaskID: l.TaskID, SessionID: l.SessionID, Branch: l.Branch, Into: l.Into, Commit: l.Commit, At: l.UpdatedAt, Reason: l.Reason,
		}}
		recent, task := !l.UpdatedAt.Before(s.since), s.task(func(t wire.Task) bool { return t.ID == l.TaskID })
		switch {
		case l.State == wire.LandingLanded:
			if recent && l.Onto != l.Commit {
				i.Next = "git diff " + l.Onto[:min(12, len(l.Onto))] + " " + l.Commit[:min(12, len(l.Commit))]
				s.landed = append(s.landed, s.describe(i))
			}
			if !task.FinishedAt.After(l.UpdatedAt) && task.Status == wire.TaskDone {
				s.listed[task.ID] = true // it is marked a moment later
			}
		case l.State.Live():
			i.Reason, i.Next = cmp.Or(l.Reason, string(l.State)), "agentd land --status"
			s.add(&s.landing, i)
		case l.State == wire.LandingFailed && !superseded[l.Branch] && !s.putAway(l.SessionID) && (recent || land.Ready(task)):
			i.Next, i.toLand = afterFailure(l), true
			if land.Ready(task) {
				i.Need = wire.NeedLanding
			}
			s.add(&s.failed, i)
		}
		superseded[l.Branch] = true
	}
}

func afterFailure(l wire.Landing) string {
	name := cmp.Or(l.TaskID, l.SessionID)
	switch {
	case l.Code == problem.MergeConflict.Code:
		return "agentd fix " + name
	case l.Code == problem.CheckFailed.Code && l.CheckID != "":
		return "agentd land --log " + l.CheckID
	}
	return "agentd land " + name
}

func (s *sorter) addReadyTasks() {
	for _, t := range s.tasks {
		if land.Ready(t) && !s.putAway(t.SessionID) {
			i := ofTask(t, wire.ReportTask, "", "agentd land "+t.ID)
			i.toLand = true
			s.add(&s.ready, i)
		}
	}
}

// addFailedSessions leaves out those of a task that is under way, which the queue answers for.
func (s *sorter) addFailedSessions() {
	for _, sess := range s.sessions {
		failed := sess.Status == wire.SessionErrored || !sess.Status.Busy() && sess.LastOutcome == providers.Failed
		queued := slices.ContainsFunc(s.queue.Tasks, func(t wire.QueuedTask) bool { return t.SessionID == sess.ID })
		if failed && !queued && !sess.Archived && !sess.Ephemeral && !sess.UpdatedAt.Before(s.since) {
			s.add(&s.failed, &item{ReportItem: wire.ReportItem{
				Kind: wire.ReportSession, SessionID: sess.ID, At: sess.UpdatedAt, Reason: cmp.Or(sess.StatusReason, sess.Activity), Next: "agentd log " + sess.ID,
			}})
		}
	}
}

func (s *sorter) addNotes() {
	for _, n := range s.notes {
		if n.Kind == wire.NoteDecision && n.Author.Kind != wire.ByUser && !n.CreatedAt.Before(s.since) {
			s.addChoice(n)
		} else if callsForUser(n) {
			note := wire.ReportItem{
				Kind: wire.ReportNote, Need: wire.NeedAnswer, NoteID: n.ID, Title: "An agent's " + string(n.Kind), Reason: n.Content, At: n.CreatedAt, Next: "agentd note show " + n.ID,
			}
			s.needsYou = append(s.needsYou, &item{ReportItem: note})
		}
	}
}

func (s *sorter) addChoice(n wire.Note) {
	t := s.task(func(t wire.Task) bool { return t.SessionID != "" && t.SessionID == n.Author.SessionID })
	choice := s.describe(&item{ReportItem: wire.ReportItem{
		Kind: wire.ReportNote, TaskID: t.ID, SessionID: n.Author.SessionID, Reason: n.Content, At: n.CreatedAt, Next: "agentd note show " + n.ID,
	}})
	choice.Title, choice.CostUSD = cmp.Or(choice.Title, n.Author.Name), nil
	s.decided = append(s.decided, choice)
}

// callsForUser reports whether an agent asks for something, and has not turned to another agent with it.
func callsForUser(n wire.Note) bool {
	calls := n.Kind == wire.NoteQuestion || n.Kind == wire.NoteBlocker || n.Kind == wire.NoteRequest
	return calls && n.Status == wire.NoteOpen && n.Author.Kind != wire.ByUser && n.For == nil
}
