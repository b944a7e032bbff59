package claude

import (
	"cmp"
	"fmt"
	"strings"

	"agentd/providers"
	"agentd/providers/internal/wire"
)

// machine follows one process. Its exported fields are its saved state.
type machine struct {
	RunID    string             `json:"run_id"`
	Dir      string             `json:"dir"`
	Settings providers.Settings `json:"settings"`
	Servers  []string           `json:"servers,omitempty"` // the MCP servers that need no approval
	Resumed  bool               `json:"resumed,omitempty"`
	Unsaved  bool               `json:"unsaved,omitempty"` // there is no transcript to resume

	Ready     bool   `json:"ready,omitempty"`
	Opened    bool   `json:"opened,omitempty"`    // a turn has begun, so the conversation was found
	Explained bool   `json:"explained,omitempty"` // the coming exit has been accounted for
	NativeID  string `json:"native_id,omitempty"`
	Model     string `json:"model,omitempty"`
	Requests  int    `json:"requests,omitempty"`  // control requests sent
	Switching int    `json:"switching,omitempty"` // changes of mode not yet confirmed

	Guarded    bool     `json:"guarded,omitempty"`     // see modes.go
	FixedHooks bool     `json:"fixed_hooks,omitempty"` // the CLI is too old to take the guard while it runs
	Deputy     bool     `json:"deputy,omitempty"`      // the user has a PermissionRequest hook
	Lookups    []lookup `json:"lookups,omitempty"`
	PlansDir   string   `json:"plans_dir,omitempty"` // as the user's settings have it
	ConfigDir  string   `json:"config_dir,omitempty"`
	AskRules   []string `json:"ask_rules,omitempty"`

	DefaultModel string   `json:"default_model,omitempty"` // the one that the user's settings name
	ResetModel   bool     `json:"reset_model,omitempty"`   // once that is known
	ModelChanges int      `json:"model_changes,omitempty"` // not yet confirmed
	Told         []string `json:"told,omitempty"`

	Held     []providers.Message `json:"held,omitempty"`     // waiting for release
	Unread   []string            `json:"unread,omitempty"`   // ids of messages sent and not yet delivered
	Receipts bool                `json:"receipts,omitempty"` // the CLI reports each message's progress

	Turn    turn       `json:"turn,omitzero"`
	Anchor  string     `json:"anchor,omitempty"` // the last line of the main agent's history
	Context int64      `json:"context,omitempty"`
	Tools   tools      `json:"tools,omitzero"`
	Jobs    background `json:"jobs,omitzero"`
	Totals  totals     `json:"totals,omitzero"`

	Delegated []string `json:"delegated,omitempty"` // the ids of sub-agents' latest replies
}

// turn is forgotten at each result.
type turn struct {
	Running       bool        `json:"running,omitempty"`
	Interrupted   bool        `json:"interrupted,omitempty"`
	Prompted      bool        `json:"prompted,omitempty"` // it has read a message
	Awaited       bool        `json:"awaited,omitempty"`  // it has not begun, though the CLI has ended one of its own meanwhile
	Replied       bool        `json:"replied,omitempty"`
	CommandFailed bool        `json:"command_failed,omitempty"`
	Compacted     bool        `json:"compacted,omitempty"` // the CLI then repeats the output of earlier slash commands
	ErrorShown    bool        `json:"error_shown,omitempty"`
	Limited       bool        `json:"limited,omitempty"` // a quota refused a request
	Growing       []openBlock `json:"growing,omitempty"`
}

// Kinds of control request. A request's id starts with its kind, so a reply needs no state to be understood.
const (
	initialize   = "initialize"
	interrupt    = "interrupt"
	setMode      = "set_permission_mode"
	setModel     = "set_model"
	getSettings  = "get_settings"
	setSettings  = "apply_flag_settings"
	listHooks    = "get_hooks_listing"
	listServers  = "mcp_status"
	stopTask     = "stop_task"
	kindBoundary = ":"
)

func (m *machine) control(step *providers.Step, kind string, fields object) {
	m.Requests++
	fields["subtype"] = kind
	id := fmt.Sprintf("%s%s%s-%d", kind, kindBoundary, m.RunID, m.Requests)
	step.Lines = append(step.Lines, wire.Encode(object{"type": "control_request", "request_id": id, "request": fields}))
}

