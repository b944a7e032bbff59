package review

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"agentd/daemon/cli/app"
	"agentd/daemon/cli/client"
	"agentd/daemon/cli/render"
	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
	"agentd/providers"
)

func checkpointsCommand(a *app.App) *cobra.Command {
	return a.OnSession(&cobra.Command{
		Use:     "checkpoints SESSION",
		Short:   "List a session's turns, with the indexes that diff, rewind and fork take",
		Example: `  agentd checkpoints fix-login`,
	}, func(ctx context.Context, s wire.Session, _ []string) error {
		turns, err := client.List(ctx, a.Daemon, route.ListCheckpoints, route.On(s.ID))
		if err != nil {
			return err
		}
		var rows [][]any
		for _, t := range turns {
			entries, err := client.List(ctx, a.Daemon, route.ListEntries, route.EntryQuery{ID: s.ID, Before: route.Int(t.Index + 1), Limit: 1})
			if err != nil {
				return err
			}
			var message any = render.Dim("begun by the agent")
			if len(entries) > 0 && entries[0].Undone {
				message = render.Dim("(undone) " + entries[0].Content)
			} else if len(entries) > 0 && t.MessageID != "" {
				message = entries[0].Content
			}
			rows = append(rows, []any{t.Index, render.Ago(t.CreatedAt), render.Plural(t.FilesChanged, "file"), message})
		}
		return a.Print(wire.ListOf(turns), func() { a.List([]string{"INDEX", "WHEN", "CHANGED", "MESSAGE"}, rows, "No turn has ended yet.") })
	})
}

func rewindCommand(a *app.App) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "rewind SESSION [INDEX]",
		Short: "Take the files and the conversation back to just before a message",
		Long: "Take back what the turns from message INDEX on did to the files and the conversation, by default the last turn. " +
			"Commits, ignored files and what anyone else changed stay as they are. With --undo, INDEX is the number of a rewind, by default the last one.",
		Example: `  agentd rewind fix-login
  agentd rewind fix-login 12 --dry-run
  agentd rewind fix-login 12 --files-only
  agentd rewind fix-login --undo`,
	}
	filesOnly := cmd.Flags().Bool("files-only", false, "keep the conversation")
	conversationOnly := cmd.Flags().Bool("conversation-only", false, "keep the files")
	dryRun := cmd.Flags().Bool("dry-run", false, "only list the files that would change")
	undo := cmd.Flags().Bool("undo", false, "put back what a rewind replaced")
	return a.OnSession(cmd, func(ctx context.Context, s wire.Session, rest []string) error {
		if *filesOnly && *conversationOnly || *undo && (*filesOnly || *conversationOnly) {
			return app.Usagef("give only one of --files-only, --conversation-only and --undo")
		}
		index, err := app.OptionalIndex(rest)
		if err == nil && index == nil && !*undo {
			index, err = lastMessage(ctx, a, s)
		}
		if err != nil {
			return err
		}
		show := func(result wire.RewindResult) { printRewind(a, s, result, *undo, *dryRun) }
		if *undo {
			request := wire.UndoRequest{ID: int64(*cmp.Or(index, new(0))), DryRun: *dryRun}
			return app.Show(ctx, a, route.UndoRewind, route.OnWith(s.ID, request), show)
		}
		request := wire.RewindRequest{Index: *index, Files: new(!*conversationOnly), Conversation: new(!*filesOnly), DryRun: *dryRun}
		return app.Show(ctx, a, route.Rewind, route.OnWith(s.ID, request), show)
	})
}

func printRewind(a *app.App, s wire.Session, result wire.RewindResult, undo, dryRun bool) {
	if dryRun {
		for _, path := range result.Written {
			a.Out.Linef("restore %s", path)
		}
		for _, path := range result.Removed {
			a.Out.Linef("remove  %s", path)
		}
		a.Out.Linef("%s", result.Summary)
		return
	}
	if result.Conversation && undo {
		a.Out.Linef("The conversation is as it was before the rewind.")
	} else if result.Conversation {
		a.Out.Linef("The conversation is as it was before message %d.", result.Index)
	}
	a.Out.Linef("%s", result.Summary)
	a.Out.Linef("To take this back: agentd rewind %s --undo %d", render.ShortID(s.ID), result.ID)
}

// lastMessage finds the last one that is not undone.
func lastMessage(ctx context.Context, a *app.App, s wire.Session) (*int, error) {
	for before := s.EntryCount; before > 0; {
		entries, err := client.List(ctx, a.Daemon, route.ListEntries, route.EntryQuery{ID: s.ID, Before: route.Int(before)})
		if err != nil {
			return nil, err
		}
		before = 0
		for _, e := range slices.Backward(entries) {
			before = e.Index
			if e.Type == providers.User && e.ParentID == "" && !e.Undone {
				return &e.Index, nil
			}
		}
	}
	return nil, errors.New("the session has no message to go back to")
}
