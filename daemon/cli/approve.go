package cli

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"agentd/daemon/cli/client"
	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
	"agentd/providers"
)

func (a *app) approveCommand() *cobra.Command {
	var (
		forSession, forProject bool
		answers                []string
		planFile, rule         string
	)
	cmd := a.onSession(&cobra.Command{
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
		Args: cobra.RangeArgs(1, 2),
	}, func(cmd *cobra.Command, s wire.Session, which []string) error {
		request, err := a.waitingRequest(cmd.Context(), s, which)
		if err != nil {
			return err
		}
		reply := wire.AnswerRequest{Decision: providers.Allow, Rule: rule}
		if forSession {
			reply.Decision = providers.AllowSession
		} else if forProject {
			reply.Decision = providers.AllowProject
		} else if rule != "" {
			return usagef("--rule needs --session or --project")
		}
		if reply.Answers, err = matchAnswers(request, answers); err != nil {
			return err
		}
		if planFile != "" && request.Kind != providers.ApprovePlan {
			return usagef("--plan is for a plan, and this request is about: %s", requestSubject(request))
		}
		if reply.Plan, err = a.readPlan(planFile); err != nil {
			return err
		}
		return a.settle(cmd.Context(), s, request, reply)
	})
	cmd.Flags().BoolVar(&forSession, "session", false, "allow it for the rest of this session")
	cmd.Flags().BoolVar(&forProject, "project", false, "allow it in every session of this project")
	cmd.Flags().StringVar(&rule, "rule", "", "grant this wider `RULE`, which the request must show")
	cmd.Flags().StringArrayVar(&answers, "answer", nil, "answer the next question with `TEXT`, or with the numbers of its options (repeatable)")
	cmd.Flags().StringVar(&planFile, "plan", "", "accept the plan as edited in `FILE`; - is stdin")
	cmd.MarkFlagsMutuallyExclusive("session", "project")
	return cmd
}

func (a *app) denyCommand() *cobra.Command {
	reply := wire.AnswerRequest{Decision: providers.Deny}
	cmd := a.onSession(&cobra.Command{
		Use:     "deny SESSION [REQUEST]",
		Short:   "Refuse what an agent asks for",
		Example: `  agentd deny fix-login -m "Use the test database, not that one"`,
		Args:    cobra.RangeArgs(1, 2),
	}, func(cmd *cobra.Command, s wire.Session, which []string) error {
		request, err := a.waitingRequest(cmd.Context(), s, which)
		if err != nil {
			return err
		}
		return a.settle(cmd.Context(), s, request, reply)
	})
	cmd.Flags().StringVarP(&reply.Message, "message", "m", "", "tell the agent `WHY`")
	return cmd
}

func (a *app) acceptPlanCommand() *cobra.Command {
	var planFile string
	cmd := a.onSession(&cobra.Command{
		Use:   "accept-plan SESSION",
		Short: "Have an agent carry out its plan, in edit mode",
		Example: `  agentd accept-plan dark-mode
  agentd accept-plan dark-mode --plan edited.md`,
	}, func(cmd *cobra.Command, s wire.Session, _ []string) error {
		plan, err := a.readPlan(planFile)
		if err != nil {
			return err
		}
		return act(cmd.Context(), a, route.AcceptPlan, route.OnWith(s.ID, wire.AcceptPlanRequest{Plan: plan}), "Accepted the plan; %s goes on in edit mode.")
	})
	cmd.Flags().StringVar(&planFile, "plan", "", "accept the plan as edited in `FILE`; - is stdin")
	return cmd
}

func (a *app) readPlan(file string) (string, error) {
	if file == "" {
		return "", nil
	}
	plan, err := checkText(a.readFile(file, wire.MaxTextBytes))
	if err == nil && strings.TrimSpace(plan) == "" {
		return "", fmt.Errorf("the plan in %s is empty; leave out --plan to accept the agent's own", file)
	}
	return plan, err
}

