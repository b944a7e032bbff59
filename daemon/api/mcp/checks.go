package mcp

import (
	"context"

	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/wire/tool"
)

func readCheckLog(ctx context.Context, c *call, projectID string, in tool.CheckLogInput) (wire.CheckLog, error) {
	if check, err := c.Workspace.StoredCheck(ctx, in.ID); err == nil && check.ProjectID != projectID {
		return wire.CheckLog{}, problem.UnknownCheck.New("the check %s is another project's", in.ID)
	}
	return c.Workspace.ReadCheckLog(ctx, in.ID, int64(in.Offset))
}
