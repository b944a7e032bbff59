package cli

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/netip"
	"net/url"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"

	"github.com/mdp/qrterminal/v3"
	"github.com/spf13/cobra"

	"agentd/daemon/cli/client"
	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
)

type openFlags struct {
	print, qr bool
	port      uint16
}

func (a *app) openCommand() *cobra.Command {
	var flags openFlags
	cmd := &cobra.Command{
		Use:   "open [SESSION]",
		Short: "Open the dashboard in a browser, signed in",
		Long: `Print a link that signs one browser in, once, and open the dashboard. Starts the daemon if need be.

With --qr the link is for a phone, so it uses the first of allowed_hosts, over HTTPS.
With --host it stays, and forwards a local port to that machine until Ctrl-C.`,
		Example: `  agentd open
  agentd open fix-login
  agentd open --qr
  agentd --host devbox open`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completeSession,
		RunE:              func(cmd *cobra.Command, args []string) error { return a.open(cmd.Context(), args, flags) },
	}
	cmd.Flags().BoolVar(&flags.print, "print", false, "only print the link")
	cmd.Flags().BoolVar(&flags.qr, "qr", false, "print the link as a QR code, for a phone")
	cmd.Flags().Uint16Var(&flags.port, "port", 0, "with --host, the local `PORT` (default: one that follows from the host's name)")
	return cmd
}

func (a *app) open(ctx context.Context, args []string, flags openFlags) error {
	if err := a.ensureDaemon(ctx); err != nil {
		return err
	}
	info, err := a.daemonInfo(ctx)
	if err != nil {
		return err
	}
	page := "/"
	if len(args) == 1 {
		s, err := a.session(ctx, args[0])
		if err != nil {
			return err
		}
		page = "/sessions/" + url.PathEscape(s.ID)
	}
	switch {
	case flags.qr:
		return a.offerLink(ctx, a.phoneURL(info)+page, flags)
	case a.link != nil:
		return a.forward(ctx, page, flags)
	}
	return a.offerLink(ctx, info.URL+page, flags)
}

// phoneURL is the address at which another device finds the daemon.
func (a *app) phoneURL(info wire.DaemonInfo) string {
	bound, _ := netip.ParseAddrPort(info.Listen)
	switch ip := bound.Addr(); {
	case !ip.IsLoopback() && !ip.IsUnspecified():
		return info.URL
	case len(info.AllowedHosts) > 0 && ip.IsLoopback():
		return "https://" + info.AllowedHosts[0]
	case len(info.AllowedHosts) > 0:
		return "http://" + net.JoinHostPort((&url.URL{Host: info.AllowedHosts[0]}).Hostname(), port(info.Listen))
	}
	a.notes.Linef("%s a phone cannot reach %s; put a TLS proxy such as Tailscale Serve in front, and name it in allowed_hosts.", yellow("warning:"), info.URL)
	return info.URL
}

// offerLink prints a sign-in link to a page and, unless the flags say otherwise, opens it.
func (a *app) offerLink(ctx context.Context, page string, flags openFlags) error {
	link, err := a.signInLink(ctx, page)
	if err != nil {
		return err
	}
	err = a.print(map[string]string{"url": page, "link": link}, func() {
		if flags.qr {
			a.printQR(link)
		}
		a.out.Linef("%s", link)
	})
	if err != nil || flags.print || flags.qr || a.json {
		return err
	}
	return a.browse(ctx, page)
}

// printQR sets the colours itself, since many cameras cannot read a code that a light theme has inverted.
func (a *app) printQR(text string) {
	var code strings.Builder
	qrterminal.GenerateHalfBlock(text, qrterminal.L, &code)
	for line := range strings.Lines(code.String()) {
		a.out.Linef("%s", styled{"97;40", strings.TrimSuffix(line, "\n")})
	}
}

func (a *app) signInLink(ctx context.Context, page string) (string, error) {
	code, err := client.Call(ctx, a.daemon, route.CreateSignInCode, route.None{})
	return page + "#code=" + code.Code, err
}

// browse opens a page with a code of its own, so that a link that was printed stays good.
func (a *app) browse(ctx context.Context, page string) error {
	link, err := a.signInLink(ctx, page)
	if err != nil {
		return err
	}
	if err := launchBrowser(link, a.browserEnv); err != nil {
		a.notes.Linef("%s", dim("No browser was opened ("+err.Error()+"); use the link."))
	}
	return nil
}

// launchBrowser starts the user's browser with env, or with this process's environment if that is nil.
func launchBrowser(link string, env []string) error {
	if env == nil {
		env = os.Environ()
	}
	user := map[string]string{}
	for _, variable := range env {
		name, value, _ := strings.Cut(variable, "=")
		user[name] = value
	}
	first, _, _ := strings.Cut(user["BROWSER"], ":")
	command := strings.Fields(strings.ReplaceAll(first, "%s", ""))
	switch {
	case len(command) > 0:
	case runtime.GOOS == "darwin":
		command = []string{"open"}
	case cmp.Or(user["DISPLAY"], user["WAYLAND_DISPLAY"], user["WSL_DISTRO_NAME"]) != "":
		command = []string{"xdg-open"}
	default:
		return errors.New("there is no display, and BROWSER is not set")
	}
	cmd := exec.Command(command[0], append(command[1:], link)...)
	cmd.Env = env
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // our Ctrl-C is not for the browser
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() { _ = cmd.Wait() }() // some stay for as long as the browser does
	return nil
}
