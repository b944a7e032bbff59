package doctor

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"agentd/daemon"
	"agentd/daemon/agents"
	"agentd/daemon/config"
	"agentd/daemon/system/systemd"
	"agentd/daemon/wire"
)

// agents looks for each agent as this shell finds it, and as the daemon and the service would.
func (e *exam) agents(ctx context.Context, roster *agents.Roster) {
	infos := roster.List(ctx)
	found := make([]Finding, len(infos))
	var asking sync.WaitGroup
	for i, info := range infos {
		asking.Go(func() {
			found[i] = e.agent(ctx, roster, info)
			found[i].Check = "agent " + info.Name
		})
	}
	asking.Wait()
	e.findings = append(e.findings, found...)
}

func (e *exam) agent(ctx context.Context, roster *agents.Roster, info wire.Agent) Finding {
	_, configured := e.cfg.Agents[info.Name]
	agent, err := roster.Resolve(info.Name)
	if err != nil {
		cause, fix, _ := strings.Cut(err.Error(), "; ")
		if info.Default || configured {
			return Finding{Status: Failed, Detail: cause, Fix: fix}
		}
		return Finding{Status: Absent, Detail: "not installed", Fix: fix}
	}
	if info.Scripted {
		return Finding{Status: OK, Detail: "built in, and scripted"}
	}
	severity := Warning
	if info.Default {
		severity = Failed
	}
	if cause, fix, tooOld := strings.Cut(info.Problem, "; "); tooOld {
		return Finding{Status: severity, Detail: cause, Fix: fix}
	}
	detail := cmp.Or(info.Version, "unknown version") + " at " + info.Path
	if _, unit := systemd.UnitFor(e.paths); unit != "" && !e.serviceFinds(unit, roster, info) {
		return Finding{Status: severity, Detail: detail + ", which is not on the service's PATH", Fix: "run `agentd service install` again, from this shell"}
	}
	if e.running != nil && !slices.ContainsFunc(e.running.Agents, func(its wire.Agent) bool { return its.Name == info.Name && its.Found }) {
		fix := "run `agentd restart` from this shell"
		if e.running.Service { // a restart keeps the unit's PATH, and a package's unit has none of the user's
			fix = "run `agentd service install` from this shell"
		}
		return Finding{Status: severity, Detail: detail + ", but the running daemon does not find it", Fix: fix}
	}
	switch login := agent.Login(ctx); {
	case !login.Known:
		return Finding{Status: OK, Detail: detail + "; it does not say whether it is logged in"}
	case !login.LoggedIn:
		return Finding{Status: severity, Detail: detail + ", not logged in", Fix: login.Fix}
	}
	return Finding{Status: OK, Detail: detail + ", logged in"}
}

func (e *exam) serviceFinds(unit string, roster *agents.Roster, info wire.Agent) bool {
	agent, _ := roster.Get(info.Name)
	if strings.Contains(agent.Command[0], "/") || agent.Getenv("PATH") != os.Getenv("PATH") {
		return true // the settings say where it is, and the service reads the same ones
	}
	return slices.ContainsFunc(filepath.SplitList(systemd.Setting(unit, "PATH")), func(dir string) bool {
		_, err := os.Stat(filepath.Join(dir, agent.Command[0]))
		return err == nil
	})
}

// environment compares this shell's keys and proxies with those that agents get.
func (e *exam) environment() {
	envFile, _ := config.LoadEnv(e.paths.EnvFile) // the settings check has read it
	var has []string
	if _, unit := systemd.UnitFor(e.paths); e.running != nil {
		has = e.running.AgentSettings
	} else if unit != "" {
		has = agents.Settings(envFile)
	} else {
		has = agents.Settings(daemon.UserEnvironment(os.Environ(), "/").With(envFile))
	}
	if lacking := agents.Lacking(slices.Concat(os.Environ(), envFile), has); len(lacking) > 0 {
		e.add("environment", Warning, "agents lack "+strings.Join(lacking, ", "),
			fmt.Sprintf("put those that they need in %s, as NAME=value, and run `agentd restart`", e.paths.EnvFile))
		return
	}
	e.add("environment", OK, "agents have this shell's keys and proxies", "")
}
