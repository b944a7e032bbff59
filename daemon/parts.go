package daemon

import (
	"context"
	"strings"

	"agentd/daemon/api"
	"agentd/daemon/api/auth"
	"agentd/daemon/api/mcp"
	"agentd/daemon/history/export"
	"agentd/daemon/history/mirror"
	"agentd/daemon/history/retention"
	"agentd/daemon/history/search"
	"agentd/daemon/history/usage"
	"agentd/daemon/review"
	"agentd/daemon/review/forge"
	"agentd/daemon/review/forge/site"
	"agentd/daemon/review/land"
	"agentd/daemon/session"
	"agentd/daemon/system/process"
	"agentd/daemon/system/tail"
	"agentd/daemon/team/board"
	"agentd/daemon/team/handoff"
	"agentd/daemon/team/notify"
	"agentd/daemon/team/queue"
	"agentd/daemon/team/report"
	"agentd/daemon/wire"
	"agentd/daemon/worker"
	"agentd/daemon/workspace"
	"agentd/providers"
	"agentd/providers/builtin"
	"agentd/store"
)

// build makes the parts, each after those that it stands on. A part adds
// its background work to d.workers, and has what it holds released with d.onClose.
func (d *Daemon) build(ctx context.Context) (s api.Services, err error) {
	s = api.Services{Log: d.log, AllowedHosts: d.Config.AllowedHosts, Daemon: d, Feed: d.feed}

	if s.Agents, err = Roster(d.Paths, d.Config); err != nil {
		return s, err
	}
	d.onClose(func() error { s.Agents.Close(); return nil })

	db, err := store.Open(ctx, d.Paths.Database)
	if err != nil {
		return s, err
	}
	d.onClose(db.Close)

	if s.Auth, err = auth.New(ctx, db, d.Paths.Token); err != nil {
		return s, err
	}

	env, err := environment(d.Paths)
	if err != nil {
		return s, err
	}
	places, err := Places(d.log, d.Paths, d.Config)
	if err != nil {
		return s, err
	}
	d.onClose(places.Close)
	places.Executable = s.Agents.Executable
	s.Workspace = workspace.New(db, d.feed, workspace.Options{
		Dir: d.Paths.Worktrees, Checks: d.Paths.Checks, Projects: d.Config.Projects, Log: d.log,
		Env: site.WithoutTokens(env), Tokens: site.Tokens(env),
		Places: places, DefaultPlace: d.Config.DefaultPlace,
	})
	d.onClose(s.Workspace.Close)

	watcher, err := tail.NewWatcher()
	if err != nil {
		return s, err
	}
	d.onClose(watcher.Close)
	s.Sessions = session.New(session.Options{
		Log: d.log, Config: d.Config, Paths: d.Paths, Store: db, Feed: d.feed, Workers: d.workers, Watcher: watcher,
		Agents: s.Agents, Workspace: s.Workspace, Prices: providers.BuiltinPrices().With(d.Config.Prices),
	})
	d.onClose(func() error { s.Sessions.Close(); return nil })
	d.stopAgents = func(ctx context.Context) wire.StopResult {
		stopped := wire.StopResult{StoppedAgents: s.Sessions.StopAll(ctx)}
		_ = s.Workspace.Close() // so that no command starts a place again
		if err := places.Stop(ctx); err != nil {
			d.log.Warn("cannot stop a place", "error", err)
			stopped.Unreached, _, _ = strings.Cut(err.Error(), "\n")
		}
		return stopped
	}

	s.Review = review.New(review.Options{
		Log: d.log, Store: db, Feed: d.feed, Workers: d.workers, Agents: s.Agents, Workspace: s.Workspace, Sessions: s.Sessions,
	})
	s.Checkpoints, s.Radar = s.Review.Checkpoints, s.Review.Radar
	s.Land = land.New(land.Options{
		Log: d.log, Store: db, Feed: d.feed, Workers: d.workers, Workspace: s.Workspace, Sessions: s.Sessions, Review: s.Review,
	})
	if err := d.tellRefusals(places, watcher, s.Review.Subjects.NoteRefusal); err != nil {
		return s, err
	}
	s.Forge = forge.New(forge.Options{
		Log: d.log, Config: d.Config, Store: db, Feed: d.feed, Workers: d.workers, Workspace: s.Workspace, Sessions: s.Sessions, Review: s.Review,
	})
	if err := d.buildHistory(ctx, &s, db, watcher); err != nil {
		return s, err
	}
	d.buildTeam(&s, db, env)
	s.Terminals = d.buildTerminals(s.Sessions, site.WithoutTokens(env))
	worker.NewJob(d.workers, "disk", d.checkDisk).Wake()
	d.workers.Go(releaseMemory(s.Sessions))

	connect(s)
	defer places.Resume()
	return s, recoverAll(ctx, s)
}

