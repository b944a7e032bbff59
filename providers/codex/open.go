package codex

import (
	"cmp"
	"regexp"
	"strings"

	"agentd/providers"
	"agentd/providers/internal/wire"
)

// A thread opens after three round trips: initialize, account/read and config/read.

const mcpTimeoutSeconds = 3600 // a tool may wait for another agent; Codex's own limit is a minute or two

// defaults are what the user's own configuration of Codex says.
type defaults struct {
	Model        string `json:"model,omitempty"`
	Effort       string `json:"model_reasoning_effort,omitempty"`
	Instructions string `json:"developer_instructions,omitempty"`
}

// Start implements providers.Machine.
func (m *machine) Start(o providers.Options) providers.Step {
	m.Options = o
	m.request(awaited{Method: "initialize"}, object{
		"clientInfo":   object{"name": clientName, "version": o.ClientVersion},
		"capabilities": object{"experimentalApi": true},
	})
	return m.flush()
}

// clientName is also the originator of the rollouts that agentd's own threads write.
const clientName = "agentd"

var userAgentVersion = regexp.MustCompile(`/(\d\S*)`)

func (m *machine) initialized(f wire.Frame) {
	if f.Error != nil {
		m.emit(providers.Fatal{Reason: "Codex refused to start: " + f.Error.Message})
		return
	}
	described := providers.Described{Commands: slashCommands()}
	if match := userAgentVersion.FindStringSubmatch(wire.Decode[struct{ UserAgent string }](f.Result).UserAgent); match != nil {
		described.Version = match[1]
	}
	m.emit(described)
	m.write(object{"method": "initialized"})
	m.request(awaited{Method: "model/list"}, object{})
	m.request(awaited{Method: "account/read"}, object{})
}

func (m *machine) modelsListed(f wire.Frame) {
	var models []providers.Model
	for _, listed := range wire.Decode[struct {
		Data []struct {
			ID, Model, DisplayName    string
			IsDefault                 bool
			SupportedReasoningEfforts []struct{ ReasoningEffort string }
		}
	}](f.Result).Data {
		model := providers.Model{ID: cmp.Or(listed.Model, listed.ID), Name: listed.DisplayName, Default: listed.IsDefault}
		for _, effort := range listed.SupportedReasoningEfforts {
			model.Efforts = append(model.Efforts, effort.ReasoningEffort)
		}
		if model.Default {
			m.Defaults.Model = cmp.Or(m.Defaults.Model, model.ID)
		}
		models = append(models, model)
	}
	m.emit(providers.Described{Models: models})
}

func (m *machine) accountRead(f wire.Frame) {
	login := wire.Decode[struct {
		Account            *struct{ Type string }
		RequiresOpenaiAuth bool
	}](f.Result)
	if login.Account == nil && login.RequiresOpenaiAuth {
		m.emit(providers.Fatal{Code: providers.CodeAuth, Reason: "Codex is not logged in. " + howToLogIn})
		return
	}
	if login.Account != nil && login.Account.Type == "chatgpt" {
		m.request(awaited{Method: "account/rateLimits/read"}, nil)
	}
	m.request(awaited{Method: "config/read"}, object{"cwd": m.Options.Dir, "includeLayers": true})
}

func (m *machine) configRead(f wire.Frame) {
	read := wire.Decode[struct {
		Config defaults
		Layers []struct {
			Name           struct{ Type string }
			DisabledReason string
		}
	}](f.Result)
	read.Config.Model = cmp.Or(read.Config.Model, m.Defaults.Model)
	m.Defaults = read.Config

	// The user's config.toml may trust a repository that agentd was not told to trust.
	// Overriding that also drops AGENTS.md, so it is done only when there is cause.
	loads := len(read.Layers) == 0
	for _, layer := range read.Layers {
		loads = loads || layer.Name.Type == "project" && layer.DisabledReason == ""
	}
	m.Distrust = loads && !m.Options.Trusted
	m.open()
}

