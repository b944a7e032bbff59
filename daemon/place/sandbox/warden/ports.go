package warden

import (
	"encoding/binary"
	"errors"
	"io"
	"net"
	"net/netip"
	"os"
	"syscall"
	"time"
)

// A socket stays in the network that it was made in. So the far end opens each port of the sandbox's
// loopback and hands the listener out, and from then on no byte passes through it.

// portsTime is how long the far end may take to answer.
const portsTime = 30 * time.Second

// ports is the warden's end of that exchange. It is for one request at a time.
type ports struct{ conn *net.UnixConn }

func newPorts() (ours *ports, theirs *os.File, err error) {
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, nil, err
	}
	syscall.CloseOnExec(pair[1])
	conn, err := unixConn(pair[0])
	return &ports{conn}, os.NewFile(uintptr(pair[1]), "ports"), err
}

// unixConn takes a descriptor over.
func unixConn(fd int) (*net.UnixConn, error) {
	file := os.NewFile(uintptr(fd), "ports")
	defer file.Close()
	conn, err := net.FileConn(file)
	if err != nil {
		return nil, err
	}
	return conn.(*net.UnixConn), nil
}

var errNoPort = errors.New("the sandbox opened no port")

// listen opens a port in the sandbox, or with 0 a free one.
func (p *ports) listen(port uint16) (net.Listener, error) {
	_ = p.conn.SetDeadline(time.Now().Add(portsTime))
	if err := binary.Write(p.conn, binary.BigEndian, port); err != nil {
		return nil, err
	}
	control := make([]byte, syscall.CmsgSpace(4))
	_, n, _, _, err := p.conn.ReadMsgUnix(make([]byte, 1), control)
	if err != nil {
		return nil, err
	}
	messages, err := syscall.ParseSocketControlMessage(control[:n])
	if err != nil || len(messages) == 0 {
		return nil, errNoPort
	}
	fds, _ := syscall.ParseUnixRights(&messages[0]) // none, if it is anything else
	var listener net.Listener
	for _, fd := range fds {
		file := os.NewFile(uintptr(fd), "listener")
		if listener == nil {
			listener, _ = net.FileListener(file)
		}
		_ = file.Close()
	}
	if _, isTCP := listener.(*net.TCPListener); !isTCP {
		return nil, errNoPort
	}
	return listener, nil
}

// servePorts is the far end's side.
func servePorts(fd int) {
	conn, err := unixConn(fd)
	for request := make([]byte, 2); err == nil; {
		if _, err = io.ReadFull(conn, request); err == nil {
			err = handOut(conn, binary.BigEndian.Uint16(request))
		}
	}
}

func handOut(conn *net.UnixConn, port uint16) error {
	listener, err := net.ListenTCP("tcp4", net.TCPAddrFromAddrPort(netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 0, 0, 1}), port)))
	if err != nil {
		_, err = conn.Write([]byte{0})
		return err
	}
	defer listener.Close()
	raw, err := listener.SyscallConn()
	if err != nil {
		return err
	}
	return errors.Join(raw.Control(func(fd uintptr) { _, _, err = conn.WriteMsgUnix([]byte{0}, syscall.UnixRights(int(fd)), nil) }), err)
}
