package grant

import (
	"context"
	"errors"

	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/store"
	"agentd/xslices"
)

// maxGrants is how many grants one project, or one session, may have.
const maxGrants = 1000

// CheckRoom refuses more grants than a project or a session may have.
func CheckRoom(tx *store.Tx, scope string, more int) error {
	count, err := tx.GrantCount(scope)
	if err == nil && count+more > maxGrants {
		return problem.TooManyGrants.New("a project or a session may have at most %d grants; remove some with `agentd grant rm`", maxGrants)
	}
	return err
}

func fromRow(row store.Grant, projectID string) wire.Grant {
	g := wire.Grant{ID: row.ID, Rule: row.Rule, Scope: "project", Protocol: row.Protocol, CreatedAt: row.CreatedAt}
	if row.ScopeID != projectID {
		g.Scope, g.SessionID = "session", row.ScopeID
	}
	return g
}

// List returns the grants of a project and of its sessions, oldest first.
func List(ctx context.Context, db *store.Store, projectID string) ([]wire.Grant, error) {
	rows, err := store.Get(ctx, db, func(tx *store.Tx) ([]store.Grant, error) { return tx.ProjectGrants(projectID) })
	return xslices.Map(rows, func(row store.Grant) wire.Grant { return fromRow(row, projectID) }), err
}

// Add stores a rule for every session of a project.
func Add(ctx context.Context, db *store.Store, projectID string, rule Rule) (wire.Grant, error) {
	var row store.Grant
	err := db.WriteSync(ctx, func(tx *store.Tx) (err error) {
		if err := CheckRoom(tx, projectID, 1); err != nil {
			return err
		}
		row, err = tx.AddGrant(projectID, rule.String(), store.Now())
		return err
	})
	return fromRow(row, projectID), err
}

// Remove takes a grant back. No agent holds a copy, so the very next request asks again.
func Remove(ctx context.Context, db *store.Store, id string) error {
	err := db.WriteSync(ctx, func(tx *store.Tx) error { return tx.DeleteGrant(id) })
	if errors.Is(err, store.ErrNotFound) {
		return problem.UnknownGrant.New("there is no grant %q; `agentd grant ls` lists them", id)
	}
	return err
}
