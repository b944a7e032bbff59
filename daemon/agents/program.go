package agents

import (
	"fmt"
	"path/filepath"
	"strings"

	"agentd/daemon/config"
)

// Getenv returns a variable of the agent's environment, or "".
func (a Agent) Getenv(name string) string { return a.Env.Get(name) }

// program finds the agent's executable by the agent's own PATH. It never takes a
// relative path, which would let the repository that the agent starts in supply it.
func (a Agent) program() (string, error) {
	name := config.ExpandHome(a.Command[0])
	if strings.Contains(name, "/") && !filepath.IsAbs(name) {
		return "", fmt.Errorf("%q is a relative path", name)
	}
	return a.Env.Find(name)
}
