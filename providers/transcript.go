package providers

import "time"

// SharedSuffix follows the path of a folder of transcripts that a sandbox writes. The file of that name holds the path of its worktree.
const SharedSuffix = ".agentd-sandbox"

// Transcripts is implemented by a Protocol whose agents keep their conversations in JSON Lines files.
// Its methods only ever read those files' folders. getenv is the agent's environment.
type Transcripts interface {
	// Roots lists the folders that hold transcripts, at any depth. They need not exist.
	Roots(getenv func(string) string) []string
	// Recognise says what a file under a root is, from its path alone.
	Recognise(path string) (Transcript, bool)
	// Decoder returns the state before a transcript's first line. It may read a small file that lies beside it.
	Decoder(Transcript) TranscriptDecoder
	// TakeoverArgs, added to the agent's command, open a conversation in its own terminal interface.
	TakeoverArgs(nativeID string) []string
	// InUse reports whether a live process has the conversation open, as far as can be told.
	InUse(getenv func(string) string, nativeID string) bool
}

// Titles is implemented by a Protocol whose agents name their conversations in a file apart from the transcripts.
type Titles interface {
	// TitlesPath is that JSON Lines file, which need not exist. Its last line about a conversation wins.
	TitlesPath(getenv func(string) string) string
	// Title reads one line. It returns empty strings for one that it doesn't know.
	Title(line []byte) (nativeID, title string)
}

// Transcript is one file of a conversation. A conversation can have several: its sub-agents', and one for each revert.
type Transcript struct {
	Path       string
	Key        string // names the file for good: it stays the same when the file is archived or compressed
	NativeID   string // the conversation that the path names; Facts.ParentID can overrule it
	SubAgent   string // the sub-agent's id, if the path shows that the file is one's
	Compressed bool   // zstd; offsets count the plain bytes
}

// TranscriptDecoder follows one file. Like a Machine, it is a pointer that
// encoding/json can save and restore, and it stays small.
type TranscriptDecoder interface {
	// Decode reads one line, which it must not keep. It skips what it doesn't know.
	Decode(line []byte) Record
	// Facts is what the lines so far have told.
	Facts() Facts
}

// Record is what one line of a transcript holds. Most lines are bookkeeping, and have no events.
type Record struct {
	// Events are Put, Spent, TurnEnded, ContextFill, QuotaChanged and Damaged, with their times set.
	// Unlike a Machine, a decoder also puts user entries. A sub-agent's file ends no turns.
	Events []Event

	ID        string    // the line's own id, if it has one; a fork's copy of a line has the same
	ParentID  string    // the line that it follows
	Sidechain bool      // a sub-agent wrote it
	Branches  bool      // it follows another line than the one before it, as after a rewind
	Terminal  bool      // the agent's own interface wrote it, and so no process of agentd's
	Time      time.Time // zero if the line has none
	Spawned   []Spawn   // sub-agents that this line ties to the calls that started them
}

// Emit adds events to the record.
func (r *Record) Emit(events ...Event) { r.Events = append(r.Events, events...) }

// Spawn gives the Entry.ParentID for a sub-agent whose own file does not tell it.
type Spawn struct{ SubAgent, ToolUseID string }

// Facts describe a transcript's conversation. An empty field is not known yet.
type Facts struct {
	Cwd        string `json:"cwd,omitempty"`    // where it began, and so where it goes on
	Branch     string `json:"branch,omitempty"` // the latest
	Title      string `json:"title,omitempty"`  // the agent's or the user's; never made from a prompt
	Model      string `json:"model,omitempty"`  // the latest
	Version    string `json:"version,omitempty"`
	Originator string `json:"originator,omitempty"` // the program that drove the agent, in the agent's words

	// In a sub-agent's file: the conversation that it belongs to, the sub-agent's id, and
	// the call that started it. The decoder sets Entry.ParentID only if it knows that call.
	ParentID  string `json:"parent_id,omitempty"`
	SubAgent  string `json:"sub_agent,omitempty"`
	ToolUseID string `json:"tool_use_id,omitempty"`

	// Base is the history that this file goes on from without repeating it, after a fork or a revert.
	Base Base `json:"base,omitzero"`
}

// Base is the start of another transcript.
type Base struct {
	Key    string `json:"key"`    // that file's Transcript.Key
	Offset int64  `json:"offset"` // its lines from this byte on are not part of the history
}
