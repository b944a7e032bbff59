package queue

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"agentd/daemon/history/usage"
	"agentd/daemon/session"
	"agentd/daemon/session/view"
	"agentd/daemon/team/board"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/providers"
	"agentd/store"
)

var midnight = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

func TestNextStep(t *testing.T) {
	at := func(status wire.SessionStatus) *wire.Session { return &wire.Session{Status: status, EntryCount: 7} }
	for name, tt := range map[string]struct {
		attempt   attempt
		task      wire.Task // in progress, if it has no status
		session   *wire.Session
		checkHeld bool
		want      step
	}{
		"a notice goes first":           {attempt: attempt{State: over, Notice: &notice{}}, task: wire.Task{Status: wire.TaskDone}, want: deliverNotice},
		"a cancelled task is let go":    {attempt: attempt{State: wire.QueueWorking}, task: wire.Task{Status: wire.TaskCancelled}, session: at(wire.SessionRunning), want: release},
		"so is one that began again":    {attempt: attempt{State: wire.QueueWorking}, task: wire.Task{StartedAt: midnight}, session: at(wire.SessionIdle), want: release},
		"a claimed task is opened":      {attempt: attempt{State: wire.QueueStarting}, want: open},
		"a deleted session":             {attempt: attempt{State: wire.QueueWaiting}, want: abandon},
		"an archived one gets nothing":  {attempt: attempt{State: wire.QueueWorking, Unsent: "go"}, session: &wire.Session{Archived: true}, want: abandon},
		"a stored message is sent":      {attempt: attempt{State: wire.QueueWorking, Unsent: "go"}, session: at(wire.SessionDormant), want: send},
		"an agent at work is left":      {attempt: attempt{State: wire.QueueWorking}, session: at(wire.SessionRunning), want: nothing},
		"and one that asks":             {attempt: attempt{State: wire.QueueWorking}, session: at(wire.SessionWaiting), want: nothing},
		"an answered task comes back":   {attempt: attempt{State: wire.QueueWaiting}, session: at(wire.SessionRunning), want: resume},
		"a turn overtakes a check":      {attempt: attempt{State: wire.QueueChecking}, session: at(wire.SessionRunning), want: resume},
		"a session at rest is judged":   {attempt: attempt{State: wire.QueueWorking, SeenEntries: 7}, session: at(wire.SessionErrored), want: judge},
		"a check survives a crash":      {attempt: attempt{State: wire.QueueChecking, SeenEntries: 7}, session: at(wire.SessionDormant), want: judge},
		"a check waits for trust":       {attempt: attempt{State: wire.QueueChecking}, session: at(wire.SessionIdle), checkHeld: true, want: nothing},
		"a turn that no pass saw run":   {attempt: attempt{State: wire.QueueWaiting, SeenEntries: 3}, session: at(wire.SessionIdle), want: judge},
		"nothing new is not judged":     {attempt: attempt{State: wire.QueueWaiting, SeenEntries: 7}, session: at(wire.SessionIdle), want: nothing},
		"nor is a pause without a turn": {attempt: attempt{State: wire.QueuePaused, SeenEntries: 7}, session: at(wire.SessionDormant), want: nothing},
	} {
		if tt.attempt.State != wire.QueueStarting {
			tt.attempt.SessionID = "s"
		}
		if tt.task.Status == "" {
			tt.task.Status = wire.TaskInProgress
		}
		if got := nextStep(tt.attempt, tt.task, tt.session, tt.checkHeld); got != tt.want {
			t.Errorf("%s: step %d, want %d", name, got, tt.want)
		}
	}
}

