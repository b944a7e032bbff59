package harness

import (
	"os"
	"strconv"
	"strings"
	"syscall"
)

// InterruptedWithParent makes a daemon stop, agents and all, if the test binary is killed.
func InterruptedWithParent() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Pdeathsig: syscall.SIGINT}
}

func allPids() []int {
	var pids []int
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			pids = append(pids, pid)
		}
	}
	return pids
}

// inspect returns nothing for a process that has ended.
func inspect(pid int) (command, environment string) {
	dir := "/proc/" + strconv.Itoa(pid)
	return strings.TrimSpace(strings.ReplaceAll(readIfThere(dir+"/cmdline"), "\x00", " ")), readIfThere(dir + "/environ")
}