// waitingRequests returns a session's unanswered requests, oldest first.
func (a *app) waitingRequests(ctx context.Context, s wire.Session) ([]providers.Entry, error) {
	var requests []providers.Entry
	for _, index := range slices.Sorted(slices.Values(s.Approvals)) {
		request, err := a.daemon.Entry(ctx, s.ID, index)
		if err != nil {
			return nil, err
		}
		requests = append(requests, request)
	}
	return requests, nil
}

func (a *app) waitingRequest(ctx context.Context, s wire.Session, which []string) (providers.Entry, error) {
	requests, err := a.waitingRequests(ctx, s)
	if err != nil {
		return providers.Entry{}, err
	}
	for _, request := range requests {
		if len(which) == 0 || which[0] == request.RequestID || which[0] == strconv.Itoa(request.Index) {
			return request, nil
		}
	}
	if len(requests) == 0 {
		return providers.Entry{}, fmt.Errorf("session %s is %s, and has no request that waits for an answer", shortID(s.ID), s.Status)
	}
	return providers.Entry{}, fmt.Errorf("request %q does not wait for an answer; `agentd session show %s` lists those that do", which[0], shortID(s.ID))
}

func (a *app) answer(ctx context.Context, sessionID string, request providers.Entry, reply wire.AnswerRequest) (providers.Entry, error) {
	return client.Call(ctx, a.daemon, route.AnswerApproval, route.Answer{ID: sessionID, RequestID: request.RequestID, Body: reply})
}

func (a *app) settle(ctx context.Context, s wire.Session, request providers.Entry, reply wire.AnswerRequest) error {
	request, err := a.answer(ctx, s.ID, request, reply)
	if err != nil {
		return err
	}
	return a.print(request, func() {
		a.out.Linef("%s %s", decisionLabel(request), dim("("+cut(requestSubject(request), toolLineSize)+")"))
		if request.Decision.Lasting() {
			for _, rule := range request.Grants {
				a.out.Linef("Granted %s", showRule(rule))
			}
		} else if reply.Decision.Lasting() {
			a.notes.Linef("No rule can cover this request, so it was allowed once.")
		}
		if after, err := client.Call(ctx, a.daemon, route.GetSession, route.On(s.ID)); err == nil && len(after.Approvals) > 0 {
			a.notes.Linef("Still waiting: %s.", plural(len(after.Approvals), "request"))
		}
	})
}

// matchAnswers pairs the answers given with a request's questions, in order.
func matchAnswers(request providers.Entry, given []string) (map[string]wire.Choices, error) {
	if len(given) != len(request.Questions) {
		var asked strings.Builder
		for _, question := range request.Questions {
			fmt.Fprintf(&asked, "\n  %s", oneLine(question.Question))
			for i, option := range question.Options {
				fmt.Fprintf(&asked, "\n    %d. %s", i+1, oneLine(option.Label))
			}
		}
		return nil, usagef("the agent asks %s; give one --answer for each%s", plural(len(request.Questions), "question"), &asked)
	}
	answers := map[string]wire.Choices{}
	for i, question := range request.Questions {
		answers[question.ID] = chosen(question, given[i])
	}
	return answers, nil
}

// chosen turns the numbers of options into their labels. A label, or any other text, stands for itself.
func chosen(question providers.Question, text string) []string {
	numbers := strings.Fields(strings.ReplaceAll(text, ",", " "))
	isLabel := slices.ContainsFunc(question.Options, func(option providers.Option) bool { return option.Label == text })
	if isLabel || len(numbers) == 0 || len(numbers) > 1 && !question.MultiSelect {
		return []string{text}
	}
	var labels []string
	for _, word := range numbers {
		n, err := strconv.Atoi(word)
		if err != nil || n < 1 || n > len(question.Options) {
			return []string{text}
		}
		labels = append(labels, question.Options[n-1].Label)
	}
	return labels
}
