package claude

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"agentd/providers"
)

// serversFile is a file and no argument, since every user of the machine can read a command line.
const serversFile = "mcp.json"

// server is an MCP server, as the CLI reports it.
type server struct {
	Name   string `json:"name"`
	Status string `json:"status"`
	Tools  []struct {
		Name        string `json:"name"`
		Annotations struct {
			ReadOnly bool `json:"readOnly"`
		} `json:"annotations"`
	} `json:"tools"`
}

// serversFor describes, by name, the MCP servers that the CLI would not find by itself.
func serversFor(o providers.Options, launch *providers.Launch) (object, error) {
	byName := object{}
	if !o.Trusted {
		added, err := addedServers(o)
		if err != nil {
			launch.Missing = append(launch.Missing, fmt.Sprintf("The MCP servers that you added to this project are left out: %v.", err))
		}
		for name, config := range added {
			byName[name] = config
		}
	}
	for _, s := range o.MCPServers {
		if len(s.Command) == 0 {
			return nil, fmt.Errorf("the MCP server %q has no command", s.Name)
		}
		config := object{"type": "stdio", "command": s.Command[0], "args": s.Command[1:], "alwaysLoad": true}
		if len(s.Env) > 0 {
			config["env"] = s.Env
		}
		byName[s.Name] = config
	}
	return byName, nil
}

// addedServers reads what `claude mcp add` stored for the project. It is the user's own,
// but the CLI drops it together with the repository's settings.
func addedServers(o providers.Options) (map[string]json.RawMessage, error) {
	folder := cmp.Or(o.Getenv("CLAUDE_CONFIG_DIR"), o.Getenv("HOME"))
	if folder == "" || o.Remote {
		return map[string]json.RawMessage{}, nil
	}
	path := filepath.Join(folder, ".claude.json")
	var config struct {
		Projects map[string]struct {
			Servers map[string]json.RawMessage `json:"mcpServers"`
		} `json:"projects"`
	}
	data, err := os.ReadFile(path)
	if err == nil {
		err = unmarshal(withoutBOM(data), &config)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("cannot read %s: %w", path, err)
	}
	return config.Projects[cmp.Or(o.MainCheckout, o.Dir)].Servers, nil
}

// tellMissing names the servers and plug-ins that the CLI has given up on, each once.
func (m *machine) tellMissing(step *providers.Step, l *line) {
	for _, s := range l.Servers {
		switch s.Status {
		case "failed":
			m.tellOnce(step, fmt.Sprintf("The MCP server %q did not start, so its tools are missing. `claude mcp list` checks it.", s.Name))
		case "needs-auth":
			m.tellOnce(step, fmt.Sprintf("The MCP server %q needs a log-in, so its tools are missing. Use /mcp in Claude Code's own interface.", s.Name))
		}
	}
	for _, e := range l.PluginErrors {
		m.tellOnce(step, fmt.Sprintf("The plug-in %q did not load: %s", e.Plugin, providers.Summary(e.Message)))
	}
}
