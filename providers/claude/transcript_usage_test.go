package claude_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"agentd/providers"
)

// billed sums responses as the mirror does: of all figures with one key, the last.
func billed(t *testing.T, files ...[]string) (tokens int64, usd float64) {
	t.Helper()
	byKey := map[string]providers.Spent{}
	for _, lines := range files {
		records, _ := read(t, providers.Transcript{}, lines...)
		for _, event := range allEvents(records) {
			if spent, ok := event.(providers.Spent); ok {
				byKey[spent.Key] = spent
			}
		}
	}
	for _, spent := range byKey {
		cost, _ := providers.BuiltinPrices().Cost(spent)
		tokens, usd = tokens+spent.Usage.Tokens(), usd+cost
	}
	return tokens, math.Round(usd*1e6) / 1e6
}

func counts(in, out int, more ...string) string {
	return fmt.Sprintf(`{"input_tokens":%d,"output_tokens":%d%s}`, in, out, strings.Join(append([]string{""}, more...), ","))
}

func responseLine(uuid, id, stop, block, usage string) string {
	return fmt.Sprintf(`{"type":"assistant","uuid":%q,"message":{"id":%q,"model":"claude-sonnet-4-5","stop_reason":%q,"content":[{"type":%q,"id":%[1]q,"text":"a"}],"usage":%[5]s}}`,
		uuid, id, stop, block, usage)
}

func TestEveryIterationIsBilledAtItsModel(t *testing.T) {
	const own, opus = `"type":"message"`, `"model":"claude-opus-4-5"`
	for name, tt := range map[string]struct {
		iterations []string
		tokens     int64
		usd        float64
	}{
		"only the response": {[]string{counts(1000, 100, own)}, 1100, 0.0045},
		"an advisor":        {[]string{counts(1000, 100, own), counts(150_000, 8000, `"type":"advisor_message"`, opus)}, 159_100, 0.9545},
		"only an advisor":   {[]string{counts(150_000, 8000, `"type":"advisor_message"`, opus)}, 159_100, 0.9545},
		"a second look":     {[]string{counts(1000, 40, own), counts(0, 8000, `"type":"advisor_message"`, opus), counts(2000, 60, own)}, 11_100, 0.2105},
		"a compaction":      {[]string{counts(100_000, 1000, `"type":"compaction"`), counts(1000, 100, own)}, 102_100, 0.3195},
		"a silent refusal":  {[]string{counts(1000, 0, own, opus), counts(1000, 100, `"type":"fallback_message"`)}, 1100, 0.0045},
		"a late refusal":    {[]string{counts(1000, 40, own, opus), counts(1000, 100, `"type":"fallback_message"`)}, 2140, 0.0105},
	} {
		t.Run(name, func(t *testing.T) {
			whole := counts(1000, 100, `"iterations":[`+strings.Join(tt.iterations, ",")+`]`)
			tokens, usd := billed(t, []string{
				responseLine("a", "m", "", "text", counts(1000, 1)), responseLine("b", "m", "", "text", whole), responseLine("c", "m", "end_turn", "text", whole),
			})
			equal(t, tokens, tt.tokens)
			equal(t, usd, tt.usd)
		})
	}
}

func TestAResponseCountsOnceBehindAGateway(t *testing.T) {
	const result = `{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"t"}]}}`
	for _, id := range []string{"relay", "msg_0000000000000000000000"} {
		conversation := func(file string) []string {
			return []string{
				prompt("go"), responseLine(file+"1", id, "", "text", counts(0, 0)), responseLine(file+"2", id, "tool_use", "tool_use", counts(100, 1)), result,
				responseLine(file+"3", id, "tool_use", "tool_use", counts(100, 1)), result, // a second call of the same response
				responseLine(file+"4", id, "tool_use", "tool_use", counts(200, 1)), result,
				responseLine(file+"5", id, "end_turn", "text", counts(200, 1)),
				prompt("again"), responseLine(file+"6", id, "end_turn", "text", counts(200, 1)),
			}
		}
		tokens, _ := billed(t, conversation("a"), conversation("a"), conversation("b")) // one, its fork, and another
		equal(t, tokens, 2*704)
		records, _ := read(t, providers.Transcript{}, conversation("a")...)
		equal(t, outline(records)[len(outline(records))-4:], []string{"success", "user: again", "assistant: a", "success"})
	}
}
