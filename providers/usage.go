package providers

// Usage counts tokens and what they cost.
type Usage struct {
	InputTokens      int64    `json:"input_tokens" doc:"Without cached ones"`
	OutputTokens     int64    `json:"output_tokens"`
	CacheReadTokens  int64    `json:"cache_read_tokens"`
	CacheWriteTokens int64    `json:"cache_write_tokens"`
	CostUSD          *float64 `json:"cost_usd" doc:"Null if unknown"`
}

// Tokens is the sum of all four counts.
func (u Usage) Tokens() int64 {
	return u.InputTokens + u.OutputTokens + u.CacheReadTokens + u.CacheWriteTokens
}

// Plus adds two usages. Tokens of unknown cost make the cost of the sum unknown.
func (u Usage) Plus(v Usage) Usage {
	sum := Usage{
		InputTokens:      u.InputTokens + v.InputTokens,
		OutputTokens:     u.OutputTokens + v.OutputTokens,
		CacheReadTokens:  u.CacheReadTokens + v.CacheReadTokens,
		CacheWriteTokens: u.CacheWriteTokens + v.CacheWriteTokens,
	}
	var cost float64
	for _, part := range []Usage{u, v} {
		if part.CostUSD != nil {
			cost += *part.CostUSD
		} else if part.Tokens() > 0 {
			return sum
		}
	}
	sum.CostUSD = &cost
	return sum
}
