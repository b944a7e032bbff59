package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os/exec"
	"sync"
	"time"

	"agentd/daemon/cli/client"
	"agentd/daemon/system/mux"
)

// retryPause spaces log-ins to a host that is down, however often a browser asks.
const retryPause = time.Second

// Link is a connection to a host's daemon. It is safe for concurrent use.
type Link struct {
	Host  Host
	Hello Hello // as of the first connection

	start bool
	ctx   context.Context // ends with Close
	close context.CancelFunc

	mu       sync.Mutex // held while ssh logs in, so that one log-in serves all who wait
	session  mux.Session
	failure  error
	failedAt time.Time
}

// Connect logs in, and with start also starts the host's daemon if none runs.
// What ssh and the host have to say during this first log-in goes to stderr.
func Connect(ctx context.Context, host Host, start bool, stderr io.Writer) (_ *Link, err error) {
	l := &Link{Host: host, start: start}
	l.ctx, l.close = context.WithCancel(ctx)
	if l.session, l.Hello, err = l.logIn(stderr); err != nil {
		l.close()
		return nil, err
	}
	return l, nil
}

// Close ends ssh. The host's daemon goes on.
func (l *Link) Close() {
	l.close()
	l.mu.Lock()
	defer l.mu.Unlock()
	l.session.Close()
}

func (l *Link) logIn(stderr io.Writer, options ...string) (mux.Session, Hello, error) {
	cmd := l.Host.Command(append(options, "-T"), "relay", fmt.Sprintf("--start=%t", l.start))
	cmd.Stderr, cmd.WaitDelay = stderr, time.Second // ssh may leave a control master that holds stderr
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return mux.Session{}, Hello{}, err
	}
	if err := cmd.Start(); err != nil {
		return mux.Session{}, Hello{}, l.Host.Explain(err)
	}
	unwatch := context.AfterFunc(l.ctx, func() { _ = cmd.Process.Kill() })
	end := func() error {
		unwatch()
		_ = cmd.Process.Kill()
		_ = cmd.Wait() // we killed it
		return nil
	}

	var hello Hello
	session, err := mux.Await(mux.Pipes{Reader: out, Writer: in, End: end}, greeting, &hello)
	if err != nil {
		defer unwatch()
		return mux.Session{}, Hello{}, l.whyNoRelay(cmd)
	}
	if hello.Protocol != protocol {
		return mux.Session{}, Hello{}, errors.Join(fmt.Errorf("agentd %s on %s cannot work with this one; install the same version on both machines", hello.Version, l.Host), session.Close())
	}
	return session, hello, nil
}

func (l *Link) whyNoRelay(cmd *exec.Cmd) error {
	if err := l.Host.Explain(cmd.Wait()); err != nil {
		return err
	}
	return fmt.Errorf("agentd on %s ended before it answered; `agentd --host %[1]s doctor` may say why", l.Host)
}

// live returns a session that is not known to be dead.
func (l *Link) live() (mux.Session, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.session.IsClosed() {
		return l.session, nil
	}
	if time.Since(l.failedAt) < retryPause {
		return mux.Session{}, l.failure
	}
	session, _, err := l.logIn(nil, "-o", "ConnectTimeout=15")
	if err != nil {
		l.failure, l.failedAt = err, time.Now()
		return session, err
	}
	l.session = session
	return session, nil
}

// Dial opens a connection to one of the daemon's doors. Its failures are all [client.Transient].
func (l *Link) Dial(ctx context.Context, door Door) (net.Conn, error) {
	var err error
	for range 2 { // the first try may be what finds out that the link has dropped
		var session mux.Session
		if session, err = l.live(); err != nil {
			break
		}
		var conn net.Conn
		if conn, err = knock(ctx, session, door); err == nil || errors.Is(err, client.ErrNoDaemon) {
			return conn, err
		}
	}
	return nil, fmt.Errorf("%w on %s: %w", client.ErrDisconnected, l.Host, err)
}

func knock(ctx context.Context, session mux.Session, door Door) (net.Conn, error) {
	conn, err := session.Open()
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	answer := []byte{byte(door)}
	if _, err = conn.Write(answer); err == nil {
		_, err = io.ReadFull(conn, answer)
	}
	if err == nil && answer[0] != doorOpen {
		err = client.ErrNoDaemon
	}
	if err != nil {
		conn.Close()
		return nil, err
	}
	return conn, nil
}
