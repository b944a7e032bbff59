package harness

import (
	"encoding/binary"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

func InterruptedWithParent() *syscall.SysProcAttr { return nil }

func allPids() []int {
	var pids []int
	processes, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	for _, process := range processes {
		pids = append(pids, int(process.Proc.P_pid))
	}
	return pids
}

// inspect returns nothing for a process that has ended.
func inspect(pid int) (command, environment string) {
	raw, err := unix.SysctlRaw("kern.procargs2", pid) // argc, the executable, the arguments, the environment
	if err != nil || len(raw) < 4 {
		return "", ""
	}
	words := strings.FieldsFunc(string(raw[4:]), func(r rune) bool { return r == 0 })
	end := min(1+int(binary.NativeEndian.Uint32(raw)), len(words))
	return strings.Join(words[min(1, end):end], " "), strings.Join(words[end:], "\x00")
}
