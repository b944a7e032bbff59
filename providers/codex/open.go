package codex

import (
	"cmp"
	"maps"
	"strings"

	"agentd/lazy"
	"agentd/providers"
	"agentd/providers/internal/wire"
)

// A thread opens once Codex has been greeted, and has told its login, configuration, hooks and plug-ins.

// defaults are what the user's own configuration of Codex says.
type defaults struct {
	Model        string `json:"model,omitempty"`
	Effort       string `json:"model_reasoning_effort,omitempty"`
	Instructions string `json:"developer_instructions,omitempty"`
}

// Start implements providers.Machine.
func (m *machine) Start(o providers.Options) providers.Step {
	m.Options = o
	// These keep git from an untrusted repository's programs, whatever the user lets commands inherit.
	if o.Getenv("GIT_CONFIG_PARAMETERS") != "" {
		for _, name := range []string{"GIT_CONFIG_PARAMETERS", "GIT_TRACE2"} {
			m.configure("shell_environment_policy.set."+name, o.Getenv(name))
		}
	}
	m.request(awaited{Method: "initialize"}, object{
		"clientInfo":   object{"name": clientName, "version": o.ClientVersion},
		"capabilities": object{"experimentalApi": true},
	})
	return m.Flush()
}

// clientName is also the originator of the rollouts that agentd's own threads write.
const clientName = "agentd"

var userAgentVersion = lazy.Regexp(`/(\d\S*)`)

func (m *machine) initialized(f wire.Frame) {
	if f.Error != nil {
		m.Emit(providers.Fatal{Reason: "Codex refused to start: " + f.Error.Message})
		return
	}
	described := providers.Described{Commands: slashCommands()}
	if match := userAgentVersion().FindStringSubmatch(wire.Decode[struct{ UserAgent string }](f.Result).UserAgent); match != nil {
		described.Version = match[1]
	}
	m.Emit(described)
	if err := (Protocol{}).CheckVersion(described.Version); err != nil {
		m.refuse(err)
		return
	}
	m.write(object{"method": "initialized"})
	m.request(awaited{Method: "model/list"}, object{})
	m.request(awaited{Method: "account/read"}, object{})
}

func (m *machine) refuse(err error) {
	m.Emit(providers.Fatal{Reason: "Codex cannot be used: " + err.Error() + "."})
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
	m.Emit(providers.Described{Models: models})
}

func (m *machine) accountRead(f wire.Frame) {
	login := wire.Decode[struct {
		Account            *struct{ Type string }
		RequiresOpenaiAuth bool
	}](f.Result)
	if login.Account == nil && login.RequiresOpenaiAuth {
		m.Emit(providers.Fatal{Code: providers.CodeAuth, Reason: "Codex is not logged in. " + howToLogIn})
		return
	}
	if login.Account != nil && login.Account.Type == "chatgpt" {
		m.request(awaited{Method: "account/rateLimits/read"}, nil)
	}
	m.request(awaited{Method: "config/read"}, object{"cwd": m.Options.Dir, "includeLayers": true})
}

func (m *machine) configRead(f wire.Frame) {
	if f.Error != nil { // what it would run and allow is then unknown
		m.Emit(providers.Fatal{Reason: "Codex could not read its configuration: " + f.Error.Message})
		return
	}
	read := wire.Decode[struct {
		Config defaults
		Layers []struct {
			Name           struct{ Type string }
			DisabledReason string
			Config         toolSettings
		}
	}](f.Result)
	read.Config.Model = cmp.Or(read.Config.Model, m.Defaults.Model)
	m.Defaults = read.Config

	// The user's config.toml may trust a repository that agentd was not told to trust.
	// Overriding that also drops AGENTS.md, so it is done only when there is cause.
	var layers []toolSettings
	for _, layer := range read.Layers {
		switch {
		case layer.DisabledReason != "":
		case layer.Name.Type == "project" && !m.Options.Trusted:
			m.Distrust = true
		default:
			layers = append(layers, layer.Config)
		}
	}
	if m.Distrust {
		m.lacks("Codex starts without AGENTS.md: its own config.toml trusts this repository, and overriding that drops the file too. Run `agentd project trust`.")
	}
	m.guardTools(layers)
	m.request(awaited{Method: "hooks/list"}, object{"cwds": []string{m.Options.Dir}})
	m.request(awaited{Method: "plugin/installed"}, object{})
}

// configure adds a key to the configuration that the thread will be opened with.
func (m *machine) configure(key string, value any) {
	if m.Config == nil {
		m.Config = object{}
	}
	m.Config[key] = value
}

// lacks says what the agent goes without.
func (m *machine) lacks(text string) {
	m.Emit(providers.Put{Entry: providers.Entry{Type: providers.System, Code: providers.CodeMissing, Content: text}})
}

// openWhenKnown opens the thread after the last answer about hooks and plug-ins.
func (m *machine) openWhenKnown() {
	for _, asked := range m.Awaited {
		if asked.Method == "hooks/list" || strings.HasPrefix(asked.Method, "plugin/") {
			return
		}
	}
	m.open()
}

func (m *machine) open() {
	o := m.Options
	p := policyOf(o)
	params := object{"approvalPolicy": p.approval, "approvalsReviewer": "user", "permissions": p.profile, "config": m.threadConfig()}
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
		"permissions." + editProfile:               editPermissions(m.Options),
		"permissions." + planProfile:               planPermissions(),
	}
	maps.Copy(config, m.Config)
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
	if result.ActivePermissionProfile == nil {
		m.refuse(errTooOld)
		return
	}
	if m.Options.Mode == providers.AskMode && !m.Hooked {
		m.Emit(providers.Fatal{Reason: cannotAsk})
		return
	}
	main := m.thread(m.Main) // nameless until now, but it may hold an interrupt
	delete(m.Threads, m.Main)
	main.ID, main.Model = result.Thread.ID, result.Model
	m.Threads[main.ID] = main
	m.Main, m.Fast = result.Thread.ID, isFast(result.ServiceTier)
	m.Options.MCPServers, m.Config, m.Defaults.Instructions = nil, nil, ""

	if m.Options.Resume.NativeID != "" {
		m.identify()
	} else {
		m.Options.Instructions = ""
		if m.Options.Model == "" {
			m.Defaults.Model = result.Model
		}
	}
	m.Emit(providers.Described{Model: m.model()})
	m.tellHook() // the settings may have changed meanwhile
	m.pushSettings()
	for _, message := range m.Early {
		m.send(message)
	}
	m.Early = nil
}

func (m *machine) notOpened(reason string) {
	resume := &m.Options.Resume
	switch {
	case !resume.Fork && strings.Contains(reason, "active writer"):
		resume.Fork, resume.Anchor = true, ""
		m.note("Another Codex process has this conversation open, so it goes on here as a copy.")
		m.open()
	case resume.NativeID != "":
		m.Emit(providers.ResumeFailed{Reason: reason})
	default:
		m.Emit(providers.Fatal{Reason: "Codex could not start a conversation: " + reason})
	}
}

// identify is called once the thread can be resumed, which a new one cannot before its first message.
func (m *machine) identify() {
	if !m.Identified && !m.Options.Ephemeral {
		m.Identified = true
		m.Emit(providers.Identified{NativeID: m.Main})
	}
}

// Exited implements providers.Machine.
func (m *machine) Exited(_ int, stderr string) providers.Step {
	if !m.Spoke && (strings.Contains(stderr, "unrecognized subcommand") || strings.Contains(stderr, "stdin is not a terminal")) {
		m.refuse(errTooOld)
	}
	return m.Flush()
}
