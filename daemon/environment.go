package daemon

import (
	"os"
	"slices"

	"agentd/daemon/config"
	"agentd/daemon/system/process"
	"agentd/daemon/workspace"
	"agentd/providers/builtin"
)

// environment is this process's variables, then the env file. What does a project's work gets it without the forges' tokens,
// since it reads what strangers wrote, and such a token can merge.
func environment(paths config.Paths) (process.Env, error) {
	file, err := config.LoadEnv(paths.EnvFile)
	return process.NewEnv(builtin.WithoutParentAgent(os.Environ()), file), err
}

// AgentEnvironment is this process's, with what the settings add for an agent in the project at mainCheckout.
func AgentEnvironment(paths config.Paths, cfg config.Config, name, mainCheckout string) (process.Env, error) {
	roster, err := Roster(paths, cfg)
	if err != nil {
		return nil, err
	}
	defer roster.Close()
	agent, err := roster.Get(name)
	return agent.Env.With(process.Pairs(workspace.Settings(cfg.Projects, mainCheckout).Env)), err
}

// UserEnvironment is what a daemon that starts by itself takes from a shell in dir.
// It will serve every project, so it must not carry one's variables to the others.
func UserEnvironment(shell process.Env, dir string) process.Env {
	env := shell.Personal(dir)
	if shell.Marked() {
		return env // the accounts here may be one agent's or one project's
	}
	return env.With(shell.Only(func(name string) bool {
		return builtin.IsAccount(name, shell.Get) || slices.Contains([]string{"GH_TOKEN", "GITHUB_TOKEN", "GITLAB_TOKEN"}, name)
	}))
}
