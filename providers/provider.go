// Package providers is the vocabulary that every agent is translated into.
//
// A provider is a state machine without I/O: a line goes in, events and reply lines
// come out; a command goes in, lines come out. Its state is committed with the entries
// that it produced, so a new daemon goes on from the very line where the last one stopped.
// Nothing outside this tree knows an agent's name, flags or file formats.
package providers

import (
	"errors"
	"slices"
	"strings"
)

// Protocol is one way of talking to agents.
type Protocol interface {
	// Capabilities says what agents of this protocol can do.
	Capabilities() Capabilities
	// Launch plans a process. It may read the repository's files, but runs and writes nothing.
	Launch(Options) (Launch, error)
	// Machine returns the state before Start. It is a pointer that encoding/json can save
	// and restore, and it stays small: it is saved with every batch of lines.
	Machine() Machine
}

// Tailored is a Protocol whose agents differ in what they can do, and in how they are started.
type Tailored interface {
	// For returns the protocol as one agent speaks it, given its name and then its command.
	// The Machine of any of them can restore the state of any other.
	For(words []string) Protocol
}

// Versioned is a Protocol that cannot hold every version of its agent to a mode.
type Versioned interface {
	// CheckVersion returns an error, as "cause; fix", for a version that is too old.
	CheckVersion(version string) error
}

// Machine follows one agent process.
type Machine interface {
	// Start opens the protocol.
	Start(Options) Step
	// Decode reads one line, which it must not keep. It skips what it doesn't know.
	Decode(line []byte) Step
	// Send starts a turn, or steers the running one. It may be called right after Start,
	// and must lead to Delivered, Dropped or the end of the process.
	Send(Message) Step
	// Answer settles the approval_request entry that the machine put.
	Answer(request Entry, answer Answer) Step
	// Interrupt ends the turn, sub-agents included. TurnEnded follows if a turn was running.
	Interrupt() Step
	// Configure applies changed settings, to the next turn at the latest, or returns ErrRelaunch.
	Configure(Settings) (Step, error)
	// StopJob ends one piece of background work.
	StopJob(id string) Step
	// Exited lets the machine explain an exit from the end of stderr, with ResumeFailed or Fatal.
	Exited(code int, stderr string) Step
}

// ErrRelaunch means that only a new process can take the settings. The session starts one between turns.
var ErrRelaunch = errors.New("the settings need a new process")

// Step is what follows from one line or command.
type Step struct {
	Events []Event
	Lines  [][]byte // for the agent's stdin, each without its newline
}

// Emit adds events to the step.
func (s *Step) Emit(events ...Event) { s.Events = append(s.Events, events...) }

// Mode is what an agent may do without asking.
type Mode string

// The modes.
const (
	PlanMode Mode = "plan"
	AskMode  Mode = "ask"
	EditMode Mode = "edit"
	FullMode Mode = "full"
)

// Stricter reports whether m is a mode that allows less than other.
func (m Mode) Stricter(other Mode) bool {
	order := []Mode{PlanMode, AskMode, EditMode, FullMode}
	return slices.Contains(order, m) && slices.Index(order, m) < slices.Index(order, other)
}

// Capabilities lets clients hide what an agent cannot do, and the session refuse it.
type Capabilities struct {
	Modes  []Mode `json:"modes" doc:"The modes that it can enforce"`
	Steer  bool   `json:"steer" doc:"A message can join a running turn"`
	Images bool   `json:"images"`
	Effort bool   `json:"effort" doc:"Reasoning effort can be set"`
	Rewind bool   `json:"rewind" doc:"It can resume from an earlier turn by itself; otherwise a rewind replays"`

	PlanInSandbox bool `json:"plan_in_sandbox,omitempty" doc:"Though modes lacks plan, it has that in a sandbox, which then cannot write the worktree"`
}

// Settings can change while a process lives. An empty Model or Effort is the agent's default.
type Settings struct {
	Mode    Mode   `json:"mode"`
	Model   string `json:"model,omitempty"`
	Effort  string `json:"effort,omitempty"`
	Trusted bool   `json:"trusted,omitempty"` // the repository's own configuration may be executed
	Network bool   `json:"network,omitempty"` // a sandbox may use the network
}

// Options is all that a process is started with.
type Options struct {
	Settings
	RunID         string // a new UUID for each process; request ids must be unique across processes
	RunDir        string // a private folder that is removed with the process
	Dir           string // where the process starts
	Worktree      string // the top of the checkout that holds Dir
	MainCheckout  string // the top of the repository's main checkout
	GitDir        string // the worktree's own git folder
	GitCommonDir  string // the repository's shared git folder
	Resume        Resume // zero for a new conversation
	ResetModel    bool   // the resumed conversation ran on a chosen model, and must go back to the default
	Ephemeral     bool   // the agent must write no transcript
	Confined      bool   // it runs in a sandbox of agentd's, inside which its own cannot start
	ReadOnly      bool   // that sandbox cannot write the worktree
	Remote        bool   // it runs on another machine, so the files that Env leads to are not the ones here
	Instructions  string // added to the system prompt
	MCPServers    []MCPServer
	ClientVersion string
	Env           []string `json:"-"` // the agent's variables, as KEY=value; they may be secrets
}

// Getenv returns one of the agent's variables.
func (o Options) Getenv(name string) string {
	for _, variable := range slices.Backward(o.Env) {
		if value, ok := strings.CutPrefix(variable, name+"="); ok {
			return value
		}
	}
	return ""
}

// Resume names a conversation of the agent's own.
type Resume struct {
	NativeID string `json:"native_id,omitempty"`
	Fork     bool   `json:"fork,omitempty"`   // go on under a new id, and leave this conversation as it is
	Anchor   string `json:"anchor,omitempty"` // with Fork: keep history only up to this TurnEnded.Anchor
}

// MCPServer is a stdio server whose tools need no approval.
type MCPServer struct {
	Name    string
	Command []string
	Env     map[string]string
}

// Launch is what a protocol adds to an agent's configured command.
type Launch struct {
	Args     []string
	Env      []string          // KEY=value
	HeldBack []string          // files of an untrusted repository that would have had effect
	Missing  []string          // a sentence for each other thing that the agent starts without
	Files    map[string][]byte // by name, to be written to RunDir
}

// Message is a prompt.
type Message struct {
	ID     string  `json:"id"` // a new UUID for each attempt to send it
	Text   string  `json:"text"`
	Images []Image `json:"images,omitempty"`
	Steer  bool    `json:"steer,omitempty"` // a turn is running
}

// Answer is the user's reply to an approval request. Allowing a plan also means edit mode from here on.
type Answer struct {
	Decision Decision
	Message  string              // why it was denied
	Answers  map[string][]string // by Question.ID
	Plan     string              // the plan as the user edited it; empty if unchanged
	Rule     string              // the wider rule that the user picked. Grants are the session's: to a machine, every answer counts once
}
