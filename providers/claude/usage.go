package claude

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"agentd/providers"
	"agentd/providers/internal/wire"
)

// apiTokens counts tokens as the model's API does.
type apiTokens struct {
	Input      wire.Count `json:"input_tokens"`
	Output     wire.Count `json:"output_tokens"`
	CacheRead  wire.Count `json:"cache_read_input_tokens"`
	CacheWrite wire.Count `json:"cache_creation_input_tokens"`
	Written    struct {
		OneHour wire.Count `json:"ephemeral_1h_input_tokens"`
	} `json:"cache_creation"`
}

func (t apiTokens) spent(model string, fast bool) providers.Spent {
	return providers.Spent{
		Model:                modelName(model),
		Usage:                providers.Usage{InputTokens: int64(t.Input), OutputTokens: int64(t.Output), CacheReadTokens: int64(t.CacheRead), CacheWriteTokens: int64(t.CacheWrite)},
		LongCacheWriteTokens: int64(t.Written.OneHour),
		Fast:                 fast,
	}
}

// apiUsage is what one response took.
type apiUsage struct {
	apiTokens
	Speed      string      `json:"speed"`
	Iterations []iteration `json:"iterations,omitempty"`
}

// iteration is one of the requests that the API made of a model for a response. Each is billed by itself.
type iteration struct {
	apiTokens
	Type  string `json:"type"`
	Model string `json:"model,omitempty"`
}

// answers tells the conversation's own requests from an advisor's or a compaction's, which the response's totals leave out.
func (i iteration) answers() bool { return i.Type == "message" || i.isFallback() }

func (i iteration) isFallback() bool { return i.Type == "fallback_message" }

// prompt is how much of its context the model had to read in the end.
func (u apiUsage) prompt() int64 {
	last := u.apiTokens
	if own := u.own(); len(own) > 1 {
		last = own[len(own)-1].apiTokens
	}
	return int64(last.Input + last.CacheRead + last.CacheWrite)
}

func (u apiUsage) own() []iteration {
	return slices.DeleteFunc(slices.Clone(u.Iterations), func(i iteration) bool { return !i.answers() })
}

func (u apiUsage) spent(model string) providers.Spent {
	return u.apiTokens.spent(model, u.Speed == "fast")
}

// requests returns what is billed for a response. The first is one of the model's own, which is
// all that the response's early lines tell of, and the others keep their places as it grows.
func (u apiUsage) requests(model, advisor string) []providers.Spent {
	// With several requests of its own, the totals may have the input of only one.
	itemised, fellBack := len(u.own()) > 1, slices.ContainsFunc(u.Iterations, iteration.isFallback)
	list, first := []providers.Spent{u.spent(model)}, true
	for _, i := range u.Iterations {
		spent := i.spent(cmp.Or(i.Model, model), u.Speed == "fast")
		switch {
		case i.Type == "advisor_message":
			list = append(list, i.spent(cmp.Or(i.Model, advisor, "advisor"), false))
		case !i.answers():
			list = append(list, spent)
		case !itemised, fellBack && !i.isFallback() && i.Output == 0: // a model that declined without a word is free
		case first && spent.Model == list[0].Model:
			list[0], first = spent, false
		default:
			list = append(list, spent)
		}
	}
	if itemised && first { // each request is listed under another name than the response's
		list[0] = apiTokens{}.spent(model, false)
	}
	return list
}

func accrue(step *providers.Step, usage apiUsage, model string) {
	for _, request := range usage.requests(model, "") {
		step.Emit(providers.Accrued{Request: request})
	}
}

// accrueDelegated notes a sub-agent's request, which has no stream events. Each block of its reply repeats the usage.
func (m *machine) accrueDelegated(step *providers.Step, reply message) {
	const remembered = 32
	name := fmt.Sprint(reply.ID, "/", reply.Usage.prompt()) // a gateway may give every reply one id
	if isNothing(reply.Usage.spent(reply.Model).Usage) || slices.Contains(m.Delegated, name) {
		return
	}
	m.Delegated = append(m.Delegated[max(0, len(m.Delegated)-remembered):], name)
	accrue(step, reply.Usage, reply.Model)
}

// modelUsage is the CLI's own account for one model, with sub-agents, compaction and aborted replies.
type modelUsage struct {
	Input      int64    `json:"inputTokens"`
	Output     int64    `json:"outputTokens"`
	CacheRead  int64    `json:"cacheReadInputTokens"`
	CacheWrite int64    `json:"cacheCreationInputTokens"`
	OneHour    int64    `json:"cacheCreationEphemeral1hInputTokens,omitempty"`
	USD        *float64 `json:"costUSD,omitempty"`
	Basis      string   `json:"costBasis,omitempty"`
	Window     int64    `json:"contextWindow,omitempty"`
	Canonical  string   `json:"canonicalModel,omitempty"`
}

