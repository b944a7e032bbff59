// Package ssh is the kind of place that is a box, which the user's own ssh reaches.
//
// A site is a folder under ~/.agentd-places there. Nothing else on the box is changed.
package ssh

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"al.essio.dev/pkg/shellescape"

	"agentd/daemon/config"
	"agentd/daemon/place"
	"agentd/daemon/place/far"
	"agentd/daemon/system/process"
)

// linger is short, since a box keeps its sites and a link is soon made again.
const linger = time.Minute

// options leave out what the user's config means for a log-in by hand, and all that would lend the box their keys.
// A connection that they share is used, but none is started: it would end with a site's link.
var options = []string{
	"-T", "-a", "-x", "-o", "BatchMode=yes", "-o", "ClearAllForwardings=yes", "-o", "RemoteCommand=none",
	"-o", "PermitLocalCommand=no", "-o", "ControlMaster=no", "-o", "GSSAPIDelegateCredentials=no", "-o", "ConnectTimeout=15",
	"-o", "ServerAliveInterval=15",
}

// Box is one place of this kind.
type Box struct {
	settings config.Place
	home     far.Home
	check    far.Check
}

// New contacts nothing.
func New(settings config.Place, home far.Home) *Box { return &Box{settings: settings, home: home} }

// Traits implements place.Kind.
func (b *Box) Traits() place.Traits {
	return place.Traits{Name: config.SSH, Linger: linger, Copy: true, PassEnv: b.settings.PassEnv}
}

// shell gets a script past the user's shell on the box, which may read quotes and new lines in its own way.
func (b *Box) shell(script string) process.Spec {
	var escaped strings.Builder
	for _, c := range []byte(script) {
		if strings.IndexByte("'\\%!\n", c) >= 0 {
			fmt.Fprintf(&escaped, `\%03o`, c)
		} else {
			escaped.WriteByte(c)
		}
	}
	command := `sh -c 'eval "$(printf "$0")"' '` + escaped.String() + `'`
	return process.Spec{Command: append(append([]string{"ssh"}, options...), "--", b.settings.Host, command), Env: b.home.Env}
}

// A log-in shell is where users set their PATH and their keys.
const logIn = `exec "${SHELL:-sh}" -l -c `

func (b *Box) machine() (far.Machine, error) {
	id, err := b.home.ID()
	return far.Machine{Shell: b.shell, Base: "$HOME/.agentd-places/" + id, Enter: logIn + shellescape.Quote(far.Inside), Binary: b.home.Binary}, err
}

// Ready implements place.Kind.
func (b *Box) Ready(ctx context.Context) error {
	return b.check.Do(func() error {
		if _, err := b.home.Env.Find("ssh"); err != nil {
			return fmt.Errorf("%w; install OpenSSH", err)
		}
		said, err := far.Ask(ctx, b.shell(far.Identify+"; ("+logIn+"'git version'); true"), nil)
		if err != nil {
			return fmt.Errorf("%w; check that `ssh %s` logs in without asking anything", err, b.settings.Host)
		}
		if !strings.Contains(said, "git version") {
			return errors.New("git is not on the PATH of a log-in shell there; install it")
		}
		binary, err := b.home.Binary.For(said)
		if err != nil {
			return err
		}
		return binary.Close()
	})
}

// Dial implements place.Kind.
func (b *Box) Dial(ctx context.Context, site *place.Site) (io.ReadWriteCloser, error) {
	m, err := b.machine()
	if err != nil {
		return nil, err
	}
	return m.Dial(ctx, site)
}

// Prepare implements place.Kind. The box lets in whatever its user may use.
func (b *Box) Prepare(context.Context, *place.Site, *place.Job) (func(), error) {
	return func() {}, nil
}

// Park implements place.Kind. What a set-up has left running goes on, as it would on the host.
func (b *Box) Park(context.Context, *place.Site) error { return nil }

// Stop implements place.Kind.
func (b *Box) Stop(ctx context.Context, site *place.Site) error {
	m, err := b.machine()
	if err != nil {
		return err
	}
	return m.Stop(ctx, site)
}

// Remove implements place.Kind.
func (b *Box) Remove(ctx context.Context, site *place.Site) error { return b.Delete(ctx, site.Name()) }

// Sites implements place.Registry.
func (b *Box) Sites(ctx context.Context) ([]string, error) {
	m, err := b.machine()
	if err != nil {
		return nil, err
	}
	said, err := far.Ask(ctx, b.shell(fmt.Sprintf(`echo; [ ! -d "%s" ] || ls "%[1]s"`, m.Base)), nil)
	return strings.Fields(said), err
}

// Delete implements place.Registry.
func (b *Box) Delete(ctx context.Context, names ...string) error {
	m, err := b.machine()
	if err != nil {
		return err
	}
	return m.Remove(ctx, names...)
}
