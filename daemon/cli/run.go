package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"

	"github.com/spf13/cobra"

	"agentd/daemon/cli/client"
	"agentd/daemon/wire"
	"agentd/providers"
	"agentd/providers/builtin"
)

func (a *app) runCommand() *cobra.Command {
	var (
		request         wire.OpenRequest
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
			message, err := a.readMessage(args, images)
			if err != nil {
				return err
			}
			request.Agent, request.Model, request.Effort, request.Mode = choices.Agent, choices.Model, choices.Effort, providers.Mode(choices.Mode)
			s, sent, err := a.begin(cmd.Context(), request, message)
			if err != nil {
				return err
			}
			if !detach {
				return a.followMessage(cmd.Context(), s, sent, verbose)
			}
			if now, err := client.Get[wire.Session](cmd.Context(), a.daemon, client.Path("/sessions/%s", s.ID)); err == nil {
				s = now // otherwise the message is still sent, which is what counts
			}
			return a.print(turnResult{Session: s, MessageID: sent.ID}, func() { a.out.Linef("%s", s.ID) })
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

// begin gets the session and sends it the message. If that fails, it takes back what it added.
func (a *app) begin(ctx context.Context, request wire.OpenRequest, message wire.Prompt) (s wire.Session, sent wire.Message, err error) {
	if err := a.ensureDaemon(ctx); err != nil {
		return s, sent, err
	}
	here, err := a.locate(ctx, "")
	if err != nil {
		return s, sent, err
	}
	p, err := a.projectAt(ctx, here)
	projectIsNew := p.ID == ""
	if err == nil && projectIsNew {
		p, err = a.project(ctx)
	}
	if err != nil {
		return s, sent, err
	}
	sessionIsNew := false
	defer func() {
		if client.Status(err) == 0 {
			return // with no refusal, the message may have arrived
		}
		if sessionIsNew {
			a.discardSession(ctx, s)
		}
		if projectIsNew {
			a.discardProject(ctx, p.ID)
		}
	}()
	if err := a.askTrust(ctx, p); err != nil {
		return s, sent, err
	}

	request.ProjectID, request.Dir = p.ID, here.Dir
	if request.Branch == "" && here.Worktree != here.ProjectPath {
		if request.Branch = here.Branch; here.Branch == "" {
			return s, sent, errors.New("this worktree is not on a branch; check one out, or name one with -b")
		}
	}
	if s, sessionIsNew, err = a.openSession(ctx, request); err != nil {
		return s, sent, err
	}
	if sent, err = a.sendMessage(ctx, s.ID, message); err == nil {
		if request.Agent == "" && s.Agent == builtin.DemoAgent {
			a.notes.Linef("%s the demo agent only follows a script. For real work, name another with --agent; `agentd doctor` says which are installed.", yellow("note:"))
		}
		a.introduce(s, sessionIsNew)
	}
	return s, sent, err
}

func (a *app) openSession(ctx context.Context, request wire.OpenRequest) (s wire.Session, isNew bool, err error) {
	response, err := a.daemon.Do(ctx, http.MethodPost, "/sessions", request)
	if err != nil {
		return s, false, err
	}
	defer response.Body.Close()
	err = json.NewDecoder(response.Body).Decode(&s)
	return s, response.StatusCode == http.StatusCreated, err
}

// discardSession deletes a session, unless it has found a use meanwhile.
func (a *app) discardSession(ctx context.Context, made wire.Session) {
	path := client.Path("/sessions/%s", made.ID)
	if s, err := client.Get[wire.Session](ctx, a.daemon, path); err == nil && s.EntryCount == made.EntryCount && !s.Status.Busy() {
		_, _ = client.Delete[client.None](ctx, a.daemon, path) // the refusal that led here is the error to report
	}
}

// discardProject forgets a project, unless it has found a use meanwhile.
func (a *app) discardProject(ctx context.Context, id string) {
	if used, err := a.sessions(ctx, "project_id", id, "source", wire.FromAgentd, "limit", 1); err == nil && len(used) == 0 {
		_, _ = client.Delete[client.None](ctx, a.daemon, client.Path("/projects/%s", id)) // as above
	}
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
