package e2e

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"testing"

	"agentd/daemon/e2e/harness"
)

var wholeContract = flag.Bool("whole-contract", false, "run every behaviour of the contract suite in the sandbox")

// TestContractInTheSandbox runs the behaviours that depend on an agent's files, processes or modes. The rest
// are the same bytes wherever it runs. Root leaves some to an ordinary user, since the suite is slow.
func TestContractInTheSandbox(t *testing.T) {
	t.Parallel()
	harness.Need(t, "bwrap")
	chosen := []string{"approve", "plan", "stop-and-wake"}
	if os.Getuid() == 0 {
		chosen = []string{"tool", "plan", "job", "trust", "command after replay"}
	}
	confine := func(d *harness.Daemon) *farSide {
		d.Root.Write("marks/.keep", "")
		d.Configure(fmt.Sprintf("default_place = 'sandbox'\nplaces.sandbox.write = [%q]", d.Root.At("marks").Path))
		return nil
	}
	pinned := slices.DeleteFunc(slices.Clone(agents), func(a agent) bool { return a.scripted })
	runContract(t, pinned, confine, func(name string) bool {
		// A repository's git programs never get there, trusted or not.
		return name != "git-programs" && (*wholeContract || slices.Contains(chosen, name))
	})
}

func TestSandboxAsAnOrdinaryUser(t *testing.T) {
	t.Parallel()
	args := []string{"-test.run=^(TestContractInTheSandbox|TestSandboxConfines)$"}
	if *wholeContract {
		args = append(args, "-whole-contract")
	}
	harness.AsOrdinaryUser(t, args...)
}
