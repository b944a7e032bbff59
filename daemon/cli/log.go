package cli

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"agentd/daemon/cli/client"
	"agentd/daemon/wire"
	"agentd/providers"
)

func tailFrom(s wire.Session, entries int) int {
	if entries < 0 {
		return 0
	}
	return max(s.EntryCount-entries, 0)
}

func (a *app) logCommand() *cobra.Command {
	var (
		follow, verbose bool
		tail            int
	)
	cmd := a.onSession(&cobra.Command{
		Use:   "log SESSION",
		Short: "Print a conversation",
		Example: `  agentd log fix-login
  agentd log -f -n 20 fix-login
  agentd log fix-login --json | jq -r '.items[] | select(.type == "assistant").content'`,
	}, func(cmd *cobra.Command, s wire.Session, _ []string) error {
		if !follow {
			return a.printLog(cmd.Context(), s, tailFrom(s, tail), verbose)
		}
		w := &watch{app: a, session: s, from: tailFrom(s, tail), show: true, verbose: verbose}
		if err := w.follow(cmd.Context()); !errors.Is(err, errDetached) {
			return err
		}
		return nil
	})
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "go on printing as it grows")
	cmd.Flags().IntVarP(&tail, "tail", "n", -1, "start `N` entries from the end; -1 is all")
	verboseFlag(cmd, &verbose)
	return cmd
}

func (a *app) printLog(ctx context.Context, s wire.Session, from int, verbose bool) error {
	var entries []providers.Entry
	t := newTranscript(a.out, s.Worktree, verbose)
	defer t.pause()
	for entry, err := range a.daemon.Entries(ctx, s.ID, from, s.EntryCount) {
		if err == nil {
			err = a.uncut(ctx, s.ID, &entry, verbose || a.json)
		}
		if err = cmp.Or(err, a.out.err); err != nil {
			return err
		}
		if a.json {
			entries = append(entries, entry)
		} else {
			t.apply(client.Change{Index: entry.Index, Entry: &entry})
		}
	}
	return a.print(wire.ListOf(entries), func() {})
}

func (a *app) attachCommand() *cobra.Command {
	var (
		verbose bool
		tail    int
	)
	cmd := a.onSession(&cobra.Command{
		Use:   "attach SESSION",
		Short: "Join a conversation: read it live, answer it and write to it",
		Long: `Join a conversation: read it live, answer its requests and write to it.

A message waits for the running turn; "/steer TEXT" joins that turn, and "/interrupt" ends it.
Other slash commands go to the agent. Alt-Enter starts a new line. Ctrl-C or Ctrl-D detaches.`,
		Example: `  agentd attach fix-login`,
	}, func(cmd *cobra.Command, s wire.Session, _ []string) error {
		a.notes.Linef("Attached to %s on %s %s\n", bold(shortID(s.ID)), bold(s.Branch), dim("("+s.Agent+", "+string(s.Mode)+" mode)"))
		w := &watch{app: a, session: s, from: tailFrom(s, tail), show: true, verbose: verbose, ask: true, converse: true}
		if err := w.follow(cmd.Context()); !errors.Is(err, errDetached) {
			return err
		}
		a.sayDetached(w.session)
		return nil
	})
	cmd.Flags().IntVarP(&tail, "tail", "n", wire.RecentEntries, "start `N` entries from the end; -1 is all")
	verboseFlag(cmd, &verbose)
	return cmd
}

func (a *app) waitCommand() *cobra.Command {
	var timeout time.Duration
	cmd := a.onSession(&cobra.Command{
		Use:   "wait SESSION",
		Short: "Wait until a session has finished, and print its reply",
		Long: `Wait until a session's turn, and any messages queued behind it, have finished, and print the last reply.
Returns at once if nothing is running. Exits 1 unless the last turn succeeded.`,
		Example: `  agentd wait fix-login && agentd diff fix-login
  agentd wait fix-login --timeout 10m --json`,
	}, func(cmd *cobra.Command, s wire.Session, _ []string) error {
		ctx := cmd.Context()
		if timeout > 0 {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeoutCause(ctx, timeout, errors.New("the session is still at work after "+timeout.String()))
			defer cancel()
		}
		return a.awaitTurn(ctx, &watch{app: a, session: s, from: tailFrom(s, wire.RecentEntries)}, wire.Turn{})
	})
	cmd.Flags().DurationVar(&timeout, "timeout", 0, "give up after this `DURATION`, such as 90s or 1h")
	return cmd
}
