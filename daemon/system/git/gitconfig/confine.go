package gitconfig

import (
	"slices"
	"strings"

	"agentd/lazy"
)

// ViewerKey matches the keys of the programs that an agent's git could run, besides those that agentd's could.
var ViewerKey = lazy.Regexp(`^(core\.(fsmonitor|pager|editor)|pager\..*|sequence\.editor|interactive\.difffilter|alias\..*|gc\.recentobjectshook|` +
	`diff\.external|diff\..*\.(command|textconv)|(difftool|mergetool|man|browser)\..*\.(cmd|path)|trailer\..*\.(cmd|command)|` +
	`tar\..*\.command|submodule\..*\.update|sendemail\..*(cmd|smtpserver))$`)

// Refusal stands in for a program, and fails whatever needs it.
const Refusal = `echo "agentd: this needs a program that the repository configures, and the project is not trusted." ` +
	`"Ask the user to run: agentd project trust" >&2; false`

// lookOnly stands in for a filter. The commands that store nothing get a file as it is.
const lookOnly = `case $GIT_TRACE2_PARENT_NAME in status|status/status*|diff/status*|diff|diff-files|diff-index|log|show|blame|ls-files|describe) ` +
	`cat ;; *) ` + Refusal + ` ;; esac`

// ConfinePrograms returns the overrides for another process's git, and whether a filter is among them.
func ConfinePrograms(programs []Program) (config []Setting, filters bool) {
	config, _ = Disarm(programs)
	for _, p := range programs {
		switch name, variable := p.Name(); {
		case !p.Withheld:
		case p.Role() == Filter && variable != "required":
			filters = true
			config = append(config, Setting{"filter." + name + ".clean", lookOnly}, Setting{"filter." + name + ".smudge", lookOnly})
			fallthrough
		case p.Role() == Filter:
			config = append(config, Setting{"filter." + name + ".required", "true"})
		case p.Role() == MergeDriver && p.Instead == "":
			config = append(config, Setting{p.Key, Refusal})
		case p.Role() == Transport: // some of these cannot be overridden, so nothing that would use them may start
			for _, protocol := range []string{"", "file.", "git.", "ssh.", "http.", "https."} {
				config = append(config, Setting{"protocol." + protocol + "allow", "never"})
			}
		}
	}
	return config, filters
}

// ConfineViewers is ConfinePrograms for those that ViewerKey matches.
func ConfineViewers(programs []Program) (config []Setting) {
	for _, p := range programs {
		_, variable := p.Name()
		value := p.Instead
		switch {
		case !p.Withheld, slices.Contains([]string{"", "true", "false"}, p.Value), variable == "update" && !strings.HasPrefix(p.Value, "!"):
			continue
		case value != "":
		case p.Key == "core.fsmonitor":
			value = "false"
		case p.Key == "core.pager", strings.HasPrefix(p.Key, "pager."), variable == "textconv", variable == "difffilter":
			value = "cat"
		case p.Key == "diff.external", strings.HasPrefix(p.Key, "diff.") && variable == "command":
			value = `plain() { diff -u -L "a/$1" -L "b/$1" "$2" "$5"; [ $? -le 1 ]; }; plain`
		case strings.HasPrefix(p.Key, "alias."), variable == "update":
			value = "!" + Refusal
		default:
			value = Refusal
		}
		config = append(config, Setting{p.Key, value})
	}
	return config
}