// recoverAll takes over from the last daemon. The repositories are put in order before a turn can begin in them.
func recoverAll(ctx context.Context, s api.Services) error {
	for _, part := range []func(context.Context) error{s.Workspace.Recover, s.Checkpoints.Recover, s.Sessions.Recover, s.Export.Recover} {
		if err := part(ctx); err != nil {
			return err
		}
	}
	return nil
}

// connect says which part hears of what.
func connect(s api.Services) {
	s.Sessions.SetHooks(
		s.Mirror, // first, since what a terminal has cost counts towards a budget
		s.Usage,  // holds a turn before anything is prepared for it
		s.Review, // runs the set-up, and takes the checkpoints
		s.Queue,  // needs the result of that set-up
	)

	s.Sessions.StandIn = s.Queue.StandIn
	s.Sessions.InTerminal = s.Terminals.RunsAgent
	s.Land.Tasks = s.Queue
	s.Forge.Board, s.Forge.Settings = s.Board, s.Queue.Settings

	// The names are those of stored cursors.
	s.Sessions.Follow("budgets", s.Usage.HandleEvent)
	s.Sessions.Follow("review", s.Review.HandleEvent)
	s.Sessions.Follow("board", s.Board.HandleEvent)
	s.Sessions.Follow("queue", s.Queue.HandleEvent)
	s.Sessions.Follow("forge", s.Forge.HandleEvent)

	s.Sessions.Changed.Subscribe(s.Mirror.SessionChanged)
	s.Sessions.Changed.Subscribe(s.Search.SessionChanged)
	s.Sessions.Changed.Subscribe(s.Usage.SessionChanged)
	s.Sessions.Changed.Subscribe(s.Board.SessionChanged)
	s.Sessions.Changed.Subscribe(s.Queue.SessionChanged)
	s.Sessions.Changed.Subscribe(s.Land.SessionChanged)
	s.Sessions.Changed.Subscribe(s.Forge.SessionChanged)
	s.Sessions.Erased.Subscribe(s.Retention.SessionErased)
	s.Workspace.Places.Noted.Subscribe(s.Review.Subjects.NotePlace)
	s.Workspace.Added.Subscribe(s.Mirror.ProjectAdded)
	s.Workspace.Changed.Subscribe(s.Queue.RecheckProject)
	s.Board.TaskChanged.Subscribe(s.Queue.RecheckProject)
	s.Land.Changed.Subscribe(s.Queue.LandingChanged)
	s.Forge.Changed.Subscribe(s.Queue.PullChanged)
	s.Workspace.Changed.Subscribe(s.Forge.ProjectChanged)
	s.Usage.DailyChanged.Subscribe(func(float64) { s.Queue.Recheck() })
	s.Usage.HoldChanged.Subscribe(s.Queue.SessionChanged)

	s.Usage.HoldChanged.Subscribe(s.Report.HoldChanged)
	s.Sessions.Changed.Subscribe(s.Report.SessionChanged)
	s.Forge.Changed.Subscribe(func(p wire.PullRequest) { s.Report.ProjectChanged(p.ProjectID) })
	s.Land.Changed.Subscribe(func(l wire.Landing) { s.Report.ProjectChanged(l.ProjectID) })
	for _, changed := range []*worker.Topic[string]{&s.Workspace.Changed, &s.Board.TaskChanged, &s.Board.NoteChanged, &s.Queue.Changed} {
		changed.Subscribe(s.Report.ProjectChanged)
	}
}

