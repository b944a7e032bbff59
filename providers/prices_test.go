package providers

import (
	"math"
	"testing"
	"time"
)

func TestCost(t *testing.T) {
	const unknown = -1
	prices := BuiltinPrices().With(Prices{"local": {}, "gpt-5": {Rates: Rates{Input: 7}}})
	input := func(n int64) Usage { return Usage{InputTokens: n} }
	february := time.Date(2026, time.February, 1, 0, 0, 0, 0, time.UTC)
	for name, tt := range map[string]struct {
		spent Spent
		want  float64
	}{
		"all four counts":       {Spent{Model: "claude-opus-5", Usage: Usage{1000, 1000, 1000, 1000, nil}}, 0.03675},
		"one-hour writes":       {Spent{Model: "claude-opus-5", Usage: Usage{CacheWriteTokens: 100_000}, LongCacheWriteTokens: 100_000}, 1},
		"date and context size": {Spent{Model: "claude-haiku-4-5-20251001[1m]", Usage: input(1e6)}, 1},
		"no match by family":    {Spent{Model: "claude-opus-5-9", Usage: input(1)}, unknown},
		"at the tier":           {Spent{Model: "gpt-5.5", Usage: Usage{InputTokens: 272_000, OutputTokens: 1000}}, 1.39},
		"cached tokens reach the tier": {
			Spent{Model: "gpt-5.5", Usage: Usage{InputTokens: 1000, CacheReadTokens: 272_000, OutputTokens: 1000}}, 0.327},
		"a tier that has ended": {Spent{Model: "claude-opus-4-6", Usage: input(1e6)}, 5},
		"before it ended":       {Spent{Model: "claude-opus-4-6", Usage: input(1e6), Time: february}, 10},
		"fast":                  {Spent{Model: "gpt-5.5", Usage: input(1000), Fast: true}, 0.0125},
		"fast gpt-6-sol":        {Spent{Model: "gpt-6-sol", Usage: input(1e5), Fast: true}, 0.4},
		"fast gpt-6-luna":       {Spent{Model: "gpt-6-luna", Usage: input(1e5), Fast: true}, 0.02},
		"fast gpt-5.6-terra":    {Spent{Model: "gpt-5.6-terra", Usage: input(1e5), Fast: true}, 0.4},
		"fast gpt-5.6-luna":     {Spent{Model: "gpt-5.6-luna", Usage: input(1e5), Fast: true}, 0.04},
		"fast before its cut":   {Spent{Model: "gpt-5.6-luna", Usage: input(1e5), Fast: true, Time: february}, 0.2},
		"fast with no rate":     {Spent{Model: "claude-opus-4-6", Usage: input(1000), Fast: true}, unknown},
		"the CLI's own figure":  {Spent{Model: "new", Usage: Usage{CostUSD: new(0.5)}}, 0.5},
		"a free model":          {Spent{Model: "local", Usage: input(1000)}, 0},
		"an override":           {Spent{Model: "gpt-5", Usage: Usage{InputTokens: 1e6, CacheReadTokens: 1e6}}, 14},
	} {
		t.Run(name, func(t *testing.T) {
			got, ok := prices.Cost(tt.spent)
			if !ok {
				got = unknown
			}
			if math.Abs(got-tt.want) > 1e-9 {
				t.Errorf("Cost = %v, want %v", got, tt.want)
			}
		})
	}
}
