package daemon

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"

	"agentd/daemon/config"
	"agentd/daemon/wire/problem"
)

// lock claims the home until the process exits. It is a POSIX record lock, because
// that names its holder, can be looked at without being taken, and is not inherited.
func lock(paths config.Paths) error {
	// A bare descriptor: an os.File would be closed, and the lock lost, once it is collected.
	fd, err := syscall.Open(paths.Lock, syscall.O_RDWR|syscall.O_CREAT|syscall.O_CLOEXEC, 0o600)
	if err != nil {
		return fmt.Errorf("cannot open %s: %w", paths.Lock, err)
	}
	err = syscall.FcntlFlock(uintptr(fd), syscall.F_SETLK, &syscall.Flock_t{Type: syscall.F_WRLCK})
	if err == nil {
		return nil
	}
	syscall.Close(fd)
	if !errors.Is(err, syscall.EAGAIN) && !errors.Is(err, syscall.EACCES) {
		return fmt.Errorf("cannot lock %s: %w; set AGENTD_HOME to a folder on a local disk", paths.Lock, err)
	}
	pid, _, _ := Holder(paths) // for the message only
	where := ""
	var said daemonJSON
	if data, err := os.ReadFile(paths.DaemonJSON); err == nil && json.Unmarshal(data, &said) == nil && said.PID == pid {
		where = " at " + said.URL
	}
	return problem.AlreadyRunning.New(
		"agentd is already running for %s (pid %d%s); use `agentd restart` or `agentd stop`, or set AGENTD_HOME to run another", paths.Home, pid, where)
}

// Holder reports whether a daemon holds the home, and its pid. A daemon must
// not call it on its own home: closing the file would release the lock.
func Holder(paths config.Paths) (pid int, held bool, err error) {
	file, err := os.Open(paths.Lock)
	if errors.Is(err, fs.ErrNotExist) {
		return 0, false, nil
	}
	if err != nil {
		return 0, false, err
	}
	defer file.Close()
	query := syscall.Flock_t{Type: syscall.F_WRLCK}
	if err := syscall.FcntlFlock(file.Fd(), syscall.F_GETLK, &query); err != nil {
		return 0, false, fmt.Errorf("cannot inspect %s: %w", paths.Lock, err)
	}
	return int(query.Pid), query.Type != syscall.F_UNLCK, nil
}
