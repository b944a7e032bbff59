package demo

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// callMCP starts the stdio server that a tool's name points to, for this one call.
func (t *turn) callMCP(name string, input object) outcome {
	var config struct {
		Servers map[string]struct {
			Command string            `json:"command"`
			Args    []string          `json:"args"`
			Env     map[string]string `json:"env"`
		} `json:"mcpServers"`
	}
	file, _ := os.ReadFile(t.value("--mcp-config"))
	_ = json.Unmarshal(file, &config) // without one, there are no servers
	serverName, tool, _ := strings.Cut(strings.TrimPrefix(name, "mcp__"), "__")
	server, ok := config.Servers[serverName]
	if !ok {
		return failed(fmt.Errorf("the demo agent has no tool %s", name))
	}

	cmd := exec.Command(server.Command, server.Args...)
	cmd.Dir, cmd.Env = t.dir, os.Environ()
	for key, value := range server.Env {
		cmd.Env = append(cmd.Env, key+"="+os.ExpandEnv(value))
	}
	client := mcp.NewClient(&mcp.Implementation{Name: "agentd-demo", Version: version}, nil)
	session, err := client.Connect(t.ctx, &mcp.CommandTransport{Command: cmd}, nil)
	if err != nil {
		return failed(err)
	}
	defer session.Close()
	result, err := session.CallTool(t.ctx, &mcp.CallToolParams{Name: tool, Arguments: input})
	if err != nil {
		return failed(err)
	}
	var texts []string
	for _, content := range result.Content {
		if text, ok := content.(*mcp.TextContent); ok {
			texts = append(texts, text.Text)
		}
	}
	return outcome{text: strings.Join(texts, "\n"), failed: result.IsError}
}
