package session

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/uuid"

	"agentd/daemon/agents"
	"agentd/daemon/system/keeper"
	"agentd/daemon/system/process"
	"agentd/daemon/version"
	"agentd/daemon/wire"
	"agentd/daemon/workspace"
	"agentd/providers"
)

// settings gathers what the session's process should have now.
func (a *actor) settings() (s providers.Settings, project workspace.Project, err error) {
	if a.ProjectID != "" {
		if project, err = a.Workspace.Project(a.ctx, a.ProjectID); err != nil {
			return s, project, err
		}
	}
	s = providers.Settings{Mode: a.Mode, Model: a.Model, Effort: a.Effort, Trusted: project.Trusted, Network: project.Network}
	return s, project, nil
}

// reconfigure brings the process up to date with the session, or reports that only a new one can be.
func (a *actor) reconfigure() (relaunch bool, err error) {
	r := a.run
	if r.Agent != a.Agent || r.Cwd != a.Cwd {
		return true, nil
	}
	wanted, _, err := a.settings()
	if err != nil || wire.EncodeString(wanted) == wire.EncodeString(r.Settings) {
		return false, err
	}
	step, err := r.Machine.Configure(wanted)
	if err != nil {
		return errors.Is(err, providers.ErrRelaunch), ignore(err, providers.ErrRelaunch)
	}
	r.Settings = wanted
	a.take(step)
	return false, nil
}

func ignore(err, expected error) error {
	if errors.Is(err, expected) {
		return nil
	}
	return err
}

// launch plans a process. It is spawned once the run is committed, so that no crash yields one that nobody knows of.
func (a *actor) launch(checkout workspace.Checkout, resume providers.Resume) error {
	agent, err := a.Agents.Resolve(a.Agent)
	if err != nil {
		return err
	}
	options, extras, err := a.launchOptions(agent, checkout)
	if err != nil {
		return err
	}
	options.Resume, options.ResetModel = resume, resume.NativeID != "" && a.Model == "" && a.state.ModelChosen
	plan, err := agent.Protocol.Launch(options)
	if err != nil {
		return err
	}
	if err := writeFiles(options.RunDir, plan.Files); err != nil {
		return fmt.Errorf("cannot write the agent's configuration: %w", err)
	}
	spec := keeper.Spec{
		Spec: process.Spec{
			Command: slices.Concat(agent.Command, plan.Args), Dir: a.Cwd,
			Env: agent.Env.With(extras.Env, plan.Env, []string{"AGENTD_SESSION=" + a.ID}),
		},
		Lock: a.lockFile(), OrphanAfter: a.Config.OrphanAfter.Duration,
	}
	a.run = &run{id: options.RunID, runState: runState{
		Agent: agent.Name, Protocol: agent.ProtocolName, Cwd: a.Cwd, Settings: options.Settings, StartedAt: now(),
		Resumed: resume.NativeID != "", Machine: agent.Protocol.Machine(),
	}}
	a.state.Failure, a.Adopted = "", a.Source != wire.FromAgentd
	a.tellHeldBack(slices.Concat(plan.HeldBack, extras.HeldBack))
	for _, text := range plan.Missing {
		a.note(providers.CodeMissing, text)
	}
	a.take(a.run.Machine.Start(options))
	a.afterCommit(func() error { return a.spawn(spec) })
	return nil
}

func writeFiles(dir string, files map[string][]byte) (err error) {
	for name, data := range files {
		err = cmp.Or(err, os.MkdirAll(dir, 0o700), os.WriteFile(filepath.Join(dir, name), data, 0o600))
	}
	return err
}

func (a *actor) lockFile() string { return filepath.Join(a.Paths.Locks, a.id) }

func (a *actor) launchOptions(agent agents.Agent, checkout workspace.Checkout) (providers.Options, LaunchExtras, error) {
	runID := uuid.NewString()
	extras := LaunchExtras{RunDir: a.runDir(runID), Agent: agent}
	settings, project, err := a.settings()
	for _, hook := range a.launchHooks {
		if err == nil {
			err = hook(a.ctx, a.Session, &extras)
		}
	}
	return providers.Options{
		Settings: settings, RunID: runID, RunDir: extras.RunDir, Env: agent.Env.With(extras.Env),
		Dir: a.Cwd, Worktree: checkout.Path, MainCheckout: project.Path,
		GitDir: checkout.GitDir, GitCommonDir: checkout.CommonDir, Ephemeral: a.Ephemeral,
		Instructions: strings.Join(extras.Instructions, "\n\n"), MCPServers: extras.MCPServers, ClientVersion: version.Version,
	}, extras, err
}

func (a *actor) spawn(spec keeper.Spec) error {
	dir := a.runDir(a.run.id)
	process, err := keeper.Start(a.ctx, dir, spec)
	if err != nil && a.ctx.Err() == nil {
		a.run.startErr = err
		process, err = keeper.Adopt(dir) // it ends at once, by the same path as any other run
	}
	if err != nil {
		return err
	}
	a.Log.Info("agent started", "session", a.id, "agent", a.run.Agent, "run", a.run.id)
	return a.attach(process)
}
