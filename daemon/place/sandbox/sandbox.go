// Package sandbox is the kind of place that confines a worktree's processes on this machine, with bubblewrap.
//
// It lists what is let in, and never what is kept out. It does not follow a link, or make a
// mount point by name, in a folder that a running sandbox can write. docs/reference/sandbox.md has the lists.
package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"agentd/daemon/config"
	"agentd/daemon/place"
	"agentd/daemon/place/sandbox/proxy"
	"agentd/daemon/place/sandbox/warden"
	"agentd/daemon/system/process"
	"agentd/daemon/wire/problem"
)

// linger spans the pauses between a set-up, a turn and what follows them. To start again costs little.
const linger = 3 * time.Second

// Options is what a Sandbox is built from.
type Options struct {
	Name       string
	Config     config.Place
	Paths      config.Paths
	Executable string                             // agentd itself
	Env        process.Env                        // the daemon's
	ProjectEnv func(mainCheckout string) []string // what the user's settings add for a project
	Agents     func() []Agent                     // those that are installed
}

// Sandbox is one configured place. It implements [place.Kind].
type Sandbox struct {
	Options
	dir         string // holds what outlasts a worktree
	hosts       []proxy.Rule
	read, write []string

	ready    atomic.Bool
	ordering sync.RWMutex // held alone by Allow, so that no order with the earlier hosts overtakes its own
}

// New checks a place's settings. It starts and writes nothing.
func New(o Options) (*Sandbox, error) {
	s := &Sandbox{Options: o, dir: filepath.Join(o.Paths.Home, "sandboxes", o.Name)}
	wrong := func(key string, err error) error {
		return problem.InvalidConfig.New("%s under [places.%s]: %v", key, o.Name, err)
	}
	for _, host := range o.Config.AllowHosts {
		rule, err := proxy.ParseRule(host)
		if err != nil {
			return nil, wrong("allow_hosts", err)
		}
		s.hosts = append(s.hosts, rule)
	}
	for _, name := range o.Config.PassEnv {
		if !variablePattern().MatchString(name) {
			return nil, wrong("pass_env", fmt.Errorf(`%.100q is not a variable's name; write one like "DATABASE_URL" or "MYAPP_*"`, name))
		}
	}
	var err error
	if s.read, err = absolute(o.Config.Read); err != nil {
		return nil, wrong("read", err)
	}
	if s.write, err = absolute(o.Config.Write); err == nil {
		err = s.refuseToWrite("agentd's own files", o.Paths.Home, o.Paths.ConfigFile, o.Executable)
	}
	if err != nil {
		return nil, wrong("write", err)
	}
	return s, nil
}

func absolute(paths []string) (expanded []string, err error) {
	for _, path := range paths {
		if path = config.ExpandHome(path); !filepath.IsAbs(path) || filepath.Clean(path) == "/" {
			return nil, fmt.Errorf(`%.200q is not the full path of a file or folder below /; write one like "~/sdk"`, path)
		}
		expanded = append(expanded, filepath.Clean(path))
	}
	return expanded, nil
}

// refuseToWrite finds a folder in the setting write through which the sandbox could change what runs outside.
func (s *Sandbox) refuseToWrite(what string, paths ...string) error {
	for _, folder := range s.write {
		if slices.ContainsFunc(paths, func(path string) bool { return within(resolve(path), resolve(folder)) }) {
			return fmt.Errorf("%s holds %s, so the sandbox could get out; name folders inside it instead", folder, what)
		}
	}
	return nil
}

// Traits implements place.Kind.
func (s *Sandbox) Traits() place.Traits {
	return place.Traits{Name: config.Sandbox, ReadOnly: true, Confined: true, Linger: linger}
}

// Ready implements place.Kind. It asks only until the answer is yes.
func (s *Sandbox) Ready(ctx context.Context) error {
	if s.ready.Load() {
		return nil
	}
	_, err := Check(ctx, s.Env)
	s.ready.Store(err == nil)
	return err
}

