package cli

import (
	"cmp"
	"context"

	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"agentd/daemon/cli/client"
	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
	"agentd/providers"
	"agentd/providers/builtin"
)

func (a *app) runCommand() *cobra.Command {
	var (
		request         wire.RunRequest
		choices         agentChoices
		images          []string
		detach, verbose bool
	)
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
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if request.Base != "" && request.Branch == "" {
				return usagef("--base is where a new branch starts; name the branch with -b")
			}
			var err error
			if request.Message, err = a.readMessage(args, images); err != nil {
				return err
			}
			request.Agent, request.Model, request.Effort, request.Mode = choices.Agent, choices.Model, choices.Effort, providers.Mode(choices.Mode)
			begun, err := a.begin(cmd.Context(), request)
			if err != nil {
				return err
			}
			s, sent := begun.Session, begun.Message
			if request.Agent == "" && s.Agent == builtin.DemoAgent {
				a.notes.Linef("%s the demo agent only follows a script. For real work, name another with --agent; `agentd doctor` says which are installed.", yellow("note:"))
			}
			a.introduce(s, begun.Created)
			if !detach {
				return a.followMessage(cmd.Context(), s, sent, verbose)
			}
			if now, err := client.Call(cmd.Context(), a.daemon, route.GetSession, route.On(s.ID)); err == nil {
				s = now // otherwise the message is still sent, which is what counts
			}
			return a.print(wire.TurnResult{Session: s, MessageID: sent.ID}, func() { a.out.Linef("%s", s.ID) })
		},
	}
	flags := cmd.Flags()
	flags.StringVarP(&request.Branch, "branch", "b", "", "work on `BRANCH`, in its own worktree (default: the checkout you are in)")
	flags.StringVar(&request.Base, "base", "", "start a new branch from `REF`")
	flags.StringVar(&request.Title, "title", "", "call the session `TITLE` (default: the start of its first prompt)")
	flags.BoolVar(&request.New, "new", false, "start another session, even if the branch has one")
	flags.BoolVar(&request.Ephemeral, "ephemeral", false, "keep the session out of history, and erase it when it is stopped")
	flags.StringArrayVar(&images, "image", nil, "attach the image in `FILE` (repeatable)")
	flags.BoolVarP(&detach, "detach", "d", false, "print the session's id and return at once")
	verboseFlag(cmd, &verbose)
	a.settingFlags(cmd, &choices)
	completeFlag(cmd, "branch", a.completeBranch)
	return cmd
}

// begin sends the request once, however often it has to be repeated.
func (a *app) begin(ctx context.Context, request wire.RunRequest) (_ wire.RunResult, err error) {
	if err := a.ensureDaemon(ctx); err != nil {
		return wire.RunResult{}, err
	}
	if err := a.askTrust(ctx); err != nil {
		return wire.RunResult{}, err
	}
	if request.Path, err = a.absolute(""); err != nil {
		return wire.RunResult{}, err
	}
	request.Message.ID = uuid.NewString()
	return client.Retry(ctx, restartPatience, func() (wire.RunResult, error) {
		return client.Call(ctx, a.daemon, route.Run, route.With(request))
	})
}

func (a *app) introduce(s wire.Session, isNew bool) {
	verb, hint := "Started", ""
	if !isNew {
		verb, hint = "Continuing", "; --new starts another"
	}
	a.notes.Linef("%s session %s on %s %s", verb, bold(shortID(s.ID)), bold(cmp.Or(s.Branch, "a detached HEAD")),
		dim("("+s.Agent+", "+string(s.Mode)+" mode"+hint+")"))
	a.notes.Linef("%s\n", dim(s.Cwd))
}
