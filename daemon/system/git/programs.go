package git

import (
	"os"
	"slices"
	"strings"

	"agentd/lazy"
)

// Patterns of the configuration keys that name a program.
const (
	transportKeys = `core\.(sshcommand|askpass|gitproxy|alternaterefscommand)|credential\..*helper|remote\..*\.(uploadpack|receivepack|vcs)|protocol\..*allow|lfs\..*(path|agent)`
	programKeys   = `^(filter\..*\.(clean|smudge|process|required)|merge\..*\.driver|gpg\..*(program|command)|lfs\.extension\..*|` +
		`core\.hookspath|hook\..*\.(command|event|enabled)|` + transportKeys + `)$`
)

var programKey = lazy.Regexp(programKeys)

// A role is what git would run a program for.
type role int

const (
	transport role = iota
	filter
	mergeDriver
	signer
	hooksFolder
	namedHook
)

// program is one line of configuration that makes git run something.
type program struct {
	setting
	scope    string
	withheld bool   // its scope is not obeyed, and one that is does not say the same
	instead  string // what the scopes that are obeyed say, if anything
}

// readPrograms takes the (scope, "key\nvalue") pairs that git config lists.
func readPrograms(pairs []string, trusted bool) (programs []program) {
	obeyed := map[string]string{}
	for pair := range slices.Chunk(pairs, 2) {
		p := program{scope: pair[0]}
		p.key, p.value, _ = strings.Cut(pair[len(pair)-1], "\n")
		if p.scope != "worktree" && (p.scope != "local" || trusted) {
			obeyed[p.key] = p.value
		} else {
			same, known := obeyed[p.key]
			p.withheld, p.instead = !known || same != p.value, same
		}
		programs = append(programs, p)
	}
	return programs
}

func (p program) role() role {
	switch section, _, _ := strings.Cut(p.key, "."); {
	case section == "filter":
		return filter
	case section == "merge":
		return mergeDriver
	case section == "gpg":
		return signer
	case section == "hook":
		return namedHook
	case p.key == "core.hookspath":
		return hooksFolder
	}
	return transport
}

// name is the middle of the key, which may itself have dots, and variable is its end.
func (p program) name() (name, variable string) {
	_, rest, _ := strings.Cut(p.key, ".")
	dot := strings.LastIndexByte(rest, '.')
	return rest[:max(dot, 0)], rest[dot+1:]
}

// disarm overrides each program that is withheld with the user's own, or with nothing.
func disarm(programs []program) (overrides []setting, env []string) {
	for _, p := range programs {
		if !p.withheld {
			continue
		}
		override := setting{p.key, p.instead}
		switch role := p.role(); {
		case role == namedHook:
			name, _ := p.name()
			override = hookOff(name)
		case role == hooksFolder && p.instead == "":
			override.value = os.DevNull
		case role == mergeDriver && p.instead == "":
			override.value = "git merge-file %A %O %B"
		case role == transport:
			// Some of these cannot be overridden, so nothing that would use them may start.
			env = []string{"GIT_ALLOW_PROTOCOL=none", "GIT_LFS_SKIP_SMUDGE=1"}
			if strings.HasPrefix(p.key, "protocol.") {
				override.value = "never"
			}
		}
		overrides = append(overrides, override)
	}
	return overrides, env
}

// withheld lists the programs of one role that git would run and agentd will not.
func (r *Repo) withheld(wanted role) []program {
	return slices.DeleteFunc(slices.Clone(r.programs), func(p program) bool { return !p.withheld || p.role() != wanted })
}
