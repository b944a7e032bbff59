package session

import (
	"errors"

	"agentd/daemon/wire"
	"agentd/providers"
	"agentd/store"
)

// Recount replaces the figure of a response that the session has counted, in its turn too.
// It reads stored rows, so call it before anything is added to the draft.
func (d Draft) Recount(later map[string]providers.Spent) error {
	a := d.actor
	type correction struct {
		end   providers.Entry
		row   store.Entry
		delta providers.Usage
	}
	turns := map[int]*correction{}
	err := a.Store.Read(a.ctx, func(tx *store.Tx) error {
		for key, spent := range later {
			old, err := tx.SpendOf(key)
			if err != nil {
				return err
			}
			delta := a.respend(old, spent)
			row, err := tx.TurnEndFrom(a.id, old.Index)
			if errors.Is(err, store.ErrNotFound) {
				a.state.TurnUsage = a.state.TurnUsage.Plus(delta)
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
		return nil
	})
	for _, turn := range turns {
		if turn.end.Usage != nil {
			turn.end.Usage = new(turn.end.Usage.Plus(turn.delta))
			a.write(turn.end, turn.row)
		}
	}
	return err
}

// respend changes a row of spend and the session's total, and returns the difference.
func (a *actor) respend(old store.Spend, spent providers.Spent) providers.Usage {
	usage := a.priced(spent)
	delta := providers.Usage{
		InputTokens: usage.InputTokens - old.Input, OutputTokens: usage.OutputTokens - old.Output,
		CacheReadTokens: usage.CacheReadTokens - old.CacheRead, CacheWriteTokens: usage.CacheWriteTokens - old.CacheWrite,
	}
	if usage.CostUSD != nil && old.CostUSD != nil {
		delta.CostUSD = new(*usage.CostUSD - *old.CostUSD)
	}
	a.Usage = a.Usage.Plus(delta)
	old.Input, old.Output, old.CostUSD = usage.InputTokens, usage.OutputTokens, usage.CostUSD
	old.CacheRead, old.CacheWrite = usage.CacheReadTokens, usage.CacheWriteTokens
	a.save(func(tx *store.Tx) error { return tx.CorrectSpend(old) })
	return delta
}
