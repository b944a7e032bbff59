package claude

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"agentd/providers"
)

// A grant is a permission rule as the CLI's settings spell it, such as "Bash(go test *)", or
// "Directory(/path)" for access to a folder outside the one where the agent works.
const (
	directoryGrant = "Directory"
	mcpPrefix      = "mcp__"
)

type settings struct {
	Permissions permissions `json:"permissions"`
}

type permissions struct {
	Allow       []string `json:"allow,omitempty"`
	Ask         []string `json:"ask,omitempty"`
	Deny        []string `json:"deny,omitempty"`
	Directories []string `json:"additionalDirectories,omitempty"`
}

type rule struct {
	Tool    string `json:"toolName"`
	Content string `json:"ruleContent,omitempty"`
}

// update is a change of permissions, as the CLI suggests and accepts one.
type update struct {
	Type        string   `json:"type"`
	Rules       []rule   `json:"rules,omitempty"`
	Behavior    string   `json:"behavior,omitempty"`
	Directories []string `json:"directories,omitempty"`
	Mode        string   `json:"mode,omitempty"`
	Destination string   `json:"destination"`
}

var (
	rulePattern  = regexp.MustCompile(`(?s)^(?:[A-Z][A-Za-z]*|mcp__[\w.*-]+)(?:\(.+\))?$`)
	escapeRule   = strings.NewReplacer(`\`, `\\`, `(`, `\(`, `)`, `\)`)
	unescapeRule = strings.NewReplacer(`\\`, `\`, `\(`, `(`, `\)`, `)`)
)

// isRule tells the CLI's rules from other agents' grants. One bad rule can void all the settings.
func isRule(text string) bool { return rulePattern.MatchString(text) }

func (r rule) String() string {
	if r.Content == "" {
		return r.Tool
	}
	return r.Tool + "(" + escapeRule.Replace(r.Content) + ")"
}

func parseRule(text string) rule {
	tool, rest, _ := strings.Cut(text, "(")
	return rule{Tool: tool, Content: unescapeRule.Replace(strings.TrimSuffix(rest, ")"))}
}

func granted(grants []string) (p permissions) {
	for _, grant := range grants {
		if !isRule(grant) {
			continue
		}
		if r := parseRule(grant); r.Tool == directoryGrant {
			p.Directories = append(p.Directories, r.Content)
		} else {
			p.Allow = append(p.Allow, grant)
		}
	}
	return p
}

// sessionUpdates applies grants to the live process. Any other destination would write a settings file.
func sessionUpdates(grants []string) []update {
	p := granted(grants)
	var updates []update
	for _, allowed := range p.Allow {
		updates = append(updates, update{Type: "addRules", Rules: []rule{parseRule(allowed)}, Behavior: "allow", Destination: "session"})
	}
	if len(p.Directories) > 0 {
		updates = append(updates, update{Type: "addDirectories", Directories: p.Directories, Destination: "session"})
	}
	return updates
}

// grantsFor picks from the CLI's suggestions what would spare the user the same question again.
func grantsFor(r *request, command, dir string) []string {
	if r.ReasonType == "safetyCheck" { // it asks whatever the rules are
		return nil
	}
	var rules []string
	offersEditMode := false
	// A redirection needs leave to edit its file, which the CLI does not suggest.
	redirects := r.BlockedPath != "" && strings.Contains(command, ">")
	for _, s := range r.Suggestions {
		offersEditMode = offersEditMode || s.Mode == permissionModes[providers.EditMode]
		for _, suggested := range s.Rules {
			if s.Type == "addRules" && s.Behavior == "allow" {
				rules = append(rules, suggested.String())
			}
		}
		for _, folder := range s.Directories {
			switch {
			case s.Type != "addDirectories" || redirects || !filepath.IsAbs(relative(folder, dir)):
			case actions[r.Tool] == providers.EditFiles:
				rules = append(rules, editRule(folder+"/**", dir))
			default:
				rules = append(rules, rule{directoryGrant, folder}.String())
			}
		}
	}
	if redirects {
		rules = append(rules, editRule(r.BlockedPath, dir))
	}
	if len(rules) == 0 && offersEditMode { // a rule can be stored and shown, unlike a change of mode
		rules = []string{editRule(dir+"/**", dir)}
	}
	return slices.Compact(rules)
}

// editRule is relative inside dir, so that it holds in each worktree of a project.
func editRule(pattern, dir string) string {
	if pattern = relative(pattern, dir); filepath.IsAbs(pattern) {
		return rule{"Edit", "/" + pattern}.String() // one slash would mean the top of the project
	}
	return rule{"Edit", "./" + pattern}.String()
}
