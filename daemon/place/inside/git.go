package inside

import (
	"cmp"
	"context"

	"agentd/daemon/place/link"
	"agentd/daemon/system/git"
	"agentd/daemon/system/git/exchange"
)

func serveGit(ctx context.Context, conn *link.Conn, g link.Git) error {
	if g.Expect != nil && g.Folders.CheckedOut() {
		if now, err := readState(ctx, g.Folders, g.Expect.Branch); err != nil || now != *g.Expect {
			return cmp.Or(err, error(link.ErrMoved))
		}
	}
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
	if g.Pack != nil {
		repo, err := git.Open(ctx, g.Folders, false, nil)
		if err == nil {
			err = exchange.Pack(ctx, repo, *g.Pack, conn.Writer(link.Output))
		}
		if err != nil {
			return err
		}
		return conn.Send(link.Done, nil)
	}
	state, err := readState(ctx, g.Folders, g.Branch)
	if err != nil {
		return err
	}
	return conn.SendJSON(link.Value, state)
}

func readState(ctx context.Context, folders git.Folders, branch string) (exchange.State, error) {
	repo, err := git.Open(ctx, folders, false, nil)
	if err != nil {
		return exchange.State{}, err
	}
	return exchange.ReadBranch(ctx, repo, branch)
}
