package run

import (
	"bytes"
	"strings"

	"agentd/daemon/place"
	"agentd/daemon/wire"
)

// Paths are those of a worktree here and on the machine where its agent runs, as they are spelt inside a JSON string.
// The agent sees only the one, and its protocol, the grants and the conversation only the other.
type Paths struct {
	Home  string `json:"home"`
	There string `json:"there"`
}

// NewPaths spells them.
func NewPaths(home, there string) Paths {
	spell := func(path string) string { return strings.TrimSuffix(wire.EncodeString(path)[1:], `"`) }
	return Paths{spell(home), spell(there)}
}

func translate(line []byte, from, to string) []byte {
	if from == to || !bytes.Contains(line, []byte(from)) {
		return line
	}
	return bytes.ReplaceAll(line, []byte(from), []byte(to))
}

// Tell adds a line to those for the agent.
func (r *Run) Tell(line []byte) {
	r.Outbox = append(append(r.Outbox, translate(line, r.Paths.Home, r.Paths.There)...), '\n')
}

// Trouble says why the process cannot be heard from, or is empty.
func (r *Run) Trouble() string {
	if relayed, ok := r.Process.(place.Relayed); ok {
		return relayed.Trouble()
	}
	return ""
}

// Troubled returns a channel that tells of a change to Trouble.
func (r *Run) Troubled() <-chan struct{} {
	if relayed, ok := r.Process.(place.Relayed); ok {
		return relayed.Troubled()
	}
	return nil
}
