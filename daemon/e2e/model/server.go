package model

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"
)

// Request is one call that a CLI made to the model.
type Request struct {
	Model  string `json:"model"`
	Prompt string `json:"prompt"` // the newest one, without replayed history or injected context
	Images int    `json:"images"` // in the whole conversation
	Rounds int    `json:"rounds"` // of tool results since the prompt: 0 in the request that delivers it
	Body   string `json:"body"`   // JSON, as it was sent
}

// Contains reports whether text is anywhere in the request: instructions, history, tools or prompt.
func (r Request) Contains(text string) bool { return strings.Contains(r.plain(), text) }

// plain is every key and value of the body, free of JSON's escapes.
func (r Request) plain() string {
	var all strings.Builder
	for tokens := json.NewDecoder(strings.NewReader(r.Body)); ; {
		token, err := tokens.Token()
		if err != nil {
			return all.String()
		}
		fmt.Fprintln(&all, token)
	}
}

// api is one vendor's wire format.
type api interface {
	// read returns what the request says, and the tools of the CLI that sent it (nil if it offers none).
	read(body []byte) (Request, *toolbox, error)
	// answer writes the parts of one reply.
	answer(out *response, request Request, parts []part)
}

// Server is a running scripted model.
type Server struct {
	URL string // http://127.0.0.1:PORT, without /v1

	http *http.Server

	mu       sync.Mutex
	requests []Request
	gates    map[string]*gate
}

// gate stops replies until it is released. Both of its events happen once and last.
type gate struct {
	reached, released context.Context
	reach, release    context.CancelFunc
}

// Start serves on a loopback port; 0 picks a free one.
func Start(port int) (*Server, error) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: port})
	if err != nil {
		return nil, fmt.Errorf("start the scripted model: %w", err)
	}
	s := &Server{URL: "http://" + listener.Addr().String(), gates: map[string]*gate{}}
	mux := http.NewServeMux()
	mux.Handle("POST /v1/messages", s.handler(messagesAPI{}))
	mux.Handle("POST /v1/responses", s.handler(responsesAPI{}))
	mux.HandleFunc("POST /v1/messages/count_tokens", func(w http.ResponseWriter, _ *http.Request) {
		writeJSON(w, http.StatusOK, object{"input_tokens": InputTokens})
	})
	mux.HandleFunc("GET /control/requests", func(w http.ResponseWriter, _ *http.Request) {
		writeJSON(w, http.StatusOK, s.Requests())
	})
	mux.HandleFunc("GET /control/gates/{gate}", func(_ http.ResponseWriter, r *http.Request) {
		await(r.Context(), s.Reached(r.PathValue("gate")))
	})
	mux.HandleFunc("POST /control/gates/{gate}", func(_ http.ResponseWriter, r *http.Request) {
		s.Release(r.PathValue("gate"))
	})
	s.http = &http.Server{Handler: mux, ReadHeaderTimeout: time.Minute}
	go s.http.Serve(listener) //nolint:errcheck // it returns only when Close is called
	return s, nil
}

// Close stops the server and cuts off the replies under way.
func (s *Server) Close() error { return s.http.Close() }

// Requests returns every request so far, oldest first.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return append([]Request{}, s.requests...)
}

// Prompted returns the requests that delivered a prompt holding text: one for each delivery or retry.
func (s *Server) Prompted(text string) []Request {
	return slices.DeleteFunc(s.Requests(), func(r Request) bool {
		return r.Rounds > 0 || !strings.Contains(r.Prompt, text)
	})
}

// Last returns the newest request, or the zero Request if there was none.
func (s *Server) Last() Request {
	if all := s.Requests(); len(all) > 0 {
		return all[len(all)-1]
	}
	return Request{}
}

// Reached is closed once a reply has come to "@hold name".
func (s *Server) Reached(name string) <-chan struct{} { return s.gate(name).reached.Done() }

// Release lets every reply pass "@hold name", now and later.
func (s *Server) Release(name string) { s.gate(name).release() }

func (s *Server) gate(name string) *gate {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.gates[name] == nil {
		g := &gate{}
		g.reached, g.reach = context.WithCancel(context.Background())
		g.released, g.release = context.WithCancel(context.Background())
		s.gates[name] = g
	}
	return s.gates[name]
}

func (s *Server) handler(vendor api) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return // the client hung up
		}
		request, tools, err := vendor.read(body)
		if err != nil {
			writeError(w, err)
			return
		}
		request.Body = string(body)
		parts := []part{say("ok")}
		// A request without tools is a CLI's own errand, such as naming the conversation.
		if tools != nil {
			s.mu.Lock()
			s.requests = append(s.requests, request)
			s.mu.Unlock()
			if parts, err = script(request, tools); err != nil {
				writeError(w, err)
				return
			}
		}
		vendor.answer(&response{w: w, ctx: r.Context(), server: s}, request, parts)
	}
}

type object = map[string]any

// response is a reply on its way out. Once the client has hung up, it neither waits nor writes.
type response struct {
	w      http.ResponseWriter
	ctx    context.Context
	server *Server
}

func (r *response) event(kind string, fields object) {
	fields["type"] = kind
	r.w.Header().Set("Content-Type", "text/event-stream")
	fmt.Fprintf(r.w, "event: %s\ndata: %s\n\n", kind, encode(fields))
	_ = http.NewResponseController(r.w).Flush() // fails only if the client has gone
}

// pace hands each of the part's deltas to send when its time has come.
func (r *response) pace(p part, send func(delta string)) {
	for i, delta := range p.deltas {
		switch {
		case i > 0 && p.gate != "":
			g := r.server.gate(p.gate)
			g.reach()
			await(r.ctx, g.released.Done())
		case i > 0 && p.pause > 0:
			await(r.ctx, time.After(p.pause))
		}
		if r.ctx.Err() != nil {
			return
		}
		send(delta)
	}
}

func await[T any](ctx context.Context, signal <-chan T) {
	select {
	case <-signal:
	case <-ctx.Done():
	}
}

// writeError answers in a shape that the clients of both vendors read.
func writeError(w http.ResponseWriter, err error) {
	status := http.StatusBadRequest
	if scripted, ok := errors.AsType[statusError](err); ok {
		status = int(scripted)
	}
	kind, known := map[int]string{
		http.StatusBadRequest:      "invalid_request_error",
		http.StatusUnauthorized:    "authentication_error",
		http.StatusForbidden:       "permission_error",
		http.StatusNotFound:        "not_found_error",
		http.StatusTooManyRequests: "rate_limit_error",
	}[status]
	if !known {
		kind = "api_error"
	}
	writeJSON(w, status, object{"type": "error", "error": object{"type": kind, "message": err.Error()}})
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	fmt.Fprint(w, encode(body))
}

func encode(value any) string {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(err) // only maps, slices and values decoded from JSON come here
	}
	return string(encoded)
}
