// Package route declares each route of the API once: its method and path, its input and its answer.
//
// The daemon serves these values and the client calls them, so the two cannot disagree. An input's
// fields are tagged as path or query parameters, and the one named Body is sent as JSON.
package route

import (
	"io"
	"reflect"
	"strings"

	"github.com/danielgtaylor/huma/v2"
)

// Prefix is where every route lives.
const Prefix = "/api/v1"

// Route takes an In and answers with an Out.
type Route[In, Out any] struct {
	Method, Path string
	ID, Summary  string // in the OpenAPI document
	Status       int    // of a success; zero means 200, or 204 without a body
}

// declare takes a pattern such as "POST /sessions/{id}/stop".
func declare[In, Out any](pattern, id, summary string) Route[In, Out] {
	method, path, _ := strings.Cut(pattern, " ")
	return Route[In, Out]{Method: method, Path: path, ID: id, Summary: summary}
}

func (r Route[In, Out]) answers(status int) Route[In, Out] {
	r.Status = status
	return r
}

type (
	// None is the input of a route that takes nothing, and the answer of one that has no body.
	None struct{}
	// File is an answer that is not JSON.
	File struct{}
	// Socket is the answer of a WebSocket's route.
	Socket struct{}
)

// ID names a thing by the id in its path.
type ID struct {
	ID string `path:"id"`
}

// Body is a request alone.
type Body[T any] struct{ Body T }

// IDBody is a request to the thing whose id is in the path.
type IDBody[T any] struct {
	ID   string `path:"id"`
	Body T
}

// On makes an ID.
func On(id string) ID { return ID{id} }

// With makes a Body.
func With[T any](body T) Body[T] { return Body[T]{body} }

// OnWith makes an IDBody.
func OnWith[T any](id string, body T) IDBody[T] { return IDBody[T]{id, body} }

// Upload is a body that is read as it comes, since it has no limit.
type Upload struct{ Content io.Reader }

// Resolve implements huma.Resolver.
func (u *Upload) Resolve(ctx huma.Context) []error {
	u.Content = ctx.BodyReader()
	return nil
}

// OptionalInt is a query parameter that can be told from one that was left out.
type OptionalInt struct {
	value int
	set   bool
}

// Int returns the parameter with a value.
func Int(value int) OptionalInt { return OptionalInt{value, true} }

// Get returns nil if the parameter was left out.
func (o OptionalInt) Get() *int {
	if !o.set {
		return nil
	}
	return &o.value
}

// Schema implements huma.SchemaProvider.
func (*OptionalInt) Schema(huma.Registry) *huma.Schema { return &huma.Schema{Type: huma.TypeInteger} }

// Receiver implements huma.ParamWrapper.
func (o *OptionalInt) Receiver() reflect.Value { return reflect.ValueOf(&o.value).Elem() }

// OnParamSet implements huma.ParamReactor.
func (o *OptionalInt) OnParamSet(isSet bool, _ any) { o.set = isSet }