func TestDecide(t *testing.T) {
	var (
		queued, own = attempt{Queued: true, State: wire.QueueWorking}, attempt{State: wire.QueueWorking}
		succeeded   = &view.TurnResult{Outcome: providers.Succeeded}
		interrupted = &view.TurnResult{Outcome: providers.Interrupted}
		outage      = &view.TurnResult{Outcome: providers.Interrupted, Outage: true}
		overBudget  = &view.TurnResult{Outcome: providers.Interrupted, Notes: []string{usage.CodeBudgetSpent}}
		unsent      = wire.Message{State: wire.MessageFailed, Error: "no such agent"}
	)
	failed := func(code string) *view.TurnResult {
		return &view.TurnResult{Outcome: providers.Failed, Error: providers.Entry{Code: code, Content: "the cause"}}
	}
	for name, tt := range map[string]struct {
		attempt  attempt
		evidence evidence
		want     verdict
		reason   string
	}{
		"files changed":                {queued, evidence{turn: succeeded, changed: true}, verify, ""},
		"marked done":                  {own, evidence{turn: succeeded, marked: true}, verify, ""},
		"changed before a follow-up":   {attempt{Changed: true}, evidence{turn: succeeded}, verify, ""},
		"a plan or a question":         {queued, evidence{turn: succeeded}, askUser, "changed no file"},
		"a failed turn is never done":  {queued, evidence{turn: failed(""), changed: true, marked: true}, backOff, "the cause"},
		"a crash may pass":             {queued, evidence{turn: failed(session.CodeAgentFailed)}, backOff, "the cause"},
		"a hook would block it again":  {queued, evidence{turn: failed(providers.CodeBlocked)}, giveUp, "the cause"},
		"so would the model's service": {queued, evidence{turn: failed(providers.CodeRefused)}, giveUp, "the cause"},
		"its base was merged in":       {attempt{Queued: true, State: wire.QueueChecking, CaughtUp: true}, evidence{}, verify, ""},
		"the user's own may go on":     {own, evidence{turn: failed(""), changed: true}, askUser, "the cause"},
		"a usage limit":                {queued, evidence{turn: failed(providers.CodeUsageLimit)}, pause, "usage limit"},
		"logged out":                   {queued, evidence{turn: failed(providers.CodeAuth)}, pause, "not logged in"},
		"interrupted by the user":      {queued, evidence{turn: interrupted, changed: true}, askUser, "interrupted"},
		"interrupted by an outage":     {queued, evidence{turn: outage}, continueTurn, ""},
		"before the message was read":  {queued, evidence{turn: outage, message: unsent}, resend, ""},
		"interrupted by a budget":      {queued, evidence{turn: overBudget}, continueTurn, ""},
		"the user's own is not woken":  {own, evidence{turn: outage}, askUser, "interrupted"},
		"the message was not sent":     {queued, evidence{message: unsent}, giveUp, "no such agent"},
		"the message was withdrawn":    {queued, evidence{message: wire.Message{State: wire.MessageWithdrawn}}, askUser, "at rest"},
		"a note while it waits":        {attempt{Queued: true, State: wire.QueueWaiting}, evidence{message: unsent}, unchanged, ""},
	} {
		if got, reason := decide(tt.attempt, tt.evidence); got != tt.want || !strings.Contains(reason, tt.reason) {
			t.Errorf("%s: verdict %d with %q, want %d with %q", name, got, reason, tt.want, tt.reason)
		}
	}
}

func TestFreeSlots(t *testing.T) {
	for name, tt := range map[string]struct {
		attempt attempt
		status  wire.SessionStatus
		holds   bool
	}{
		"checking":           {attempt{Queued: true, State: wire.QueueChecking}, wire.SessionIdle, true},
		"held by a budget":   {attempt{Queued: true, State: wire.QueueWorking}, wire.SessionQueued, true},
		"at a usage limit":   {attempt{Queued: true, State: wire.QueuePaused}, wire.SessionIdle, true},
		"just answered":      {attempt{Queued: true, State: wire.QueueWaiting}, wire.SessionRunning, true},
		"asking":             {attempt{Queued: true, State: wire.QueueWorking}, wire.SessionWaiting, false},
		"waiting":            {attempt{Queued: true, State: wire.QueueWaiting}, wire.SessionIdle, false},
		"not of the queue's": {attempt{State: wire.QueueWorking}, wire.SessionRunning, false},
	} {
		p := project{QueueSettings: wire.QueueSettings{MaxParallel: 1}, attempts: []attempt{tt.attempt}, sessions: map[string]*wire.Session{"": {Status: tt.status}}}
		if holds := p.freeSlots() == 0; holds != tt.holds {
			t.Errorf("%s: holds a slot: %v", name, holds)
		}
	}
}

func TestToStart(t *testing.T) {
	tasks := []wire.Task{
		{ID: "t1", Status: wire.TaskPending, BlockedBy: []string{"t2"}},
		{ID: "t2", Status: wire.TaskFailed},
		{ID: "t3", Status: wire.TaskPending, Branch: "shared"},
		{ID: "t4", Status: wire.TaskPending, Branch: "shared"},
		{ID: "t5", Status: wire.TaskPending},
		{ID: "t6", Status: wire.TaskPending},
	}
	for _, tt := range []struct {
		free       int
		busy, want []string
	}{
		{free: -1},
		{free: 2, want: []string{"t3", "t5"}},
		{free: 9, busy: []string{"shared", ""}, want: []string{"t5", "t6"}},
	} {
		var got []string
		for _, task := range toStart(tasks, tt.free, tt.busy) {
			got = append(got, task.ID)
		}
		if !slices.Equal(got, tt.want) {
			t.Errorf("with %d free and %q busy: %v, want %v", tt.free, tt.busy, got, tt.want)
		}
	}
}

