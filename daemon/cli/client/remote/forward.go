package remote

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"net"
	"os"
	"path/filepath"
	"syscall"

	"agentd/daemon/config"
	"agentd/daemon/system/mux"
)

// Port is the host's own local port. It is always the same, so that bookmarks and a
// browser's sign-in last. It is above the worktrees' ports, and below those that systems hand out by themselves.
func (h Host) Port() int { return 30000 + int(crc32.ChecksumIEEE([]byte(h))%2768) }

// ErrForwarded means that another process of this user forwards that port to that host already.
var ErrForwarded = errors.New("the port is forwarded already")

// Forward is a loopback port that leads to a host's dashboard and API.
type Forward struct {
	listener net.Listener
	claim    *os.File
}

// Listen takes a loopback port for a host. A lock in dir tells our own forward
// from a stranger on the port, who must never be handed a sign-in code.
func Listen(host Host, port int, dir string) (*Forward, error) {
	if err := config.MakePrivate(dir); err != nil {
		return nil, err
	}
	name := fmt.Sprintf("%08x-%d.lock", crc32.ChecksumIEEE([]byte(host)), port)
	claim, err := os.OpenFile(filepath.Join(dir, name), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(claim.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		claim.Close()
		if errors.Is(err, syscall.EWOULDBLOCK) {
			return nil, ErrForwarded
		}
		return nil, err
	}
	listener, err := net.Listen("tcp4", fmt.Sprintf("127.0.0.1:%d", port))
	if err != nil {
		claim.Close()
		return nil, fmt.Errorf("cannot use local port %d for %s: %w; choose another with --port", port, host, errors.Unwrap(err))
	}
	return &Forward{listener: listener, claim: claim}, nil
}

// Close gives the port back.
func (f *Forward) Close() error { return errors.Join(f.claim.Close(), f.listener.Close()) }

// Serve forwards until ctx ends. It reports how each try to reach the daemon went.
func (f *Forward) Serve(ctx context.Context, link *Link, report func(error)) error {
	defer context.AfterFunc(ctx, func() { f.listener.Close() })()
	for {
		local, err := f.listener.Accept()
		if ctx.Err() != nil {
			return nil
		} else if err != nil {
			return err
		}
		go func() {
			far, err := link.Dial(ctx, Guarded)
			if ctx.Err() == nil {
				report(err)
			}
			if err != nil {
				local.Close()
				return
			}
			mux.Join(local, far)
		}()
	}
}
