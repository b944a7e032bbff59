package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"agentd/daemon/auth"
	"agentd/daemon/client"
)

func (a *app) tokenCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "token",
		Short:   "List and revoke the tokens of browsers and programs",
		Example: "  agentd token ls\n  agentd token rotate",
	}
	cmd.AddCommand(a.tokenListCommand(), a.tokenRevokeCommand(), a.tokenRotateCommand())
	return cmd
}

func (a *app) tokenListCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "ls",
		Short:   "List the tokens that were issued",
		Example: "  agentd token ls",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := a.ensureDaemon(cmd.Context()); err != nil {
				return err
			}
			issued, err := client.List[auth.Token](cmd.Context(), a.daemon, "/auth/tokens")
			if err != nil {
				return err
			}
			return a.print(items(issued), func() {
				if len(issued) == 0 {
					a.notes.Linef("No token was issued; `agentd open` signs a browser in.")
					return
				}
				var rows [][]any
				for _, token := range issued {
					rows = append(rows, []any{token.ID, cmp.Or(token.ProjectID, "all"), ago(token.CreatedAt), token.Name})
				}
				a.out.Table([]string{"ID", "PROJECT", "ISSUED", "NAME"}, rows)
			})
		},
	}
}

func (a *app) tokenRevokeCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "revoke ID",
		Short:   "Revoke one token, and close its streams",
		Example: "  agentd token revoke k3v6qzt2ma",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := a.ensureDaemon(cmd.Context()); err != nil {
				return err
			}
			if _, err := client.Delete[client.None](cmd.Context(), a.daemon, client.Path("/auth/tokens/%s", args[0])); err != nil {
				return err
			}
			return a.print(map[string]string{"id": args[0]}, func() { a.out.Linef("Revoked %s.", args[0]) })
		},
	}
}

func (a *app) tokenRotateCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "rotate",
		Short:   "Replace the token file, and sign everyone out",
		Long:    "Replace the token file, revoke every issued token and sign-in link, and close their streams. Agents go on.",
		Example: "  agentd token rotate",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := a.ensureDaemon(cmd.Context()); err != nil {
				return err
			}
			rotation, err := client.Post[auth.Rotation](cmd.Context(), a.daemon, "/auth/rotate", nil)
			if err != nil {
				return err
			}
			return a.print(rotation, func() {
				a.out.Linef("Everyone is signed out (%s revoked). The new token is in %s; `agentd open` signs in again.",
					plural(rotation.Revoked, "issued token"), rotation.TokenFile)
			})
		},
	}
}
