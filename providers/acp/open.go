package acp

import (
	"fmt"
	"maps"
	"slices"

	sdk "github.com/coder/acp-go-sdk"

	"agentd/providers"
	"agentd/providers/internal/wire"
)

const codeUnconfined = "unconfined"

// Start implements providers.Machine.
func (m *machine) Start(o providers.Options) providers.Step {
	*m = machine{Dialect: m.Dialect, Options: o}
	m.call(sdk.AgentMethodInitialize, sdk.InitializeRequest{
		ProtocolVersion: sdk.ProtocolVersionNumber,
		ClientInfo:      &sdk.Implementation{Name: "agentd", Version: o.ClientVersion},
	})
	return m.Flush()
}

func (m *machine) initialized(f wire.Frame) {
	if f.Error != nil {
		m.fail("The agent refused to start", f.Error)
		return
	}
	agent := wire.Decode[sdk.InitializeResponse](f.Result)
	if agent.ProtocolVersion > sdk.ProtocolVersionNumber {
		m.Emit(providers.Fatal{Reason: fmt.Sprintf("The agent speaks only version %d of the Agent Client Protocol. Update agentd.", agent.ProtocolVersion)})
		return
	}
	if agent.AgentInfo != nil {
		m.Emit(providers.Described{Version: agent.AgentInfo.Version})
	}
	can := agent.AgentCapabilities
	m.Images = can.PromptCapabilities.Image

	dir, servers, resume := m.Options.Dir, mcpServers(m.Options.MCPServers), m.Options.Resume
	m.Options.MCPServers = nil // their variables may be secrets, and the state is stored
	switch id := sdk.SessionId(resume.NativeID); {
	case id == "":
		m.call(sdk.AgentMethodSessionNew, sdk.NewSessionRequest{Cwd: dir, McpServers: servers})
	case resume.Fork:
		m.Emit(providers.ResumeFailed{Reason: "the agent cannot fork a conversation"})
	case m.Options.ResetModel:
		m.Emit(providers.ResumeFailed{Reason: "the agent names its default model only for a new conversation"})
	case can.SessionCapabilities.Resume != nil:
		m.call(sdk.AgentMethodSessionResume, sdk.ResumeSessionRequest{SessionId: id, Cwd: dir, McpServers: servers})
	case can.LoadSession && !dialectOf(m.Dialect).lateHistory:
		m.call(sdk.AgentMethodSessionLoad, sdk.LoadSessionRequest{SessionId: id, Cwd: dir, McpServers: servers})
	default:
		m.Emit(providers.ResumeFailed{Reason: "the agent cannot resume a conversation"})
	}
}

func mcpServers(servers []providers.MCPServer) []sdk.McpServer {
	list := []sdk.McpServer{}
	for _, server := range servers {
		stdio := sdk.McpServerStdio{Name: server.Name, Command: server.Command[0], Args: server.Command[1:], Env: []sdk.EnvVariable{}}
		for _, name := range slices.Sorted(maps.Keys(server.Env)) {
			stdio.Env = append(stdio.Env, sdk.EnvVariable{Name: name, Value: server.Env[name]})
		}
		list = append(list, sdk.McpServer{Stdio: &stdio})
	}
	return list
}

func (m *machine) opened(f wire.Frame, isNew bool) {
	if f.Error != nil {
		if code, text := m.explain(f.Error); !isNew && code != providers.CodeAuth {
			m.Emit(providers.ResumeFailed{Reason: text})
		} else {
			m.fail("The agent could not start a conversation", f.Error)
		}
		return
	}
	if m.Dialect == openCode && !m.Guarded {
		m.Emit(providers.Fatal{Code: codeUnconfined, Reason: unguarded})
		return
	}
	state := wire.Decode[sessionState](f.Result)
	m.Session = sdk.SessionId(m.Options.Resume.NativeID)
	if isNew {
		m.Session, m.Cost = state.SessionID, new(0.0)
	}
	if m.Session == "" {
		m.Emit(providers.Fatal{Reason: "The agent started a conversation, but gave it no id."})
		return
	}
	m.Emit(providers.Identified{NativeID: string(m.Session)})
	if m.Dialect == "" && isNew && (m.Options.Mode != providers.FullMode || !m.Options.Trusted) {
		m.note(codeUnconfined, "agentd answers what this agent asks, but cannot make it ask, nor keep it from the repository's own configuration.")
	}
	m.describe(state, isNew)
	if asking := sdk.SessionModeId(dialectOf(m.Dialect).askingMode); asking != "" && state.Modes != nil && state.Modes.CurrentModeId != asking {
		m.call(sdk.AgentMethodSessionSetMode, sdk.SetSessionModeRequest{SessionId: m.Session, ModeId: asking})
	}
	m.advance()
}
