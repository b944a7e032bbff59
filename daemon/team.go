package daemon

import (
	"agentd/daemon/api"
	"agentd/daemon/board"
	"agentd/store"
)

// buildTeam makes the board.
func (d *Daemon) buildTeam(s *api.Services, db *store.Store) {
	s.Board = board.New(board.Options{Log: d.log, Store: db, Feed: d.feed, Agents: s.Agents, Workspace: s.Workspace, Sessions: s.Sessions})
	d.work("board", s.Board.Run)
}
