package warden

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"syscall"
	"time"

	"github.com/google/renameio/v2"

	"agentd/daemon/place/inside"
	"agentd/daemon/place/sandbox/proxy"
	"agentd/daemon/system/process"
)

const (
	// maxLetters is how many refusals are told of between two orders.
	maxLetters = 20
	// maxLastWord bounds what is kept of the sandbox's stderr.
	maxLastWord = 2 << 10
)

// Main is `agentd sandbox`, where args is what follows that word.
func Main(args []string) int {
	switch {
	case len(args) == 2 && args[0] == "inside":
		syscall.CloseOnExec(portsFD)
		go servePorts(portsFD)
		return inside.Main([]string{args[1], strconv.Itoa(linkFD)})
	case len(args) == 2 && args[0] == "outside":
		if err := run(Folder(args[1])); err != nil {
			fmt.Fprintln(os.Stderr, err)
			return 1
		}
		return 0
	}
	fmt.Fprintln(os.Stderr, "agentd sandbox is started by the daemon; to work in one, use agentd run --place sandbox")
	return 2
}

type warden struct {
	folder Folder
	spec   Spec
	ports  *ports
	proxy  proxy.Proxy
	stop   context.CancelFunc

	obeying   sync.Mutex // one order at a time; it guards these two
	forwarded map[uint16]bool
	logins    []Login

	mu               sync.Mutex
	hosts, endpoints []proxy.Rule
	told             map[string]bool
}

func run(folder Folder) error {
	if err := keepDescriptors(); err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGINT)
	defer stop()
	w := &warden{folder: folder, stop: stop, forwarded: map[uint16]bool{}, told: map[string]bool{}}
	w.proxy = proxy.Proxy{Network: proxy.System(), Rules: w.rules, Refused: w.post}
	encoded, err := os.ReadFile(folder.path(specFile))
	if err != nil {
		return err
	}
	control, err := net.FileListener(os.NewFile(controlFD, "control"))
	if err = errors.Join(err, json.Unmarshal(encoded, &w.spec)); err != nil {
		return err
	}
	ended, err := w.launch()
	if err != nil {
		return err
	}
	defer w.carryLogins()
	go w.serve(ctx, control)
	select {
	case err := <-ended:
		return err
	case <-ctx.Done():
		(&process.Tree{Children: true}).End(syscall.SIGTERM, process.DefaultGrace)
		return nil
	}
}

// keepDescriptors keeps from the sandbox all that the warden has inherited, which includes whatever the daemon's shell had open.
func keepDescriptors() error {
	open, err := os.ReadDir("/proc/self/fd")
	for _, entry := range open {
		if fd, err := strconv.Atoi(entry.Name()); err == nil {
			syscall.CloseOnExec(fd)
		}
	}
	return err
}

// launch starts bubblewrap, which dies with this thread and takes the sandbox along.
func (w *warden) launch() (ended <-chan error, err error) {
	runtime.LockOSThread()
	leaveKeyring()
	link := os.NewFile(linkFD, "link")
	defer link.Close()
	var theirs *os.File
	if w.ports, theirs, err = newPorts(); err != nil {
		return nil, err
	}
	defer theirs.Close()
	said, stderr, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer stderr.Close()
	pid, err := process.StartChild(process.Spec{Command: w.spec.Command, Env: w.spec.Env}, os.Stdin, stderr, stderr, link, theirs)
	if err != nil {
		return nil, err
	}
	child, err := os.FindProcess(pid)
	outcome := make(chan error, 1)
	go func() {
		head := process.Head{Limit: maxLastWord}
		_, _ = io.Copy(&head, said) // until the last process that has it is gone
		if state, err := child.Wait(); err != nil || state.Success() || head.String() == "" {
			outcome <- err
		} else {
			outcome <- errors.New(head.String())
		}
	}()
	return outcome, err
}

func (w *warden) serve(ctx context.Context, control net.Listener) {
	listener, err := w.ports.listen(ProxyPort)
	if err != nil {
		time.AfterFunc(portsTime, w.stop) // it is ending, and says why
		return
	}
	go w.proxy.Serve(ctx, listener) //nolint:errcheck // it ends with the warden
	for conn, err := control.Accept(); err == nil; conn, err = control.Accept() {
		go w.answer(ctx, conn)
	}
}

func (w *warden) answer(ctx context.Context, conn net.Conn) {
	defer conn.Close()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var order Order
	var r reply
	err := json.NewDecoder(conn).Decode(&order)
	if err == nil && order.Stop {
		w.stop()
	} else if err == nil {
		r.Port, err = w.obey(ctx, order)
	}
	if err != nil {
		r.Error = err.Error()
	}
	_ = json.NewEncoder(conn).Encode(r) // the daemon may have died
	_, _ = io.Copy(io.Discard, conn)
}

func (w *warden) obey(ctx context.Context, order Order) (setupPort int, err error) {
	w.obeying.Lock()
	defer w.obeying.Unlock()
	w.mu.Lock()
	w.hosts, w.endpoints = order.Hosts, union(w.endpoints, order.Endpoints)
	clear(w.told)
	w.mu.Unlock()
	for _, rule := range w.rules() {
		if !rule.IsLoopback() || w.forwarded[rule.Port] {
			continue
		}
		// A port that is taken inside stays with what has it, and can still be reached through the proxy.
		if listener, err := w.ports.listen(rule.Port); err == nil {
			w.forwarded[rule.Port] = true
			go w.proxy.Forward(context.WithoutCancel(ctx), listener, rule.String())
		}
	}

	if len(w.logins) == 0 && len(order.Logins) > 0 {
		go func() {
			for range time.Tick(loginPause) {
				w.carryLogins()
			}
		}()
	}
	w.logins = union(w.logins, order.Logins)
	for _, login := range order.Logins {
		if err := login.carry(string(w.folder)); err != nil {
			return 0, fmt.Errorf("cannot bring the log-in %s into the sandbox: %w", login.Home, err)
		}
	}
	if !order.Setup {
		return 0, nil
	}

	listener, err := w.ports.listen(0)
	if err != nil {
		return 0, err
	}
	wider := w.proxy
	wider.Rules = func() []proxy.Rule { return append(w.rules(), proxy.Rule{Host: "*"}) }
	go wider.Serve(ctx, listener) //nolint:errcheck // it ends with the order's connection
	return listener.Addr().(*net.TCPAddr).Port, nil
}

func union[T comparable](have, more []T) []T {
	for _, item := range more {
		if !slices.Contains(have, item) {
			have = append(have, item)
		}
	}
	return have
}

func (w *warden) rules() []proxy.Rule {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Concat(w.hosts, w.endpoints)
}

func (w *warden) carryLogins() {
	w.obeying.Lock()
	defer w.obeying.Unlock()
	for _, login := range w.logins {
		_ = login.carry(string(w.folder)) // it is tried again, and reported when its agent next starts
	}
}

// post leaves a letter for the daemon, which may be away.
func (w *warden) post(refusal proxy.Refusal) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.told[refusal.Host] || len(w.told) >= maxLetters {
		return
	}
	letter, _ := json.Marshal(Letter{w.spec.From, refusal}) // strings always can be
	path := filepath.Join(w.spec.Mailbox, fmt.Sprintf("%.12x.json", sha256.Sum256(letter)))
	if renameio.WriteFile(path, letter, 0o600, renameio.WithTempDir(string(w.folder))) == nil {
		w.told[refusal.Host] = true
	}
}
