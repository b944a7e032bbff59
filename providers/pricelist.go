package providers

import "time"

// BuiltinPrices returns the list prices of the vendors' own APIs, as collected by
// models.dev, genai-prices, LiteLLM and Anthropic's price page.
func BuiltinPrices() Prices {
	prices := Prices{}
	add := func(price Price, models ...string) {
		for _, model := range models {
			prices[model] = price
		}
	}

	opus, sonnet := claudePrice(5, 25, 0.5), claudePrice(3, 15, 0.3)
	tieredSonnet := sonnet.above(200_000, claudePrice(6, 22.5, 0.6).Rates)
	add(claudePrice(8, 40, 0.2).fast(2), "claude-fable-5-2")
	add(claudePrice(10, 50, 0.25), "claude-fable-5-1", "claude-mythos-5-1")
	add(claudePrice(10, 50, 1), "claude-fable-5", "claude-mythos-5")
	add(claudePrice(4, 20, 0.2).fast(2), "claude-opus-5-5")
	add(opus.fast(2), "claude-opus-5", "claude-opus-4-8")
	add(opus, "claude-opus-4-7", "claude-opus-4-5")
	add(opus.before(2026, time.March, 13, opus.above(200_000, claudePrice(10, 37.5, 1).Rates)), "claude-opus-4-6")
	add(claudePrice(15, 75, 1.5), "claude-opus-4-1", "claude-opus-4")
	add(claudePrice(2, 10, 0.1), "claude-sonnet-5-5")
	add(claudePrice(2, 10, 0.2), "claude-sonnet-5")
	add(sonnet.before(2026, time.March, 13, tieredSonnet), "claude-sonnet-4-6")
	add(tieredSonnet, "claude-sonnet-4-5")
	add(sonnet, "claude-sonnet-4")
	add(claudePrice(0.1, 0.5, 0.01).above(100_000, claudePrice(0.5, 2.5, 0.05).Rates), "claude-haiku-5-5")
	add(claudePrice(1, 5, 0.1), "claude-haiku-4-5")
	add(claudePrice(0.8, 4, 0.08), "claude-3-5-haiku")

	add(tieredGPT(8, 40, 0.4, 10, 20).fast(2), "gpt-6.2-astra")
	add(tieredGPT(2, 10, 0.1, 2.5, 5).fast(2), "gpt-6.2-sol", "gpt-6.1-sol")
	add(tieredGPT(1, 5, 0.05, 1.25, 2.5).fast(2), "gpt-6.1-terra")
	add(tieredGPT(10, 50, 1, 12.5, 0).fast(2), "gpt-6-astra")
	add(tieredGPT(2, 10, 0.2, 2.5, 0).fast(2), "gpt-6-sol")
	add(tieredGPT(0.1, 0.5, 0.01, 0.125, 0).fast(2), "gpt-6-luna")
	add(tieredGPT(4, 20, 0.4, 5, 0).fast(2).before(2026, time.August, 3, tieredGPT(5, 30, 0.5, 6.25, 0).fast(2)), "gpt-5.6-sol")
	add(tieredGPT(2, 12, 0.2, 2.5, 0).fast(2).before(2026, time.July, 30, tieredGPT(2.5, 15, 0.25, 3.125, 0).fast(2)), "gpt-5.6-terra")
	add(tieredGPT(0.2, 1.2, 0.02, 0.25, 0).fast(2).before(2026, time.July, 30, tieredGPT(1, 6, 0.1, 1.25, 0).fast(2)), "gpt-5.6-luna")
	add(tieredGPT(5, 30, 0.5, 0, 0).fast(2.5), "gpt-5.5")
	add(tieredGPT(2.5, 15, 0.25, 0, 0), "gpt-5.4")
	add(flatGPT(0.75, 4.5, 0.075), "gpt-5.4-mini")
	add(flatGPT(0.2, 1.25, 0.02), "gpt-5.4-nano")
	add(flatGPT(1.75, 14, 0.175), "gpt-5.3-codex", "gpt-5.2", "gpt-5.2-codex")
	add(flatGPT(1.25, 10, 0.125), "gpt-5.1", "gpt-5.1-codex", "gpt-5.1-codex-max", "gpt-5", "gpt-5-codex")
	add(flatGPT(0.25, 2, 0.025), "gpt-5.1-codex-mini", "gpt-5-mini")
	add(flatGPT(1.5, 6, 0.375), "codex-mini-latest")
	return prices
}

// claudePrice derives the cache writes, which are the same multiples of input for every model.
func claudePrice(input, output, cacheRead float64) Price {
	return Price{Rates: Rates{input, output, cacheRead, 1.25 * input, 2 * input}}
}

func flatGPT(input, output, cacheRead float64) Price {
	return Price{Rates: Rates{Input: input, Output: output, CacheRead: cacheRead}}
}

// tieredGPT derives the long-context tier, which is the same multiple for every model that has one.
func tieredGPT(input, output, read, write, longWrite float64) Price {
	return Price{Rates: Rates{input, output, read, write, longWrite}}.
		above(272_000, Rates{2 * input, 1.5 * output, 2 * read, 2 * write, 2 * longWrite})
}

func (p Price) above(tokens int64, rates Rates) Price {
	p.LongContextAbove, p.LongContext = tokens, rates
	return p
}

func (p Price) fast(factor float64) Price {
	p.FastFactor = factor
	return p
}

func (p Price) before(year int, month time.Month, day int, earlier Price) Price {
	p.since, p.earlier = time.Date(year, month, day, 0, 0, 0, 0, time.UTC), &earlier
	return p
}