func TestToAdopt(t *testing.T) {
	before, during := midnight.Add(-time.Hour), midnight.Add(time.Hour)
	pending := wire.Task{ID: "pending", Status: wire.TaskPending, Branch: "b"}
	for name, tt := range map[string]struct {
		other wire.Task // less urgent than the pending one
		want  string
	}{
		"the most urgent":                 {wire.Task{Status: wire.TaskPending, Branch: "b"}, "pending"},
		"one that the user has taken":     {wire.Task{Status: wire.TaskInProgress, Branch: "b", Assignee: new(board.User())}, "other"},
		"not an outside agent's":          {wire.Task{Status: wire.TaskInProgress, Branch: "b", Assignee: &wire.Actor{Kind: wire.ByAgent}}, "pending"},
		"one that failed in this session": {wire.Task{Status: wire.TaskFailed, Branch: "b", SessionID: "s", FinishedAt: before}, "other"},
		"none while it holds another":     {wire.Task{Status: wire.TaskInProgress, SessionID: "s"}, ""},
		"none if the turn did another":    {wire.Task{Status: wire.TaskDone, SessionID: "s", FinishedAt: during}, ""},
		"none if the turn failed another": {wire.Task{Status: wire.TaskFailed, Branch: "b", SessionID: "s", FinishedAt: during}, ""},
	} {
		tt.other.ID = "other"
		if got, _ := toAdopt([]wire.Task{pending, tt.other}, wire.Session{ID: "s", Branch: "b"}, midnight); got.ID != tt.want {
			t.Errorf("%s: %q, want %q", name, got.ID, tt.want)
		}
	}
	for name, task := range map[string]wire.Task{
		"another branch's":      {Status: wire.TaskPending, Branch: "c"},
		"a blocked one":         {Status: wire.TaskPending, Branch: "b", BlockedBy: []string{"t1"}},
		"one added in the turn": {Status: wire.TaskPending, Branch: "b", CreatedAt: during},
	} {
		if _, ok := toAdopt([]wire.Task{task}, wire.Session{ID: "s", Branch: "b"}, midnight); ok {
			t.Errorf("%s was adopted", name)
		}
	}
}

func TestResetTime(t *testing.T) {
	window := func(used float64, hours int) providers.Quota {
		return providers.Quota{UsedPercent: used, ResetsAt: midnight.Add(time.Duration(hours) * time.Hour)}
	}
	for name, tt := range map[string]struct {
		quotas []providers.Quota
		want   time.Duration
	}{
		"none is known":       {nil, unknownReset},
		"the full window":     {[]providers.Quota{window(100, 2), window(40, 90)}, 2*time.Hour + resetMargin},
		"the later of two":    {[]providers.Quota{window(100, 90), window(100, 2)}, 90*time.Hour + resetMargin},
		"one that has passed": {[]providers.Quota{window(100, -1)}, unknownReset},
	} {
		if got := resetTime(tt.quotas, midnight).Sub(midnight); got != tt.want {
			t.Errorf("%s: after %v, want %v", name, got, tt.want)
		}
	}
}

func TestAfterLimit(t *testing.T) {
	turn := store.LimitedTurn{Agent: "first", EndedAt: midnight, ResetsAt: midnight.Add(time.Hour)}
	for name, tt := range map[string]struct {
		settings wire.QueueSettings
		at       time.Time
		agent    string
	}{
		"nothing by default":         {},
		"the fallback at once":       {wire.QueueSettings{FallbackAgent: "second", ResumeAfterLimit: true}, turn.EndedAt, "second"},
		"the fallback's limit waits": {wire.QueueSettings{FallbackAgent: "first", ResumeAfterLimit: true}, turn.ResetsAt, ""},
		"and is not tried again":     {wire.QueueSettings{FallbackAgent: "first"}, time.Time{}, ""},
	} {
		if at, agent := afterLimit(tt.settings, turn); !at.Equal(tt.at) || agent != tt.agent {
			t.Errorf("%s: %v with %q", name, at, agent)
		}
	}
}

func TestIsFatal(t *testing.T) {
	for name, tt := range map[string]struct {
		err         error
		first, last bool
	}{
		"a refusal":      {problem.InvalidBranch.New("no"), true, true},
		"a lock of git":  {problem.GitRefused.New("index.lock"), false, true},
		"anything else":  {errors.New("fork failed"), false, true},
		"a busy session": {problem.SessionBusy.New("busy"), false, false},
		"a full disk":    {&store.FaultError{}, false, false},
	} {
		if first, last := isFatal(tt.err, 1), isFatal(tt.err, maxTries); first != tt.first || last != tt.last {
			t.Errorf("%s: fatal at first %v, at last %v", name, first, last)
		}
	}
}

func TestBranchFor(t *testing.T) {
	for title, want := range map[string]string{
		"Fix the log-in page":       "task/t7-fix-the-log-in-page",
		"--force ../x.lock; $(y) @": "task/t7-force-x-lock-y",
		"修复登录":                      "task/t7",
		strings.Repeat("long ", 99): "task/t7-long-long-long-long-long-long",
	} {
		if got := branchFor(wire.Task{ID: "t7", Title: title}); got != want {
			t.Errorf("%.20q gives %q, want %q", title, got, want)
		}
	}
}
