package daemon

import (
	"os"

	"agentd/daemon/config"
	"agentd/daemon/system/process"
	"agentd/providers/builtin"
)

// environment is what every process of a daemon starts from: this process's variables, then the env file.
func environment(paths config.Paths) (process.Env, error) {
	file, err := config.LoadEnv(paths.EnvFile)
	return process.NewEnv(builtin.WithoutParentAgent(os.Environ()), file), err
}
