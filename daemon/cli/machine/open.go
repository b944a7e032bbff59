package machine

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/netip"
	"net/url"
	"os/exec"
	"runtime"
	"strings"
	"syscall"

	"github.com/mdp/qrterminal/v3"
	"github.com/spf13/cobra"

	"agentd/daemon/cli/app"
	"agentd/daemon/cli/client"
	"agentd/daemon/cli/render"
	"agentd/daemon/system/process"
	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
)

type openFlags struct {
	print, qr bool
	port      uint16
}

func openCommand(a *app.App) *cobra.Command {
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
		ValidArgsFunction: a.CompleteSession,
	}
	cmd.Flags().BoolVar(&flags.print, "print", false, "only print the link")
	cmd.Flags().BoolVar(&flags.qr, "qr", false, "print the link as a QR code, for a phone")
	cmd.Flags().Uint16Var(&flags.port, "port", 0, "with --host, the local `PORT` (default: one that follows from the host's name)")
	return app.Command(cmd, func(ctx context.Context, args []string) error { return open(ctx, a, args, flags) })
}

func open(ctx context.Context, a *app.App, args []string, flags openFlags) error {
	if err := a.EnsureDaemon(ctx); err != nil {
		return err
	}
	info, err := a.DaemonInfo(ctx)
	if err != nil {
		return err
	}
	page := "/"
	if len(args) == 1 {
		s, err := a.Session(ctx, args[0])
		if err != nil {
			return err
		}
		page = "/sessions/" + url.PathEscape(s.ID)
	}
	switch {
	case flags.qr:
		return offerLink(ctx, a, phoneURL(a, info)+page, flags)
	case a.Link != nil:
		return forward(ctx, a, page, flags)
	}
	return offerLink(ctx, a, info.URL+page, flags)
}

// phoneURL is the address at which another device finds the daemon.
func phoneURL(a *app.App, info wire.DaemonInfo) string {
	bound, _ := netip.ParseAddrPort(info.Listen)
	switch ip := bound.Addr(); {
	case !ip.IsLoopback() && !ip.IsUnspecified():
		return info.URL
	case len(info.AllowedHosts) > 0 && ip.IsLoopback():
		return "https://" + info.AllowedHosts[0]
	case len(info.AllowedHosts) > 0:
		return "http://" + net.JoinHostPort((&url.URL{Host: info.AllowedHosts[0]}).Hostname(), port(info.Listen))
	}
	a.Notes.Linef("%s a phone cannot reach %s; put a TLS proxy such as Tailscale Serve in front, and name it in allowed_hosts.", render.Yellow("warning:"), info.URL)
	return info.URL
}

// offerLink prints a sign-in link to a page and, unless the flags say otherwise, opens it.
func offerLink(ctx context.Context, a *app.App, page string, flags openFlags) error {
	link, err := signInLink(ctx, a, page)
	if err != nil {
		return err
	}
	err = a.Print(map[string]string{"url": page, "link": link}, func() {
		if flags.qr {
			printQR(a, link)
		}
		a.Out.Linef("%s", link)
	})
	if err != nil || flags.print || flags.qr || a.JSON {
		return err
	}
	return browse(ctx, a, page)
}

// printQR sets the colours itself, since many cameras cannot read a code that a light theme has inverted.
func printQR(a *app.App, text string) {
	var code strings.Builder
	qrterminal.GenerateHalfBlock(text, qrterminal.L, &code)
	for line := range strings.Lines(code.String()) {
		a.Out.Linef("%s", render.WhiteOnBlack(strings.TrimSuffix(line, "\n")))
	}
}

func signInLink(ctx context.Context, a *app.App, page string) (string, error) {
	code, err := client.Call(ctx, a.Daemon, route.CreateSignInCode, route.None{})
	return page + "#code=" + code.Code, err
}

// browse opens a page with a code of its own, so that a link that was printed stays good.
func browse(ctx context.Context, a *app.App, page string) error {
	link, err := signInLink(ctx, a, page)
	if err != nil {
		return err
	}
	if err := launchBrowser(link, a.BrowserEnv); err != nil {
		a.Notes.Linef("%s", render.Dim("No browser was opened ("+err.Error()+"); use the link."))
	}
	return nil
}

// launchBrowser starts the browser that env names, with env.
func launchBrowser(link string, env process.Env) error {
	first, _, _ := strings.Cut(env.Get("BROWSER"), ":")
	command := strings.Fields(strings.ReplaceAll(first, "%s", ""))
	switch {
	case len(command) > 0:
	case runtime.GOOS == "darwin":
		command = []string{"open"}
	case cmp.Or(env.Get("DISPLAY"), env.Get("WAYLAND_DISPLAY"), env.Get("WSL_DISTRO_NAME")) != "":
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
