package session

import (
	"agentd/daemon/session/entrylog"
	"agentd/providers"
	"agentd/store"
)

func (a *actor) spend(spent providers.Spent) {
	a.rec.State.Accrued, a.rec.AccruedUSD = nil, 0
	if spent.Usage.CostUSD == nil && spent.Usage.Tokens() == 0 {
		return
	}
	if spent.Time.IsZero() {
		spent.Time = store.Now()
	}
	usage := entrylog.Priced(spent, a.mgr.Prices)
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
	usage := entrylog.Priced(request, a.mgr.Prices)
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

// Recount corrects the rows of spend that have these ids. It reads them, so call it before anything is added to the draft.
func (d Draft) Recount(later map[int64]providers.Spent) error {
	m := d.actor.mgr
	return m.Store.Read(m.ctx, func(tx *store.Tx) error { return d.actor.entries.Recount(tx, later, m.Prices) })
}

// Reprice fills in costs that were unknown. Like Recount, it must come first.
func (d Draft) Reprice(priced []store.Spend) error {
	m := d.actor.mgr
	return m.Store.Read(m.ctx, func(tx *store.Tx) error { return d.actor.entries.Reprice(tx, priced) })
}
