// Package gitconfig knows which of git's settings name a program, and what overrides each. It runs nothing.
package gitconfig

import (
	"fmt"
	"os"
	"regexp"
	"strings"

	"agentd/lazy"
)

// ProgramKey matches the configuration keys that name a program.
var ProgramKey = lazy.Regexp(`^(filter\..*\.(clean|smudge|process|required)|merge\..*\.driver|gpg\..*(program|command)|lfs\.extension\..*|` +
	`core\.hookspath|hook\..*\.(command|event|enabled)|` + transportKeys + `)$`)

const transportKeys = `core\.(sshcommand|askpass|gitproxy|alternaterefscommand)|credential\..*helper|remote\..*\.(uploadpack|receivepack|vcs)|protocol\..*allow|lfs\..*(path|agent)`

// A Role is what git would run a program for.
type Role int

// The roles.
const (
	Transport Role = iota
	Filter
	MergeDriver
	Signer
	HooksFolder
	NamedHook
)

// Program is one line of configuration that makes git run something.
type Program struct {
	Line
	Withheld bool   // its scope is not obeyed, and one that is does not say the same
	Instead  string // what the scopes that are obeyed say, if anything
}

// ReadPrograms returns the programs of the lines that have one of the keys.
func ReadPrograms(lines []Line, keys *regexp.Regexp, trusted bool) (programs []Program) {
	obeyed := map[string]string{}
	for _, line := range lines {
		if !keys.MatchString(line.Key) {
			continue
		}
		p := Program{Line: line}
		if p.Scope != "worktree" && (p.Scope != "local" || trusted) {
			obeyed[p.Key] = p.Value
		} else {
			same, known := obeyed[p.Key]
			p.Withheld, p.Instead = !known || same != p.Value, same
		}
		programs = append(programs, p)
	}
	return programs
}

// Role says what git would run it for.
func (p Program) Role() Role {
	switch section, _, _ := strings.Cut(p.Key, "."); {
	case section == "filter":
		return Filter
	case section == "merge":
		return MergeDriver
	case section == "gpg":
		return Signer
	case section == "hook":
		return NamedHook
	case p.Key == "core.hookspath":
		return HooksFolder
	}
	return Transport
}

// Name returns the middle of the key, which may itself have dots, and its end.
func (s Setting) Name() (name, variable string) {
	_, rest, _ := strings.Cut(s.Key, ".")
	dot := strings.LastIndexByte(rest, '.')
	return rest[:max(dot, 0)], rest[dot+1:]
}

// Disarm overrides each program that is withheld with the user's own, or with nothing.
func Disarm(programs []Program) (overrides []Setting, env []string) {
	for _, p := range programs {
		if !p.Withheld {
			continue
		}
		override := Setting{p.Key, p.Instead}
		switch kind := p.Role(); {
		case kind == NamedHook:
			name, _ := p.Name()
			override = HookOff(name)
		case kind == HooksFolder && p.Instead == "":
			override.Value = os.DevNull
		case kind == MergeDriver && p.Instead == "":
			override.Value = "git merge-file %A %O %B"
		case kind == Transport:
			// Some of these cannot be overridden, so nothing that would use them may start.
			env = []string{"GIT_ALLOW_PROTOCOL=none", "GIT_LFS_SKIP_SMUDGE=1"}
			if strings.HasPrefix(p.Key, "protocol.") {
				override.Value = "never"
			}
		}
		overrides = append(overrides, override)
	}
	return overrides, env
}

// Setting is a key of the configuration, and its value.
type Setting struct{ Key, Value string }

// Line is a setting, with the scope of the file that has it.
type Line struct {
	Setting
	Scope string
}

// ParseLine takes "key\nvalue", as git config -z lists it.
func ParseLine(scope, text string) Line {
	key, value, _ := strings.Cut(text, "\n")
	return Line{Setting{key, value}, scope}
}

// HookOff turns off a hook that the configuration defines.
func HookOff(name string) Setting { return Setting{"hook." + name + ".enabled", "false"} }

// ConfigFile spells settings in git's own format.
func ConfigFile(settings []Setting) (text []byte) {
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)
	for _, s := range settings {
		section, rest, _ := strings.Cut(s.Key, ".")
		name, variable := s.Name()
		if strings.Contains(rest, ".") {
			section += ` "` + escape.Replace(name) + `"`
		}
		text = fmt.Appendf(text, "[%s]\n\t%s = \"%s\"\n", section, variable, escape.Replace(s.Value))
	}
	return text
}
