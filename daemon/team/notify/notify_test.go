package notify

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"agentd/daemon/config"
	"agentd/daemon/session"
	"agentd/daemon/session/view"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/worker/workertest"
	"agentd/daemon/workspace"
	"agentd/providers"
)

// failedTurn is a session whose turn ended with the error entry 1. While err is set, its ending cannot be read.
type failedTurn struct {
	Sessions
	err error
	at  time.Time // of its entries
}

func (*failedTurn) Get(_ context.Context, id string) (wire.Session, error) {
	return wire.Session{ID: id}, nil
}

func (f *failedTurn) ReadEntry(_ context.Context, _ string, index int) (providers.Entry, error) {
	return providers.Entry{Index: index, Time: f.at}, nil
}

func (f *failedTurn) LastTurn(context.Context, string, int) (view.TurnResult, error) {
	return view.TurnResult{Outcome: providers.Failed, Error: providers.Entry{Type: providers.Error, Index: 1}}, f.err
}

func (*failedTurn) Project(context.Context, string) (p workspace.Project, _ error) { return p, nil }

func TestOnlyAPassingFailureIsRetried(t *testing.T) {
	rig, turn := workertest.New(t), &failedTurn{}
	var delivery error
	sent, away := 0, passingError{errors.New("away")}
	h := hook{
		Service: &Service{Log: rig.Log, Workers: rig.Group, Sessions: turn, Workspace: turn}, name: "test", sending: new(sync.Mutex), failures: map[string]int{},
		deliver: func(context.Context, Notification) error { sent++; return delivery },
	}
	failed, ended := session.Event{SessionID: "s", Kind: session.Failed, Index: 1}, session.Event{SessionID: "s", Kind: session.TurnEnded, Index: 2}
	for _, step := range []struct {
		name           string
		event          session.Event
		read, delivery error
		age            time.Duration
		retried        bool
		sent           int
		alerts         []string
	}{
		{name: "a dead hook loses the notification", event: failed, delivery: errors.New("dead"), sent: 1, alerts: []string{"notify-test"}},
		{name: "or one that has been away for too long", event: failed, delivery: away, age: retryFor, sent: 1, alerts: []string{"notify-test"}},
		{name: "its next success ends the alert", event: failed, sent: 1},
		{name: "a hook is away", event: failed, delivery: away, retried: true, sent: 1},
		{name: "a read fails", event: ended, read: errors.New("cannot read"), retried: true},
		{name: "the retry does not repeat the failure that was sent", event: ended},
		{name: "the session is gone", event: ended, read: problem.UnknownSession.New("gone")},
	} {
		turn.err, turn.at, delivery, sent = step.read, time.Now().Add(-step.age), step.delivery, 0
		if err := h.handle(t.Context(), step.event); (err != nil) != step.retried || sent != step.sent {
			t.Errorf("%s: got %v and %d sent", step.name, err, sent)
		}
		rig.WantAlerts(step.alerts...)
	}
}

type transport func(*http.Request) (*http.Response, error)

func (f transport) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func TestWebhookIsRetriedOnlyWhileThatMayHelp(t *testing.T) {
	const unreachable, silent = 0, 1
	for _, tt := range []struct {
		answer  int
		passing bool
		failure string
	}{
		{204, false, ""},
		{404, false, "it answered 404 Not Found"},
		{302, false, "it answered 302 Found"},
		{429, true, "it answered 429 Too Many Requests"},
		{500, true, "it answered 500 Internal Server Error"},
		{unreachable, true, "connection refused"}, // and not the address, which is a secret
		{silent, true, "it did not answer within 10s"},
	} {
		synctest.Test(t, func(t *testing.T) {
			defer func(usual http.RoundTripper) { client.Transport = usual }(client.Transport)
			client.Transport = transport(func(r *http.Request) (*http.Response, error) {
				switch tt.answer {
				case unreachable:
					return nil, errors.New("connection refused")
				case silent:
					<-r.Context().Done()
					return nil, r.Context().Err()
				}
				return &http.Response{StatusCode: tt.answer, Header: http.Header{"Location": {"/moved"}}, Body: io.NopCloser(strings.NewReader(""))}, nil
			})
			s := &Service{Config: config.Notify{Format: config.FormatJSON, Webhook: "http://hook.invalid/secret", Timeout: config.Duration{Duration: 10 * time.Second}}}
			err := s.callWebhook(t.Context(), Notification{})
			_, passing := errors.AsType[passingError](err)
			if got := strings.TrimPrefix(fmt.Sprint(err), "<nil>"); got != tt.failure || passing != tt.passing {
				t.Errorf("%d gives %q, passing %v; want %q, %v", tt.answer, got, passing, tt.failure, tt.passing)
			}
		})
	}
}
