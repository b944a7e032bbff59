package client

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"
)

// None is the result of a call whose answer doesn't matter.
type None struct{}

// Items is how the API and --json wrap a list.
type Items[T any] struct {
	Items []T `json:"items"`
}

// Get reads one thing.
func Get[T any](ctx context.Context, c *Client, path string) (T, error) {
	return call[T](ctx, c, http.MethodGet, path, nil)
}

// List reads a list.
func List[T any](ctx context.Context, c *Client, path string) ([]T, error) {
	list, err := Get[Items[T]](ctx, c, path)
	return list.Items, err
}

// Post makes or does something. The body may be nil.
func Post[T any](ctx context.Context, c *Client, path string, body any) (T, error) {
	return call[T](ctx, c, http.MethodPost, path, body)
}

// Patch changes the fields that body has.
func Patch[T any](ctx context.Context, c *Client, path string, body any) (T, error) {
	return call[T](ctx, c, http.MethodPatch, path, body)
}

// Delete removes something.
func Delete[T any](ctx context.Context, c *Client, path string) (T, error) {
	return call[T](ctx, c, http.MethodDelete, path, nil)
}

func call[T any](ctx context.Context, c *Client, method, path string, body any) (T, error) {
	var result T
	response, err := c.Do(ctx, method, path, body)
	if err != nil {
		return result, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err != nil {
		return result, transportError(ctx, err)
	}
	if _, ignored := any(result).(None); ignored || len(answer) == 0 {
		return result, nil
	}
	if err := json.Unmarshal(answer, &result); err != nil {
		return result, fmt.Errorf("cannot read the answer to %s %s: %w", method, path, err)
	}
	return result, nil
}

// Path fills each %s of format with one escaped segment.
func Path(format string, segments ...any) string {
	escaped := make([]any, len(segments))
	for i, segment := range segments {
		escaped[i] = url.PathEscape(fmt.Sprint(segment))
	}
	return fmt.Sprintf(format, escaped...)
}

// Query builds "?key=value&…" from keys and values in turn, leaving out empty strings.
func Query(pairs ...any) string {
	values := url.Values{}
	for i := 0; i+1 < len(pairs); i += 2 {
		if value := fmt.Sprint(pairs[i+1]); value != "" {
			values.Add(fmt.Sprint(pairs[i]), value)
		}
	}
	if len(values) == 0 {
		return ""
	}
	return "?" + values.Encode()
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
