package codex

import (
	"encoding/json"

	"agentd/providers"
)

// commandNeeds is nil for a command that asks for more than to run.
func commandNeeds(a ask) []providers.Need {
	switch host := a.NetworkApprovalContext.Host; {
	case a.AdditionalPermissions != nil:
		return nil
	case host != "":
		return []providers.Need{{Kind: providers.NeedNetwork, Subject: host}}
	case a.Kind != "" && a.Kind != "command":
		return nil
	}
	return []providers.Need{{Kind: providers.NeedCommand, Subject: unwrap(a.Command), Dir: a.Cwd}}
}

func editNeeds(changes []providers.Change) (needs []providers.Need) {
	for _, change := range changes {
		needs = append(needs, providers.Need{Kind: providers.NeedEdit, Subject: change.Path})
		if change.MovedTo != "" {
			needs = append(needs, providers.Need{Kind: providers.NeedEdit, Subject: change.MovedTo})
		}
	}
	return needs
}

func toolNeeds(name string, input json.RawMessage) []providers.Need {
	return []providers.Need{{Kind: providers.NeedTool, Tool: name, Subject: string(input)}}
}