func (u modelUsage) tokens() int64 { return u.Input + u.Output + u.CacheRead + u.CacheWrite }

// since subtracts an earlier total. A count that went down has started again from zero.
func (u modelUsage) since(last modelUsage) modelUsage {
	if u.Input < last.Input || u.Output < last.Output || u.CacheRead < last.CacheRead || u.CacheWrite < last.CacheWrite {
		return u
	}
	u.Input -= last.Input
	u.Output -= last.Output
	u.CacheRead -= last.CacheRead
	u.CacheWrite -= last.CacheWrite
	u.OneHour -= last.OneHour
	u.USD = costSince(u.USD, last.USD)
	return u
}

func costSince(total, last *float64) *float64 {
	if total == nil || last == nil || *total < *last {
		return total
	}
	return new(*total - *last)
}

// totals are the running sums of the last result, for a CLI that reports nothing else.
type totals struct {
	Seen    bool                  `json:"seen,omitempty"`
	ByModel map[string]modelUsage `json:"by_model,omitempty"`
	USD     *float64              `json:"usd,omitempty"`
}

// spent returns the usage of the turn that r ends.
func (t *totals) spent(r *result, model string, resumed bool) []providers.Spent {
	last := *t
	*t = totals{Seen: true, ByModel: r.SumByModel, USD: r.SumUSD}
	if r.TurnByModel != nil {
		return spentByModel(r.TurnByModel, nil)
	}
	turn := r.Usage.spent(model)
	var sum int64
	for _, u := range r.SumByModel {
		sum += u.tokens()
	}
	switch {
	case resumed && !last.Seen && sum > turn.Usage.Tokens():
		// The sums may go back to before this process, so the turn's own tokens are left to the price table.
	case len(r.SumByModel) > 0:
		return spentByModel(r.SumByModel, last.ByModel)
	default:
		turn.Usage.CostUSD = costSince(r.SumUSD, last.USD)
	}
	if isNothing(turn.Usage) {
		return nil
	}
	return []providers.Spent{turn}
}

func spentByModel(now, last map[string]modelUsage) []providers.Spent {
	var list []providers.Spent
	for _, model := range slices.Sorted(maps.Keys(now)) {
		u := now[model].since(last[model])
		if u.Basis == "unknown" { // the CLI guessed the price
			u.USD = nil
		}
		usage := providers.Usage{InputTokens: u.Input, OutputTokens: u.Output, CacheReadTokens: u.CacheRead, CacheWriteTokens: u.CacheWrite, CostUSD: u.USD}
		if !isNothing(usage) {
			list = append(list, providers.Spent{Model: modelName(cmp.Or(u.Canonical, model)), Usage: usage, LongCacheWriteTokens: u.OneHour})
		}
	}
	return list
}

func isNothing(u providers.Usage) bool {
	return u.Tokens() == 0 && (u.CostUSD == nil || *u.CostUSD == 0)
}

// modelName drops the suffix that selects a context size, as in "claude-opus-5[1m]".
func modelName(model string) string {
	name, _, _ := strings.Cut(model, "[")
	return name
}

type quotaWindow struct {
	Utilization *float64 `json:"utilization"` // 1 is all of it
	ResetsAt    int64    `json:"resetsAt"`
	Status      string   `json:"status"`
}

type rateLimit struct {
	quotaWindow
	Name    string                 `json:"rateLimitType"`
	Windows map[string]quotaWindow `json:"unifiedWindows"`
}

var quotaNames = map[string]string{
	"five_hour": "5 hours", "seven_day": "7 days", "seven_day_opus": "7 days, Opus", "seven_day_sonnet": "7 days, Sonnet",
	"seven_day_overage_included": "7 days, with extra usage", "overage": "extra usage",
}

func (m *machine) onRateLimit(step *providers.Step, limit *rateLimit) {
	if limit == nil {
		return
	}
	m.Turn.Limited = limit.Status == "rejected"
	windows := map[string]quotaWindow{limit.Name: limit.quotaWindow}
	maps.Copy(windows, limit.Windows)
	var quotas []providers.Quota
	for _, name := range slices.Sorted(maps.Keys(windows)) {
		window := windows[name]
		if window.Utilization == nil && window.Status == "rejected" {
			window.Utilization = new(1.0)
		}
		if name == "" || window.Utilization == nil {
			continue
		}
		quota := providers.Quota{Name: cmp.Or(quotaNames[name], name), UsedPercent: min(max(*window.Utilization, 0), 1) * 100}
		if resets := time.Unix(window.ResetsAt, 0).UTC(); window.ResetsAt > 0 && resets.Year() > 0 && resets.Year() < 10000 {
			quota.ResetsAt = resets
		}
		quotas = append(quotas, quota)
	}
	if len(quotas) > 0 {
		step.Emit(providers.QuotaChanged{Quotas: quotas})
	}
}
