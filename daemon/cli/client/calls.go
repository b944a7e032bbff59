package client

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"reflect"
	"strings"
	"time"

	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
)

// Call sends a route its input, and returns its answer.
func Call[In, Out any](ctx context.Context, c *Client, to route.Route[In, Out], in In) (answer Out, err error) {
	err = c.call(ctx, to.Method, to.Path, in, &answer)
	return answer, err
}

// call is not generic, so that the binary holds it once and not for each route.
func (c *Client) call(ctx context.Context, method, path string, in, answer any) error {
	response, err := c.send(ctx, method, path, in)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		return transportError(ctx, err)
	}
	if len(text) == 0 {
		return nil
	}
	if err := json.Unmarshal(text, answer); err != nil {
		return fmt.Errorf("cannot read the answer to %s %s: %w", method, path, err)
	}
	return nil
}

// List is Call for a route that answers with a list.
func List[In, T any](ctx context.Context, c *Client, to route.Route[In, wire.List[T]], in In) ([]T, error) {
	list, err := Call(ctx, c, to, in)
	return list.Items, err
}

// Download returns an answer as it comes. The caller closes it.
func Download[In any](ctx context.Context, c *Client, from route.Route[In, route.File], in In) (io.ReadCloser, error) {
	response, err := c.send(ctx, from.Method, from.Path, in)
	if err != nil {
		return nil, err
	}
	return response.Body, nil
}

func (c *Client) send(ctx context.Context, method, path string, in any) (*http.Response, error) {
	var body any
	if upload, ok := in.(route.Upload); ok {
		body = upload.Content
	} else if field := reflect.ValueOf(in).FieldByName("Body"); field.IsValid() {
		body = field.Interface()
	}
	return c.Do(ctx, method, target(path, in), body)
}

// target fills in a route's path and query from the tagged fields of its input.
func target(path string, in any) string {
	query := url.Values{}
	for _, field := range reflect.VisibleFields(reflect.TypeOf(in)) {
		value := reflect.ValueOf(in).FieldByIndex(field.Index)
		if name := field.Tag.Get("path"); name != "" {
			path = strings.Replace(path, "{"+name+"}", url.PathEscape(fmt.Sprint(value)), 1)
		}
		name, explode := strings.CutSuffix(field.Tag.Get("query"), ",explode")
		if name == "" || value.IsZero() && value.Kind() != reflect.Bool { // a default may be true
			continue
		}
		query[name] = parameter(value)
		if !explode {
			query.Set(name, strings.Join(query[name], ","))
		}
	}
	return strings.TrimSuffix(path+"?"+query.Encode(), "?")
}

func parameter(value reflect.Value) (texts []string) {
	switch v := value.Interface().(type) {
	case time.Time:
		return []string{v.Format(time.RFC3339)}
	case route.OptionalInt:
		return []string{fmt.Sprint(*v.Get())}
	}
	if value.Kind() != reflect.Slice {
		return []string{fmt.Sprint(value)}
	}
	for _, item := range value.Seq2() {
		texts = append(texts, fmt.Sprint(item))
	}
	return texts
}

// Persist is Call for a request that is safe to repeat: it waits a while for a daemon that went away.
func Persist[In, Out any](ctx context.Context, c *Client, to route.Route[In, Out], in In) (Out, error) {
	return Retry(ctx, 30*time.Second, func() (Out, error) { return Call(ctx, c, to, in) })
}

// Retry repeats a call that is safe to repeat while the daemon restarts, for at most patience.
func Retry[T any](ctx context.Context, patience time.Duration, call func() (T, error)) (T, error) {
	deadline := time.Now().Add(patience)
	var delay backoff
	for {
		result, err := call()
		if !Transient(err) || time.Now().After(deadline) {
			return result, err
		}
		if err := delay.wait(ctx); err != nil {
			return result, err
		}
	}
}

const (
	firstDelay = 25 * time.Millisecond
	lastDelay  = time.Second
)

// backoff spaces attempts to reach the daemon. Its zero value starts over.
type backoff struct{ last time.Duration }

func (b *backoff) wait(ctx context.Context) error {
	b.last = min(max(2*b.last, firstDelay), lastDelay)
	select {
	case <-time.After(b.last):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
