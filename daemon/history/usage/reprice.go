package usage

import (
	"context"
	"errors"

	"agentd/daemon/session"
	"agentd/daemon/session/entrylog"
	"agentd/daemon/wire/problem"
	"agentd/store"
)

// reprice prices what had no price when it was spent, and has one now. A known cost never changes.
func (s *Service) reprice(ctx context.Context) error {
	bySession := map[string][]store.Spend{}
	err := s.db.Read(ctx, func(tx *store.Tx) error {
		return tx.EachUnpriced(func(row store.Spend) {
			if cost, known := s.prices.Cost(entrylog.SpentOf(row)); known {
				row.CostUSD = &cost
				bySession[row.SessionID] = append(bySession[row.SessionID], row)
			}
		})
	})
	for id, rows := range bySession {
		failure := s.sessions.Edit(ctx, id, func(d session.Draft) error { return d.Reprice(rows) })
		if problem.Is(failure, problem.UnknownSession) { // what a deleted session cost still counts
			failure = s.db.Write(ctx, func(tx *store.Tx) error { return tx.PriceSpend(rows) })
		}
		err = errors.Join(err, failure)
	}
	return err
}
