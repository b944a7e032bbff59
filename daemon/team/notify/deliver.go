package notify

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"agentd/daemon/config"
	"agentd/daemon/system/process"
	"agentd/daemon/version"
	"agentd/daemon/wire/quote"
)

const (
	// grace is the time between SIGTERM and SIGKILL, and how long a pipe is waited for that a background process holds.
	grace     = time.Second
	maxStderr = 500 // bytes
)

func (n Notification) json() []byte {
	data, _ := json.Marshal(n) // plain data
	return append(data, '\n')
}

func (n Notification) environment() []string {
	return []string{
		"AGENTD_NOTIFY_EVENT=" + n.Event, "AGENTD_NOTIFY_TITLE=" + n.Title, "AGENTD_NOTIFY_MESSAGE=" + n.Message, "AGENTD_NOTIFY_URL=" + n.URL,
		"AGENTD_NOTIFY_SESSION=" + n.SessionID, "AGENTD_NOTIFY_PROJECT=" + n.Project, "AGENTD_NOTIFY_BRANCH=" + n.Branch,
	}
}

func (s *Service) runCommand(ctx context.Context, n Notification) error {
	ctx, cancel := context.WithTimeout(ctx, s.Config.Timeout.Duration)
	defer cancel()
	home, _ := os.UserHomeDir() // without one, it runs where the daemon does
	spec := process.Spec{Command: slices.Clone(s.Config.Command), Dir: home, Env: s.Env.With(n.environment()), Grace: grace, Background: true}
	spec.Command[0] = config.ExpandHome(spec.Command[0])
	stderr := process.Head{Limit: maxStderr}
	switch err := process.Run(ctx, spec, process.Stdio{In: bytes.NewReader(n.json()), Err: &stderr}); {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return fmt.Errorf("it did not end within %s", s.Config.Timeout)
	case stderr.String() != "":
		return fmt.Errorf("%w: %s", err, strings.TrimSpace(quote.Plain(stderr.String())))
	default:
		return err
	}
}

// client follows no redirect, which would turn the POST into a GET without its body.
var client = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// passingError is a failure that may be over when the hook is tried again.
type passingError struct{ error }

func (s *Service) callWebhook(ctx context.Context, n Notification) error {
	ctx, cancel := context.WithTimeout(ctx, s.Config.Timeout.Duration)
	defer cancel()
	status, err := s.post(ctx, n)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return passingError{fmt.Errorf("it did not answer within %s", s.Config.Timeout)}
	case err != nil:
		return passingError{err}
	case status < http.StatusMultipleChoices:
		return nil
	}
	err = fmt.Errorf("it answered %d %s", status, http.StatusText(status))
	if status >= http.StatusInternalServerError || status == http.StatusTooManyRequests {
		return passingError{err}
	}
	return err
}

func (s *Service) post(ctx context.Context, n Notification) (status int, err error) {
	p := formats[s.Config.Format](n)
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.Config.Webhook, strings.NewReader(p.body))
	if err != nil {
		return 0, withoutAddress(err)
	}
	if p.query != nil {
		request.URL.RawQuery = strings.TrimPrefix(request.URL.RawQuery+"&"+p.query.Encode(), "&")
	}
	request.Header.Set("Content-Type", p.contentType)
	request.Header.Set("User-Agent", "agentd/"+version.Version)
	for name, value := range s.Config.Headers {
		request.Header.Set(name, value)
	}
	response, err := client.Do(request)
	if err != nil {
		return 0, withoutAddress(err)
	}
	defer response.Body.Close()
	return response.StatusCode, nil
}

// withoutAddress keeps a webhook's address, which is often its secret, out of the log.
func withoutAddress(err error) error {
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return failure.Err
	}
	return err
}
