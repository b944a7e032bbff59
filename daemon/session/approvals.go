package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"agentd/beneath"
	"agentd/daemon/session/entrylog"
	"agentd/daemon/session/grant"
	"agentd/daemon/session/run"
	"agentd/daemon/system/fspath"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/providers"
	"agentd/store"
)

// Answer settles an approval request, and returns the index of its entry.
func (m *Manager) Answer(ctx context.Context, id, requestID string, answer providers.Answer) (index int, err error) {
	err = m.do(ctx, id, func(a *actor) error {
		request, _ := a.entries.Request(requestID)
		if request == nil || a.run == nil || a.run.Stopping != "" {
			return a.cannotAnswer(requestID)
		}
		index = request.Index
		return a.answer(request, answer)
	})
	if err == nil && answer.Decision.Lasting() {
		m.Reconsider(ctx)
	}
	return index, err
}

func (a *actor) cannotAnswer(requestID string) error {
	_, err := store.Get(a.mgr.ctx, a.mgr.Store, func(tx *store.Tx) (int, error) { return tx.EntryIndexByKey(a.id, entrylog.ApprovalKey(requestID)) })
	if errors.Is(err, store.ErrNotFound) {
		return problem.UnknownApproval.New("session %s has no approval request %q", a.id, requestID)
	} else if err != nil {
		return err
	}
	return problem.ApprovalSettled.New("that request was already answered or withdrawn; the conversation shows how")
}

func (a *actor) answer(waiting *providers.Entry, answer providers.Answer) (err error) {
	request := *waiting
	if answer.Answers, err = matchAnswers(request, answer); err != nil {
		return err
	}
	if request.Kind != providers.ApprovePlan {
		answer.Plan = ""
	}
	if answer.Decision, err = a.grantFor(waiting, answer); err != nil {
		return err
	}
	a.entries.Settle(request.RequestID, answer)
	a.batch.Sync, a.rec.UpdatedAt = true, store.Now()
	if request.Kind == providers.ApprovePlan && answer.Decision != providers.Deny {
		a.rec.Mode, a.run.Settings.Mode = providers.EditMode, providers.EditMode
		if a.run.Walled { // only a new process can write
			a.stop(run.Replaced)
			if a.rec.State.Turn != nil {
				a.endTurn(providers.TurnEnded{Outcome: providers.Succeeded})
			}
			a.enqueue(planPrompt(cmp.Or(answer.Plan, request.Plan)))
			return nil
		}
	}
	a.applyStep(a.run.Machine.Answer(request, answer))
	return nil
}

// markOverwrites corrects a request that shows a file as new, since a provider cannot look whether it exists.
func (a *actor) markOverwrites(request *providers.Entry) {
	for i, change := range request.Changes {
		path := fspath.From(a.run.Cwd, change.Path)
		if info, err := a.stat(path); change.Kind == "add" && err == nil && info.Size() > 0 {
			request.Changes[i].Kind = "update"
			request.Reason = strings.TrimSpace(fmt.Sprintf("%s This replaces all %d bytes of %s.", request.Reason, info.Size(), change.Path))
		}
	}
}

// stat tells an agent in a place nothing of this machine's other files.
func (a *actor) stat(path string) (os.FileInfo, error) {
	if a.rec.Place == wire.Host {
		return os.Stat(path)
	}
	return beneath.Dir(a.top()).Stat(strings.TrimPrefix(path, a.top()+"/"))
}

// matchAnswers keys the answers by question id. A client may also name a question by its text or header.
func matchAnswers(request providers.Entry, answer providers.Answer) (map[string][]string, error) {
	matched := map[string][]string{}
	if request.Kind != providers.ApproveQuestion || answer.Decision == providers.Deny {
		return matched, nil
	}
	for _, question := range request.Questions {
		for _, name := range []string{question.Header, question.Question, question.ID} {
			if given := answer.Answers[name]; len(given) > 0 {
				matched[question.ID] = given
			}
		}
		if matched[question.ID] == nil {
			return nil, problem.AnswerMissing.New("the question %q has no answer; give one in answers under %q, or deny the request",
				question.Question, question.ID)
		}
	}
	return matched, nil
}

func planPrompt(plan string) wire.Prompt {
	if plan == "" {
		return wire.Prompt{Content: "Implement the plan."}
	}
	return wire.Prompt{Content: "Implement this plan:\n\n" + plan}
}

// AcceptPlan goes on in edit mode, with the plan as the user edited it if one is given.
func (m *Manager) AcceptPlan(ctx context.Context, id, plan string) (wire.Session, error) {
	prompt := planPrompt(plan)
	if err := prompt.Validate(); err != nil {
		return wire.Session{}, err
	}
	return m.change(ctx, id, func(a *actor) error {
		for _, request := range a.entries.Requests() {
			if request.Kind == providers.ApprovePlan && a.run != nil && a.run.Stopping == "" {
				return a.answer(request, providers.Answer{Decision: providers.Allow, Plan: plan})
			}
		}
		// The agent gave its plan as plain text, or its process has ended since.
		if plan == "" && (a.rec.Mode != providers.PlanMode || a.rec.LastOutcome == "") {
			return problem.NoPlan.New("the session has no plan to accept; ask for one in plan mode, or give your own")
		}
		a.rec.Mode = providers.EditMode
		a.enqueue(prompt)
		return nil
	})
}