func (m *machine) open() {
	o := m.Options
	params := m.threadPolicy()
	params["config"] = m.threadConfig()
	if o.Model != "" {
		params["model"] = o.Model
	}
	if o.Instructions != "" {
		params["developerInstructions"] = strings.TrimSpace(m.Defaults.Instructions + paragraphBreak + o.Instructions)
	}
	if o.Ephemeral {
		params["ephemeral"] = true
	}
	if o.Resume.NativeID == "" {
		// With a cwd here, Codex would add the repository to the user's trusted ones for good.
		m.request(awaited{Method: "thread/start"}, params)
		return
	}
	params["threadId"], params["cwd"], params["excludeTurns"] = o.Resume.NativeID, o.Dir, true
	if !o.Resume.Fork && !o.Ephemeral { // a resumed thread would write to its rollout
		m.request(awaited{Method: "thread/resume"}, params)
		return
	}
	if o.Resume.Anchor != "" {
		params["lastTurnId"] = o.Resume.Anchor
	}
	m.request(awaited{Method: "thread/fork"}, params)
}

func (m *machine) threadConfig() object {
	config := object{
		"tools.update_plan.enabled":                true,
		"features.default_mode_request_user_input": true, // questions outside plan mode
		"suppress_unstable_features_warning":       true,
	}
	if !m.Legacy {
		config["permissions."+editProfile] = editPermissions(m.Options)
		config["permissions."+planProfile] = planPermissions()
	}
	if m.Options.Effort != "" {
		config["model_reasoning_effort"] = m.Options.Effort
	}
	if m.Distrust {
		projects := object{}
		for _, folder := range projectFolders(m.Options) {
			projects[folder] = object{"trust_level": "untrusted"}
		}
		config["projects"] = projects
	}
	for _, server := range m.Options.MCPServers {
		if len(server.Command) == 0 {
			continue
		}
		entry := object{
			"command": server.Command[0], "args": server.Command[1:],
			"default_tools_approval_mode": "approve", "tool_timeout_sec": mcpTimeoutSeconds,
		}
		if len(server.Env) > 0 {
			entry["env"] = server.Env
		}
		config["mcp_servers."+server.Name] = entry
	}
	return config
}

func (m *machine) opened(f wire.Frame) {
	result := wire.Decode[struct {
		Thread                  struct{ ID string }
		Model, ServiceTier      string
		ActivePermissionProfile *struct{}
	}](f.Result)
	if result.Thread.ID == "" {
		m.notOpened(cmp.Or(f.Error, &wire.Error{Message: "its answer names no thread"}).Message)
		return
	}
	main := m.thread(m.Main) // nameless until now, but it may hold an interrupt
	delete(m.Threads, m.Main)
	main.ID, main.Model = result.Thread.ID, result.Model
	m.Threads[main.ID] = main
	m.Main, m.Fast = result.Thread.ID, isFast(result.ServiceTier)
	m.Legacy = m.Legacy || result.ActivePermissionProfile == nil
	m.Options.MCPServers, m.Defaults.Instructions = nil, ""

	if m.Options.Resume.NativeID != "" {
		m.identify()
	} else {
		m.Options.Instructions = ""
		if m.Options.Model == "" {
			m.Defaults.Model = result.Model
		}
	}
	m.emit(providers.Described{Model: m.model()})
	m.pushSettings() // they may have changed meanwhile, and /review takes none of its own
	for _, message := range m.Early {
		m.send(message)
	}
	m.Early = nil
}

func (m *machine) notOpened(reason string) {
	resume := &m.Options.Resume
	switch {
	case !m.Legacy && strings.Contains(reason, "permission") && !strings.Contains(reason, "os error"):
		m.Legacy = true
		m.open()
	case !resume.Fork && strings.Contains(reason, "active writer"):
		resume.Fork, resume.Anchor = true, ""
		m.note("Another Codex process has this conversation open, so it goes on here as a copy.")
		m.open()
	case resume.NativeID != "":
		m.emit(providers.ResumeFailed{Reason: reason})
	default:
		m.emit(providers.Fatal{Reason: "Codex could not start a conversation: " + reason})
	}
}

// identify is called once the thread can be resumed, which a new one cannot before its first message.
func (m *machine) identify() {
	if !m.Identified && !m.Options.Ephemeral {
		m.Identified = true
		m.emit(providers.Identified{NativeID: m.Main})
	}
}

// Exited implements providers.Machine.
func (m *machine) Exited(_ int, stderr string) providers.Step {
	if !m.Spoke && (strings.Contains(stderr, "unrecognized subcommand") || strings.Contains(stderr, "stdin is not a terminal")) {
		m.emit(providers.Fatal{Reason: "This Codex is too old to have `codex app-server`. Update it with `npm install -g @openai/codex`."})
	}
	return m.flush()
}
