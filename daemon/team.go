package daemon

import (
	"agentd/daemon/api"
	"agentd/daemon/board"
	"agentd/daemon/queue"
	"agentd/store"
)

// buildTeam makes the board and the queue.
func (d *Daemon) buildTeam(s *api.Services, db *store.Store) {
	s.Board = board.New(board.Options{Log: d.log, Store: db, Feed: d.feed, Agents: s.Agents, Workspace: s.Workspace, Sessions: s.Sessions})
	d.work("board", s.Board.Run)
	s.Queue = queue.New(queue.Options{
		Log: d.log, Store: db, Feed: d.feed, Agents: s.Agents, Workspace: s.Workspace, Sessions: s.Sessions, Board: s.Board, Review: s.Review, Usage: s.Usage,
	})
	d.work("queue", s.Queue.Run)
}
