package queue

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"agentd/daemon/history/usage"
	"agentd/daemon/review/forge"
	"agentd/daemon/team/board"
	"agentd/daemon/wire"
	"agentd/store"
)

// project is what one pass knows of a project.
type project struct {
	wire.QueueSettings
	id       string
	worked   bool        // since it last came to rest
	tasks    []wire.Task // the most urgent first
	attempts []attempt   // the live ones
	limited  []store.LimitedTurn
	sessions map[string]*wire.Session // those of the above, and the busy ones

	ended     map[string]attempt        // by task: the last attempt of one that is to be reviewed or landed
	landings  []wire.Landing            // the oldest first
	pulls     map[string]forge.Standing // by task
	baseMoved map[string]bool           // by task

	byID  map[string]*wire.Task // made at first use
	stuck map[string]wire.Task  // what stuckBehind has found, so that a chain of tasks is walked once

	checkHeld   string                // why the check may not run
	held        string                // why no task may start
	heldFor     wire.Need             // what the user can do about that
	budgetHolds map[string]usage.Hold // by session
}

func (s *Service) load(ctx context.Context, id string) (*project, error) {
	p := &project{id: id, sessions: map[string]*wire.Session{}, ended: map[string]attempt{}, pulls: map[string]forge.Standing{}, baseMoved: map[string]bool{}}
	if _, err := s.Workspace.Project(ctx, id); err != nil {
		return nil, err
	}
	// Attempts first: what a step has sent is in its session by the time that the attempt says so.
	if err := s.Store.Read(ctx, p.readRows); err != nil {
		return nil, err
	}
	for _, part := range []func(context.Context, *project) error{s.loadSequels, s.loadPulls, s.loadSessions, s.loadBases, s.loadHolds} {
		if err := part(ctx, p); err != nil {
			return nil, err
		}
	}
	return p, nil
}

func (p *project) readRows(tx *store.Tx) (err error) {
	if p.QueueSettings, err = settingsOf(tx, p.id); err != nil {
		return err
	}
	if p.tasks, err = board.TasksIn(tx, p.id); err != nil {
		return err
	}
	if p.limited, err = tx.LimitedTurns(p.id); err != nil {
		return err
	}
	work, err := tx.Intents(workIntent, p.id)
	if p.worked = len(work) > 0; err != nil {
		return err
	}
	p.attempts, err = store.DecodeAll[attempt](tx.LiveAttempts(p.id))
	slices.SortFunc(p.attempts, func(a, b attempt) int { return a.StartedAt.Compare(b.StartedAt) })
	return err
}

func (s *Service) loadSessions(ctx context.Context, p *project) error {
	awake, err := s.Sessions.Awake(ctx)
	if err != nil {
		return err
	}
	for _, sess := range awake {
		if sess.ProjectID == p.id && sess.Status.Busy() {
			p.sessions[sess.ID] = &sess
		}
	}
	var ids []string
	for _, a := range p.attempts {
		ids = append(ids, a.SessionID)
	}
	for _, t := range p.limited {
		ids = append(ids, t.SessionID)
	}
	for _, a := range p.ended {
		ids = append(ids, a.Sequel.Reviewer)
	}
	for _, id := range ids {
		if id != "" && p.sessions[id] == nil {
			if p.sessions[id], err = s.session(ctx, id); err != nil {
				return err
			}
		}
	}
	return nil
}

