package cli

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"agentd/daemon/cli/client"
	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
	"agentd/providers"
)

func (a *app) checkpointsCommand() *cobra.Command {
	return a.onSession(&cobra.Command{
		Use:     "checkpoints SESSION",
		Short:   "List a session's turns, with the indexes that diff, rewind and fork take",
		Example: `  agentd checkpoints fix-login`,
	}, func(cmd *cobra.Command, s wire.Session, _ []string) error {
		turns, err := client.List(cmd.Context(), a.daemon, route.ListCheckpoints, route.On(s.ID))
		if err != nil {
			return err
		}
		var rows [][]any
		for _, t := range turns {
			entries, err := client.List(cmd.Context(), a.daemon, route.ListEntries, route.EntryQuery{ID: s.ID, Before: route.Int(t.Index + 1), Limit: 1})
			if err != nil {
				return err
			}
			var message any = dim("begun by the agent")
			if len(entries) > 0 && entries[0].Undone {
				message = dim("(undone) " + entries[0].Content)
			} else if len(entries) > 0 && t.MessageID != "" {
				message = entries[0].Content
			}
			rows = append(rows, []any{t.Index, ago(t.CreatedAt), plural(t.FilesChanged, "file"), message})
		}
		return a.print(wire.ListOf(turns), func() { a.list([]string{"INDEX", "WHEN", "CHANGED", "MESSAGE"}, rows, "No turn has ended yet.") })
	})
}

func (a *app) rewindCommand() *cobra.Command {
	var filesOnly, conversationOnly, undo, dryRun bool
	cmd := a.onSession(&cobra.Command{
		Use:   "rewind SESSION [INDEX]",
		Short: "Take the files and the conversation back to just before a message",
		Long: "Take back what the turns from message INDEX on did to the files and the conversation, by default the last turn. " +
			"Commits, ignored files and what anyone else changed stay as they are. With --undo, INDEX is the number of a rewind, by default the last one.",
		Example: `  agentd rewind fix-login
  agentd rewind fix-login 12 --dry-run
  agentd rewind fix-login 12 --files-only
  agentd rewind fix-login --undo`,
		Args: cobra.RangeArgs(1, 2),
	}, func(cmd *cobra.Command, s wire.Session, rest []string) error {
		if filesOnly && conversationOnly || undo && (filesOnly || conversationOnly) {
			return usagef("give only one of --files-only, --conversation-only and --undo")
		}
		index, err := optionalIndex(rest)
		if err == nil && index == nil && !undo {
			index, err = a.lastMessage(cmd.Context(), s)
		}
		if err != nil {
			return err
		}
		var result wire.RewindResult
		if undo {
			request := wire.UndoRequest{ID: int64(orZero(index)), DryRun: dryRun}
			result, err = client.Call(cmd.Context(), a.daemon, route.UndoRewind, route.OnWith(s.ID, request))
		} else {
			request := wire.RewindRequest{Index: *index, Files: new(!conversationOnly), Conversation: new(!filesOnly), DryRun: dryRun}
			result, err = client.Call(cmd.Context(), a.daemon, route.Rewind, route.OnWith(s.ID, request))
		}
		if err != nil {
			return err
		}
		return a.print(result, func() {
			if dryRun {
				for _, path := range result.Written {
					a.out.Linef("restore %s", path)
				}
				for _, path := range result.Removed {
					a.out.Linef("remove  %s", path)
				}
				a.out.Linef("%s", result.Summary)
				return
			}
			if result.Conversation && undo {
				a.out.Linef("The conversation is as it was before the rewind.")
			} else if result.Conversation {
				a.out.Linef("The conversation is as it was before message %d.", result.Index)
			}
			a.out.Linef("%s", result.Summary)
			a.out.Linef("To take this back: agentd rewind %s --undo %d", shortID(s.ID), result.ID)
		})
	})
	cmd.Flags().BoolVar(&filesOnly, "files-only", false, "keep the conversation")
	cmd.Flags().BoolVar(&conversationOnly, "conversation-only", false, "keep the files")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "only list the files that would change")
	cmd.Flags().BoolVar(&undo, "undo", false, "put back what a rewind replaced")
	return cmd
}

func optionalIndex(args []string) (*int, error) {
	if len(args) == 0 {
		return nil, nil
	}
	index, err := strconv.Atoi(args[0])
	if err != nil || index < 0 {
		return nil, usagef("INDEX is a number that `agentd checkpoints` lists, not %q", args[0])
	}
	return &index, nil
}

// lastMessage finds the last one that is not undone.
func (a *app) lastMessage(ctx context.Context, s wire.Session) (*int, error) {
	for before := s.EntryCount; before > 0; {
		entries, err := client.List(ctx, a.daemon, route.ListEntries, route.EntryQuery{ID: s.ID, Before: route.Int(before)})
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

func (a *app) sessionForkCommand() *cobra.Command {
	var branch string
	var choices agentChoices
	cmd := a.onSession(&cobra.Command{
		Use:   "fork SESSION [INDEX]",
		Short: "Copy a session's files and conversation to a new branch, as they are or were before a message",
		Example: `  agentd session fork fix-login
  agentd session fork fix-login 12 -b fix-login-codex --agent codex`,
		Args: cobra.RangeArgs(1, 2),
	}, func(cmd *cobra.Command, s wire.Session, rest []string) error {
		index, err := optionalIndex(rest)
		if err != nil {
			return err
		}
		fork, err := client.Call(cmd.Context(), a.daemon, route.ForkSession, route.OnWith(s.ID, wire.ForkRequest{
			Index: index, Branch: branch, Agent: choices.Agent, Model: choices.Model, Effort: choices.Effort, Mode: providers.Mode(choices.Mode),
		}))
		if err != nil {
			return err
		}
		return a.print(fork, func() {
			a.out.Linef("Forked into session %s on %s, in %s.", shortID(fork.ID), fork.Branch, fork.Worktree)
		})
	})
	cmd.Flags().StringVarP(&branch, "branch", "b", "", "call the new `BRANCH` this")
	a.settingFlags(cmd, &choices)
	return cmd
}
