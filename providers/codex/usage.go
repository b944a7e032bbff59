package codex

import (
	"fmt"
	"time"

	"agentd/providers"
	"agentd/providers/internal/wire"
)

// tokens is Codex's count. Its input includes what was cached, and its output the reasoning.
type tokens struct {
	Total      wire.Count `json:"totalTokens"`
	Input      wire.Count `json:"inputTokens"`
	CacheRead  wire.Count `json:"cachedInputTokens"`
	CacheWrite wire.Count `json:"cacheWriteInputTokens"`
	Output     wire.Count `json:"outputTokens"`
}

func (t tokens) usage() providers.Usage {
	return providers.Usage{
		InputTokens: int64(max(0, t.Input-t.CacheRead-t.CacheWrite)), OutputTokens: int64(t.Output),
		CacheReadTokens: int64(t.CacheRead), CacheWriteTokens: int64(t.CacheWrite),
	}
}

type tokenUsage struct {
	Total, Last        tokens
	ModelContextWindow int64
}

func isFast(serviceTier string) bool { return serviceTier == "priority" || serviceTier == "fast" }

// tokensCounted reports the last request, if it is a new one: the total has moved since the last count.
// A resumed or forked thread first repeats its old figures, outside a turn or as a compaction starts.
func (m *machine) tokensCounted(t *thread, turnID string, count tokenUsage) {
	isNew := t.Turn != "" && turnID == t.Turn && !t.Compacting
	if t.Counted != nil {
		isNew = *t.Counted != count.Total
	}
	t.Counted = &count.Total
	if used := count.Last.usage(); isNew && used.Tokens() > 0 {
		m.Emit(providers.Spent{Model: t.Model, Usage: used, Fast: m.Fast})
	}
	if t.ID == m.Main {
		m.Emit(providers.ContextFill{Used: int64(count.Last.Total), Window: count.ModelContextWindow})
	}
}

type rateLimits struct {
	LimitID            string
	Primary, Secondary *quotaWindow
}

type quotaWindow struct {
	UsedPercent                  float64
	WindowDurationMins, ResetsAt int64
}

func (m *machine) quotasChanged(limits rateLimits) {
	if quotas := limits.quotas(); quotas != nil {
		m.Emit(providers.QuotaChanged{Quotas: quotas})
	}
}

func (limits rateLimits) quotas() (quotas []providers.Quota) {
	if limits.LimitID != "" && limits.LimitID != "codex" {
		return nil // the limit of one model must not replace that of the plan
	}
	for _, window := range []*quotaWindow{limits.Primary, limits.Secondary} {
		if window == nil {
			continue
		}
		quota := providers.Quota{Name: windowName(window.WindowDurationMins), UsedPercent: window.UsedPercent}
		if window.ResetsAt > 0 && window.ResetsAt < 1<<35 { // a later year has no JSON form
			quota.ResetsAt = time.Unix(window.ResetsAt, 0).UTC()
		}
		quotas = append(quotas, quota)
	}
	return quotas
}

func windowName(minutes int64) string {
	const hour, day = 60, 24 * 60
	switch {
	case minutes <= 0:
		return "usage"
	case minutes%day == 0:
		return fmt.Sprintf("%d-day", minutes/day)
	case minutes%hour == 0:
		return fmt.Sprintf("%d-hour", minutes/hour)
	default:
		return fmt.Sprintf("%d-minute", minutes)
	}
}
