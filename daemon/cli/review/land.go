package review

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"agentd/daemon/cli/app"
	"agentd/daemon/cli/client"
	"agentd/daemon/cli/watch"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/wire/route"
)

// landFlags adds the flags that land and merge share. Call what it returns once they are parsed.
func landFlags(cmd *cobra.Command, o *wire.LandOptions) (finish func() error) {
	flags := cmd.Flags()
	squash := flags.Bool("squash", false, "make one commit of the work")
	rebase := flags.Bool("rebase", false, "put the branch's commits after the base's")
	flags.BoolVar(&o.SkipCheck, "no-check", false, "do not run the check")
	flags.BoolVar(&o.IncludeUnaccepted, "include-unaccepted", false, "land it even with the work of a task that is cancelled or not accepted")
	flags.BoolVar(&o.Archive, "archive", false, "archive the session afterwards")
	flags.BoolVar(&o.RemoveWorktree, "remove", false, "remove the worktree afterwards")
	flags.BoolVar(&o.DeleteBranch, "delete-branch", false, "remove the worktree afterwards, and delete the branch")
	return func() error {
		switch {
		case *squash && *rebase:
			return app.Usagef("give --squash or --rebase, not both")
		case *squash:
			o.Strategy = wire.StrategySquash
		case *rebase:
			o.Strategy = wire.StrategyRebase
		}
		return nil
	}
}

func landCommand(a *app.App) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "land [SESSION|TASK...]",
		Short: "Check finished work together, and put what passes on its base",
		Long: `Land the work of sessions or tasks, or with none of every task that is done and accepted. The target moves only to
files that passed the project's check. A conflict or a failure goes back to its agent, while the others go on.
Exits 0 only if all of it landed. Ctrl-C detaches, and the landing goes on.`,
		Example: `  agentd land
  agentd land t3 fix-login --squash --archive --delete-branch
  agentd land --into night --detach
  agentd land --cancel t3`,
		ValidArgsFunction: func(cmd *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
			return a.CompleteSession(cmd, nil, typed)
		},
	}
	var request wire.LandRequest
	flags := cmd.Flags()
	flags.StringVar(&request.Into, "into", "", "land on this `BRANCH` instead of each branch's base")
	detach := flags.BoolP("detach", "d", false, "return once the landings are queued")
	finish := landFlags(cmd, &request.LandOptions)
	status := flags.Bool("status", false, "list the landings that are under way, and the latest that have ended")
	cancel := flags.String("cancel", "", "cancel the landing of this `SESSION`")
	log := flags.String("log", "", "print the whole output of this `CHECK`")
	return a.OnDaemon(cmd, func(ctx context.Context, names []string) error {
		if err := finish(); err != nil {
			return err
		}
		lands := len(names) > 0 || *detach || request.Into != "" || request.LandOptions != (wire.LandOptions{})
		asked := []bool{lands, *status, flags.Changed("cancel"), flags.Changed("log")}
		switch {
		case len(slices.DeleteFunc(asked, func(given bool) bool { return !given })) > 1:
			return app.Usagef("--status, --cancel and --log each go alone")
		case *status:
			return listLandings(ctx, a)
		case flags.Changed("cancel"):
			return cancelLandings(ctx, a, *cancel)
		case flags.Changed("log"):
			return printCheckLog(ctx, a, *log)
		}
		return land(ctx, a, names, request, *detach)
	})
}

func land(ctx context.Context, a *app.App, names []string, request wire.LandRequest, detach bool) error {
	landings, err := queueLandings(ctx, a, names, request)
	if err == nil && !detach && len(landings) > 0 {
		err = followLandings(ctx, a, landings)
	}
	if err == nil {
		err = printLandings(a, landings, "Nothing is ready to land. `agentd report` says where the work stands, and `agentd land SESSION` lands work that is no task's.")
	}
	left := slices.DeleteFunc(slices.Clone(landings), func(l wire.Landing) bool { return l.State == wire.LandingLanded })
	if err != nil || detach || len(left) == 0 {
		return err
	}
	return fmt.Errorf("%d of %d did not land", len(left), len(landings))
}

func queueLandings(ctx context.Context, a *app.App, names []string, request wire.LandRequest) ([]wire.Landing, error) {
	var projectID string
	for _, name := range names {
		s, err := a.Session(ctx, name)
		if err != nil {
			return nil, err
		}
		projectID, request.SessionIDs = cmp.Or(projectID, s.ProjectID), append(request.SessionIDs, s.ID)
	}
	if projectID == "" {
		p, err := a.Project(ctx)
		if err != nil {
			return nil, err
		}
		projectID = p.ID
	}
	queued, err := client.Persist(ctx, a.Daemon, route.Land, route.OnWith(projectID, request)) // a branch that is on its way keeps its landing
	return queued.Items, err
}

// followLandings is watch.AwaitLandings for a user, who may leave.
func followLandings(ctx context.Context, a *app.App, landings []wire.Landing) error {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	err := watch.AwaitLandings(ctx, a, landings)
	if ctx.Err() == nil {
		return err
	}
	a.Notes.Linef("\nDetached; the landing goes on. `agentd land --status` shows how far it is. To cancel it:")
	for _, l := range landings {
		if l.State.Live() {
			a.Notes.Linef("  agentd land --cancel %s", watch.LandingName(l))
		}
	}
	return app.ErrInterrupted
}

func cancelLandings(ctx context.Context, a *app.App, name string) error {
	s, err := a.Session(ctx, name)
	if err != nil {
		return err
	}
	landings, err := client.List(ctx, a.Daemon, route.ListLandings, route.On(s.ProjectID))
	if err != nil {
		return err
	}
	landings = slices.DeleteFunc(landings, func(l wire.Landing) bool { return !l.State.Live() || l.SessionID != s.ID && l.Branch != s.Branch })
	if len(landings) == 0 {
		return problem.UnknownLanding.New("no landing of %s is under way; `agentd land --status` lists them", name)
	}
	for i, l := range landings {
		if landings[i], err = client.Call(ctx, a.Daemon, route.CancelLanding, route.On(l.ID)); err != nil {
			return err
		}
	}
	return a.Print(wire.ListOf(landings), func() {
		for _, l := range landings {
			a.Out.Linef("Cancelled the landing of %s on %s. The branch keeps its work.", l.Branch, l.Into)
		}
	})
}
