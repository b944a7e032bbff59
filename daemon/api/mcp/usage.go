package mcp

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"agentd/daemon/wire"
	"agentd/daemon/wire/tool"
	"agentd/store"
)

// nearlyFull is the share of a context, in percent, from which an agent should save what it knows.
const nearlyFull = 80

func getTokenUsage(ctx context.Context, c *call, _ tool.Caller) (tool.Usage, error) {
	if c.by.SessionID == "" {
		return tool.Usage{Hint: "agentd counts the tokens only of the agents that it runs; ask your own CLI."}, nil
	}
	mine := store.UsageFilter{SessionID: c.by.SessionID}
	sess, errSession := c.Sessions.Get(ctx, c.by.SessionID)
	report, errReport := c.Usage.Report(ctx, wire.ByModel, mine, time.Local)
	tools, errTools := c.Usage.Tools(ctx, mine)
	result := tool.Usage{Measured: true, Spending: &tool.Spending{
		Total: report.Total, ByModel: report.Items, ByTool: tools,
		RunningTurnUSD: sess.AccruedUSD, BudgetUSD: sess.BudgetUSD, Context: sess.Context,
	}}
	if fill := sess.Context; fill != nil && fill.Window > 0 && fill.Used*100 >= fill.Window*nearlyFull {
		result.Hint = fmt.Sprintf("Your context is %d%% full. Call session_save_handoff now, while you still know the details.", fill.Used*100/fill.Window)
	}
	return result, cmp.Or(errSession, errReport, errTools)
}
