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

// StatusLabel colours a session's status.
func StatusLabel(status wire.SessionStatus) Styled {
	switch text := string(status); status {
	case wire.SessionRunning:
		return Green(text)
	case wire.SessionWaiting:
		return Yellow(text)
	case wire.SessionQueued:
		return Cyan(text)
	case wire.SessionErrored:
		return Red(text)
	case wire.SessionDormant:
		return Dim(text)
	default:
		return Plain(text)
	}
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
