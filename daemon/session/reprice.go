package session

import (
	"errors"

	"agentd/daemon/wire"
	"agentd/providers"
	"agentd/store"
)

// Reprice gives the session, and each of its turns, the cost that was unknown until its rows of spend were priced.
// It reads stored rows, so call it before anything is added to the draft.
func (d Draft) Reprice(priced []store.Spend) error {
	a := d.actor
	var rows []store.Spend
	var ends []store.Entry
	err := a.mgr.Store.Read(a.mgr.ctx, func(tx *store.Tx) (err error) {
		var errEnds error
		rows, err = tx.SessionSpend(a.id)
		ends, errEnds = tx.TurnEnds(a.id)
		return errors.Join(err, errEnds)
	})
	if err != nil {
		return err
	}
	costs := map[int64]*float64{}
	for _, row := range priced {
		costs[row.ID] = row.CostUSD
	}
	// usageUpTo takes the rows of one turn.
	usageUpTo := func(index int) (sum providers.Usage) {
		for ; len(rows) > 0 && rows[0].Index <= index; rows = rows[1:] {
			usage := SpentOf(rows[0]).Usage
			if usage.CostUSD == nil {
				usage.CostUSD = costs[rows[0].ID]
			}
			sum = sum.Plus(usage)
		}
		return sum
	}
	var total providers.Usage
	for _, row := range ends {
		var end providers.Entry
		if err := wire.Decode(row.Data, &end); err != nil {
			return err
		}
		turn := usageUpTo(row.Index)
		total = total.Plus(turn)
		if end.Usage != nil && fillCost(end.Usage, turn) {
			a.entries.Write(end, store.Entry{Anchor: row.Anchor, Replaces: true})
		}
	}
	running := usageUpTo(a.rec.EntryCount)
	fillCost(&a.rec.State.TurnUsage, running)
	fillCost(&a.rec.Usage, total.Plus(running))
	a.batch.Save(func(tx *store.Tx) error { return tx.PriceSpend(priced) })
	return nil
}

// fillCost takes an unknown cost from a sum of the same tokens. What was imported or forked has no rows to sum.
func fillCost(usage *providers.Usage, sum providers.Usage) bool {
	if usage.CostUSD != nil || sum.CostUSD == nil || usage.Tokens() != sum.Tokens() {
		return false
	}
	usage.CostUSD = sum.CostUSD
	return true
}

// SpentOf is a row of spend as prices take it.
func SpentOf(row store.Spend) providers.Spent {
	return providers.Spent{
		Model: row.Model, Time: row.Time, Fast: row.Fast, LongCacheWriteTokens: row.LongCacheWrite,
		Usage: providers.Usage{
			InputTokens: row.Input, OutputTokens: row.Output, CacheReadTokens: row.CacheRead, CacheWriteTokens: row.CacheWrite, CostUSD: row.CostUSD,
		},
	}
}
