package api

import (
	"context"

	"agentd/daemon/session/grant"
	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
	"agentd/providers"
)

func answerOf(r wire.AnswerRequest) providers.Answer {
	answers := make(map[string][]string, len(r.Answers))
	for question, chosen := range r.Answers {
		answers[question] = chosen
	}
	return providers.Answer{Decision: r.Decision, Message: r.Message, Answers: answers, Plan: r.Plan, Rule: r.Rule}
}

func messageRoutes(r *router) {
	handle(r, route.Run, func(ctx context.Context, in *route.Body[wire.RunRequest]) (wire.RunResult, error) {
		begun, err := r.Sessions.Begin(ctx, in.Body)
		if err == nil && in.Body.Branch != "" {
			base, _ := r.Workspace.TargetOf(ctx, begun.Session.ProjectID, begun.Session.Branch, "") // the message is sent, which is what counts
			begun.Base = base.Branch
		}
		return begun, err
	}, bodyLimit(maxImagesBody))
	handle(r, route.GetTurn, func(ctx context.Context, in *route.TurnQuery) (wire.Turn, error) {
		turn, err := r.Sessions.TurnOf(ctx, in.ID, in.MessageID)
		if err == nil && turn.Ended && turn.Place != wire.Host {
			err = r.Sessions.AwaitHooks(ctx, in.ID) // they bring its commits home
		}
		return turn, err
	})
	handle(r, route.SendMessage, withBody(r.Sessions.Send), bodyLimit(maxImagesBody))
	handleList(r, route.ListMessages, byID(r.Sessions.Messages))
	handle(r, route.GetMessage, func(ctx context.Context, in *route.MessagePath) (wire.Message, error) {
		return r.Sessions.Message(ctx, in.ID, in.MessageID)
	})
	handle(r, route.EditMessage, func(ctx context.Context, in *route.MessageEdit) (wire.Message, error) {
		return r.Sessions.EditMessage(ctx, in.ID, in.MessageID, in.Body)
	})
	handle(r, route.WithdrawMessage, func(ctx context.Context, in *route.Withdrawal) (wire.Message, error) {
		if in.Ahead {
			return r.Sessions.WithdrawAhead(ctx, in.ID, in.MessageID)
		}
		return r.Sessions.Withdraw(ctx, in.ID, in.MessageID)
	})
	handleRaw(r, route.AnswerApproval, func(ctx context.Context, in *route.Answer) (*reply[storedEntry], error) {
		index, err := r.Sessions.Answer(ctx, in.ID, in.RequestID, answerOf(in.Body))
		if err != nil {
			return nil, err
		}
		settled, err := r.Sessions.Entry(ctx, in.ID, index)
		return &reply[storedEntry]{storedEntry{settled}}, err
	})

	handleList(r, route.ListGrants, byID(r.Sessions.Grants))
	handle(r, route.AddGrant, func(ctx context.Context, in *route.IDBody[wire.NewGrant]) (wire.Grant, error) {
		return r.Sessions.AddGrant(ctx, in.ID, in.Body.Rule)
	})
	handleAction(r, route.RemoveGrant, func(ctx context.Context, in *route.ID) error {
		return grant.Remove(ctx, r.Sessions.Store, in.ID)
	})
}
