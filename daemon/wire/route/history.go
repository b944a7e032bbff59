package route

import (
	"net/http"
	"time"

	"agentd/daemon/wire"
)

// The routes of history and cost.
var (
	Search        = declare[SearchQuery, wire.List[wire.SearchHit]]("GET /search", "search", "Find entries in all conversations, newest first")
	ExportSession = declare[ExportQuery, File]("GET /sessions/{id}/export", "exportSession", "Get a conversation as Markdown, or as JSON Lines that can be imported")
	ImportSession = declare[Upload, wire.Session]("POST /import", "importSession", "Store the JSON Lines of an export, sent as the body, as a session").answers(http.StatusCreated)

	GetMirror       = declare[None, wire.Mirror]("GET /mirror", "getMirror", "Say which transcript folders are followed, and how far an import has come")
	GetEntryOrigin  = declare[OriginPath, wire.EntryOrigin]("GET /sessions/{id}/entries/{index}/origin", "getEntryOrigin", "Get the line of a transcript that an entry came from")
	TakeOverSession = declare[ID, wire.Takeover]("POST /sessions/{id}/takeover", "takeOverSession", "End the agent's process, and get the command that goes on in a terminal")
	Sweep           = declare[Body[wire.SweepRequest], wire.SweepResult]("POST /retention/sweep", "sweep", "Remove what has been idle for too long, or say what would go")

	GetUsage     = declare[ReportQuery, wire.UsageReport]("GET /usage", "getUsage", "Sum tokens and cost")
	GetToolUsage = declare[UsageQuery, wire.List[wire.ToolUsage]]("GET /usage/tools", "getToolUsage", "Count tool calls and their sizes")
	GetBudget    = declare[None, wire.Budget]("GET /budget", "getBudget", "Get the daily budget and what is used of it")
	SetBudget    = declare[Body[wire.BudgetChange], wire.Budget]("PATCH /budget", "setBudget", "Set the daily budget")
)

// SearchQuery says what to find, and where.
type SearchQuery struct {
	Text      string    `query:"q" required:"true" doc:"Words, prefixes such as auth*, and quoted phrases; all must match"`
	ProjectID string    `query:"project_id"`
	SessionID string    `query:"session_id"`
	Agent     string    `query:"agent"`
	Type      string    `query:"type" enum:"user,assistant,thinking,tool_use,tool_result,approval_request,system,error"`
	Source    string    `query:"source" enum:"agentd,terminal"`
	Archived  string    `query:"archived" enum:"true,false" doc:"Both kinds by default"`
	Since     time.Time `query:"since"`
	Until     time.Time `query:"until" doc:"Exclusive"`
	Limit     int       `query:"limit" minimum:"1" default:"20" doc:"At most 200"`
	Offset    int       `query:"offset" minimum:"0"`
}

// ExportQuery chooses the format of an export.
type ExportQuery struct {
	ID     string `path:"id"`
	Format string `query:"format" enum:"markdown,jsonl" default:"markdown"`
}

// OriginPath names an entry of a mirrored conversation.
type OriginPath struct {
	ID    string `path:"id"`
	Index int    `path:"index" minimum:"0"`
}

// UsageQuery selects what was spent.
type UsageQuery struct {
	ProjectID string    `query:"project_id"`
	SessionID string    `query:"session_id"`
	Since     time.Time `query:"since"`
	Until     time.Time `query:"until" doc:"Exclusive"`
}

// ReportQuery says how to sum it.
type ReportQuery struct {
	UsageQuery
	By   string `query:"by" enum:"day,project,session,model" default:"day"`
	Zone string `query:"tz" doc:"The time zone of the days, as an IANA name, an offset or a POSIX rule; the daemon's by default"`
}