func (d *Daemon) buildHistory(ctx context.Context, s *api.Services, db *store.Store, watcher *tail.Watcher) (err error) {
	d.mirror, err = mirror.New(ctx, mirror.Options{
		Enabled: d.Config.Mirror, Exclude: d.Config.MirrorExclude,
		Log: d.log, Store: db, Feed: d.feed, Workers: d.workers, Watcher: watcher, Agents: s.Agents, Workspace: s.Workspace, Sessions: s.Sessions,
	})
	if err != nil {
		return err
	}
	s.Mirror = d.mirror
	s.Search = search.New(db, d.workers, s.Sessions, func() bool { return d.mirror.Import() != nil })
	s.Export = &export.Service{Store: db, Sessions: s.Sessions, Workspace: s.Workspace, TempDir: d.Paths.Home}
	s.Usage = usage.New(db, d.workers, s.Sessions, s.Sessions.Prices, d.Config.DailyBudgetUSD)
	s.Retention = &retention.Service{
		Days: d.Config.RetentionDays, Paths: d.Paths, DemoDir: builtin.DemoDir(d.Paths.Home), Log: d.log, Store: db, Sessions: s.Sessions,
		CatchUp: s.Mirror.CatchUp, DeleteCheckpoints: s.Checkpoints.Delete,
	}
	s.Retention.Schedule(d.workers)
	return nil
}

func (d *Daemon) buildTeam(s *api.Services, db *store.Store, env process.Env) {
	s.Board = board.New(board.Options{
		Log: d.log, Store: db, Feed: d.feed, Background: d.workers, Agents: s.Agents, Workspace: s.Workspace, Sessions: s.Sessions,
		Silence: d.Config.WorkerTimeout.Duration,
	})
	s.Handoffs = handoff.New(handoff.Options{
		Log: d.log, Store: db, Feed: d.feed, Workers: d.workers, Agents: s.Agents, Board: s.Board, Workspace: s.Workspace, Sessions: s.Sessions,
	})
	s.MCP = mcp.New(mcp.Options{
		Log: d.log, Board: s.Board, Handoffs: s.Handoffs, Sessions: s.Sessions, Search: s.Search, Usage: s.Usage, Workspace: s.Workspace,
		Executable: s.Agents.Executable, Home: d.Paths.Home,
	})
	d.workers.Go(s.MCP.Run)
	s.Queue = queue.New(queue.Options{
		Log: d.log, Store: db, Feed: d.feed, Workers: d.workers, Agents: s.Agents, Workspace: s.Workspace, Sessions: s.Sessions,
		Board: s.Board, Review: s.Review, Land: s.Land, Forge: s.Forge, Usage: s.Usage,
	})
	s.Report = &report.Service{
		Workspace: s.Workspace, Sessions: s.Sessions, Review: s.Review, Land: s.Land, Forge: s.Forge, Board: s.Board, Queue: s.Queue, Usage: s.Usage,
	}
	s.Report.Publish(d.feed, d.workers)
	notifier := &notify.Service{
		Config: d.Config.Notify, Log: d.log, Store: db, Workers: d.workers, Workspace: s.Workspace, Sessions: s.Sessions,
		Report: s.Report.Get, URL: d.info.URL, Env: env,
	}
	notifier.Subscribe()
	s.Queue.StoreRest = notifier.OweReport
	s.Queue.Rested.Subscribe(func(string) { notifier.SendReports() })
}
