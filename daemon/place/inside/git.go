package inside

import (
	"context"

	"agentd/daemon/place/link"
	"agentd/daemon/system/git"
	"agentd/daemon/system/git/exchange"
)

func serveGit(ctx context.Context, conn *link.Conn, g link.Git) error {
	if g.Update != nil {
		fresh, err := g.Update.Apply(ctx, g.Folders, conn.Reader(link.Input))
		if err != nil {
			return err
		}
		if state := g.Update.State; fresh && state != nil && state.Plain() {
			return conn.SendJSON(link.Value, state) // a first turn waits for this
		}
	}
	if !g.Folders.CheckedOut() {
		return conn.SendJSON(link.Value, exchange.State{})
	}
	repo, err := git.Open(ctx, g.Folders, false, nil)
	if err != nil {
		return err
	}
	if g.Pack != nil {
		if err := exchange.Pack(ctx, repo, *g.Pack, conn.Writer(link.Output)); err != nil {
			return err
		}
		return conn.Send(link.Done, nil)
	}
	state, err := exchange.ReadBranch(ctx, repo, g.Branch)
	if err != nil {
		return err
	}
	return conn.SendJSON(link.Value, state)
}
