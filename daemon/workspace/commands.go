package workspace

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"agentd/daemon/config"
	"agentd/daemon/system/fspath"
	"agentd/daemon/system/process"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
)

const (
	commandsFile    = ".agentd.toml"
	maxCommandsFile = 1 << 20 // bytes
)

// Commands reads a project's commands.
func (s *Service) Commands(ctx context.Context, projectID string) (wire.ProjectCommands, error) {
	p, err := s.Project(ctx, projectID)
	if err != nil {
		return wire.ProjectCommands{}, err
	}
	return s.commandsOf(p)
}

func (s *Service) commandsOf(p Project) (wire.ProjectCommands, error) {
	file, err := readCommands(filepath.Join(p.Path, commandsFile))
	if err != nil {
		return wire.ProjectCommands{}, err
	}
	meaning, err := json.Marshal(file) // so that a new comment needs no new trust
	if err != nil {
		return wire.ProjectCommands{}, err
	}
	c := wire.ProjectCommands{Copy: []string{}, HeldBack: []string{}, Fingerprint: fmt.Sprintf("%x", sha256.Sum256(meaning))}
	holdBack := func(key string) {
		if !p.Trusted || p.trustedCommands != c.Fingerprint {
			c.HeldBack = append(c.HeldBack, key)
		}
	}
	choose := func(key string, own, repository *string) string {
		switch {
		case own != nil:
			return *own
		case repository == nil || *repository == "":
			return ""
		}
		holdBack(key)
		return *repository
	}

	own := Settings(s.opts.Projects, p.Path)
	if own.Copy != nil {
		c.Copy = own.Copy
	} else if len(file.Copy) > 0 {
		c.Copy = file.Copy
		holdBack("copy")
	}
	c.Setup = choose("setup", own.Setup, file.Setup)
	c.Teardown = choose("teardown", own.Teardown, file.Teardown)
	c.Check = choose("check", own.Check, file.Check)
	c.Dev = choose("dev", own.Dev, file.Dev)
	return c, nil
}

// Settings finds the user's own settings for the project at mainCheckout.
func Settings(projects map[string]config.Project, mainCheckout string) config.Project {
	for path, settings := range projects {
		if fspath.Real(config.ExpandHome(path)) == mainCheckout {
			return settings
		}
	}
	return config.Project{}
}

// variables returns what the user's settings add to a project's environment.
func (s *Service) variables(mainCheckout string) []string {
	return process.Pairs(Settings(s.opts.Projects, mainCheckout).Env)
}

func readCommands(path string) (commands config.Commands, err error) {
	// The repository decides what is at this name, and a link to a device or a pipe would never end.
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return commands, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return commands, problem.InvalidConfig.New("%v; make it a file that you can read, or remove it", err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxCommandsFile+1))
	if err != nil {
		return commands, err
	} else if len(data) > maxCommandsFile {
		return commands, problem.InvalidConfig.New("%s is over 1 MiB; move long commands into scripts", path)
	}
	err = config.Decode(path, data, &commands)
	return commands, err
}
