package talk

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"agentd/daemon/cli/app"
	"agentd/daemon/cli/client"
	"agentd/daemon/cli/render"
	"agentd/daemon/cli/watch"
	"agentd/daemon/wire"
	"agentd/daemon/wire/quote"
	"agentd/daemon/wire/route"
	"agentd/providers"
)

func approveCommand(a *app.App) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "approve SESSION [REQUEST]",
		Short: "Allow what an agent asks for, answer its question, or accept its plan",
		Long: `Allow what an agent asks for, answer its question, or accept its plan.

REQUEST is the number that "agentd session show" gives, or a request_id; the default is the one that has waited longest.
--session and --project grant exactly what the request shows, unless --rule picks one of the wider rules shown with it.`,
		Example: `  agentd approve fix-login
  agentd approve fix-login --project
  agentd approve fix-login --project --rule 'Bash(go test *)'
  agentd approve fix-login --answer Postgres --answer 1,3
  agentd approve fix-login --plan edited.md`,
	}
	forSession := cmd.Flags().Bool("session", false, "allow it for the rest of this session")
	forProject := cmd.Flags().Bool("project", false, "allow it in every session of this project")
	rule := cmd.Flags().String("rule", "", "grant this wider `RULE`, which the request must show")
	answers := cmd.Flags().StringArray("answer", nil, "answer the next question with `TEXT`, or with the numbers of its options (repeatable)")
	planFile := cmd.Flags().String("plan", "", "accept the plan as edited in `FILE`; - is stdin")
	cmd.MarkFlagsMutuallyExclusive("session", "project")
	return a.OnSession(cmd, func(ctx context.Context, s wire.Session, which []string) error {
		request, err := waitingRequest(ctx, a, s, which)
		if err != nil {
			return err
		}
		reply := wire.AnswerRequest{Decision: providers.Allow, Rule: *rule}
		switch {
		case *forSession:
			reply.Decision = providers.AllowSession
		case *forProject:
			reply.Decision = providers.AllowProject
		case *rule != "":
			return app.Usagef("--rule needs --session or --project")
		}
		if reply.Answers, err = matchAnswers(request, *answers); err != nil {
			return err
		}
		if *planFile != "" && request.Kind != providers.ApprovePlan {
			return app.Usagef("--plan is for a plan, and this request is about: %s", render.RequestSubject(request))
		}
		if reply.Plan, err = readPlan(a, *planFile); err != nil {
			return err
		}
		return answerRequest(ctx, a, s, request, reply)
	})
}

func denyCommand(a *app.App) *cobra.Command {
	reply := wire.AnswerRequest{Decision: providers.Deny}
	cmd := &cobra.Command{
		Use:     "deny SESSION [REQUEST]",
		Short:   "Refuse what an agent asks for",
		Example: `  agentd deny fix-login -m "Use the test database, not that one"`,
	}
	cmd.Flags().StringVarP(&reply.Message, "message", "m", "", "tell the agent `WHY`")
	return a.OnSession(cmd, func(ctx context.Context, s wire.Session, which []string) error {
		request, err := waitingRequest(ctx, a, s, which)
		if err != nil {
			return err
		}
		return answerRequest(ctx, a, s, request, reply)
	})
}

func acceptPlanCommand(a *app.App) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "accept-plan SESSION",
		Short: "Have an agent carry out its plan, in edit mode",
		Example: `  agentd accept-plan dark-mode
  agentd accept-plan dark-mode --plan edited.md`,
	}
	planFile := cmd.Flags().String("plan", "", "accept the plan as edited in `FILE`; - is stdin")
	return a.OnSession(cmd, func(ctx context.Context, s wire.Session, _ []string) error {
		plan, err := readPlan(a, *planFile)
		if err != nil {
			return err
		}
		return app.Act(ctx, a, route.AcceptPlan, route.OnWith(s.ID, wire.AcceptPlanRequest{Plan: plan}), "Accepted the plan; %s goes on in edit mode.")
	})
}

func readPlan(a *app.App, file string) (string, error) {
	if file == "" {
		return "", nil
	}
	plan, err := app.CheckText(a.ReadFile(file, wire.MaxTextBytes))
	if err == nil && strings.TrimSpace(plan) == "" {
		return "", fmt.Errorf("the plan in %s is empty; leave out --plan to accept the agent's own", file)
	}
	return plan, err
}

func waitingRequest(ctx context.Context, a *app.App, s wire.Session, which []string) (providers.Entry, error) {
	requests, err := watch.WaitingRequests(ctx, a, s)
	if err != nil {
		return providers.Entry{}, err
	}
	for _, request := range requests {
		if len(which) == 0 || which[0] == request.RequestID || which[0] == strconv.Itoa(request.Index) {
			return request, nil
		}
	}
	if len(requests) == 0 {
		return providers.Entry{}, fmt.Errorf("session %s is %s, and has no request that waits for an answer", render.ShortID(s.ID), s.Status)
	}
	return providers.Entry{}, fmt.Errorf("request %q does not wait for an answer; `agentd session show %s` lists those that do", which[0], render.ShortID(s.ID))
}

func answerRequest(ctx context.Context, a *app.App, s wire.Session, request providers.Entry, reply wire.AnswerRequest) error {
	request, err := watch.Answer(ctx, a, s.ID, request, reply)
	if err != nil {
		return err
	}
	return a.Print(request, func() {
		a.Out.Linef("%s %s", render.DecisionLabel(request), render.Dim("("+render.Cut(render.RequestSubject(request), render.ToolLineSize)+")"))
		if request.Decision.Lasting() {
			for _, rule := range request.Grants {
				a.Out.Linef("Granted %s", render.ShowRule(rule))
			}
		} else if reply.Decision.Lasting() {
			a.Notes.Linef("No rule can cover this request, so it was allowed once.")
		}
		if after, err := client.Call(ctx, a.Daemon, route.GetSession, route.On(s.ID)); err == nil && len(after.Approvals) > 0 {
			a.Notes.Linef("Still waiting: %s.", render.Plural(len(after.Approvals), "request"))
		}
	})
}

// matchAnswers pairs the answers given with a request's questions, in order.
func matchAnswers(request providers.Entry, given []string) (map[string]wire.Choices, error) {
	if len(given) != len(request.Questions) {
		var asked strings.Builder
		for _, question := range request.Questions {
			fmt.Fprintf(&asked, "\n  %s", quote.Line(question.Question))
			for i, option := range question.Options {
				fmt.Fprintf(&asked, "\n    %d. %s", i+1, quote.Line(option.Label))
			}
		}
		return nil, app.Usagef("the agent asks %s; give one --answer for each%s", render.Plural(len(request.Questions), "question"), &asked)
	}
	answers := map[string]wire.Choices{}
	for i, question := range request.Questions {
		answers[question.ID] = watch.Chosen(question, given[i])
	}
	return answers, nil
}
