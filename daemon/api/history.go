package api

import (
	"context"
	"io"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"agentd/daemon/history/search"
	"agentd/daemon/wire"
	"agentd/providers"
)

type searchQuery struct {
	Text      string    `query:"q" required:"true" doc:"Words, prefixes such as auth*, and quoted phrases; all must match"`
	ProjectID string    `query:"project_id"`
	SessionID string    `query:"session_id"`
	Agent     string    `query:"agent"`
	Type      string    `query:"type" enum:"user,assistant,thinking,tool_use,tool_result,approval_request,system,error"`
	Since     time.Time `query:"since"`
	Until     time.Time `query:"until" doc:"Exclusive"`
	Limit     int       `query:"limit" minimum:"1" default:"20" doc:"At most 200"`
	Offset    int       `query:"offset" minimum:"0"`
}

type exportQuery struct {
	SessionPath
	Format string `query:"format" enum:"markdown,jsonl" default:"markdown"`
}

// upload is a body that is read as it comes, since it has no limit.
type upload struct{ body io.Reader }

// Resolve implements huma.Resolver.
func (u *upload) Resolve(ctx huma.Context) []error {
	u.body = ctx.BodyReader()
	return nil
}

func historyRoutes(r *router) {
	route(r, "GET /search", "search", "Find entries in all conversations, newest first",
		func(ctx context.Context, in *searchQuery) (*reply[wire.List[wire.SearchHit]], error) {
			const mostHits = 200
			return respondList(r.Search.Search(ctx, search.Query{
				Text: in.Text, ProjectID: in.ProjectID, SessionID: in.SessionID, Agent: in.Agent, Type: providers.EntryType(in.Type),
				Since: in.Since, Until: in.Until, Limit: min(in.Limit, mostHits), Offset: in.Offset,
			}))
		})
	route(r, "GET /sessions/{id}/export", "exportSession", "Get a conversation as Markdown, or as JSON Lines that can be imported",
		func(ctx context.Context, in *exportQuery) (*huma.StreamResponse, error) {
			s, err := r.Sessions.Get(ctx, in.ID)
			write, mediaType, extension := r.Export.Markdown, "text/markdown; charset=utf-8", ".md"
			if in.Format == "jsonl" {
				write, mediaType, extension = r.Export.JSONLines, "application/jsonl", ".jsonl"
			}
			return &huma.StreamResponse{Body: func(call huma.Context) {
				call.SetHeader("Content-Type", mediaType)
				call.SetHeader("Content-Disposition", `attachment; filename="`+s.ID+extension+`"`)
				if write(ctx, s, call.BodyWriter()) != nil {
					panic(http.ErrAbortHandler) // so that half a file does not look whole
				}
			}}, err
		})
	route(r, "POST /import", "importSession", "Store the JSON Lines of an export, sent as the body, as a session",
		func(ctx context.Context, in *upload) (*sessionReply, error) {
			return respond(r.Export.Import(ctx, in.body))
		}, status(http.StatusCreated), bodyLimit(-1))
}
