package cli

import (
	"context"
	"fmt"
	"strconv"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"agentd/daemon/cli/client"
	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
)

func (a *app) mirrorCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "mirror", Short: "Look at how the conversations from your terminal get here"}
	cmd.AddCommand(&cobra.Command{
		Use:     "status",
		Short:   "List the transcript folders that are followed, and say how far an import has come",
		Example: `  agentd mirror status`,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			status, err := client.Call(cmd.Context(), a.daemon, route.GetMirror, route.None{})
			if err != nil {
				return err
			}
			return a.print(status, func() { a.printMirror(status) })
		},
	}, a.onSession(&cobra.Command{
		Use:     "line SESSION INDEX",
		Short:   "Print the line of a transcript that an entry came from",
		Example: `  agentd mirror line 3f9a 12 | jq .message.usage`,
		Args:    cobra.ExactArgs(2),
	}, func(cmd *cobra.Command, s wire.Session, rest []string) error {
		index, err := strconv.Atoi(rest[0])
		if err != nil || index < 0 {
			return usagef("INDEX is the number of an entry, not %q", rest[0])
		}
		origin, err := client.Call(cmd.Context(), a.daemon, route.GetEntryOrigin, route.OriginPath{ID: s.ID, Index: index})
		if err != nil {
			return err
		}
		return a.print(origin, func() { a.out.Linef("%s", origin.Line) })
	}))
	return cmd
}

func (a *app) printMirror(status wire.Mirror) {
	if !status.Enabled {
		a.out.Linef("The mirror is off: config.toml has mirror = false.")
		return
	}
	var rows [][]any
	for _, folder := range status.Folders {
		state := green("followed")
		if !folder.Exists {
			state = dim("not there yet")
		}
		rows = append(rows, []any{folder.Agent, state, folder.Path})
	}
	a.list([]string{"AGENT", "STATE", "FOLDER"}, rows, "No agent keeps transcripts that can be followed.")
	for _, pattern := range status.Excluded {
		a.out.Linef("Excluded: %s", pattern)
	}
	a.out.Linef("%s", describeMirrored(status))
	if status.Import != nil {
		a.out.Linef("%s", describeImport(status.Import))
	}
}

func describeMirrored(status wire.Mirror) string {
	return plural(status.Sessions, "conversation") + " from a terminal; `agentd ls --source terminal` lists them."
}

// mentionMirrored says what a list of sessions leaves out.
func (a *app) mentionMirrored(ctx context.Context) {
	if status, err := client.Call(ctx, a.daemon, route.GetMirror, route.None{}); err == nil && status.Sessions > 0 {
		a.notes.Linef("%s", dim("Not shown: "+describeMirrored(status)))
	}
}

// announceImport tells whoever has just started the daemon that it reads their earlier conversations.
func (a *app) announceImport(info wire.DaemonInfo) {
	if info.Import != nil && info.Import.First {
		a.notes.Linef("Importing the conversations from your terminal. `agentd status` shows how far; mirror = false in config.toml turns it off.")
	}
}

func describeImport(i *wire.ImportProgress) string {
	const doing = "Importing the conversations from your terminal, newest first"
	if i.FilesTotal == 0 {
		return doing + "."
	}
	return fmt.Sprintf("%s: %d of %s, %s of %s.", doing, i.FilesDone, plural(i.FilesTotal, "file"),
		humanize.Bytes(uint64(i.BytesDone)), humanize.Bytes(uint64(i.BytesTotal)))
}
