package api

import (
	"encoding/json"
	"net/http"
	"strings"
	"sync"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"agentd/daemon/session"
	"agentd/daemon/version"
	"agentd/daemon/wire/problem"
	"agentd/daemon/wire/route"
)

// router gathers the routes. A group registers its own with [handle] and its like.
type router struct {
	Services
	mux       *http.ServeMux
	registers []func(huma.API) // one for each route
}

func newAPI(mux *http.ServeMux) huma.API {
	config := huma.DefaultConfig("agentd", version.Version)
	config.OpenAPIPath, config.DocsPath, config.SchemasPath = "", "", ""
	config.CreateHooks = nil // no $schema links in bodies
	config.Components.SecuritySchemes = map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}}
	config.Security = []map[string][]string{{"token": {}}}
	config.OnAddOperation = append(config.OnAddOperation, markOptionalBody, limitInputs)
	config.Formats = map[string]huma.Format{"application/json": boundedJSON, "json": boundedJSON}
	api := humago.NewWithPrefix(mux, route.Prefix, config)
	api.UseMiddleware(prepareBody)
	return api
}

func newRouter(services Services) *router {
	r := &router{Services: services, mux: http.NewServeMux()}
	for _, register := range groups {
		register(r)
	}
	document := sync.OnceValues(r.document)
	r.mux.HandleFunc("GET "+route.Prefix+"/openapi.json", func(w http.ResponseWriter, req *http.Request) {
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

// add serves a route. Its schemas are made at its first request, since making all would be half of the daemon's start.
// It has an API of its own, because huma cannot add a route to one that is serving.
func (r *router) add(method, path string, register func(huma.API)) {
	r.registers = append(r.registers, register)
	handler := sync.OnceValue(func() http.Handler {
		mux := http.NewServeMux()
		register(newAPI(mux))
		return mux
	})
	r.mux.HandleFunc(method+" "+route.Prefix+path, func(w http.ResponseWriter, req *http.Request) { handler().ServeHTTP(w, req) })
}

// OpenAPI returns the document that describes the API.
func OpenAPI() ([]byte, error) { return idleRouter().document() }

// idleRouter has every route, and no daemon behind them.
func idleRouter() *router { return newRouter(Services{Sessions: new(session.Manager)}) }

func (r *router) describe() *huma.OpenAPI {
	api := newAPI(http.NewServeMux())
	for _, register := range r.registers {
		register(api)
	}
	describeOverview(api.OpenAPI().Components)
	return api.OpenAPI()
}

func (r *router) document() ([]byte, error) { return json.MarshalIndent(r.describe(), "", "  ") }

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
		writeProblem(w, req, problem.UnknownRoute.New("there is no route %s; %s/openapi.json lists them", req.URL.Path, route.Prefix))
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
