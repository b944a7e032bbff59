package entrylog

import (
	"errors"

	"agentd/daemon/wire"
	"agentd/providers"
	"agentd/store"
)

// Priced returns the usage with its cost, where the CLI or the price table knows it.
func Priced(spent providers.Spent, prices providers.Prices) providers.Usage {
	if cost, known := prices.Cost(spent); known {
		spent.Usage.CostUSD = &cost
	}
	return spent.Usage
}

// Recount replaces the figures in rows of spend that the session has counted, in their turns too.
func (l *Log) Recount(tx *store.Tx, later map[int64]providers.Spent, prices providers.Prices) error {
	type correction struct {
		end   providers.Entry
		row   store.Entry
		delta providers.Usage
	}
	turns := map[int]*correction{}
	for id, spent := range later {
		old, err := tx.Spend(id)
		if err != nil {
			return err
		}
		delta := l.respend(old, spent, Priced(spent, prices))
		row, err := tx.TurnEndFrom(l.rec.ID, old.Index)
		if errors.Is(err, store.ErrNotFound) {
			l.rec.State.TurnUsage = l.rec.State.TurnUsage.Plus(delta)
			continue
		} else if err != nil {
			return err
		}
		if turns[row.Index] == nil {
			turns[row.Index] = &correction{row: store.Entry{Anchor: row.Anchor, Replaces: true}}
			if err := wire.Decode(row.Data, &turns[row.Index].end); err != nil {
				return err
			}
		}
		turns[row.Index].delta = turns[row.Index].delta.Plus(delta)
	}
	for _, turn := range turns {
		if turn.end.Usage != nil {
			turn.end.Usage = new(turn.end.Usage.Plus(turn.delta))
			l.write(turn.end, turn.row)
		}
	}
	return nil
}

// respend changes a row of spend and the session's total, and returns the difference.
func (l *Log) respend(old store.Spend, spent providers.Spent, usage providers.Usage) providers.Usage {
	delta := providers.Usage{
		InputTokens: usage.InputTokens - old.Input, OutputTokens: usage.OutputTokens - old.Output,
		CacheReadTokens: usage.CacheReadTokens - old.CacheRead, CacheWriteTokens: usage.CacheWriteTokens - old.CacheWrite,
	}
	if usage.CostUSD != nil && old.CostUSD != nil {
		delta.CostUSD = new(*usage.CostUSD - *old.CostUSD)
	}
	l.rec.Usage = l.rec.Usage.Plus(delta)
	old.Input, old.Output, old.CostUSD = usage.InputTokens, usage.OutputTokens, usage.CostUSD
	old.CacheRead, old.CacheWrite = usage.CacheReadTokens, usage.CacheWriteTokens
	old.LongCacheWrite, old.Fast = spent.LongCacheWriteTokens, spent.Fast
	l.batch.Save(func(tx *store.Tx) error { return tx.CorrectSpend(old) })
	return delta
}

// Reprice gives the session, and each of its turns, the cost that was unknown until its rows of spend were priced.
func (l *Log) Reprice(tx *store.Tx, priced []store.Spend) error {
	rows, err := tx.SessionSpend(l.rec.ID)
	ends, errEnds := tx.TurnEnds(l.rec.ID)
	if err := errors.Join(err, errEnds); err != nil {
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
			l.write(end, store.Entry{Anchor: row.Anchor, Replaces: true})
		}
	}
	running := usageUpTo(l.rec.EntryCount)
	fillCost(&l.rec.State.TurnUsage, running)
	fillCost(&l.rec.Usage, total.Plus(running))
	l.batch.Save(func(tx *store.Tx) error { return tx.PriceSpend(priced) })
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
