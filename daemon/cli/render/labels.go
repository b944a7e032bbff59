package render

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"agentd/daemon/wire"
)

const shortIDLength = 8

// ShortID is the prefix by which sessions are shown.
func ShortID(id string) string { return id[:min(len(id), shortIDLength)] }

var stateStyles = map[any]func(string) Styled{
	wire.SessionRunning: Green, wire.SessionWaiting: Yellow, wire.SessionErrored: Red, wire.SessionDormant: Dim, wire.SessionIdle: Plain,
	wire.LandingLanded: Green, wire.LandingFailed: Red, wire.LandingCancelled: Dim,
	wire.QueueFailed: Red, wire.QueueNotLanded: Red, wire.QueueReady: Dim, wire.QueueBlocked: Dim,
	wire.QueueWaiting: Yellow, wire.QueuePaused: Yellow, wire.QueueInReview: Yellow,
}

// State colours that of a session, a landing or a queued task. One with no colour of its own is on its way.
func State[T wire.SessionStatus | wire.LandingState | wire.QueueState](state T) Styled {
	if style, ok := stateStyles[state]; ok {
		return style(string(state))
	}
	return Cyan(string(state))
}

// ShowRule puts all of a rule on one line.
func ShowRule(rule string) string { return strings.ReplaceAll(reveal(rule), "\n", "⏎") }

// DescribeMirrored says how many conversations came from a terminal.
func DescribeMirrored(status wire.Mirror) string {
	return Plural(status.Sessions, "conversation") + " from a terminal; `agentd ls --source terminal` lists them."
}

// DescribeImport says how far an import has come.
func DescribeImport(i *wire.ImportProgress) string {
	const doing = "Importing the conversations from your terminal, newest first"
	if i.FilesTotal == 0 {
		return doing + "."
	}
	return fmt.Sprintf("%s: %d of %s, %s of %s.", doing, i.FilesDone, Plural(i.FilesTotal, "file"),
		humanize.Bytes(uint64(i.BytesDone)), humanize.Bytes(uint64(i.BytesTotal)))
}

// InPlace follows the name of what runs in a place. It is empty for the host.
func InPlace(place string) string {
	if place == wire.Host || place == "" {
		return ""
	}
	return "@" + place
}
