package session

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"agentd/daemon/session/grant"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/providers"
	"agentd/store"
)

// maxGrants is how many grants one project, or one session, may have.
const maxGrants = 1000

func grantOf(row store.Grant, projectID string) wire.Grant {
	g := wire.Grant{ID: row.ID, Rule: row.Rule, Scope: "project", Protocol: row.Protocol, CreatedAt: row.CreatedAt}
	if row.ScopeID != projectID {
		g.Scope, g.SessionID = "session", row.ScopeID
	}
	return g
}

// Grants lists the grants of a project and of its sessions, oldest first.
func (m *Manager) Grants(ctx context.Context, projectID string) (grants []wire.Grant, err error) {
	if _, err := m.Workspace.Project(ctx, projectID); err != nil {
		return nil, err
	}
	rows, err := store.Get(ctx, m.Store, func(tx *store.Tx) ([]store.Grant, error) { return tx.ProjectGrants(projectID) })
	for _, row := range rows {
		grants = append(grants, grantOf(row, projectID))
	}
	return grants, err
}

// AddGrant gives a rule to every session of a project, and allows the waiting requests that it covers.
func (m *Manager) AddGrant(ctx context.Context, projectID, text string) (wire.Grant, error) {
	rule, err := grant.Parse(text)
	if err != nil {
		return wire.Grant{}, problem.InvalidRule.New("cannot grant %q: %v", headline(text, 80), err)
	}
	if _, err := m.Workspace.Project(ctx, projectID); err != nil {
		return wire.Grant{}, err
	}
	var row store.Grant
	err = m.Store.WriteSync(ctx, func(tx *store.Tx) (err error) {
		if err := checkRoomForGrants(tx, projectID, 1); err != nil {
			return err
		}
		row, err = tx.AddGrant(projectID, rule.String(), now())
		return err
	})
	if err != nil {
		return wire.Grant{}, err
	}
	m.applyGrants(ctx)
	return grantOf(row, projectID), nil
}

// RemoveGrant takes a grant back. No agent holds a copy, so the very next request asks again.
func (m *Manager) RemoveGrant(ctx context.Context, id string) error {
	err := m.Store.WriteSync(ctx, func(tx *store.Tx) error { return tx.DeleteGrant(id) })
	if errors.Is(err, store.ErrNotFound) {
		return problem.UnknownGrant.New("there is no grant %q; `agentd grant ls` lists them", id)
	}
	return err
}

func checkRoomForGrants(tx *store.Tx, scope string, more int) error {
	count, err := tx.GrantCount(scope)
	if err == nil && count+more > maxGrants {
		return problem.TooManyGrants.New("a project or a session may have at most %d grants; remove some with `agentd grant rm`", maxGrants)
	}
	return err
}

// applyGrants allows every waiting request that the grants now cover.
func (m *Manager) applyGrants(ctx context.Context) {
	ctx = context.WithoutCancel(ctx)
	m.forEach(m.awakeIDs(), func(id string) error { return m.do(ctx, id, (*actor).allowCovered) })
}

func (a *actor) allowCovered() error {
	for _, key := range slices.Sorted(maps.Keys(a.open)) {
		if open := a.open[key]; open != nil && a.covered(open.entry) {
			if err := a.answer(open.entry, providers.Answer{Decision: providers.Allow}); err != nil {
				return err
			}
		}
	}
	return nil
}

// ask puts a request to the user with the rules that could be granted for it, unless the mode or a grant answers it.
func (a *actor) ask(request providers.Entry) {
	a.markOverwrites(&request)
	if exact := grant.Exact(request.Needs, a.top()); a.grantsApplyTo(exact) {
		request.Grants, request.WiderGrants = exact, grant.Wider(exact)
	}
	key := approvalKey(request.RequestID)
	if _, settled := a.keys[key]; !settled && a.open[key] == nil && (grant.Routine(request.Needs, a.top()) || a.covered(request)) {
		a.take(a.run.Machine.Answer(request, providers.Answer{Decision: providers.Allow}))
		return
	}
	a.put("", request)
}

func (a *actor) top() string { return cmp.Or(a.Worktree, a.Cwd) }

// grantsApplyTo lets the mode win. The process can be behind the session, so both count.
func (a *actor) grantsApplyTo(exact []string) bool {
	return a.Mode != providers.PlanMode && a.run.Settings.Mode != providers.PlanMode || grant.OnlyRead(exact)
}

func (a *actor) covered(request providers.Entry) bool {
	if len(request.Grants) == 0 || a.run == nil || a.run.Stopping != "" || !a.grantsApplyTo(request.Grants) {
		return false
	}
	rules, err := store.Get(a.ctx, a.Store, func(tx *store.Tx) ([]string, error) {
		return tx.GrantedRules(a.ID, a.ProjectID, a.run.Protocol)
	})
	if err != nil {
		a.Log.Warn("cannot read the grants, so the user is asked", "session", a.id, "error", err)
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
			cmp.Or(headline(strings.Join(offered, ", "), 500), "none"))
	case answer.Rule != "":
		rules = []string{answer.Rule}
	case !answer.Decision.Lasting():
		return answer.Decision, nil
	case !grant.AreExact(rules):
		return providers.Allow, nil
	}
	decision, scope := providers.AllowSession, a.ID
	if answer.Decision == providers.AllowProject && a.ProjectID != "" {
		decision, scope = providers.AllowProject, a.ProjectID
	}
	if err := a.Store.Read(a.ctx, func(tx *store.Tx) error { return checkRoomForGrants(tx, scope, len(rules)) }); err != nil {
		return "", err
	}
	for _, rule := range rules {
		a.save(func(tx *store.Tx) error {
			_, err := tx.AddGrant(scope, rule, now())
			return err
		})
	}
	request.Grants = rules
	return decision, nil
}
