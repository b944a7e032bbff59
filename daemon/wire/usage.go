package wire

import (
	"agentd/providers"
)

// The measures of a report.
const (
	ByDay     = "day"
	ByProject = "project"
	BySession = "session"
	ByModel   = "model"
)

// UsageReport is usage by one measure.
type UsageReport struct {
	Items []UsageSum `json:"items" doc:"Days in order; anything else with the dearest first"`
	Total UsageTotal `json:"total"`
}

// UsageSum is the usage of one day, project, session or model.
type UsageSum struct {
	Key  string `json:"key" doc:"A date, a project's or session's id, or a model"`
	Name string `json:"name" doc:"The key as a person knows it"`
	UsageTotal
}

// UsageTotal is a usage object that also says how much of it has a price.
type UsageTotal struct {
	providers.Usage
	PricedUSD      float64 `json:"priced_usd" doc:"The cost of the tokens that have a price"`
	UnpricedTokens int64   `json:"unpriced_tokens"`
}

// Budget is the limit on a day, in the daemon's time zone.
type Budget struct {
	DailyUSD *float64 `json:"daily_usd" doc:"Null for none"`
	TodayUSD float64  `json:"today_usd" doc:"Spent today on models that have a price, running turns included"`
}

// Spent reports whether no further turn may start today.
func (b Budget) Spent() bool { return b.DailyUSD != nil && b.TodayUSD >= *b.DailyUSD }

// BudgetChange sets the daily budget.
type BudgetChange struct {
	DailyUSD float64 `json:"daily_usd" minimum:"0" doc:"0 for none"`
}

// ToolUsage counts the calls of one tool.
type ToolUsage struct {
	Tool        string `json:"tool"`
	Calls       int64  `json:"calls"`
	InputBytes  int64  `json:"input_bytes"`
	OutputBytes int64  `json:"output_bytes"`
}
