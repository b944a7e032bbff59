package talk

import (
	"cmp"
	"context"

	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"agentd/daemon/cli/app"
	"agentd/daemon/cli/client"
	"agentd/daemon/cli/render"
	"agentd/daemon/cli/watch"
	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
	"agentd/providers/builtin"
)

func runCommand(a *app.App) *cobra.Command {
	var request wire.RunRequest
	cmd := &cobra.Command{
		Use:   "run PROMPT",
		Short: "Give an agent a task, in a branch's worktree",
		Long: `Give an agent a task, and show the conversation until its turn ends. PROMPT "-" is read from stdin.

The daemon is started, and the branch's worktree made, if need be. A branch that has a session
continues it. From a sub-folder of the repository, the agent works in that sub-folder.
Exits 1 unless the turn succeeds. Ctrl-C detaches, and the agent goes on.`,
		Example: `  agentd run -b fix-login --agent claude "The login test is flaky. Find out why, and fix it."
  agentd run -b dark-mode --agent codex --mode plan --image mockup.png "Plan this"
  git diff | agentd run --ephemeral --json - | jq -r .reply`,
		Annotations: app.TakesText,
	}
	flags := cmd.Flags()
	flags.StringVarP(&request.Branch, "branch", "b", "", "work on `BRANCH`, in its own worktree (default: the checkout you are in)")
	flags.StringVar(&request.Base, "base", "", "start a new branch from `REF`")
	flags.StringVar(&request.Place, "place", "", "run the worktree's processes in `PLACE`, such as sandbox (default: default_place)")
	flags.StringVar(&request.Title, "title", "", "call the session `TITLE` (default: the start of its first prompt)")
	flags.BoolVar(&request.New, "new", false, "start another session, even if the branch has one")
	flags.BoolVar(&request.Ephemeral, "ephemeral", false, "keep the session out of history, and erase it when it is stopped")
	images := flags.StringArray("image", nil, "attach the image in `FILE` (repeatable)")
	detach := flags.BoolP("detach", "d", false, "print the session's id and return at once")
	verbose := app.VerboseFlag(cmd)
	a.SettingFlags(cmd, &request.Agent, &request.Model, &request.Effort, &request.Mode)
	app.CompleteFlag(cmd, "branch", a.CompleteBranch)
	return app.Command(cmd, func(ctx context.Context, args []string) error {
		if request.Base != "" && request.Branch == "" {
			return app.Usagef("--base is where a new branch starts; name the branch with -b")
		}
		var err error
		if request.Message, err = a.ReadMessage(args, *images); err != nil {
			return err
		}
		begun, err := begin(ctx, a, request)
		if err != nil {
			return err
		}
		s, sent := begun.Session, begun.Message
		if request.Agent == "" && s.Agent == builtin.DemoAgent {
			a.Notes.Linef("%s the demo agent only follows a script. For real work, name another with --agent; `agentd doctor` says which are installed.", render.Yellow("note:"))
		}
		introduce(a, begun)
		if !*detach {
			return watch.FollowMessage(ctx, a, s, sent, *verbose)
		}
		if now, err := client.Call(ctx, a.Daemon, route.GetSession, route.On(s.ID)); err == nil {
			s = now // otherwise the message is still sent, which is what counts
		}
		return a.Print(wire.TurnResult{Session: s, MessageID: sent.ID}, func() { a.Out.Linef("%s", s.ID) })
	})
}

// begin sends the request once, however often it has to be repeated.
func begin(ctx context.Context, a *app.App, request wire.RunRequest) (_ wire.RunResult, err error) {
	if err := a.EnsureDaemon(ctx); err != nil {
		return wire.RunResult{}, err
	}
	if err := askTrust(ctx, a); err != nil {
		return wire.RunResult{}, err
	}
	if request.Path, err = a.Absolute(""); err != nil {
		return wire.RunResult{}, err
	}
	request.Message.ID = uuid.NewString()
	return client.Persist(ctx, a.Daemon, route.Run, route.With(request))
}

func introduce(a *app.App, begun wire.RunResult) {
	s, verb, base, hint := begun.Session, "Started", "", ""
	if begun.Base != "" && begun.Base != s.Branch {
		base = ", based on " + begun.Base
	}
	if s.Place != wire.Host {
		base += ", in the place " + s.Place
	}
	if !begun.Created {
		verb, hint = "Continuing", "; --new starts another"
	}
	a.Notes.Linef("%s session %s on %s%s %s", verb, render.Bold(render.ShortID(s.ID)), render.Bold(cmp.Or(s.Branch, "a detached HEAD")), base,
		render.Dim("("+s.Agent+", "+string(s.Mode)+" mode"+hint+")"))
	a.Notes.Linef("%s\n", render.Dim(s.Cwd))
}
