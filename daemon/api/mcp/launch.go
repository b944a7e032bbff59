package mcp

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"agentd/daemon/api/auth"
	"agentd/daemon/session"
	"agentd/daemon/wire"
	"agentd/daemon/wire/tool"
	"agentd/providers"
)

// tokenFile is in the run folder, so that the token is in no command line, environment or transcript.
const tokenFile = "mcp-token"

const purpose = "Other agents may work on this project beside you or after you, and the MCP server agentd is the board that you share: " +
	"tasks, notes, claims on files, and a handoff of what earlier agents learned. " +
	"It already knows who you are: load the handoff before a larger piece of work, claim files that others might edit, and save what the next agent should know."

// beforeLaunch gives an agent that is about to start this server, and a token that lasts as long as its process.
func (s *Server) beforeLaunch(ctx context.Context, sess wire.Session, extras *session.LaunchExtras) error {
	if sess.ProjectID == "" {
		return nil // there is no board outside a project
	}
	secret := auth.NewSecret()
	instructions, err := s.Board.Enlist(ctx, sess, auth.Hash(secret))
	if err != nil {
		return err
	}
	file := filepath.Join(extras.RunDir, tokenFile)
	if err = os.MkdirAll(extras.RunDir, 0o700); err == nil {
		err = os.WriteFile(file, []byte(secret+"\n"), 0o600)
	}
	if err != nil {
		return fmt.Errorf("cannot write the agent's token: %w", err)
	}
	extras.Instructions = append(append(extras.Instructions, purpose), instructions...)
	extras.MCPServers = append(extras.MCPServers, providers.MCPServer{
		Name: tool.ServerName, Command: []string{s.Executable, "mcp", "--token-file", file}, Env: map[string]string{"AGENTD_HOME": s.Home},
	})
	return nil
}
