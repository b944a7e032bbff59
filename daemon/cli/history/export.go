package history

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/google/renameio/v2"
	"github.com/spf13/cobra"

	"agentd/daemon/cli/app"
	"agentd/daemon/cli/client"
	"agentd/daemon/cli/render"
	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
)

func exportCommand(a *app.App) *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use:   "export SESSION",
		Short: "Write a conversation as Markdown or JSON Lines",
		Long:  "Write a whole conversation: as Markdown to read, or as JSON Lines for `agentd import`.\nWith --json, or a FILE that ends in .jsonl, it is JSON Lines.",
		Example: `  agentd export fix-login > fix-login.md
  agentd export fix-login -o fix-login.jsonl`,
	}
	app.ChoiceFlag(cmd, &format, "format", "write this `FORMAT`", "markdown", "jsonl")
	output := cmd.Flags().StringP("output", "o", "", "write to `FILE`")
	return a.OnSession(cmd, func(ctx context.Context, s wire.Session, _ []string) error {
		if format == "" && (a.JSON || strings.HasSuffix(*output, ".jsonl")) {
			format = "jsonl"
		}
		content, err := client.Download(ctx, a.Daemon, route.ExportSession, route.ExportQuery{ID: s.ID, Format: format})
		if err != nil {
			return err
		}
		defer content.Close()
		switch {
		case *output != "":
			return saveWhole(a.Local(*output), content)
		case a.Out.TTY != nil: // an agent's text must not steer the terminal
			text, err := io.ReadAll(content)
			a.Out.Printf("%s", string(text))
			return err
		}
		_, err = io.Copy(a.Out, content)
		return err
	})
}

// saveWhole replaces a file only once all of its content has come.
func saveWhole(path string, content io.Reader) error {
	file, err := renameio.NewPendingFile(path)
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	defer func() { _ = file.Cleanup() }()
	if _, err := io.Copy(file, content); err != nil {
		return err
	}
	return file.CloseAtomicallyReplace()
}

func importCommand(a *app.App) *cobra.Command {
	return app.Command(&cobra.Command{
		Use:     "import FILE",
		Short:   "Read a conversation that was exported as JSON Lines",
		Long:    `Store an export as a dormant session; "-" reads stdin. A message wakes it with a replay.`,
		Example: `  agentd import fix-login.jsonl`,
	}, func(ctx context.Context, args []string) (err error) {
		file := os.Stdin
		if args[0] != "-" {
			if file, err = os.Open(a.Local(args[0])); err != nil {
				return err
			}
			defer file.Close()
		}
		if err := a.EnsureDaemon(ctx); err != nil {
			return err
		}
		return app.Show(ctx, a, route.ImportSession, route.Upload{Content: file}, func(s wire.Session) {
			a.Out.Linef("Imported %s with %d entries: %s", render.ShortID(s.ID), s.EntryCount, s.Title)
		})
	})
}
