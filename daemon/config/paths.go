package config

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// maxSocketPath is the longest path that fits a Unix socket's address, which
// holds 108 bytes on Linux and 104 on macOS, the final zero included.
const maxSocketPath = 103

// Paths is where one daemon keeps its files. All are absolute.
type Paths struct {
	Home       string
	ConfigFile string
	EnvFile    string
	Database   string
	Token      string
	Runs       string
	Worktrees  string
	Checks     string
	Places     string // a folder for each worktree that is in a place
	Binaries   string // the user puts builds for other platforms there
	Locks      string // one lock file for each session
	Processes  string // one empty file for each command that is under way
	Lock       string // held by the running daemon
	Log        string
	CrashLog   string // stderr of a detached daemon
	Socket     string
	DaemonJSON string
}

// Locate finds the paths from AGENTD_HOME, or else the XDG folders. It creates nothing.
func Locate() (Paths, error) {
	if home := os.Getenv("AGENTD_HOME"); home != "" {
		home, err := filepath.Abs(home)
		if err != nil {
			return Paths{}, fmt.Errorf("cannot resolve AGENTD_HOME: %w", err)
		}
		return In(home), nil
	}
	data, err := XDG("XDG_DATA_HOME", ".local/share")
	if err != nil {
		return Paths{}, err
	}
	settings, err := XDG("XDG_CONFIG_HOME", ".config")
	if err != nil {
		return Paths{}, err
	}
	return layout(filepath.Join(data, "agentd"), filepath.Join(settings, "agentd")), nil
}

// In returns the paths of a daemon that keeps everything in the absolute folder home.
func In(home string) Paths { return layout(home, home) }

// XDG returns the base folder that variable names, or else fallback inside the user's home.
func XDG(variable, fallback string) (string, error) {
	if dir := os.Getenv(variable); filepath.IsAbs(dir) { // the specification ignores relative ones
		return dir, nil
	}
	home, err := os.UserHomeDir()
	if err != nil || !filepath.IsAbs(home) {
		return "", errors.New("cannot tell where agentd's files belong: set HOME or AGENTD_HOME to an absolute path")
	}
	return filepath.Join(home, fallback), nil
}

func layout(home, settings string) Paths {
	return Paths{
		Home:       home,
		ConfigFile: filepath.Join(settings, "config.toml"),
		EnvFile:    filepath.Join(settings, "env"),
		Database:   filepath.Join(home, "agentd.db"),
		Token:      filepath.Join(home, "token"),
		Runs:       filepath.Join(home, "runs"),
		Worktrees:  filepath.Join(home, "worktrees"),
		Places:     filepath.Join(home, "places"),
		Checks:     filepath.Join(home, "checks"),
		Binaries:   filepath.Join(home, "binaries"),
		Locks:      filepath.Join(home, "locks"),
		Processes:  filepath.Join(home, "processes"),
		Lock:       filepath.Join(home, "daemon.lock"),
		Log:        filepath.Join(home, "agentd.log"),
		CrashLog:   filepath.Join(home, "crash.log"),
		Socket:     SocketPath(home, "agentd.sock"),
		DaemonJSON: filepath.Join(home, "daemon.json"),
	}
}

// SocketPath places a Unix socket in dir or, if that path would be too long,
// in a short folder of the user's own. TMPDIR is not consulted, because a
// service and a shell must arrive at the same answer.
func SocketPath(dir, name string) string {
	path := filepath.Join(dir, name)
	if len(path) <= maxSocketPath {
		return path
	}
	sum := sha256.Sum256([]byte(path))
	return fmt.Sprintf("/tmp/agentd-%d/%x.sock", os.Getuid(), sum[:10])
}

// Create makes the daemon's folders, private to the user.
func (p Paths) Create() error {
	for _, dir := range []string{p.Home, p.Runs, p.Worktrees, p.Locks, p.Processes, filepath.Dir(p.Socket)} {
		if err := MakePrivate(dir); err != nil {
			return err
		}
	}
	return nil
}

// MakePrivate makes dir if need be, and closes it to other users.
func MakePrivate(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return fmt.Errorf("cannot create agentd's folder: %w; set AGENTD_HOME to a folder that you can write", err)
	}
	if err := CheckOwner(dir); err != nil {
		return err
	}
	return os.Chmod(dir, 0o700)
}

// CheckOwner refuses a path that another user owns or has put a link at. A client
// calls it on the socket's folder, which may be in /tmp, before it trusts the socket.
func CheckOwner(path string) error {
	for _, stat := range []func(string) (fs.FileInfo, error){os.Lstat, os.Stat} {
		info, err := stat(path)
		if err != nil {
			return err
		}
		if sys, ok := info.Sys().(*syscall.Stat_t); ok && int(sys.Uid) != os.Getuid() {
			return fmt.Errorf("%s belongs to another user (uid %d); run agentd as that user, or set AGENTD_HOME to a folder of your own", path, sys.Uid)
		}
	}
	return nil
}

// ExpandHome reads a leading ~ as a shell would.
func ExpandHome(path string) string {
	if home, err := os.UserHomeDir(); err == nil && (path == "~" || strings.HasPrefix(path, "~/")) {
		return home + path[1:]
	}
	return path
}
