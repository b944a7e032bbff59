package providers

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"agentd/lazy"
)

// Rates are US dollars per million tokens. A cache rate of zero means that there is no
// separate one: a long write then costs what a write does, and the others what input does.
type Rates struct {
	Input          float64 `toml:"input"`
	Output         float64 `toml:"output"`
	CacheRead      float64 `toml:"cache_read"`
	CacheWrite     float64 `toml:"cache_write"`
	LongCacheWrite float64 `toml:"long_cache_write"` // kept for an hour or more
}

// Price is what one model costs.
type Price struct {
	Rates
	LongContextAbove int64   `toml:"long_context_above"` // prompt tokens of one request; zero means no such tier
	LongContext      Rates   `toml:"long_context"`
	FastFactor       float64 `toml:"fast_factor"` // zero means that the premium rate is not known

	since   time.Time // before this, earlier applies
	earlier *Price
}

// Valid reports whether every rate is an amount of money.
func (p Price) Valid() bool {
	for _, r := range []Rates{p.Rates, p.LongContext} {
		rates := []float64{r.Input, r.Output, r.CacheRead, r.CacheWrite, r.LongCacheWrite, p.FastFactor}
		if sane := slices.Min(rates) >= 0 && slices.Max(rates) < 1e9; !sane {
			return false
		}
	}
	return true
}

// Prices maps whole model ids to prices.
type Prices map[string]Price

// With returns a copy in which overrides replace or add models.
func (p Prices) With(overrides Prices) Prices {
	merged := make(Prices, len(p)+len(overrides))
	maps.Copy(merged, p)
	maps.Copy(merged, overrides)
	return merged
}

// modelSuffix matches what does not change a price: a snapshot's date and a context size.
var modelSuffix = lazy.Regexp(`(-\d{8}|-\d{4}-\d\d-\d\d)?(\[1m\])?$`)

// Cost returns the CLI's own figure if there is one, and otherwise prices one request
// at the rates of its time. An unknown model is not free: ok is false.
func (p Prices) Cost(spent Spent) (usd float64, ok bool) {
	used := spent.Usage
	if used.CostUSD != nil {
		return *used.CostUSD, true
	}
	price, ok := p[spent.Model]
	if !ok {
		price, ok = p[modelSuffix().ReplaceAllString(spent.Model, "")]
	}
	for price.earlier != nil && !spent.Time.IsZero() && spent.Time.Before(price.since) {
		price = *price.earlier
	}
	if !ok || spent.Fast && price.FastFactor == 0 {
		return 0, false
	}

	rates := price.Rates
	if price.LongContextAbove > 0 && used.Tokens()-used.OutputTokens > price.LongContextAbove {
		rates = price.LongContext
	}
	longWrites := min(spent.LongCacheWriteTokens, used.CacheWriteTokens)
	usd = float64(used.InputTokens)*rates.Input +
		float64(used.OutputTokens)*rates.Output +
		float64(used.CacheReadTokens)*cmp.Or(rates.CacheRead, rates.Input) +
		float64(used.CacheWriteTokens-longWrites)*cmp.Or(rates.CacheWrite, rates.Input) +
		float64(longWrites)*cmp.Or(rates.LongCacheWrite, rates.CacheWrite, rates.Input)
	if spent.Fast {
		usd *= price.FastFactor
	}
	return usd / 1e6, true
}
