package warden

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"agentd/daemon/place/sandbox/proxy"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestOnlyASetUpReachesAnyPublicAddress(t *testing.T) {
	w := &warden{folder: Folder(t.TempDir()), spec: Spec{Mailbox: t.TempDir()}, told: map[string]bool{}}
	w.proxy = proxy.Proxy{Rules: w.rules, Refused: w.post, Network: proxy.Network{
		Dial: func(context.Context, netip.AddrPort) (net.Conn, error) { return nil, errors.New("it would be dialled") },
		Own:  func() ([]net.Addr, error) { return nil, nil },
	}}
	ours, theirs, err := newPorts()
	must(t, err)
	defer ours.conn.Close()
	defer theirs.Close()
	fd, err := syscall.Dup(int(theirs.Fd()))
	must(t, err)
	w.ports = ours
	go servePorts(fd)

	ctx, end := context.WithCancel(t.Context())
	defer end()
	port, err := w.obey(ctx, Order{Setup: true})
	must(t, err)
	dial := func() net.Conn {
		conn, err := net.Dial("tcp", fmt.Sprint("127.0.0.1:", port))
		must(t, err)
		return conn
	}
	for target, want := range map[string]string{"203.0.113.1:443": "it would be dialled", "10.0.0.1:443": "refused"} {
		conn := dial()
		fmt.Fprintf(conn, "CONNECT %s HTTP/1.0\r\n\r\n", target)
		if got, _ := io.ReadAll(conn); !strings.Contains(string(got), want) {
			t.Errorf("the set-up's request for %s was answered %q, want %q", target, got, want)
		}
	}
	for i := range 2 * maxLetters {
		if _, err := w.proxy.Open(ctx, fmt.Sprint("203.0.113.1:", i+1)); !errors.As(err, new(proxy.Refusal)) {
			t.Fatalf("meanwhile anything else got %v", err)
		}
	}
	if letters, _ := os.ReadDir(w.spec.Mailbox); len(letters) != maxLetters {
		t.Errorf("there are %d letters, want %d", len(letters), maxLetters)
	}
	held := dial()
	end()
	_, _ = io.ReadAll(held) // it returns because the connection is closed
}

func TestALoginCarriesOnlyItsTokensHome(t *testing.T) {
	dir, home := t.TempDir(), t.TempDir()
	l := Login{Home: filepath.Join(home, "auth.json"), Folder: t.TempDir(), Name: "auth.json"}
	theirs, secret := filepath.Join(l.Folder, l.Name), filepath.Join(home, "secret")
	write := func(path, text string) {
		must(t, os.WriteFile(path, []byte(text), 0o600))
		must(t, os.Chtimes(path, time.Time{}, time.Now().Add(-time.Hour)))
	}
	expect := func(what, wantHome, wantInside string) {
		t.Helper()
		must(t, l.carry(dir))
		for path, want := range map[string]string{l.Home: wantHome, theirs: wantInside} {
			if got, _ := os.ReadFile(path); strings.Join(strings.Fields(string(got)), "") != want {
				t.Errorf("%s: %s has %s, want %s", what, path, got, want)
			}
		}
	}
	const (
		first     = `{"key":"k","oauth":{"accessToken":"a","expiresAt":1700000000001,"url":"u"}}`
		changed   = `{"added":{},"key":"x","oauth":{"accessToken":"b","expiresAt":1700000000002,"url":"x"}}`
		refreshed = `{"key":"k","oauth":{"accessToken":"b","expiresAt":1700000000002,"url":"u"}}`
	)
	write(l.Home, first)
	expect("at first", first, first)
	write(theirs, changed)
	expect("refreshed inside", refreshed, changed)
	write(theirs, `{"oauth":{"accessToken":["c"]}}`)
	write(l.Home, first)
	expect("changed on both sides", first, first)
	write(theirs, `{"oauth":{"acce`)
	expect("damaged inside", first, first)

	write(secret, `{"oauth":{"accessToken":"secret"}}`)
	must(t, errors.Join(os.Remove(theirs), os.Symlink(secret, theirs)))
	write(l.Home, refreshed)
	expect("replaced by a link", refreshed, refreshed)
	must(t, errors.Join(os.Remove(theirs), syscall.Mkfifo(theirs, 0o600)))
	write(l.Home, first)
	expect("replaced by a pipe", first, first)
	if kept, _ := os.ReadFile(secret); !strings.Contains(string(kept), "secret") {
		t.Errorf("the link was written through: %s", kept)
	}
	must(t, os.Remove(l.Home))
	expect("logged out", "", "")
}
