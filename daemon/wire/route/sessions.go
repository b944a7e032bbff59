package route

import (
	"net/http"
	"time"

	"agentd/daemon/wire"
	"agentd/providers"
)

// The routes of conversations.
var (
	Run              = declare[Body[wire.RunRequest], wire.RunResult]("POST /run", "run", "Add a path's repository, get or create the session, and send it a message; a refusal takes back what was added").answers(http.StatusAccepted)
	LocateSession    = declare[NameQuery, wire.Session]("GET /locate/session", "locateSession", "Find a session by its id, by a branch of the repository that path is in, by the start of its id, or by the id of its task")
	GetTurn          = declare[TurnQuery, wire.Turn]("GET /sessions/{id}/turn", "getTurn", "Say whether a message's turn has ended, and how")
	OpenSession      = declare[Body[wire.OpenRequest], wire.Session]("POST /sessions", "openSession", "Get a branch's current session (200), or create one (201)")
	ListSessions     = declare[SessionQuery, wire.List[wire.Session]]("GET /sessions", "listSessions", "List sessions, newest first")
	GetSession       = declare[ID, wire.Session]("GET /sessions/{id}", "getSession", "Get a session")
	UpdateSession    = declare[IDBody[wire.SessionChange], wire.Session]("PATCH /sessions/{id}", "updateSession", "Change a session and keep its conversation")
	DeleteSession    = declare[ID, None]("DELETE /sessions/{id}", "deleteSession", "Stop a session and delete its conversation; its worktree stays")
	InterruptSession = declare[ID, wire.Session]("POST /sessions/{id}/interrupt", "interruptSession", "End the running turn")
	StopSession      = declare[ID, wire.Session]("POST /sessions/{id}/stop", "stopSession", "End the agent's process and all that it started")
	RestartSession   = declare[IDBody[wire.RestartRequest], wire.Session]("POST /sessions/{id}/restart", "restartSession", "Empty the conversation, and keep the old one as an archived session")
	AcceptPlan       = declare[IDBody[wire.AcceptPlanRequest], wire.Session]("POST /sessions/{id}/accept-plan", "acceptPlan", "Accept the plan and go on in edit mode")
	StopJob          = declare[JobPath, wire.Session]("POST /sessions/{id}/jobs/{job_id}/stop", "stopJob", "End one of the session's background jobs")

	ListEntries = declare[EntryQuery, wire.List[providers.Entry]]("GET /sessions/{id}/entries", "listEntries", "List entries in order, the newest by default")
	GetEntry    = declare[EntryPath, providers.Entry]("GET /sessions/{id}/entries/{index}", "getEntry", "Get one entry, uncut")

	SendMessage     = declare[IDBody[wire.Prompt], wire.Message]("POST /sessions/{id}/messages", "sendMessage", "Send a message; it waits for the running turn unless it steers").answers(http.StatusAccepted)
	ListMessages    = declare[ID, wire.List[wire.Message]]("GET /sessions/{id}/messages", "listMessages", "List the messages that are queued or have failed")
	GetMessage      = declare[MessagePath, wire.Message]("GET /sessions/{id}/messages/{message_id}", "getMessage", "Get a message in any state")
	EditMessage     = declare[MessageEdit, wire.Message]("PATCH /sessions/{id}/messages/{message_id}", "editMessage", "Edit a queued message, or queue a failed one again")
	WithdrawMessage = declare[Withdrawal, wire.Message]("DELETE /sessions/{id}/messages/{message_id}", "withdrawMessage", "Withdraw a message that is queued or has failed")
	AnswerApproval  = declare[Answer, providers.Entry]("POST /sessions/{id}/approvals/{request_id}", "answerApproval", "Answer an approval request, a question or a plan")

	ListGrants  = declare[ID, wire.List[wire.Grant]]("GET /projects/{id}/grants", "listGrants", "List the grants of a project and of its sessions")
	AddGrant    = declare[IDBody[wire.NewGrant], wire.Grant]("POST /projects/{id}/grants", "addGrant", "Grant a rule to a project, and allow the waiting requests that it covers").answers(http.StatusCreated)
	RemoveGrant = declare[ID, None]("DELETE /grants/{id}", "removeGrant", "Take a grant back, from awake agents too")

	StreamOverview = declare[None, Socket]("GET /stream", "streamOverview", "Follow projects, sessions and tasks as JSON Patch").answers(http.StatusSwitchingProtocols)
	StreamSession  = declare[StreamQuery, Socket]("GET /sessions/{id}/stream", "streamSession", "Follow a conversation as JSON Patch").answers(http.StatusSwitchingProtocols)
)

// SessionQuery selects sessions.
type SessionQuery struct {
	ProjectID string    `query:"project_id"`
	Branch    string    `query:"branch"`
	Agent     string    `query:"agent"`
	Status    string    `query:"status" enum:"running,waiting,idle,dormant,error,queued"`
	Source    string    `query:"source" enum:"agentd,terminal"`
	Prefix    string    `query:"prefix" doc:"The start of an id"`
	Title     string    `query:"title" maxLength:"1000" doc:"Words that the title has, in any case"`
	Archived  string    `query:"archived" enum:"true,false" doc:"Both kinds by default"`
	Mirrored  string    `query:"mirrored" enum:"true,false" doc:"Whether it only ever ran in a terminal, and is neither awake nor pinned; both kinds by default"`
	Since     time.Time `query:"since" doc:"Only those active at or after this time"`
	Until     time.Time `query:"until" doc:"Only those begun before this time"`
	Order     string    `query:"order" enum:"created,updated" default:"created"`
	Limit     int       `query:"limit" minimum:"1" default:"20" doc:"At most 200"`
	Offset    int       `query:"offset" minimum:"0"`
}

// JobPath names a job.
type JobPath struct {
	ID    string `path:"id"`
	JobID string `path:"job_id"`
}

// EntryQuery selects entries.
type EntryQuery struct {
	ID     string      `path:"id"`
	After  OptionalInt `query:"after" doc:"An index, exclusive; -1 starts at the beginning"`
	Before OptionalInt `query:"before" doc:"An index, exclusive"`
	Limit  int         `query:"limit" minimum:"1" default:"200" doc:"At most 1,000"`
}

// EntryPath names an entry.
type EntryPath struct {
	ID    string `path:"id"`
	Index int    `path:"index"`
}

// MessagePath names a message.
type MessagePath struct {
	ID        string `path:"id"`
	MessageID string `path:"message_id"`
}

// Withdrawal takes a message back.
type Withdrawal struct {
	ID        string `path:"id"`
	MessageID string `path:"message_id" maxLength:"200"`
	Ahead     bool   `query:"ahead" doc:"The message may still be on its way here; if so, it is withdrawn as it arrives"`
}

// MessageEdit changes a message.
type MessageEdit struct {
	ID        string `path:"id"`
	MessageID string `path:"message_id"`
	Body      wire.MessageChange
}

// Answer settles a request.
type Answer struct {
	ID        string `path:"id"`
	RequestID string `path:"request_id"`
	Body      wire.AnswerRequest
}

// StreamQuery says where a stream begins.
type StreamQuery struct {
	ID    string      `path:"id"`
	Tail  OptionalInt `query:"tail" minimum:"0" doc:"How many entries the snapshot has: 200 by default, at most 10,000"`
	Since string      `query:"since" doc:"The last cursor of a client that kept its document"`
}

// TurnQuery names a turn.
type TurnQuery struct {
	ID        string `path:"id"`
	MessageID string `query:"message_id" doc:"Leave it out for the end of all work"`
}
