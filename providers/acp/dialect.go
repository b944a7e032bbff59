package acp

import (
	"path/filepath"
	"strconv"
	"strings"

	"agentd/providers"
)

// dialect is what is known about one agent beyond the protocol.
type dialect struct {
	title         string
	modes         []providers.Mode
	launch        func(providers.Options) (providers.Launch, error)
	configuration []string                         // what a repository can have that it would run or obey
	unstoppable   func(providers.Options) []string // those of its files that it would run whatever it is told; may be nil
	askingMode    string                           // its own mode in which it asks for everything
	effort        bool
	ephemeral     bool
	// It sends a loaded conversation after saying that it is loaded, so that
	// the history cannot be told from the next reply. It is woken by a replay.
	lateHistory bool
}

const (
	openCode = "opencode"
	gemini   = "gemini"
)

// recognise names the dialect of an agent from its name and command, such as "npx opencode-ai@1 acp".
func recognise(words []string) string {
	for i, word := range words {
		if i > 0 && strings.HasPrefix(words[i-1], "--") {
			continue // an option's value, such as the name of a model
		}
		switch program, _, _ := strings.Cut(filepath.Base(word), "@"); program {
		case "opencode", "opencode-ai":
			return openCode
		case "gemini", "gemini-cli":
			return gemini
		}
	}
	return ""
}

func dialectOf(name string) dialect {
	switch name {
	case openCode:
		return dialect{
			title: "OpenCode", launch: openCodeLaunch, unstoppable: openCodePlugins, effort: true, ephemeral: true,
			modes: []providers.Mode{providers.PlanMode, providers.AskMode, providers.EditMode, providers.FullMode},
			configuration: []string{
				"opencode.json", "opencode.jsonc", ".opencode/opencode.json*", ".opencode/tool*/*", ".opencode/agent*", ".opencode/command*",
				".opencode/skill*", ".agents/skills", ".claude/skills",
			},
		}
	case gemini:
		return dialect{
			title: "Gemini CLI", launch: geminiLaunch, askingMode: "default", lateHistory: true,
			modes:         []providers.Mode{providers.EditMode, providers.FullMode}, // what its policies allow, it does unasked
			configuration: []string{".gemini/settings.json", ".gemini/.env", ".gemini/commands", ".gemini/policies"},
		}
	}
	return dialect{
		title: "This agent", effort: true,
		modes:  []providers.Mode{providers.EditMode, providers.FullMode},
		launch: unknownLaunch,
	}
}

func geminiLaunch(o providers.Options) (providers.Launch, error) {
	return providers.Launch{Env: []string{geminiTrust(o)}}, nil
}

func geminiTrust(o providers.Options) string {
	return "GEMINI_CLI_TRUST_WORKSPACE=" + strconv.FormatBool(o.Trusted)
}

// unknownLaunch is for what may be a known agent behind a script. Any other ignores these variables.
func unknownLaunch(o providers.Options) (providers.Launch, error) {
	launch, err := openCodeLaunch(o)
	launch.Env = append(launch.Env, geminiTrust(o))
	return launch, err
}
