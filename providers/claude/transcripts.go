package claude

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/google/uuid"

	"agentd/providers"
)

const maxSidecarBytes = 64 << 10

var _ providers.Transcripts = Protocol{}

func configDir(getenv func(string) string) string {
	if home := getenv("HOME"); home != "" {
		return cmp.Or(getenv("CLAUDE_CONFIG_DIR"), filepath.Join(home, ".claude"))
	}
	return getenv("CLAUDE_CONFIG_DIR")
}

// Roots implements providers.Transcripts.
func (Protocol) Roots(getenv func(string) string) []string {
	if dir := configDir(getenv); dir != "" {
		return []string{filepath.Join(dir, "projects")}
	}
	return nil
}

// Recognise implements providers.Transcripts. A conversation is PROJECT/ID.jsonl, and a sub-agent
// PROJECT/ID/subagents/agent-X.jsonl or, from older CLIs, PROJECT/agent-X.jsonl.
// PROJECT is a lossy spelling of a path, and is never read.
func (Protocol) Recognise(path string) (providers.Transcript, bool) {
	name, ok := strings.CutSuffix(filepath.Base(path), ".jsonl")
	if !ok {
		return providers.Transcript{}, false
	}
	if isID(name) {
		return providers.Transcript{Path: path, Key: name, NativeID: name}, true
	}
	agent, ok := strings.CutPrefix(name, "agent-")
	if !ok || agent == "" {
		return providers.Transcript{}, false
	}
	t := providers.Transcript{Path: path, SubAgent: agent}
	folders := strings.Split(filepath.Dir(path), "/")
	for i, folder := range slices.Backward(folders) {
		if folder == "subagents" && i > 0 && isID(folders[i-1]) {
			t.NativeID = folders[i-1]
			break
		}
	}
	t.Key = cmp.Or(t.NativeID, folders[len(folders)-1]) + "/" + name
	return t, true
}

func isID(name string) bool { return len(name) == 36 && uuid.Validate(name) == nil }

// Decoder implements providers.Transcripts. A sub-agent's sidecar names the call that started it.
func (Protocol) Decoder(t providers.Transcript) providers.TranscriptDecoder {
	d := &decoder{}
	if t.SubAgent != "" {
		var sidecar struct {
			ToolUseID string `json:"toolUseId"`
		}
		dir, name := filepath.Split(strings.TrimSuffix(t.Path, ".jsonl") + ".meta.json")
		_ = unmarshal(readInside(dir, name, maxSidecarBytes), &sidecar) // older CLIs write none
		d.Known = providers.Facts{ParentID: t.NativeID, SubAgent: t.SubAgent, ToolUseID: sidecar.ToolUseID}
	}
	return d
}

// TakeoverArgs implements providers.Transcripts.
func (Protocol) TakeoverArgs(nativeID string) []string { return []string{"--resume=" + nativeID} }

// InUse implements providers.Transcripts, from the note that each running CLI keeps in sessions/PID.json.
func (Protocol) InUse(getenv func(string) string, nativeID string) bool {
	if configDir(getenv) == "" || nativeID == "" {
		return false
	}
	dir := filepath.Join(configDir(getenv), "sessions")
	files, _ := os.ReadDir(dir) // older CLIs have no such folder
	return slices.ContainsFunc(files, func(file os.DirEntry) bool {
		var note struct {
			PID       int    `json:"pid"`
			SessionID string `json:"sessionId"`
			Started   string `json:"procStart"`
		}
		return filepath.Ext(file.Name()) == ".json" && unmarshal(readInside(dir, file.Name(), maxSidecarBytes), &note) == nil &&
			note.SessionID == nativeID && isAlive(note.PID, note.Started)
	})
}

// isAlive sees through a note that a killed CLI left behind. Where there is a /proc,
// the start time also tells the CLI from a later process with its pid.
func isAlive(pid int, started string) bool {
	if pid <= 0 {
		return false
	}
	if stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid)); err == nil {
		const state, startTime = 0, 19 // counted from after the name
		fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:])
		return len(fields) > startTime && string(fields[state]) != "Z" && (started == "" || started == string(fields[startTime]))
	}
	_, err := syscall.Getpgid(pid)
	return !errors.Is(err, syscall.ESRCH)
}
