package machine

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"agentd/daemon/cli/app"
	"agentd/daemon/cli/render"
	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
)

func tokenCommand(a *app.App) *cobra.Command {
	return app.Group(&cobra.Command{
		Use:     "token",
		Short:   "Create, list and revoke the tokens of browsers and outside agents",
		Example: "  agentd token ls\n  agentd token rotate",
	}, tokenCreateCommand(a), tokenListCommand(a), tokenRevokeCommand(a), tokenRotateCommand(a))
}

func tokenCreateCommand(a *app.App) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "create [PROJECT]",
		Short: "Share one project with an outside agent",
		Long: `Print a token that reaches the MCP tools of one project, and nothing else. It is shown only this once.
PROJECT is a path in one, or its name or id; the default is the current folder.`,
		Example: "  agentd token create --name cursor > ~/.config/shop.token",
	}
	name := cmd.Flags().String("name", "", "list it under this `NAME`")
	return a.OnDaemon(cmd, func(ctx context.Context, args []string) error {
		p, err := a.EnsureProject(ctx, args)
		if err != nil {
			return err
		}
		if err := makePrivate(os.Stdout); err != nil {
			return err
		}
		return app.Show(ctx, a, route.CreateToken, route.With(wire.NewToken{ProjectID: p.ID, Name: *name}), func(token wire.IssuedToken) {
			a.Out.Linef("%s", token.Secret)
			a.Notes.Linef("It reaches %s at /mcp, or through `agentd mcp --token-file FILE`. `agentd token revoke %s` ends it.", p.Name, token.ID)
		})
	})
}

// makePrivate closes a file to other users. One that a shell made for a redirection is usually open to all.
func makePrivate(file *os.File) error {
	info, err := file.Stat()
	if err == nil && info.Mode().IsRegular() {
		err = file.Chmod(info.Mode().Perm() & 0o700)
	}
	if err != nil {
		return fmt.Errorf("cannot keep other users from reading the token: %w; write it to a file of your own", err)
	}
	return nil
}

func tokenListCommand(a *app.App) *cobra.Command {
	return a.OnDaemon(&cobra.Command{
		Use:     "ls",
		Short:   "List the tokens that were issued",
		Example: "  agentd token ls",
	}, func(ctx context.Context, _ []string) error {
		head := []string{"ID", "PROJECT", "ISSUED", "NAME"}
		table := app.Table(a, head, "No token was issued; `agentd open` signs a browser in.", func(token wire.Token) []any {
			return []any{token.ID, cmp.Or(token.ProjectID, "all"), render.Ago(token.CreatedAt), token.Name}
		})
		return app.ShowList(ctx, a, route.ListTokens, route.None{}, table)
	})
}

func tokenRevokeCommand(a *app.App) *cobra.Command {
	return a.OnDelete(&cobra.Command{
		Use:     "revoke ID",
		Short:   "Revoke one token, and close its streams",
		Example: "  agentd token revoke k3v6qzt2ma",
	}, route.RevokeToken, "Revoked %s.")
}

func tokenRotateCommand(a *app.App) *cobra.Command {
	return a.OnDaemon(&cobra.Command{
		Use:     "rotate",
		Short:   "Replace the token file, and sign everyone out",
		Long:    "Replace the token file, revoke every issued token and sign-in link, and close their streams. Agents go on.",
		Example: "  agentd token rotate",
	}, func(ctx context.Context, _ []string) error {
		return app.Show(ctx, a, route.RotateToken, route.None{}, func(rotation wire.TokenRotation) {
			a.Out.Linef("Everyone is signed out (%s revoked). The new token is in %s; `agentd open` signs in again.",
				render.Plural(rotation.Revoked, "issued token"), rotation.TokenFile)
		})
	})
}
