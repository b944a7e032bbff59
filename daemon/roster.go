package daemon

import (
	"os"

	"agentd/daemon/agents"
	"agentd/daemon/config"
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
	configured := map[string]agents.Definition{}
	for name, agent := range cfg.Agents {
		configured[name] = agents.Definition(agent)
	}
	return agents.New(agents.Options{
		Home: paths.Home, Executable: executable, Default: cfg.DefaultAgent,
		Configured: configured, Inherited: os.Environ(), EnvFile: envFile,
	})
}