// loadHolds finds what would make every task fail, or go unchecked.
func (s *Service) loadHolds(ctx context.Context, p *project) error {
	p.budgetHolds = s.Usage.Holds()
	commands, err := s.Workspace.Commands(ctx, p.id)
	needed := slices.DeleteFunc(commands.HeldBack, func(key string) bool { return key == "dev" || key == "teardown" })
	if err != nil {
		p.held, p.heldFor = err.Error(), wire.NeedSettings
	} else if len(needed) > 0 {
		p.heldFor = wire.NeedTrust
		p.held = fmt.Sprintf("%s in .agentd.toml may not run until you trust it; read the file, then run `agentd project trust`", strings.Join(needed, " and "))
	}
	if err != nil || slices.Contains(needed, "check") {
		p.checkHeld = p.held
	}
	if p.held != "" || !p.Enabled || !slices.ContainsFunc(p.tasks, wire.Task.Ready) {
		return nil
	}
	if err := s.Agents.RequireDefault(); err != nil && p.Agent == "" && slices.ContainsFunc(p.tasks, needsDefaultAgent) {
		p.held, p.heldFor = err.Error(), wire.NeedSettings
		return nil
	}
	budget, err := s.Usage.Budget(ctx)
	if budget.Spent() {
		p.heldFor = wire.NeedDailyBudget
		p.held = "the daily budget is spent; tasks start again at midnight, or once you raise it with `agentd budget USD`"
	}
	return err
}

func needsDefaultAgent(t wire.Task) bool { return t.Ready() && t.Agent == "" }

// task returns the zero task for one that was deleted.
func (p *project) task(id string) wire.Task {
	if p.byID == nil {
		p.byID = make(map[string]*wire.Task, len(p.tasks))
		for i, t := range p.tasks {
			p.byID[t.ID] = &p.tasks[i]
		}
	}
	if t := p.byID[id]; t != nil {
		return *t
	}
	return wire.Task{}
}

func (p *project) attempted(taskID string) bool {
	return slices.ContainsFunc(p.attempts, func(a attempt) bool { return a.TaskID == taskID })
}

// startable picks the tasks that the queue can start now.
func (p *project) startable(candidates []wire.Task) []wire.Task {
	if !p.Enabled || p.held != "" {
		return nil
	}
	candidates = slices.DeleteFunc(slices.Clone(candidates), func(t wire.Task) bool { return !t.Ready() || p.awaitsUser(t) || len(p.unlanded(t)) > 0 })
	return toStart(candidates, p.freeSlots(), p.busyBranches())
}

// freeSlots lets as many agents wait for an answer as may work. Each further one takes a slot, since it is a process too.
func (p *project) freeSlots() int {
	working, asking := p.agents()
	return p.MaxParallel - working - max(0, asking-p.MaxParallel)
}

// agents counts the queue's own: those of its attempts, its reviewers, and those that mend a landing.
func (p *project) agents() (working, asking int) {
	count := func(sessionID string, holdsSlot bool) {
		if sess := p.sessions[sessionID]; sess != nil && sess.Status == wire.SessionWaiting {
			asking++
		} else if holdsSlot {
			working++
		}
	}
	for _, a := range p.attempts {
		if state, _ := shownState(a, p.sessions[a.SessionID], p.checkHeld); a.Queued {
			count(a.SessionID, state != wire.QueueWaiting && state != over)
		}
	}
	for _, t := range p.tasks {
		if next := p.sequelOf(t); p.reviews(t) && next.Reviewer != "" {
			count(next.Reviewer, next.Reason == "")
		} else if l, _ := p.landingOf(t); p.lands(t) && l.State == wire.LandingFixing {
			count(l.SessionID, true)
		} else if pull := p.pulls[t.ID]; pull.Fixing {
			count(pull.SessionID, true)
		}
	}
	return working, asking
}

func (p *project) busyBranches() (branches []string) {
	for _, a := range p.attempts {
		branches = append(branches, p.task(a.TaskID).Branch)
	}
	for _, t := range p.tasks {
		if pull := p.pulls[t.ID]; pull.Due || pull.Fixing || p.proposes(t) && !p.sequelOf(t).PullAsked {
			branches = append(branches, t.Branch)
		}
		if p.lands(t) {
			if state, _ := p.landingState(t); state != wire.QueueNotLanded {
				branches = append(branches, t.Branch)
			}
		}
	}
	for _, sess := range p.sessions {
		if sess != nil && sess.Status.Busy() {
			branches = append(branches, sess.Branch)
		}
	}
	return branches
}
