// Agentd runs coding agents side by side in git worktrees, and keeps every conversation.
package main

import (
	"os"

	"agentd/daemon/cli"
	"agentd/daemon/place/inside"
	"agentd/daemon/place/sandbox/warden"
	"agentd/daemon/system/keeper"
	"agentd/providers/demo"
)

func main() { os.Exit(run(os.Args[1:])) }

func run(args []string) int {
	switch {
	case len(args) > 0 && args[0] == "keep":
		return keeper.Main(args[1:])
	case len(args) > 0 && args[0] == "inside":
		return inside.Main(args[1:])
	case len(args) > 0 && args[0] == "sandbox":
		return warden.Main(args[1:])
	case len(args) > 0 && args[0] == "demo-agent":
		return demo.Main(args[1:])
	default:
		return cli.Main(args)
	}
}
