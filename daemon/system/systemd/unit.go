package systemd

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"agentd/daemon/config"
)

// Name is the unit's name.
const Name = "agentd.service"

// carried are the variables that a unit takes from the shell that installs
// it. They say where things are. Secrets belong in the env file.
var carried = []string{"PATH", "AGENTD_HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME"}

const unitFormat = `# This file is generated. Put changes in a drop-in: systemctl --user edit agentd
[Unit]
Description=agentd: coding agents in git worktrees
StartLimitIntervalSec=60
StartLimitBurst=10

[Service]
Type=notify
ExecStart=%s start
%sRestart=on-failure
RestartSec=2
WatchdogSec=60
# A start may have to copy and upgrade a large database.
TimeoutStartSec=10min
# Agents outlive the daemon, and the next one adopts them. By default they would be killed with it,
KillMode=process
# and the daemon would be stopped when one of their commands runs out of memory.
OOMPolicy=continue

[Install]
WantedBy=default.target
`

// Unit returns the unit that runs executable with what it needs of environ.
func Unit(executable string, environ []string) (string, error) {
	if strings.ContainsAny(executable, `"'\`) || !writable(executable) {
		return "", fmt.Errorf("systemd cannot run %q, because of the special characters in its path; move agentd to a plainer one", executable)
	}
	var environment strings.Builder
	for _, variable := range environ {
		name, value, _ := strings.Cut(variable, "=")
		if !slices.Contains(carried, name) || value == "" {
			continue
		}
		if !writable(value) {
			return "", fmt.Errorf("%s holds a character that a unit cannot; correct it in this shell and try again", name)
		}
		fmt.Fprintf(&environment, "Environment=%s\n", quote(variable))
	}
	return fmt.Sprintf(unitFormat, quote(executable), &environment), nil
}

func writable(text string) bool {
	return utf8.ValidString(text) && !strings.ContainsFunc(text, unicode.IsControl)
}

// quote makes one word of text, in which systemd expands nothing.
func quote(text string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, `%`, `%%`).Replace(text) + `"`
}

// Setting returns the value that a unit written by [Unit] gives a variable.
func Setting(unit, name string) string {
	for line := range strings.Lines(unit) {
		if value, ok := strings.CutPrefix(strings.TrimSpace(line), `Environment="`+name+"="); ok {
			return strings.NewReplacer(`\\`, `\`, `\"`, `"`, `%%`, `%`).Replace(strings.TrimSuffix(value, `"`))
		}
	}
	return ""
}

// UnitPath returns where the user's unit is installed.
func UnitPath() (string, error) {
	dir, err := config.XDG("XDG_CONFIG_HOME", ".config")
	return filepath.Join(dir, "systemd", "user", Name), err
}

// UnitFor returns the installed unit, or nothing if there is none or it serves another home.
func UnitFor(paths config.Paths) (path, unit string) {
	path, _ = UnitPath() // without a home folder there is nothing to read
	text, err := os.ReadFile(path)
	if its := Setting(string(text), "AGENTD_HOME"); err == nil && (its == paths.Home || its == "" && os.Getenv("AGENTD_HOME") == "") {
		return path, string(text)
	}
	return "", ""
}