// Grants lists the grants of a project and of its sessions, oldest first.
func (m *Manager) Grants(ctx context.Context, projectID string) ([]wire.Grant, error) {
	if _, err := m.Workspace.Project(ctx, projectID); err != nil {
		return nil, err
	}
	return grant.List(ctx, m.Store, projectID)
}

// AddGrant gives a rule to every session of a project, and allows the waiting requests that it covers.
func (m *Manager) AddGrant(ctx context.Context, projectID, text string) (wire.Grant, error) {
	rule, err := grant.Parse(text)
	if err != nil {
		return wire.Grant{}, problem.InvalidRule.New("cannot grant %q: %v", entrylog.Headline(text, 80), err)
	}
	if _, err := m.Workspace.Project(ctx, projectID); err != nil {
		return wire.Grant{}, err
	}
	added, err := grant.Add(ctx, m.Store, projectID, rule)
	if err == nil {
		m.Reconsider(ctx)
	}
	return added, err
}

// Reconsider settles every waiting request that a grant or the stand-in now answers.
func (m *Manager) Reconsider(ctx context.Context) {
	ctx = context.WithoutCancel(ctx)
	m.forEach(m.awakeIDs(), func(id string) error { return m.do(ctx, id, (*actor).reconsider) })
}

func (a *actor) reconsider() error {
	for _, request := range a.entries.Requests() {
		if waiting, _ := a.entries.Request(request.RequestID); waiting != nil && a.covered(*waiting) {
			if err := a.answer(waiting, providers.Answer{Decision: providers.Allow}); err != nil {
				return err
			}
		} else if a.askStandIn(request.RequestID) {
			a.announce(ApprovalAsked, request.Index) // its followers have seen it without the answer
		}
	}
	return nil
}

func (a *actor) askStandIn(requestID string) (answered bool) {
	waiting, _ := a.entries.Request(requestID)
	if waiting == nil || a.mgr.StandIn == nil || a.run == nil || a.run.Stopping != "" {
		return false
	}
	answer, stands := a.mgr.StandIn(a.mgr.ctx, a.rec.Session, *waiting)
	return stands && a.answer(waiting, answer) == nil
}

// ask puts a request to the user with the rules that could be granted for it, unless the mode or a grant answers it.
func (a *actor) ask(request providers.Entry) {
	a.markOverwrites(&request)
	if exact := grant.Exact(request.Needs, a.top()); a.grantsApplyTo(exact) {
		request.Grants, request.WiderGrants = exact, grant.Wider(exact)
	}
	if _, known := a.entries.Request(request.RequestID); !known && (grant.Routine(request.Needs, a.top()) || a.covered(request)) {
		a.applyStep(a.run.Machine.Answer(request, providers.Answer{Decision: providers.Allow}))
		return
	}
	a.entries.Put("", request)
	a.askStandIn(request.RequestID)
}

func (a *actor) top() string { return cmp.Or(a.rec.Worktree, a.rec.Cwd) }

// grantsApplyTo lets the mode win. The process can be behind the session, so both count.
func (a *actor) grantsApplyTo(exact []string) bool {
	return a.rec.Mode != providers.PlanMode && a.run.Settings.Mode != providers.PlanMode || grant.OnlyRead(exact)
}

func (a *actor) covered(request providers.Entry) bool {
	if len(request.Grants) == 0 || a.run == nil || a.run.Stopping != "" || !a.grantsApplyTo(request.Grants) {
		return false
	}
	rules, err := store.Get(a.mgr.ctx, a.mgr.Store, func(tx *store.Tx) ([]string, error) {
		return tx.GrantedRules(a.id, a.rec.ProjectID, a.run.Protocol)
	})
	if err != nil {
		a.mgr.Log.Warn("cannot read the grants, so the user is asked", "session", a.id, "error", err)
	}
	return grant.Covers(rules, request.Grants, a.top())
}

// grantFor stores what a lasting answer allows: the request's exact rules, or the wider one that the user
// picked. It returns the decision that was in fact made, which is for once if there is no rule to store.
func (a *actor) grantFor(request *providers.Entry, answer providers.Answer) (providers.Decision, error) {
	rules := request.Grants
	switch offered := slices.Concat(request.Grants, request.WiderGrants); {
	case answer.Rule != "" && !answer.Decision.Lasting():
		return "", problem.InvalidRule.New("a rule needs the decision allow_session or allow_project")
	case answer.Rule != "" && !slices.Contains(offered, answer.Rule):
		return "", problem.RuleNotOffered.New("that rule was not shown with the request, which offers %s; `agentd grant add` takes any other",
			cmp.Or(entrylog.Headline(strings.Join(offered, ", "), 500), "none"))
	case answer.Rule != "":
		rules = []string{answer.Rule}
	case !answer.Decision.Lasting():
		return answer.Decision, nil
	case !grant.AreExact(rules):
		return providers.Allow, nil
	}
	decision, scope := providers.AllowSession, a.id
	if answer.Decision == providers.AllowProject && a.rec.ProjectID != "" {
		decision, scope = providers.AllowProject, a.rec.ProjectID
	}
	if err := a.mgr.Store.Read(a.mgr.ctx, func(tx *store.Tx) error { return grant.CheckRoom(tx, scope, len(rules)) }); err != nil {
		return "", err
	}
	for _, rule := range rules {
		a.batch.Save(func(tx *store.Tx) error {
			_, err := tx.AddGrant(scope, rule, store.Now())
			return err
		})
	}
	request.Grants = rules
	return decision, nil
}
