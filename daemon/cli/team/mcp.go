package team

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"agentd/daemon/cli/app"
	"agentd/daemon/cli/client/bridge"
)

const tokenVariable = "AGENTD_TOKEN"

func mcpCommand(a *app.App) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Serve the board to an agent, over MCP on stdio",
		Long: `Serve the board to an agent, over MCP on stdin and stdout. Every agent that agentd starts already has this.

With a token from ` + "`agentd token create`" + `, in a file or in ` + tokenVariable + `, the agent reaches that one project.
Without one it reaches all of yours. Calls wait for a daemon that is restarting.`,
		Example: "  claude mcp add agentd -- agentd mcp\n  agentd mcp --token-file ~/.config/shop.token",
	}
	file := cmd.Flags().String("token-file", "", "read the token from `FILE`")
	return app.Command(cmd, func(ctx context.Context, _ []string) error {
		token, limited := os.LookupEnv(tokenVariable)
		if cmd.Flags().Changed("token-file") {
			content, err := os.ReadFile(a.Local(*file))
			if err != nil {
				return fmt.Errorf("cannot read the token: %w", err)
			}
			token, limited = string(content), true
		}
		// An empty token must not pass for none, which would open every project.
		if limited && len(strings.Fields(token)) != 1 {
			return errors.New("the token is empty, or more than one word; `agentd token create` prints one")
		}
		return bridge.Run(ctx, a.Dial, strings.TrimSpace(token))
	})
}
