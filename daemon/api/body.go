package api

import (
	"bufio"
	"errors"
	"io"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
	"github.com/dustin/go-humanize"

	"agentd/daemon/wire/problem"
)

// Limits on a request's body, in bytes.
const (
	maxBody       = 8 << 20  // 1 MiB of text, even if JSON escapes every character
	maxImagesBody = 34 << 20 // that, and 20 MiB of images in base64
)

// bodyLimit replaces maxBody for one route.
func bodyLimit(bytes int64) option { return func(op *huma.Operation) { op.MaxBodyBytes = bytes } }

// prepareBody refuses a body that is too large before it is read. It reads no
// body as {}, and any body as JSON, since curl -d labels its data as a form.
func prepareBody(ctx huma.Context, next func(huma.Context)) {
	op := ctx.Operation()
	req, w := humago.Unwrap(ctx)
	if op.MaxBodyBytes > 0 && req.ContentLength > op.MaxBodyBytes {
		writeProblem(w, req, tooLarge(op.MaxBodyBytes))
		return
	}
	if jsonBody(op) != nil {
		req.Header.Set("Content-Type", "application/json")
		_ = ctx.SetReadDeadline(time.Now().Add(op.BodyReadTimeout)) // huma sets its own only after this peek
		body := bufio.NewReaderSize(req.Body, 16)
		if _, err := body.Peek(1); errors.Is(err, io.EOF) {
			body.Reset(strings.NewReader("{}"))
		}
		req = req.WithContext(req.Context()) // a copy: the server keeps its own Body
		req.Body = io.NopCloser(body)
		ctx = humago.NewContext(op, req, w)
	}
	next(ctx)
}

func tooLarge(limit int64) *problem.Error {
	return problem.BodyTooLarge.New(
		"the request is larger than the %s that this route takes; send less at once", humanize.IBytes(uint64(limit)))
}

// markOptionalBody tells the OpenAPI document that a body with no required field may be left out.
func markOptionalBody(document *huma.OpenAPI, op *huma.Operation) {
	if schema := resolve(document.Components.Schemas, jsonBody(op)); schema != nil && len(schema.Required) == 0 {
		op.RequestBody.Required = false
	}
}

// jsonBody returns the schema of op's JSON body, or nil if it takes none.
func jsonBody(op *huma.Operation) *huma.Schema {
	if op.RequestBody == nil || op.RequestBody.Content["application/json"] == nil {
		return nil
	}
	return op.RequestBody.Content["application/json"].Schema
}

func resolve(registry huma.Registry, schema *huma.Schema) *huma.Schema {
	if schema != nil && schema.Ref != "" {
		return registry.SchemaFromRef(schema.Ref)
	}
	return schema
}
