package session

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"agentd/daemon/agents"
	"agentd/daemon/place"
	"agentd/daemon/session/entrylog"
	"agentd/daemon/session/record"
	"agentd/daemon/session/run"
	"agentd/daemon/session/view"
	"agentd/daemon/system/keeper"
	"agentd/daemon/system/process"
	"agentd/daemon/system/tail"
	"agentd/daemon/version"
	"agentd/daemon/wire"
	"agentd/daemon/workspace"
	"agentd/providers"
	"agentd/store"
)

// settings gathers what the session's process should have now.
func (a *actor) settings() (s providers.Settings, project workspace.Project, err error) {
	if a.rec.ProjectID != "" {
		if project, err = a.mgr.Workspace.Project(a.mgr.ctx, a.rec.ProjectID); err != nil {
			return s, project, err
		}
	}
	s = providers.Settings{Mode: a.rec.Mode, Model: a.rec.Model, Effort: a.rec.Effort, Trusted: project.Trusted, Network: project.Network}
	return s, project, nil
}

// reconfigure brings the process up to date with the session, or reports that only a new one can be.
func (a *actor) reconfigure() (relaunch bool, err error) {
	r := a.run
	if r.Version < run.Version || r.Agent != a.rec.Agent || r.Cwd != a.rec.Cwd || r.Walled != a.walled() {
		return true, nil
	}
	wanted, _, err := a.settings()
	if err != nil || wire.EncodeString(wanted) == wire.EncodeString(r.Settings) {
		return false, err
	}
	step, err := r.Machine.Configure(wanted)
	if errors.Is(err, providers.ErrRelaunch) {
		return true, nil
	} else if err != nil {
		return false, err
	}
	r.Settings = wanted
	a.applyStep(step)
	return false, nil
}

// walled reports whether the session's place holds its agent to the mode too.
func (a *actor) walled() bool {
	return a.rec.Mode == providers.PlanMode && a.mgr.Workspace.Places.Walls(a.rec.Place)
}

// launch plans a process. It is spawned once the run is committed, so that no crash yields one that nobody knows of.
func (a *actor) launch(checkout workspace.Checkout, resume providers.Resume) error {
	agent, err := a.mgr.AgentIn(checkout.Place, a.rec.Agent)
	if err != nil {
		return err
	}
	site, err := checkout.Site(a.mgr.ctx)
	if err == nil && a.walled() {
		site, err = site.Walled()
	}
	if err != nil {
		return err
	}
	options, extras, err := a.launchOptions(agent, checkout)
	if err != nil {
		return err
	}
	var paths run.Paths
	if site.Remote() {
		sendAfar(site, &agent, &options, &extras)
		paths = run.NewPaths(checkout.Path, site.Path(checkout.Path))
	}
	options.Resume, options.ResetModel = resume, resume.NativeID != "" && a.rec.Model == "" && a.rec.State.ModelChosen
	plan, err := agent.Protocol.Launch(options)
	if err != nil {
		return err
	}
	if err := writeFiles(extras.RunDir, plan.Files); err != nil {
		return fmt.Errorf("cannot write the agent's configuration: %w", err)
	}
	spec := keeper.Spec{
		Spec: process.Spec{
			Command: slices.Concat(agent.Command, plan.Args), Dir: a.rec.Cwd,
			Env: agent.Env.With(extras.Env, plan.Env, []string{"AGENTD_SESSION=" + a.id}),
		},
		Lock: a.lockFile(), OrphanAfter: a.mgr.Config.OrphanAfter.Duration,
	}
	a.run = &run.Run{ID: options.RunID, SessionID: a.id, State: run.State{
		Agent: agent.Name, Protocol: agent.ProtocolName, Cwd: a.rec.Cwd, Settings: options.Settings, StartedAt: store.Now(),
		Version: run.Version, Paths: paths, Walled: a.walled(), Resumed: resume.NativeID != "", Machine: agent.Protocol.Machine(),
	}}
	a.rec.State.Failure, a.rec.Adopted = "", a.rec.Source != wire.FromAgentd
	a.noteHeldBack(slices.Concat(plan.HeldBack, extras.HeldBack))
	for _, text := range plan.Missing {
		a.entries.Note(providers.CodeMissing, text)
	}
	a.applyStep(a.run.Machine.Start(options))
	a.batch.AfterCommit(func() error { return a.spawn(site, spec) })
	return nil
}

func writeFiles(dir string, files map[string][]byte) (err error) {
	for name, data := range files {
		err = cmp.Or(err, os.MkdirAll(dir, 0o700), os.WriteFile(filepath.Join(dir, name), data, 0o600))
	}
	return err
}