func (m *machine) Start(o providers.Options) (step providers.Step) {
	*m = machine{RunID: o.RunID, Dir: o.Dir, Settings: o.Settings, Resumed: o.Resume.NativeID != "", Unsaved: o.Ephemeral}
	for _, server := range o.MCPServers {
		m.Servers = append(m.Servers, server.Name)
	}
	m.Guarded, m.ResetModel, m.DefaultModel = needsGuard(o.Mode), o.ResetModel, o.Getenv("ANTHROPIC_MODEL")
	m.ConfigDir = configDir(o.Getenv)
	m.initialize(&step)
	m.control(&step, getSettings, object{})
	if m.Guarded {
		m.guardSkills(&step)
	}
	if m.Guarded || m.ResetModel {
		m.confirmMode(&step)
	}
	return step
}

func (m *machine) Send(message providers.Message) (step providers.Step) {
	m.Held, m.Jobs.Stopped = append(m.Held, message), false
	m.release(&step)
	return step
}

// release sends the held messages, unless the guard or the model is still being set up.
func (m *machine) release(step *providers.Step) {
	if m.Switching > 0 && (m.Guarded || m.ResetModel) {
		return
	}
	for _, message := range m.Held {
		m.Unread = append(m.Unread, message.ID)
		step.Lines = append(step.Lines, wire.Encode(object{
			"type": "user", "uuid": message.ID, "parent_tool_use_id": nil,
			"message": object{"role": "user", "content": promptContent(message)},
		}))
	}
	m.Held = nil
}

func promptContent(message providers.Message) any {
	if len(message.Images) == 0 {
		return message.Text
	}
	var blocks []object
	for _, image := range message.Images {
		source := object{"type": "base64", "media_type": image.MediaType, "data": image.Data}
		blocks = append(blocks, object{"type": "image", "source": source})
	}
	if strings.TrimSpace(message.Text) != "" { // the API refuses a blank text block
		blocks = append(blocks, object{"type": "text", "text": message.Text})
	}
	return blocks
}

func (m *machine) Interrupt() (step providers.Step) {
	// The CLI would let a message run that it has not started yet, so that waits for the turn's init line.
	m.Turn.Interrupted = m.Turn.Running || len(m.Unread)+len(m.Held) > 0
	if m.Turn.Running {
		m.control(&step, interrupt, object{})
	}
	for _, job := range m.Jobs.List {
		if job.Kind == providers.AgentJob {
			m.control(&step, stopTask, object{"task_id": job.ID})
			m.Jobs.Stopped = true
		}
	}
	return step
}

func (m *machine) StopJob(id string) (step providers.Step) {
	m.control(&step, stopTask, object{"task_id": id})
	return step
}

func (m *machine) Configure(next providers.Settings) (step providers.Step, err error) {
	if _, ok := permissionModes[next.Mode]; !ok {
		return step, fmt.Errorf("unknown mode %q; use plan, ask, edit or full", next.Mode)
	}
	last := m.Settings
	if needsRelaunch(last, next) || m.FixedHooks && !m.Guarded && needsGuard(next.Mode) {
		return step, providers.ErrRelaunch
	}
	m.Settings = next
	if next.Model != last.Model {
		m.applyModel(&step)
	}
	if next.Mode != last.Mode {
		m.followMode(&step)
		m.confirmMode(&step)
	}
	return step, nil
}

// applyModel changes the model, which the CLI writes into its transcript as if a user had typed /model.
func (m *machine) applyModel(step *providers.Step) {
	m.ModelChanges++
	step.Emit(providers.Recording{Active: true})
	m.control(step, setModel, object{"model": cmp.Or(m.Settings.Model, m.DefaultModel, "default")})
}

// needsRelaunch reports whether a change is one that a live process cannot make, or cannot take back.
func needsRelaunch(last, next providers.Settings) bool {
	return (last.Mode == providers.FullMode) != (next.Mode == providers.FullMode) ||
		last.Trusted != next.Trusted || last.Effort != next.Effort
}

func (m *machine) Exited(code int, stderr string) (step providers.Step) {
	stderr = strings.TrimSpace(stderr)
	if m.Explained || m.Opened || code == 0 {
		return step
	}
	switch {
	case m.Resumed && (strings.Contains(stderr, "No conversation found") || strings.Contains(stderr, "No message found")):
		step.Emit(providers.ResumeFailed{Reason: stderr})
	case strings.Contains(stderr, "root/sudo"):
		step.Emit(providers.Fatal{Code: codeModeRefused, Reason: "Claude Code refuses full mode: " + stderr +
			". Choose another mode, or run agentd as an ordinary user."})
	case strings.Contains(stderr, "unknown option"):
		step.Emit(providers.Fatal{Code: codeOutdated, Reason: "This Claude Code is too old (" + stderr + "). Run `claude update`."})
	}
	return step
}
