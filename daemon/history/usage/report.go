// Package usage sums what was spent, and holds agents to budgets.
//
// A cost that is not known is never counted as zero: a sum that has such
// tokens has no cost, and says how much of it is priced.
package usage

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"agentd/daemon/wire"
	"agentd/store"
	"agentd/xslices"
)

func addSpend(t *wire.UsageTotal, s store.SpendSum) {
	t.InputTokens += s.Input
	t.OutputTokens += s.Output
	t.CacheReadTokens += s.CacheRead
	t.CacheWriteTokens += s.CacheWrite
	t.PricedUSD += s.PricedUSD
	if t.UnpricedTokens += s.UnpricedTokens; t.UnpricedTokens > 0 {
		t.CostUSD = nil
	} else {
		t.CostUSD = new(t.PricedUSD)
	}
}

var groups = map[string]store.SpendGroup{
	wire.ByDay: store.ByQuarterHour, wire.ByProject: store.ByProject, wire.BySession: store.BySession, wire.ByModel: store.ByModel,
}

// Report sums what was spent. Days are those of zone.
func (s *Service) Report(ctx context.Context, by string, filter store.UsageFilter, zone *time.Location) (wire.UsageReport, error) {
	report := wire.UsageReport{Items: []wire.UsageSum{}}
	addSpend(&report.Total, store.SpendSum{})
	err := s.db.Read(ctx, func(tx *store.Tx) error {
		rows, err := tx.SumSpend(groups[by], filter)
		places := map[string]int{}
		for _, row := range rows {
			if by == wire.ByDay {
				quarter, _ := strconv.ParseInt(row.Key, 10, 64) // SQLite wrote it
				row.Key = time.Unix(quarter*15*60, 0).In(zone).Format(time.DateOnly)
			}
			if _, seen := places[row.Key]; !seen {
				places[row.Key] = len(report.Items)
				name, failure := nameOf(tx, by, row.Key)
				report.Items, err = append(report.Items, wire.UsageSum{Key: row.Key, Name: name}), errors.Join(err, failure)
			}
			addSpend(&report.Items[places[row.Key]].UsageTotal, row)
			addSpend(&report.Total, row)
		}
		return err
	})
	slices.SortFunc(report.Items, func(a, b wire.UsageSum) int {
		if by == wire.ByDay {
			return strings.Compare(a.Key, b.Key)
		}
		return cmp.Or(cmp.Compare(b.PricedUSD, a.PricedUSD), cmp.Compare(b.Tokens(), a.Tokens()), strings.Compare(a.Key, b.Key))
	})
	return report, err
}

func nameOf(tx *store.Tx, by, key string) (name string, err error) {
	switch {
	case key == "":
		return "(none)", nil
	case by == wire.BySession:
		name, err = tx.SessionTitle(key)
	case by == wire.ByProject:
		var project store.Project
		project, err = tx.Project(key)
		name = project.Name
	}
	if errors.Is(err, store.ErrNotFound) {
		return "(deleted)", nil
	}
	return cmp.Or(name, key), err
}

// Tools counts tool calls and their sizes, in the conversations that are still stored.
func (s *Service) Tools(ctx context.Context, filter store.UsageFilter) ([]wire.ToolUsage, error) {
	sums, err := store.Get(ctx, s.db, func(tx *store.Tx) ([]store.ToolSum, error) { return tx.SumTools(filter) })
	return xslices.Map(sums, func(sum store.ToolSum) wire.ToolUsage { return wire.ToolUsage(sum) }), err
}
