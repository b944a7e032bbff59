package process

import (
	"bytes"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

// ownProgram is the binary that is running, even if it has been replaced on disk since.
func ownProgram() (string, error) { return "/proc/self/exe", nil }

// childAttributes keep a keeper out of its child's process group, and stop
// the child when the keeper is killed, even with no daemon there to notice.
func childAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGTERM}
}

func list() []Member {
	entries, _ := os.ReadDir("/proc") // returns what it could read
	var all []Member
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			if p, alive := inspect(pid); alive {
				all = append(all, p)
			}
		}
	}
	return all
}

// children lists the caller's own, far sooner than list does. A kernel may be built to tell none.
func children() (found []Member) {
	files, _ := filepath.Glob("/proc/self/task/*/children")
	for _, file := range files {
		pids, _ := os.ReadFile(file)
		for pid := range strings.FieldsSeq(string(pids)) {
			number, _ := strconv.Atoi(pid)
			if p, alive := inspect(number); alive && p.parent == os.Getpid() {
				found = append(found, p)
			}
		}
	}
	return found
}

func inspect(pid int) (p Member, alive bool) {
	stat, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	if err != nil {
		return Member{}, false
	}
	return parseStat(pid, stat)
}

// parseStat reads a line of /proc/PID/stat, as described in proc_pid_stat(5).
func parseStat(pid int, stat []byte) (p Member, alive bool) {
	// The fields are counted from the end of the command's name, which may hold anything.
	const state, parent, threads, started = 0, 1, 17, 19
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) <= started {
		return Member{}, false
	}
	// A process whose first thread has ended looks like a zombie, yet its other threads run.
	if fields[state] == "X" || fields[state] == "Z" && fields[threads] == "1" {
		return Member{}, false
	}
	p.PID = pid
	p.parent, _ = strconv.Atoi(fields[parent])
	p.started, _ = strconv.ParseUint(fields[started], 10, 64)
	return p, true
}

func environment(pid int) []string {
	environ, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/environ") // unreadable means another user's
	return strings.Split(string(environ), "\x00")
}
