package claude

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"agentd/providers"
)

// deliberateAsks are the reasons for a request that no grant answers: a sensitive file, and the user's own ask rule or hook.
var deliberateAsks = []string{"safetyCheck", "rule", "hook"}

// severalCommands is the reason for a request about a list or a pipeline. It hides the reason for each part.
const severalCommands = "subcommandResults"

// mayBeDeliberate reports whether a part of a line of shell may have one of the deliberate reasons. About a line that the
// guard has stopped, the CLI asks for no other. Otherwise it is enough that the line has all the words of an ask rule.
func (m *machine) mayBeDeliberate(line string) bool {
	return m.Guarded && !onlyReads(line) || slices.ContainsFunc(m.AskRules, func(rule string) bool {
		tool, pattern, _ := strings.Cut(rule, "(")
		words := strings.FieldsFunc(pattern, func(r rune) bool { return strings.ContainsRune(` *:\()`, r) })
		return tool == "Bash" && !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(line, word) })
	})
}

// needs says what allowing a request would allow.
func needs(r *request, in *toolInput, dir string) []providers.Need {
	path := cmp.Or(in.FilePath, in.NotebookPath, in.Path)
	if path != "" && !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	need := providers.Need{Kind: providers.NeedTool, Tool: r.Tool, Subject: string(rawInput(r.Input))}
	switch action := actions[r.Tool]; {
	case slices.Contains(deliberateAsks, r.ReasonType), r.AskRule != nil:
		return nil
	case action == providers.RunCommand && r.Tool != "PowerShell":
		need = providers.Need{Kind: providers.NeedCommand, Subject: in.Command, Dir: dir}
	case strings.HasPrefix(cmp.Or(in.FilePath, in.NotebookPath, in.Path), "~"): // only the CLI knows where that is
	case action == providers.EditFiles:
		need = providers.Need{Kind: providers.NeedEdit, Subject: path}
	case action == providers.ReadFile, r.Tool == "Grep" && path != "":
		need = providers.Need{Kind: providers.NeedRead, Subject: path}
	case r.Tool == "WebFetch":
		need = providers.Need{Kind: providers.NeedFetch, Subject: in.URL}
	}
	return []providers.Need{need}
}
