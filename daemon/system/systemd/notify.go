// Package systemd runs agentd as a user service: the unit, systemctl, and the notify protocol.
//
// The unit is written so that stopping, restarting or losing the daemon never ends an agent.
package systemd

import (
	"context"
	"net"
	"os"
	"time"

	"github.com/coreos/go-systemd/v22/daemon"
)

// Notifier tells systemd how the daemon is. Without systemd it does nothing.
type Notifier struct {
	socket   string
	watchdog time.Duration // zero: no watchdog
}

// TakeNotifier reads what systemd put in the environment, and takes it
// out: an agent, or a daemon that an agent starts, is not the service.
func TakeNotifier() Notifier {
	watchdog, _ := daemon.SdWatchdogEnabled(true) // a value that cannot be read means no watchdog
	n := Notifier{socket: os.Getenv("NOTIFY_SOCKET"), watchdog: watchdog}
	for _, name := range []string{"NOTIFY_SOCKET", "INVOCATION_ID", "JOURNAL_STREAM", "SYSTEMD_EXEC_PID"} {
		os.Unsetenv(name)
	}
	return n
}

// Supervised reports whether systemd started this process as a service.
func (n Notifier) Supervised() bool { return n.socket != "" }

// Ready says that the daemon answers, with a line for `systemctl status`.
func (n Notifier) Ready(status string) error {
	return n.send(daemon.SdNotifyReady + "\nSTATUS=" + status)
}

// Stopping says that the daemon is ending on purpose.
func (n Notifier) Stopping() error { return n.send(daemon.SdNotifyStopping) }

// Watchdog reports life until ctx ends, but only while probe succeeds, so that systemd replaces a daemon that hangs.
func (n Notifier) Watchdog(ctx context.Context, probe func(context.Context) error) {
	for tick := time.Tick(n.watchdog / 3); ; { // never ticks without a watchdog
		select {
		case <-tick:
		case <-ctx.Done():
			return
		}
		patience, cancel := context.WithTimeout(ctx, n.watchdog)
		if probe(patience) == nil {
			_ = n.send(daemon.SdNotifyWatchdog) // a lost one is made up for by the next
		}
		cancel()
	}
}

// send does what daemon.SdNotify does, which needs the variable to stay in the environment.
func (n Notifier) send(state string) error {
	if !n.Supervised() {
		return nil
	}
	conn, err := net.DialUnix("unixgram", nil, &net.UnixAddr{Name: n.socket, Net: "unixgram"})
	if err != nil {
		return err
	}
	defer conn.Close()
	_, err = conn.Write([]byte(state))
	return err
}