func (a *actor) lockFile() string { return filepath.Join(a.mgr.Paths.Locks, a.id) }

func (a *actor) launchOptions(agent agents.Agent, checkout workspace.Checkout) (providers.Options, LaunchExtras, error) {
	runID := uuid.NewString()
	extras := LaunchExtras{RunDir: filepath.Join(a.mgr.Paths.Runs, runID), Agent: agent}
	settings, project, err := a.settings()
	for _, hook := range a.mgr.launchHooks {
		if err == nil {
			err = hook(a.mgr.ctx, a.rec.Session, &extras)
		}
	}
	return providers.Options{
		Settings: settings, RunID: runID, RunDir: extras.RunDir, Env: agent.Env.With(extras.Env),
		Dir: a.rec.Cwd, Worktree: checkout.Path, MainCheckout: project.Path,
		GitDir: checkout.GitDir, GitCommonDir: checkout.CommonDir, Ephemeral: a.rec.Ephemeral,
		Confined: a.mgr.Workspace.Places.Confines(a.rec.Place), ReadOnly: a.walled(),
		Instructions: strings.Join(extras.Instructions, "\n\n"), MCPServers: extras.MCPServers, ClientVersion: version.Version,
	}, extras, err
}

func (a *actor) spawn(site *place.Site, spec keeper.Spec) error {
	dir := filepath.Join(a.mgr.Paths.Runs, a.run.ID)
	process, err := a.mgr.Workspace.Places.Start(a.mgr.ctx, site, dir, a.run.Agent, spec)
	if err != nil && a.mgr.ctx.Err() == nil {
		a.run.StartErr = err
		process, err = a.mgr.Workspace.Places.Adopt(dir) // it ends at once, by the same path as any other run
	}
	if err != nil {
		return err
	}
	a.mgr.Log.Info("agent started", "session", a.id, "agent", a.run.Agent, "run", a.run.ID)
	return a.run.Attach(process, a.mgr.Watcher)
}

// ingest reads the lines that are there, up to one batch of them.
func (a *actor) ingest() error {
	r := a.run
	r.Behind = false
	for start := r.Cursor; r.Reader != nil; {
		if r.Cursor-start >= run.BatchBytes {
			r.Behind = true
			return nil
		}
		line, ok, err := r.Reader.Next()
		if err != nil {
			return err
		} else if !ok {
			break
		}
		r.Cursor, r.Dirty = r.Reader.Offset(), true
		a.decode(line)
	}
	a.mgr.lastOutputAt.Store(time.Now().UnixMilli())
	r.Process.Reserve(r.Cursor)
	a.stopIfDiskFull()
	if r.Exited {
		a.closeRun()
	}
	return nil
}

// Streaming reports whether an agent has written within the last second, so that bulk work can make way.
func (m *Manager) Streaming() bool {
	return time.Since(time.UnixMilli(m.lastOutputAt.Load())) < time.Second
}

func (a *actor) decode(line tail.Line) {
	if line.Skipped > 0 {
		a.entries.Add(providers.Entry{Type: providers.Error, Code: CodeLineTooLong, Content: fmt.Sprintf(
			"%s wrote a line of %d MiB, which was skipped: the limit is %d MiB.", a.run.Agent, line.Skipped>>20, run.MaxLine>>20)})
		return
	}
	step := a.run.Decode(line.Data, a.mgr.Log)
	if slices.ContainsFunc(step.Events, isDamage) {
		if torn, whole, ok := tail.SplitTorn(line.Data); ok {
			a.applyStep(a.run.Decode(torn, a.mgr.Log))
			step = a.run.Decode(whole, a.mgr.Log)
		}
	}
	a.applyStep(step)
}

func isDamage(event providers.Event) bool {
	_, damaged := event.(providers.Damaged)
	return damaged
}

const jobsEnded = "These background jobs ended with the agent's process"

// stop asks the process to end. The run closes when it has, and its last line is read.
func (a *actor) stop(reason run.StopReason) {
	r := a.run
	// The first reason holds. But a failed resume starts another process, so a user's stop replaces it.
	if r.Stopping != "" && (r.Stopping != run.ResumeFailed || reason != run.ByUser) {
		return
	}
	r.Stopping, r.Dirty = reason, true
	a.noteJobs(jobsEnded) // now, since an agent that exits lists them no more
	a.batch.AfterCommit(func() error {
		r.Process.Stop()
		return nil
	})
}

