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
