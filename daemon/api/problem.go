package api

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/validation"

	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/wire/route"
	"agentd/store"
)

// huma is configured through package variables.
func init() {
	huma.DefaultArrayNullable = false
	huma.NewError = func(status int, message string, causes ...error) huma.StatusError {
		return toProblem(context.Background(), fromHuma(status, message, causes))
	}
	huma.NewErrorWithContext = func(ctx huma.Context, status int, message string, causes ...error) huma.StatusError {
		if status == http.StatusRequestEntityTooLarge {
			return toProblem(ctx.Context(), tooLarge(ctx.Operation().MaxBodyBytes))
		}
		return toProblem(ctx.Context(), fromHuma(status, message, causes))
	}
}

// writeProblem answers with err from a plain http.Handler.
func writeProblem(w http.ResponseWriter, req *http.Request, err error) {
	p := toProblem(req.Context(), err)
	w.Header().Set("Content-Type", p.ContentType(""))
	w.WriteHeader(p.Status)
	_ = json.NewEncoder(w).Encode(p) // fails only if the client has gone
}

// toProblem maps any error onto the wire, and logs one that nobody foresaw.
func toProblem(ctx context.Context, err error) *problem.Problem {
	refusal, ok := errors.AsType[*problem.Error](err)
	_, storage := errors.AsType[*store.FaultError](err)
	switch {
	case ok:
	case storage:
		refusal = problem.StorageFault.New("%v", err)
	case ctx.Err() != nil, errors.Is(err, store.ErrClosed):
		refusal = problem.Cancelled.New("the request was cut short; try again")
	default:
		requestLog(ctx).Error("request failed", "error", err)
		refusal = problem.Internal.New("internal error: %v; `agentd status` says where the log is", err)
	}
	return refusal.Document()
}

// fromHuma turns what huma reports, a handler's error or a refusal of its own, into an error of ours.
func fromHuma(status int, message string, causes []error) error {
	cause := errors.Join(causes...)
	switch {
	case problem.Code(cause) != "", status == http.StatusInternalServerError && cause != nil:
		return cause
	case cause != nil && detailOf(causes[len(causes)-1]).Message == wire.ErrTooManyValues.Error(): // huma keeps only the text
		return problem.InvalidRequest.New("the body is refused, since %v; send less at once", wire.ErrTooManyValues)
	case status == http.StatusBadRequest && cause != nil:
		return problem.MalformedJSON.New("the body is not valid JSON: %s; send one JSON object", detailOf(causes[len(causes)-1]).Message)
	case status == http.StatusUnprocessableEntity && cause != nil:
		return invalidRequest(causes)
	}
	return problem.New(status, strings.ToLower(strings.ReplaceAll(http.StatusText(status), " ", "_")), "%s", message)
}

// invalidRequest names the fields at fault. It never echoes a value, which may be huge or secret.
func invalidRequest(causes []error) error {
	const most = 5
	var faults []string
	for _, cause := range causes[:min(most, len(causes))] {
		detail := detailOf(cause)
		field := strings.TrimPrefix(detail.Location, "body.")
		if detail.Message == validation.MsgUnexpectedProperty {
			faults = append(faults, fmt.Sprintf("unknown field %.80q", field))
		} else {
			faults = append(faults, fmt.Sprintf("%.80s: %.300s", field, detail.Message))
		}
	}
	return problem.InvalidRequest.New("%s; %s/openapi.json describes what this route takes", strings.Join(faults, "; "), route.Prefix)
}

func detailOf(err error) *huma.ErrorDetail {
	if detail, ok := errors.AsType[*huma.ErrorDetail](err); ok {
		return detail
	}
	return &huma.ErrorDetail{Location: "request", Message: err.Error()}
}