// closeRun ends all that the process left open. Its output has been read to the end.
func (a *actor) closeRun() {
	r := a.run
	facts := a.readExit()
	end := facts.Verdict()
	a.mgr.Log.Info("agent ended", "session", a.id, "run", r.ID, "code", facts.Code, "signal", facts.Signal, "reason", r.Stopping)

	a.entries.Close(nil)
	if r.Stopping == "" {
		a.noteJobs(jobsEnded)
	}
	if end.Failure != "" {
		a.fail(CodeAgentFailed, end.Failure)
	}
	unread := "the agent's process ended before it read the message"
	// A daemon that died before it had spawned the process made no attempt.
	if attempted := !facts.Unseen || !facts.Lost || facts.Error != ""; end.Resend && a.resendUnread(unread, attempted) {
		a.rec.State.Turn = nil // it never began
	} else {
		a.failMessages(wire.MessageSent, unread)
	}
	if a.rec.State.Turn != nil {
		a.endTurn(providers.TurnEnded{Outcome: end.Outcome})
	}
	a.spendAccrued() // by sub-agents that outlived their turn
	if end.Note != "" {
		note := providers.Entry{Type: providers.System, Code: CodeStopped, Content: end.Note}
		if end.Outage {
			note.Reason = view.ReasonOutage
		}
		a.entries.Add(note)
	}
	if end.ByItself {
		a.batch.Hints = append(a.batch.Hints, []byte(`{"finished":true}`))
	}

	r.RecordGone(&a.batch)
	a.run, a.rec.Jobs = nil, nil
	r.Release()
	a.batch.Sync = true // the folder is the only other copy
	a.batch.Save(func(tx *store.Tx) error { return tx.DeleteRun(a.id) })
	a.batch.AfterCommit(func() error {
		if err := r.Process.Remove(); err != nil {
			a.mgr.Log.Warn("cannot remove a run folder", "session", a.id, "error", err)
		}
		return nil
	})
}

// readExit gives the machine the unfinished last line and the exit, and gathers the facts.
func (a *actor) readExit() run.ExitFacts {
	r := a.run
	f := run.ExitFacts{Exit: r.Process.Exit(), Agent: r.Agent, Unseen: r.EndedUnseen(), Stderr: strings.TrimSpace(r.Process.Stderr())}
	if r.StartErr != nil {
		f.Error = r.StartErr.Error()
	}
	if a.diskFullRun == r.ID {
		r.Stopping = run.DiskFull
	}
	rest := r.UnfinishedLine()
	f.Silent = r.Cursor == 0 && len(rest) == 0
	if r.Stopping == "" && !f.Stopped && !f.Abandoned {
		if len(rest) > 0 {
			a.applyStep(a.run.Decode(rest, a.mgr.Log))
		}
		if !f.Lost && f.Error == "" {
			a.applyStep(r.Machine.Exited(f.Code, f.Stderr))
			a.checkResumeCrash(f)
		}
	}
	f.Reason, f.InTurn = r.Stopping, a.rec.State.Turn != nil
	return f
}

// checkResumeCrash handles a process that ended by itself before it had opened a conversation. A record that
// crashes its reader would do so at every wake, so a replay is tried. If that ends alike, the record was not the cause.
func (a *actor) checkResumeCrash(f run.ExitFacts) {
	r, m := a.run, &a.rec.State.Memory
	switch {
	case r.NativeID != "" || r.Stopping != "" || m.NativeID == "" || a.rec.Ephemeral || f.ByShutdown():
	case !r.Resumed:
		m.Lost = ""
	case slices.ContainsFunc(a.messages, record.InState(wire.MessageSent)):
		m.Lost = f.How() + " while it resumed its own record"
		if f.Stderr != "" {
			m.Lost += " (" + entrylog.Headline(f.Stderr, 300) + ")"
		}
		r.Stopping = run.ResumeFailed
	}
}

// failStart ends an agent that never spoke its protocol, as when it asks something in plain text.
func (a *actor) failStart() {
	r := a.run
	said := strings.TrimSpace(r.FirstDamage + entrylog.Prefix(string(r.UnfinishedLine()), run.DamageShown) + "\n" + r.Process.Stderr())
	if said != "" {
		said = " It said:\n" + said
	}
	a.fail(CodeStartTimeout, fmt.Sprintf("%s did not start its protocol within %s; run it once in a terminal to see what it needs.%s",
		r.Agent, a.mgr.Config.StartTimeout, said))
	a.stop(run.Failed)
}
