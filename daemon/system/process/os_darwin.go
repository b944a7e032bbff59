package process

import (
	"encoding/binary"
	"os"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// ownProgram is whichever binary is at our path now. A newer one reads our run folders.
func ownProgram() (string, error) { return os.Executable() }

// childAttributes keep a keeper out of its child's process group.
func childAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

func list() []Member {
	infos, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	var all []Member
	for i := range infos {
		if p, alive := fromKernel(&infos[i]); alive {
			all = append(all, p)
		}
	}
	return all
}

// children has no quicker way than list here.
func children() []Member { return nil }

func inspect(pid int) (p Member, alive bool) {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return Member{}, false
	}
	return fromKernel(info)
}

func fromKernel(info *unix.KinfoProc) (p Member, alive bool) {
	const zombie = 5 // SZOMB in sys/proc.h
	p = Member{
		PID:     int(info.Proc.P_pid),
		parent:  int(info.Eproc.Ppid),
		started: uint64(info.Proc.P_starttime.Nano()),
	}
	return p, p.PID > 0 && info.Proc.P_stat != zombie
}

// environment decodes kern.procargs2: the number of arguments, the program's
// path, padding, the arguments, then the environment.
func environment(pid int) []string {
	raw, err := unix.SysctlRaw("kern.procargs2", pid)
	if err != nil || len(raw) < 4 {
		return nil
	}
	_, rest, _ := strings.Cut(string(raw[4:]), "\x00")
	words := strings.Split(strings.TrimLeft(rest, "\x00"), "\x00")
	return words[min(int(binary.NativeEndian.Uint32(raw)), len(words)):]
}