// Dial implements place.Kind.
func (s *Sandbox) Dial(ctx context.Context, site *place.Site) (io.ReadWriteCloser, error) {
	folder := warden.Folder(site.Dir)
	err := s.tell(ctx, site) // the settings may have changed since the last daemon's
	if errors.Is(err, warden.ErrGone) {
		err = folder.Start(ctx, func() (warden.Spec, error) { return s.plan(site) })
		if err != nil && ctx.Err() == nil && !errors.Is(err, warden.ErrNotEnded) {
			err = problem.PlaceUnavailable.New("cannot start the sandbox: %v", err)
		}
	}
	if err != nil {
		return nil, err
	}
	conn, err := folder.Link(ctx)
	if err != nil {
		return nil, cmp.Or(ctx.Err(), lastWord(folder), err)
	}
	return &link{Conn: conn, folder: folder}, nil
}

// link is a stream that knows why its sandbox did not start.
type link struct {
	net.Conn
	folder warden.Folder
	heard  atomic.Bool
}

func (l *link) Read(buffer []byte) (int, error) {
	n, err := l.Conn.Read(buffer)
	if n > 0 {
		l.heard.Store(true)
	}
	return n, err
}

func (l *link) Close() error {
	if _ = l.Conn.Close(); l.heard.Load() {
		return nil
	}
	return lastWord(l.folder)
}

func lastWord(folder warden.Folder) error {
	if said := folder.LastWord(); said != "" {
		return problem.PlaceUnavailable.New("cannot start the sandbox: %v", explain(said))
	}
	return nil
}

// Prepare implements place.Kind.
func (s *Sandbox) Prepare(ctx context.Context, site *place.Site, job *place.Job) (done func(), err error) {
	order := warden.Order{Setup: job.Purpose == place.ForSetup && !site.ReadOnly}
	var guest guest
	if job.Agent != "" {
		guest = s.guest(site, job)
		if order.Logins, err = guest.furnish(site); err != nil {
			return nil, problem.PlaceFailed.New("cannot bring the settings of %s into the sandbox: %v", job.Agent, err)
		}
		order.Endpoints = guest.endpoints()
	}
	s.ordering.RLock()
	defer s.ordering.RUnlock()
	conn, port, err := s.order(ctx, site, order)
	if err != nil {
		return nil, err
	}
	if !order.Setup {
		_ = conn.Close()
		port = warden.ProxyPort
	}
	job.Env = s.environment(site, job.Env, guest, port)
	return func() { conn.Close() }, nil
}

// order tells a site's warden what may be reached now, with whatever else the order has.
func (s *Sandbox) order(ctx context.Context, site *place.Site, order warden.Order) (conn io.Closer, port int, err error) {
	if order.Hosts, err = s.allowed(); err != nil {
		return nil, 0, err
	}
	if site.ReadOnly { // a private address is a database or the like, which a command could write
		order.Hosts = slices.DeleteFunc(order.Hosts, proxy.Rule.IsAddress)
	}
	conn, port, err = warden.Folder(site.Dir).Tell(ctx, order)
	if err != nil && !errors.Is(err, warden.ErrGone) && ctx.Err() == nil {
		err = problem.PlaceFailed.New("%v", err)
	}
	return conn, port, err
}

// tell is for an order that has only the hosts.
func (s *Sandbox) tell(ctx context.Context, site *place.Site) error {
	conn, _, err := s.order(ctx, site, warden.Order{})
	if err != nil {
		return err
	}
	return conn.Close()
}

// Park implements place.Kind. A sandbox ends by itself once it has no link and nothing runs in it.
func (s *Sandbox) Park(context.Context, *place.Site) error { return nil }

// Stop implements place.Kind.
func (s *Sandbox) Stop(ctx context.Context, site *place.Site) error {
	return warden.Folder(site.Dir).Stop(ctx)
}

// Remove implements place.Kind. The transcripts stay, as those of any worktree do.
func (s *Sandbox) Remove(ctx context.Context, site *place.Site) error {
	if err := s.Stop(ctx, site); err != nil || site.ReadOnly {
		return err
	}
	for _, guest := range s.guests(site.Worktree) {
		for _, folder := range guest.Folders {
			if folder.Shared != "" {
				_ = os.Remove(folder.Shared) // only if it is empty
			}
		}
	}
	return nil
}
