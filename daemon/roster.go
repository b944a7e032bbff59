package daemon

import (
	"os"
	"slices"

	"agentd/daemon/agents"
	"agentd/daemon/config"
	"agentd/daemon/review/forge/site"
	"agentd/daemon/system/process"
	"agentd/daemon/wire/problem"
	"agentd/providers"
)

// Roster returns the agents that a daemon with this process's environment has.
func Roster(paths config.Paths, cfg config.Config) (*agents.Roster, error) {
	envFile, err := config.LoadEnv(paths.EnvFile)
	if err != nil {
		return nil, err
	}
	executable, err := os.Executable()
	if err != nil {
		return nil, err
	}
	roster, err := agents.New(agents.Options{
		Home: paths.Home, Executable: executable, Default: cfg.DefaultAgent,
		Configured: cfg.Agents, Inherited: site.WithoutTokens(os.Environ()), EnvFile: site.WithoutTokens(envFile),
	})
	if err != nil {
		return nil, err
	}
	return roster, checkProjects(roster, cfg)
}

// checkProjects refuses a project's env that would put conversations where the mirror and takeover do not look.
func checkProjects(roster *agents.Roster, cfg config.Config) error {
	for _, agent := range roster.All() {
		format, keepsThem := agent.Protocol.(providers.Transcripts)
		for path, project := range cfg.Projects {
			if keepsThem && !slices.Equal(format.Roots(agent.Getenv), format.Roots(agent.Env.With(process.Pairs(project.Env)).Get)) {
				return problem.InvalidConfig.New("the env of [projects.%q] changes where %s keeps its conversations; "+
					"set that variable under [agents.NAME] instead, as a second account", path, agent.Name)
			}
		}
	}
	return nil
}
