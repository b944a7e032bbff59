package claude

import (
	"fmt"
	"strings"

	"agentd/providers"
	"agentd/providers/internal/files"
)

type replacement struct {
	Old string `json:"old_string"`
	New string `json:"new_string"`
}

// hunk is a piece of the patch that the CLI applied.
type hunk struct {
	OldStart int      `json:"oldStart"`
	OldLines int      `json:"oldLines"`
	NewStart int      `json:"newStart"`
	NewLines int      `json:"newLines"`
	Lines    []string `json:"lines"`
}

func unified(hunks []hunk) string {
	var diff strings.Builder
	for _, h := range hunks {
		fmt.Fprintf(&diff, "@@ -%d,%d +%d,%d @@\n", h.OldStart, h.OldLines, h.NewStart, h.NewLines)
		for _, text := range h.Lines {
			diff.WriteString(text + "\n")
		}
	}
	return diff.String()
}

// proposedChange shows an edit from its input alone. Until the result comes, the rest of the file is
// unknown: line numbers count from the replaced text, and a written file is taken to be new.
func proposedChange(tool, path string, in *toolInput) providers.Change {
	change := providers.Change{Path: path, Kind: "update"}
	edits := []replacement{in.replacement}
	switch tool {
	case "Write":
		return providers.Change{Path: path, Kind: "add", Diff: files.Hunks("", in.Content)}
	case "MultiEdit":
		edits = in.Edits
	case "NotebookEdit":
		edits = []replacement{{New: in.NewSource}}
	}
	var diff strings.Builder
	for _, edit := range edits {
		diff.WriteString(files.Hunks(wholeLines(edit.Old), wholeLines(edit.New)))
	}
	change.Diff = diff.String()
	return change
}

// wholeLines keeps a fragment's end from being shown as the end of the file.
func wholeLines(text string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + "\n"
}
