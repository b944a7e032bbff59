package harness

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
)

const apiPrefix = "/api/v1"

// client uses no proxy. It keeps enough connections for tests that race many requests.
var client = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 32}}

// Reply is the daemon's answer to a request.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte

	t       testing.TB
	request string
}

// Request prepares a call of a path under /api/v1, with the token. A string body is sent as it is, any other as JSON.
func (d *Daemon) Request(method, path string, body any) *http.Request {
	d.T.Helper()
	var encoded []byte
	if text, ok := body.(string); ok {
		encoded = []byte(text)
	} else if body != nil {
		var err error
		encoded, err = json.Marshal(body)
		Must(d.T, err)
	}
	request, err := http.NewRequest(method, d.URL+apiPrefix+path, bytes.NewReader(encoded))
	Must(d.T, err)
	request.Header.Set("Authorization", "Bearer "+d.Token)
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	return request
}

// Send makes a prepared request. The error is the connection's; any status is a reply.
func (d *Daemon) Send(request *http.Request) (Reply, error) {
	ctx, cancel := context.WithTimeout(request.Context(), Patience())
	defer cancel()
	response, err := client.Do(request.WithContext(ctx))
	if err != nil {
		return Reply{}, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return Reply{response.StatusCode, response.Header, body, d.T, request.Method + " " + request.URL.RequestURI()}, err
}

// Try is Do for a daemon that may be down, or for a goroutine other than the test's.
func (d *Daemon) Try(method, path string, body any) (Reply, error) {
	return d.Send(d.Request(method, path, body))
}

// Do calls a path under /api/v1 and returns the reply, whatever its status.
func (d *Daemon) Do(method, path string, body any) Reply {
	d.T.Helper()
	reply, err := d.Try(method, path, body)
	Must(d.T, err)
	return reply
}

func (r Reply) String() string {
	return fmt.Sprintf("%.200s gave %d %.2000s", r.request, r.Status, r.Body)
}

// OK requires any 2xx status.
func (r Reply) OK() Reply {
	r.t.Helper()
	if r.Status/100 != 2 {
		r.t.Fatalf("want success, but %v", r)
	}
	return r
}

// Want requires one status.
func (r Reply) Want(status int) Reply {
	r.t.Helper()
	if r.Status != status {
		r.t.Fatalf("want %d, but %v", status, r)
	}
	return r
}

// Into decodes a successful reply.
func (r Reply) Into(value any) {
	r.t.Helper()
	if err := json.Unmarshal(r.OK().Body, value); err != nil {
		r.t.Fatalf("%v: %v", err, r)
	}
}

// Refused requires a 4xx problem document with this code, whose detail holds every one of words.
func (r Reply) Refused(code string, words ...string) {
	r.t.Helper()
	var document struct {
		Status       int
		Code, Detail string
	}
	isProblem := json.Unmarshal(r.Body, &document) == nil && strings.HasPrefix(r.Header.Get("Content-Type"), "application/problem+json")
	if !isProblem || r.Status/100 != 4 || document.Status != r.Status || document.Code != code {
		r.t.Errorf("want a 4xx problem document with the code %s, but %v", code, r)
	}
	for _, word := range words {
		if !strings.Contains(document.Detail, word) {
			r.t.Errorf("want %q in the detail, but %v", word, r)
		}
	}
}

// Get fetches a path that must succeed.
func Get[T any](d *Daemon, path string) (value T) {
	d.T.Helper()
	d.Do("GET", path, nil).Into(&value)
	return value
}

// Post makes a call that must succeed.
func Post[T any](d *Daemon, path string, body any) (value T) {
	d.T.Helper()
	d.Do("POST", path, body).Into(&value)
	return value
}

// Patch makes a change that must succeed.
func Patch[T any](d *Daemon, path string, body any) (value T) {
	d.T.Helper()
	d.Do("PATCH", path, body).Into(&value)
	return value
}

type page[T any] struct{ Items []T }

// List fetches the items of a list.
func List[T any](d *Daemon, path string) []T {
	d.T.Helper()
	return Get[page[T]](d, path).Items
}
