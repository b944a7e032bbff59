// Package warden is the small process that stays outside a sandbox: bubblewrap's parent, its proxy, and the carrier of log-ins.
//
// Like a keeper it outlives the daemon, so an agent keeps its network while the daemon is away. It ends with its
// sandbox. The two share a folder that the sandbox cannot see, with a lock, two sockets and the warden's last word.
package warden

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"

	"agentd/daemon/config"
	"agentd/daemon/place/sandbox/proxy"
	"agentd/daemon/system/process"
)

// ProxyPort is where the proxy is, on the sandbox's loopback. It is above the ports that Linux hands out.
const ProxyPort = 61433

// Files in a warden's folder.
const (
	lockFile      = "warden.lock" // held for as long as it lives
	specFile      = "warden.json"
	lastWordFile  = "warden.err"
	linkSocket    = "link.sock"
	controlSocket = "control.sock"
)

// The descriptors that a warden inherits. It hands the first on to the far end, with one for its requests for ports.
const (
	linkFD = 3 + iota
	controlFD
	lockFD

	portsFD = linkFD + 1
)

// endTime is the longest that a sandbox can take to end.
const endTime = process.DefaultGrace + process.KillTimeout

// Spec says what to run.
type Spec struct {
	Command []string `json:"command"` // bubblewrap, which runs Inside
	Env     []string `json:"env"`
	Mailbox string   `json:"mailbox"` // the folder for Letters
	From    Sender   `json:"from"`
}

// Inside is the command of a sandbox's first process.
func Inside(executable, root string) []string { return []string{executable, "sandbox", "inside", root} }

// Order is what a daemon tells a warden, which may be an older agentd's. So its JSON names never change.
type Order struct {
	Hosts     []proxy.Rule `json:"hosts"`               // replace the last order's
	Endpoints []proxy.Rule `json:"endpoints,omitempty"` // these and Logins add to earlier ones
	Logins    []Login      `json:"logins,omitempty"`
	Setup     bool         `json:"setup,omitempty"` // asks for a second proxy, to any public address, for as long as the connection lasts
	Stop      bool         `json:"stop,omitempty"`
}

type reply struct {
	Port  int    `json:"port,omitempty"`
	Error string `json:"error,omitempty"`
}

// Letter is a file in the mailbox, which tells of a refusal.
type Letter struct {
	Sender
	Refusal proxy.Refusal `json:"refusal"`
}

// Sender is the worktree that a sandbox is for.
type Sender struct {
	ProjectID string `json:"project_id"`
	Worktree  string `json:"worktree"`
}

// Folder is a warden's, by which it is reached.
type Folder string

func (f Folder) path(name string) string   { return filepath.Join(string(f), name) }
func (f Folder) socket(name string) string { return config.SocketPath(string(f), name) }

func (f Folder) dial(ctx context.Context, name string) (net.Conn, error) {
	if err := config.CheckOwner(filepath.Dir(f.socket(name))); err != nil {
		return nil, err
	}
	return new(net.Dialer).DialContext(ctx, "unix", f.socket(name))
}

// Link connects to the far end of a sandbox that runs.
func (f Folder) Link(ctx context.Context) (net.Conn, error) { return f.dial(ctx, linkSocket) }

// Start waits for the last sandbox to end, and starts the one that plan describes. Nothing runs in it while plan is called.
func (f Folder) Start(ctx context.Context, plan func() (Spec, error)) error {
	lock, err := f.lock(ctx, endTime)
	if err != nil {
		return err
	}
	defer lock.Close()
	spec, err := plan()
	if err != nil {
		return err
	}
	encoded, _ := json.Marshal(spec) // strings always can be
	if err := os.WriteFile(f.path(specFile), encoded, 0o600); err != nil {
		return err
	}
	files := make([]*os.File, lockFD+1)
	for fd, open := range map[int]func() (*os.File, error){
		0:         func() (*os.File, error) { return os.Open(os.DevNull) },
		2:         func() (*os.File, error) { return os.Create(f.path(lastWordFile)) },
		linkFD:    func() (*os.File, error) { return listen(ctx, f.socket(linkSocket)) },
		controlFD: func() (*os.File, error) { return listen(ctx, f.socket(controlSocket)) },
	} {
		if files[fd], err = open(); err != nil {
			return err
		}
		defer files[fd].Close()
	}
	files[1], files[lockFD] = files[2], lock
	env := []string{"GOMAXPROCS=1", "GOGC=25", "GORACE=" + os.Getenv("GORACE")}
	warden, err := process.StartSelf(process.Spec{Command: []string{"agentd", "sandbox", "outside", string(f)}, Dir: "/", Env: env, Scope: "sandbox"}, files)
	if err == nil {
		go warden.Wait() //nolint:errcheck // only so that it is no zombie
	}
	return err
}

func listen(ctx context.Context, path string) (*os.File, error) {
	if err := errors.Join(config.MakePrivate(filepath.Dir(path)), os.RemoveAll(path)); err != nil {
		return nil, err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "unix", path)
	if err != nil {
		return nil, err
	}
	defer listener.Close()
	listener.(*net.UnixListener).SetUnlinkOnClose(false)
	return listener.(*net.UnixListener).File()
}

// ErrNotEnded means that a warden which does not answer still lives.
var ErrNotEnded = errors.New("the worktree's last sandbox has not ended")

// lock waits until no warden lives.
func (f Folder) lock(ctx context.Context, patience time.Duration) (*os.File, error) {
	return process.Lock(ctx, f.path(lockFile), patience, ErrNotEnded)
}

// LastWord is why a sandbox that is ending has failed, or "".
func (f Folder) LastWord() string {
	const patience = 5 * time.Second
	lock, err := f.lock(context.Background(), patience)
	if err != nil {
		return ""
	}
	defer lock.Close()
	said, _ := os.ReadFile(f.path(lastWordFile))
	return string(bytes.TrimSpace(said))
}

// ErrGone means that no warden took an order.
var ErrGone = errors.New("the sandbox has ended")

// Tell returns once an order is in force. With Setup, port is the second proxy's, which lasts until the connection is closed.
func (f Folder) Tell(ctx context.Context, order Order) (conn io.Closer, port int, err error) {
	control, err := f.dial(ctx, controlSocket)
	if err != nil {
		return nil, 0, cmp.Or(ctx.Err(), fmt.Errorf("%w: %w", ErrGone, err))
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	defer context.AfterFunc(ctx, func() { control.Close() })()
	var r reply
	if err = json.NewEncoder(control).Encode(order); err == nil {
		err = json.NewDecoder(control).Decode(&r)
	}
	if err != nil {
		err = cmp.Or(ctx.Err(), fmt.Errorf("%w: %w", ErrGone, err))
	} else if r.Error != "" {
		err = errors.New(strings.TrimSpace(r.Error))
	}
	if err != nil {
		return nil, 0, errors.Join(err, control.Close())
	}
	return control, r.Port, nil
}

// Stop ends the sandbox, if there is one, and returns once all in it is gone.
func (f Folder) Stop(ctx context.Context) error {
	if conn, _, err := f.Tell(ctx, Order{Stop: true}); err == nil {
		_ = conn.Close()
	}
	lock, err := f.lock(ctx, endTime)
	if errors.Is(err, os.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer lock.Close()
	return errors.Join(os.RemoveAll(f.socket(linkSocket)), os.RemoveAll(f.socket(controlSocket)))
}
