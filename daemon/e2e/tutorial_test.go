package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"agentd/daemon/e2e/harness"
)

var fencedBlock = regexp.MustCompile("(?s)```(sh|text)\n(.*?)```")

// reader answers the one request of the tutorial, as its reader would at the terminal.
const reader = `(until agentd -C ~/agentd-tutorial approve warmer; do sleep 0.2; done) >/dev/null 2>&1 &`

// patientKill returns once the killed daemon is gone, as it is by the time that a reader has typed the next line.
const patientKill = `kill() { builtin kill "$@"; agentd status >/dev/null 2>&1 || true; }`

// TestTutorial runs the tutorial's sh blocks in one shell. A text block quotes what the one before it prints.
func TestTutorial(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile(filepath.Join(harness.Source(), "docs", "tutorial.md"))
	harness.Must(t, err)
	const divider = "=== next block\n"
	script, quotes := reader+"\n"+patientKill+"\n", map[int]string{}
	for _, block := range fencedBlock.FindAllStringSubmatch(string(page), -1) {
		if block[1] == "sh" {
			script += fmt.Sprintf("printf %q\n%s", divider, block[2])
		} else {
			quotes[strings.Count(script, "printf \"===")] = block[2]
		}
	}
	if len(quotes) == 0 {
		t.Fatal("the tutorial quotes no output")
	}

	d := harness.New(t)
	d.Program("xdg-open", "")
	d.Root.Write("tutorial.sh", "set -o history -o histexpand\n"+script) // a typed "!" is special even in double quotes
	printed := strings.Split(d.Exec("bash", "-exo", "pipefail", d.Root.At("tutorial.sh").Path).OK().Stdout, divider)
	for i, quote := range quotes {
		contains(t, fmt.Sprint("the output of block ", i), printed[i], strings.Split(strings.TrimSpace(quote), "\n")...)
	}
	equal(t, "processes left", d.Processes(), nil)
}
