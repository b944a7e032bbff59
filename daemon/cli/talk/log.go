package talk

import (
	"cmp"
	"context"
	"errors"

	"github.com/spf13/cobra"

	"agentd/daemon/cli/app"
	"agentd/daemon/cli/client"
	"agentd/daemon/cli/render"
	"agentd/daemon/cli/watch"
	"agentd/daemon/wire"
	"agentd/providers"
)

func tailFrom(s wire.Session, entries int) int {
	if entries < 0 {
		return 0
	}
	return max(s.EntryCount-entries, 0)
}

func logCommand(a *app.App) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "log SESSION",
		Short: "Print a conversation",
		Example: `  agentd log fix-login
  agentd log -f -n 20 fix-login
  agentd log fix-login --json | jq -r '.items[] | select(.type == "assistant").content'`,
	}
	follow := cmd.Flags().BoolP("follow", "f", false, "go on printing as it grows")
	tail := cmd.Flags().IntP("tail", "n", -1, "start `N` entries from the end; -1 is all")
	verbose := app.VerboseFlag(cmd)
	return a.OnSession(cmd, func(ctx context.Context, s wire.Session, _ []string) error {
		if !*follow {
			return printLog(ctx, a, s, tailFrom(s, *tail), *verbose)
		}
		w := &watch.Watch{App: a, Session: s, From: tailFrom(s, *tail), Show: true, Verbose: *verbose}
		if err := w.Follow(ctx); !errors.Is(err, watch.ErrDetached) {
			return err
		}
		return nil
	})
}

func printLog(ctx context.Context, a *app.App, s wire.Session, from int, verbose bool) error {
	var entries []providers.Entry
	t := render.NewTranscript(a.Out, s.Worktree, verbose)
	defer t.Pause()
	for entry, err := range a.Daemon.Entries(ctx, s.ID, from, s.EntryCount) {
		if err == nil {
			err = watch.FetchWhole(ctx, a, s.ID, &entry, verbose || a.JSON)
		}
		if err = cmp.Or(err, a.Out.Err); err != nil {
			return err
		}
		if a.JSON {
			entries = append(entries, entry)
		} else {
			t.Apply(client.Change{Index: entry.Index, Entry: &entry})
		}
	}
	return a.Print(wire.ListOf(entries), func() {})
}

func attachCommand(a *app.App) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "attach SESSION",
		Short: "Join a conversation: read it live, answer it and write to it",
		Long: `Join a conversation: read it live, answer its requests and write to it.

A message waits for the running turn; "/steer TEXT" joins that turn, and "/interrupt" ends it.
Other slash commands go to the agent. Alt-Enter starts a new line. Ctrl-C or Ctrl-D detaches.`,
		Example: `  agentd attach fix-login`,
	}
	tail := cmd.Flags().IntP("tail", "n", wire.RecentEntries, "start `N` entries from the end; -1 is all")
	verbose := app.VerboseFlag(cmd)
	return a.OnSession(cmd, func(ctx context.Context, s wire.Session, _ []string) error {
		a.Notes.Linef("Attached to %s on %s %s\n", render.Bold(render.ShortID(s.ID)), render.Bold(s.Branch), render.Dim("("+s.Agent+", "+string(s.Mode)+" mode)"))
		w := &watch.Watch{App: a, Session: s, From: tailFrom(s, *tail), Show: true, Verbose: *verbose, Ask: true, Converse: true}
		if err := w.Follow(ctx); !errors.Is(err, watch.ErrDetached) {
			return err
		}
		watch.SayDetached(a, w.Session)
		return nil
	})
}
