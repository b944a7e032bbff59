package codex

import (
	"cmp"
	"fmt"

	"agentd/providers"
	"agentd/providers/internal/wire"
)

// rolloutTokens is tokens, as a rollout spells it.
type rolloutTokens struct {
	Total      wire.Count `json:"total_tokens"`
	Input      wire.Count `json:"input_tokens"`
	CacheRead  wire.Count `json:"cached_input_tokens"`
	CacheWrite wire.Count `json:"cache_write_input_tokens"`
	Output     wire.Count `json:"output_tokens"`
}

type storedLimits struct {
	LimitID            string `json:"limit_id"`
	Primary, Secondary *struct {
		UsedPercent        float64 `json:"used_percent"`
		WindowDurationMins int64   `json:"window_minutes"`
		ResetsAt           int64   `json:"resets_at"`
	}
}

// tokensCounted reads the running total, which is all that older files have. It is repeated
// whenever anything else changes, and a fork starts from that of its parent.
func (r *rollout) tokensCounted(p *payload) {
	stored := p.RateLimits
	limits := rateLimits{stored.LimitID, (*quotaWindow)(stored.Primary), (*quotaWindow)(stored.Secondary)}
	if quotas := limits.quotas(); quotas != nil && !r.Copied {
		r.record.Emit(providers.QuotaChanged{Quotas: quotas})
	}
	if p.Info == nil {
		return
	}
	total, last, before := p.Info.Total, p.Info.Last, cmp.Or(r.Counted, &rolloutTokens{})
	inherited := r.Forked && r.Counted == nil && !r.Answered
	if last == (rolloutTokens{}) && total.Input >= before.Input && total.Output >= before.Output {
		last = rolloutTokens{
			Input: total.Input - before.Input, Output: total.Output - before.Output,
			CacheRead: total.CacheRead - before.CacheRead, CacheWrite: total.CacheWrite - before.CacheWrite,
		}
	}
	if total != *before && !inherited && !r.Itemised {
		// A fork's copy of this line gets the same key.
		r.spend(fmt.Sprintf("%s/%d/%d/%d", cmp.Or(r.Turn, r.Lineage), total.Input, total.CacheRead, total.Output), last)
	}
	r.Counted = &total
	if r.Known.SubAgent == "" {
		r.record.Emit(providers.ContextFill{Used: int64(p.Info.Last.Total), Window: p.Info.Window})
	}
}

// nameResponse is the response's id, unless that may be a gateway's name for many.
func (r *rollout) nameResponse(id, timestamp string, count rolloutTokens) string {
	repeated := id == r.Response
	r.Response = id
	if wire.LooksUnique(id) && !repeated {
		return id
	}
	return fmt.Sprintf("%s/%s/%s/%d/%d", id, cmp.Or(r.Turn, r.Lineage), timestamp, count.Input, count.Output)
}

// spend leaves out what a fork copied, which would move the cost to the fork's session and day.
func (r *rollout) spend(key string, count rolloutTokens) {
	if used := tokens(count).usage(); used.Tokens() > 0 && !r.Copied {
		r.record.Emit(providers.Spent{Key: key, Model: r.Known.Model, Usage: used, Time: r.record.Time, Fast: r.Fast})
	}
}
