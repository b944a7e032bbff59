package daemon

import (
	"agentd/daemon/api"
	"agentd/daemon/api/mcp"
	"agentd/daemon/team/board"
	"agentd/daemon/team/enrich"
	"agentd/daemon/team/queue"
	"agentd/store"
)

// buildTeam makes the board, its MCP server and the queue.
func (d *Daemon) buildTeam(s *api.Services, db *store.Store) {
	s.Board = board.New(board.Options{Log: d.log, Store: db, Feed: d.feed, Agents: s.Agents, Workspace: s.Workspace, Sessions: s.Sessions, Silence: d.Config.WorkerTimeout.Duration})
	d.work("board", s.Board.Run)
	d.work("handoffs", enrich.New(enrich.Options{Log: d.log, Board: s.Board, Workspace: s.Workspace, Sessions: s.Sessions}).Run)
	s.MCP = mcp.New(mcp.Options{
		Log: d.log, Board: s.Board, Sessions: s.Sessions, Search: s.Search, Usage: s.Usage, Executable: s.Agents.Executable, Home: d.Paths.Home,
	})
	d.work("mcp", s.MCP.Run)
	s.Queue = queue.New(queue.Options{
		Log: d.log, Store: db, Feed: d.feed, Agents: s.Agents, Workspace: s.Workspace, Sessions: s.Sessions, Board: s.Board, Review: s.Review, Usage: s.Usage,
	})
	d.work("queue", s.Queue.Run)
}
