package session

import (
	"errors"

	"agentd/daemon/session/record"
	"agentd/daemon/wire"
	"agentd/providers"
	"agentd/store"
)

// priced returns the usage with its cost, where the CLI or the price table knows it.
func (a *actor) priced(spent providers.Spent) providers.Usage {
	if cost, known := a.mgr.Prices.Cost(spent); known {
		spent.Usage.CostUSD = &cost
	}
	return spent.Usage
}

func (a *actor) spend(spent providers.Spent) {
	a.rec.State.Accrued, a.rec.AccruedUSD = nil, 0
	if spent.Usage.CostUSD == nil && spent.Usage.Tokens() == 0 {
		return
	}
	if spent.Time.IsZero() {
		spent.Time = record.Now()
	}
	usage := a.priced(spent)
	a.rec.Usage, a.rec.State.TurnUsage = a.rec.Usage.Plus(usage), a.rec.State.TurnUsage.Plus(usage)
	row := store.Spend{
		SessionID: a.id, ProjectID: a.rec.ProjectID, Model: spent.Model, Time: spent.Time, CostUSD: usage.CostUSD,
		Input: usage.InputTokens, Output: usage.OutputTokens, CacheRead: usage.CacheReadTokens, CacheWrite: usage.CacheWriteTokens,
		LongCacheWrite: spent.LongCacheWriteTokens, Fast: spent.Fast, Key: spent.Key, Index: a.rec.EntryCount,
	}
	a.batch.Save(func(tx *store.Tx) error { return tx.AddSpend(row) })
	if a.run != nil {
		a.announce(Spent, a.rec.EntryCount)
	}
}

// accrue notes what a request cost, for as long as the CLI has not accounted for it.
func (a *actor) accrue(request providers.Spent) {
	usage := a.priced(request)
	if a.rec.State.Accrued == nil {
		a.rec.State.Accrued = map[string]providers.Usage{}
	}
	a.rec.State.Accrued[request.Model] = a.rec.State.Accrued[request.Model].Plus(usage)
	if usage.CostUSD != nil {
		a.rec.AccruedUSD += *usage.CostUSD
		a.announce(Spent, a.rec.EntryCount)
	}
}

// spendAccrued counts the requests of a turn that was cut off before the CLI's own account of it.
func (a *actor) spendAccrued() {
	for model, usage := range a.rec.State.Accrued {
		a.spend(providers.Spent{Model: model, Usage: usage})
	}
}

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
	err := a.mgr.Store.Read(a.mgr.ctx, func(tx *store.Tx) error {
		for key, spent := range later {
			old, err := tx.SpendOf(key)
			if err != nil {
				return err
			}
			delta := a.respend(old, spent)
			row, err := tx.TurnEndFrom(a.id, old.Index)
			if errors.Is(err, store.ErrNotFound) {
				a.rec.State.TurnUsage = a.rec.State.TurnUsage.Plus(delta)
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
			a.entries.Write(turn.end, turn.row)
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
	a.rec.Usage = a.rec.Usage.Plus(delta)
	old.Input, old.Output, old.CostUSD = usage.InputTokens, usage.OutputTokens, usage.CostUSD
	old.CacheRead, old.CacheWrite = usage.CacheReadTokens, usage.CacheWriteTokens
	old.LongCacheWrite, old.Fast = spent.LongCacheWriteTokens, spent.Fast
	a.batch.Save(func(tx *store.Tx) error { return tx.CorrectSpend(old) })
	return delta
}
