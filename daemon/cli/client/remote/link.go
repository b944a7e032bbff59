package remote

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os/exec"
	"sync"
	"time"

	"github.com/hashicorp/yamux"

	"agentd/daemon/cli/client"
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
	session  *yamux.Session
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

func (l *Link) logIn(stderr io.Writer, options ...string) (*yamux.Session, Hello, error) {
	cmd := l.Host.Command(append(options, "-T"), "relay", fmt.Sprintf("--start=%t", l.start))
	cmd.Stderr, cmd.WaitDelay = stderr, time.Second // ssh may leave a control master that holds stderr
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return nil, Hello{}, err
	}
	if err := cmd.Start(); err != nil {
		return nil, Hello{}, l.Host.Explain(err)
	}
	unwatch := context.AfterFunc(l.ctx, func() { _ = cmd.Process.Kill() })
	end := func() error {
		unwatch()
		_ = cmd.Process.Kill()
		_ = cmd.Wait() // we killed it
		return nil
	}

	reader := bufio.NewReader(out)
	hello, greeted := readHello(reader)
	if !greeted {
		defer unwatch()
		return nil, Hello{}, l.whyNoRelay(cmd)
	}
	if hello.Protocol != protocol {
		return nil, Hello{}, errors.Join(fmt.Errorf("agentd %s on %s cannot work with this one; install the same version on both machines", hello.Version, l.Host), end())
	}
	session, err := yamux.Client(pipes{reader, in, end}, multiplexing())
	if err != nil {
		return nil, Hello{}, errors.Join(err, end())
	}
	return session, hello, nil
}

func readHello(reader *bufio.Reader) (hello Hello, greeted bool) {
	for {
		line, err := reader.ReadSlice('\n')
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return Hello{}, false
		}
		if _, text, ok := bytes.Cut(line, []byte(greeting)); ok && json.Unmarshal(text, &hello) == nil {
			return hello, true
		}
	}
}

func (l *Link) whyNoRelay(cmd *exec.Cmd) error {
	if err := l.Host.Explain(cmd.Wait()); err != nil {
		return err
	}
	return fmt.Errorf("agentd on %s ended before it answered; `agentd --host %[1]s doctor` may say why", l.Host)
}

// live returns a session that is not known to be dead.
func (l *Link) live() (*yamux.Session, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.session.IsClosed() {
		return l.session, nil
	}
	if time.Since(l.failedAt) < retryPause {
		return nil, l.failure
	}
	session, _, err := l.logIn(nil, "-o", "ConnectTimeout=15")
	if err != nil {
		l.failure, l.failedAt = err, time.Now()
		return nil, err
	}
	l.session = session
	return session, nil
}

// Dial opens a connection to one of the daemon's doors. Its failures are all [client.Transient].
func (l *Link) Dial(ctx context.Context, door Door) (net.Conn, error) {
	var err error
	for range 2 { // the first try may be what finds out that the link has dropped
		var session *yamux.Session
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

func knock(ctx context.Context, session *yamux.Session, door Door) (net.Conn, error) {
	raw, err := session.OpenStream()
	if err != nil {
		return nil, err
	}
	conn := stream{raw}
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

// stream closes as a socket does. A yamux stream only half-closes, and leaves its reader waiting for the other side.
type stream struct{ *yamux.Stream }

func (s stream) Close() error { return errors.Join(s.SetReadDeadline(time.Now()), s.Stream.Close()) }
