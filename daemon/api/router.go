package api

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"agentd/daemon/version"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
)

// prefix is where every route lives.
const prefix = "/api/v1"

// router gathers the routes. A group registers its own with [route] and [socket].
type router struct {
	Services
	api huma.API
	mux *http.ServeMux
}

func newRouter(services Services) *router {
	config := huma.DefaultConfig("agentd", version.Version)
	config.OpenAPIPath, config.DocsPath, config.SchemasPath = "", "", ""
	config.CreateHooks = nil // no $schema links in bodies
	config.Components.SecuritySchemes = map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}}
	config.Security = []map[string][]string{{"token": {}}}
	config.OnAddOperation = append(config.OnAddOperation, markOptionalBody)

	r := &router{Services: services, mux: http.NewServeMux()}
	r.api = humago.NewWithPrefix(r.mux, prefix, config)
	r.api.UseMiddleware(prepareBody)
	for _, register := range groups {
		register(r)
	}
	describeOverview(config.Components)
	document := sync.OnceValues(r.document)
	r.mux.HandleFunc("GET "+prefix+"/openapi.json", func(w http.ResponseWriter, req *http.Request) {
		data, err := document()
		if err != nil {
			writeProblem(w, req, err)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(data)
	})
	return r
}

// OpenAPI returns the document that describes the API.
func OpenAPI() ([]byte, error) { return newRouter(Services{}).document() }

func (r *router) document() ([]byte, error) { return json.MarshalIndent(r.api.OpenAPI(), "", "  ") }

// ServeHTTP answers in problems where the mux would answer in plain text.
func (r *router) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	if _, pattern := r.mux.Handler(req); pattern != "" {
		r.mux.ServeHTTP(w, req)
		return
	}
	allowed := strings.Join(r.methodsAt(req), ", ")
	if allowed == "" {
		writeProblem(w, req, problem.UnknownRoute.New("there is no route %s; %s/openapi.json lists them", req.URL.Path, prefix))
		return
	}
	w.Header().Set("Allow", allowed)
	writeProblem(w, req, problem.MethodNotAllowed.New("%s does not take %s; use %s", req.URL.Path, req.Method, allowed))
}

func (r *router) methodsAt(req *http.Request) []string {
	var methods []string
	for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete} {
		if _, pattern := r.mux.Handler(&http.Request{Method: method, URL: req.URL}); pattern != "" {
			methods = append(methods, method)
		}
	}
	return methods
}

// option adjusts one route.
type option = func(*huma.Operation)

// status sets the status of a success, which is otherwise 200, or 204 without a body.
func status(code int) option { return func(op *huma.Operation) { op.DefaultStatus = code } }

// route registers a handler for a pattern such as "POST /sessions/{id}/stop".
// The handler may return any error: a problem keeps its status and code.
func route[In, Out any](r *router, pattern, id, summary string, handle func(context.Context, *In) (*Out, error), options ...option) {
	op := operation(pattern, id, summary)
	op.MaxBodyBytes = maxBody
	op.BodyReadTimeout = 2 * time.Minute // images from a phone
	for _, apply := range options {
		apply(&op)
	}
	huma.Register(r.api, op, handle)
}

func operation(pattern, id, summary string) huma.Operation {
	method, path, _ := strings.Cut(pattern, " ")
	area, _, _ := strings.Cut(path[1:], "/")
	return huma.Operation{OperationID: id, Method: method, Path: path, Summary: summary, Tags: []string{area}}
}

// none is the input of a route that takes nothing, and the output of one that answers 204.
type none = struct{}

// reply is the output of a route that answers with a T.
type reply[T any] struct{ Body T }

// respond turns a service's results into a route's.
func respond[T any](body T, err error) (*reply[T], error) {
	if err != nil {
		return nil, err
	}
	return &reply[T]{Body: body}, nil
}

// respondList is [respond] for a list, whose items is never null.
func respondList[T any](items []T, err error) (*reply[wire.List[T]], error) {
	if items == nil {
		items = []T{}
	}
	return respond(wire.List[T]{Items: items}, err)
}
