package session

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/providers"
	"agentd/store"
)

// Answer settles an approval request, and returns the index of its entry.
func (m *Manager) Answer(ctx context.Context, id, requestID string, answer providers.Answer) (index int, err error) {
	err = m.do(ctx, id, func(a *actor) error {
		open := a.open[approvalKey(requestID)]
		if open == nil || a.run == nil || a.run.Stopping != "" {
			return a.cannotAnswer(requestID)
		}
		index = open.entry.Index
		return a.answer(open.entry, answer)
	})
	if err == nil && answer.Decision.Lasting() {
		m.applyGrants(ctx)
	}
	return index, err
}

func (a *actor) cannotAnswer(requestID string) error {
	_, err := store.Get(a.ctx, a.Store, func(tx *store.Tx) (int, error) { return tx.EntryIndexByKey(a.ID, approvalKey(requestID)) })
	if errors.Is(err, store.ErrNotFound) {
		return problem.UnknownApproval.New("session %s has no approval request %q", a.ID, requestID)
	} else if err != nil {
		return err
	}
	return problem.ApprovalSettled.New("that request was already answered or withdrawn; the conversation shows how")
}

func (a *actor) answer(request providers.Entry, answer providers.Answer) (err error) {
	if answer.Answers, err = matchAnswers(request, answer); err != nil {
		return err
	}
	if request.Kind != providers.ApprovePlan {
		answer.Plan = ""
	}
	if answer.Decision, err = a.grantFor(&a.open[approvalKey(request.RequestID)].entry, answer); err != nil {
		return err
	}
	a.settle(request.RequestID, answer)
	a.batch.sync, a.UpdatedAt = true, now()
	if request.Kind == providers.ApprovePlan && answer.Decision != providers.Deny {
		a.Mode, a.run.Settings.Mode = providers.EditMode, providers.EditMode
	}
	a.take(a.run.Machine.Answer(request, answer))
	return nil
}

// markOverwrites corrects a request that shows a file as new, since a provider cannot look whether it exists.
func (a *actor) markOverwrites(request *providers.Entry) {
	for i, change := range request.Changes {
		path := change.Path
		if !filepath.IsAbs(path) {
			path = filepath.Join(a.run.Cwd, path)
		}
		if info, err := os.Stat(path); change.Kind == "add" && err == nil && info.Size() > 0 {
			request.Changes[i].Kind = "update"
			request.Reason = strings.TrimSpace(fmt.Sprintf("%s This replaces all %d bytes of %s.", request.Reason, info.Size(), change.Path))
		}
	}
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

// shownAnswers keeps the answer to a secret question out of the conversation.
func shownAnswers(request providers.Entry, answer providers.Answer) map[string][]string {
	shown := maps.Clone(answer.Answers)
	for _, question := range request.Questions {
		if question.Secret && shown[question.ID] != nil {
			shown[question.ID] = []string{"(hidden)"}
		}
	}
	return shown
}

// AcceptPlan goes on in edit mode, with the plan as the user edited it if one is given.
func (m *Manager) AcceptPlan(ctx context.Context, id, plan string) (wire.Session, error) {
	prompt := wire.Prompt{Content: "Implement the plan."}
	if plan != "" {
		prompt.Content = "Implement this plan:\n\n" + plan
	}
	if err := prompt.Validate(); err != nil {
		return wire.Session{}, err
	}
	return m.change(ctx, id, func(a *actor) error {
		for _, open := range a.open {
			if open.entry.Kind == providers.ApprovePlan && a.run != nil && a.run.Stopping == "" {
				return a.answer(open.entry, providers.Answer{Decision: providers.Allow, Plan: plan})
			}
		}
		// The agent gave its plan as plain text, or its process has ended since.
		if plan == "" && (a.Mode != providers.PlanMode || a.LastOutcome == "") {
			return problem.NoPlan.New("the session has no plan to accept; ask for one in plan mode, or give your own")
		}
		a.Mode = providers.EditMode
		a.enqueue(prompt)
		return nil
	})
}
