package problem

import "net/http"

// Problem is the body of every refusal, as RFC 9457 describes it.
type Problem struct { //nolint:errname // its name is the schema's, in the OpenAPI document
	Type   string  `json:"type" doc:"Always about:blank; code tells problems apart"`
	Title  string  `json:"title"`
	Status int     `json:"status"`
	Code   string  `json:"code" doc:"Stable across releases"`
	Detail string  `json:"detail" doc:"The cause and the fix, for a person"`
	Data   any     `json:"data,omitempty" doc:"Details for programs; the shape depends on code"`
	Remedy *Remedy `json:"remedy,omitempty" doc:"The step that gets past it, if there is one such step"`
}

func (p *Problem) Error() string { return p.Detail }

// GetStatus implements huma.StatusError.
func (p *Problem) GetStatus() int { return p.Status }

// ContentType implements huma.ContentTypeFilter.
func (p *Problem) ContentType(string) string { return "application/problem+json" }

// Document returns the refusal as programs get it.
func (e *Error) Document() *Problem {
	return &Problem{Type: "about:blank", Title: http.StatusText(e.Status), Status: e.Status, Code: e.Code, Detail: e.Message, Data: e.Data, Remedy: e.Remedy}
}
