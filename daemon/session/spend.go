package session

import (
	"agentd/providers"
	"agentd/store"
)

// priced returns the usage with its cost, where the CLI or the price table knows it.
func (a *actor) priced(spent providers.Spent) providers.Usage {
	if cost, known := a.Prices.Cost(spent); known {
		spent.Usage.CostUSD = &cost
	}
	return spent.Usage
}

func (a *actor) spend(spent providers.Spent) {
	a.state.Accrued, a.AccruedUSD = nil, 0
	if spent.Usage.CostUSD == nil && spent.Usage.Tokens() == 0 {
		return
	}
	if spent.Time.IsZero() {
		spent.Time = now()
	}
	usage := a.priced(spent)
	a.Usage, a.state.TurnUsage = a.Usage.Plus(usage), a.state.TurnUsage.Plus(usage)
	row := store.Spend{
		SessionID: a.ID, ProjectID: a.ProjectID, Model: spent.Model, Time: spent.Time, CostUSD: usage.CostUSD,
		Input: usage.InputTokens, Output: usage.OutputTokens, CacheRead: usage.CacheReadTokens, CacheWrite: usage.CacheWriteTokens,
		Key: spent.Key, Index: a.EntryCount,
	}
	a.save(func(tx *store.Tx) error { return tx.AddSpend(row) })
	if a.run != nil {
		a.announce(Spent, a.EntryCount)
	}
}

// accrue notes what a request cost, for as long as the CLI has not accounted for it.
func (a *actor) accrue(request providers.Spent) {
	usage := a.priced(request)
	if a.state.Accrued == nil {
		a.state.Accrued = map[string]providers.Usage{}
	}
	a.state.Accrued[request.Model] = a.state.Accrued[request.Model].Plus(usage)
	if usage.CostUSD != nil {
		a.AccruedUSD += *usage.CostUSD
		a.announce(Spent, a.EntryCount)
	}
}

// spendAccrued counts the requests of a turn that was cut off before the CLI's own account of it.
func (a *actor) spendAccrued() {
	for model, usage := range a.state.Accrued {
		a.spend(providers.Spent{Model: model, Usage: usage})
	}
}
