package api

import (
	"context"
	"encoding/json"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"agentd/daemon/wire"
	"agentd/providers"
)

// MessagePath is the part of a route's input that names a message.
type MessagePath struct {
	SessionPath
	MessageID string `path:"message_id"`
}

// AnswerRequest settles an approval request.
type AnswerRequest struct {
	Decision providers.Decision `json:"decision" enum:"allow,allow_session,allow_project,deny"`
	Message  string             `json:"message,omitempty" doc:"With deny: why, for the agent"`
	Answers  map[string]choices `json:"answers,omitempty" doc:"For questions: by each one's id, text or header"`
	Plan     string             `json:"plan,omitempty" doc:"For a plan: the plan, if it was edited"`
	Rule     string             `json:"rule,omitempty" doc:"With allow_session or allow_project: one of the request's wider_grants, to store in place of its grants"`
}

func (r AnswerRequest) answer() providers.Answer {
	answers := make(map[string][]string, len(r.Answers))
	for question, chosen := range r.Answers {
		answers[question] = chosen
	}
	return providers.Answer{Decision: r.Decision, Message: r.Message, Answers: answers, Plan: r.Plan, Rule: r.Rule}
}

// choices is one string or a list of them.
type choices []string

// UnmarshalJSON implements json.Unmarshaler.
func (c *choices) UnmarshalJSON(data []byte) error {
	var only string
	if json.Unmarshal(data, &only) == nil {
		*c = choices{only}
		return nil
	}
	return json.Unmarshal(data, (*[]string)(c))
}

// Schema implements huma.SchemaProvider.
func (*choices) Schema(huma.Registry) *huma.Schema {
	text := &huma.Schema{Type: huma.TypeString}
	return &huma.Schema{OneOf: []*huma.Schema{text, {Type: huma.TypeArray, Items: text}}}
}

type messageReply = reply[wire.Message]

func messageRoutes(r *router) {
	route(r, "POST /sessions/{id}/messages", "sendMessage", "Send a message; it waits for the running turn unless it steers",
		func(ctx context.Context, in *struct {
			SessionPath
			Body wire.Prompt
		},
		) (*messageReply, error) {
			return respond(r.Sessions.Send(ctx, in.ID, in.Body))
		}, status(http.StatusAccepted), bodyLimit(maxImagesBody))
	route(r, "GET /sessions/{id}/messages", "listMessages", "List the messages that are queued or have failed",
		func(ctx context.Context, in *SessionPath) (*reply[wire.List[wire.Message]], error) {
			return respondList(r.Sessions.Messages(ctx, in.ID))
		})
	route(r, "GET /sessions/{id}/messages/{message_id}", "getMessage", "Get a message in any state",
		func(ctx context.Context, in *MessagePath) (*messageReply, error) {
			return respond(r.Sessions.Message(ctx, in.ID, in.MessageID))
		})
	route(r, "PATCH /sessions/{id}/messages/{message_id}", "editMessage", "Edit a queued message, or queue a failed one again",
		func(ctx context.Context, in *struct {
			MessagePath
			Body wire.MessageChange
		},
		) (*messageReply, error) {
			return respond(r.Sessions.EditMessage(ctx, in.ID, in.MessageID, in.Body))
		})
	route(r, "DELETE /sessions/{id}/messages/{message_id}", "withdrawMessage", "Withdraw a message that is queued or has failed",
		func(ctx context.Context, in *MessagePath) (*messageReply, error) {
			return respond(r.Sessions.Withdraw(ctx, in.ID, in.MessageID))
		})
	route(r, "POST /sessions/{id}/approvals/{request_id}", "answerApproval", "Answer an approval request, a question or a plan",
		func(ctx context.Context, in *struct {
			SessionPath
			RequestID string `path:"request_id"`
			Body      AnswerRequest
		},
		) (*reply[storedEntry], error) {
			index, err := r.Sessions.Answer(ctx, in.ID, in.RequestID, in.Body.answer())
			if err != nil {
				return nil, err
			}
			settled, err := r.Sessions.Entry(ctx, in.ID, index)
			return respond(storedEntry{settled}, err)
		})
}
