package route

import (
	"net/http"
	"time"

	"agentd/daemon/wire"
)

// The routes of the board, the queue and handoffs.
var (
	GetBoard      = declare[ID, wire.Board]("GET /projects/{id}/board", "getBoard", "Get a project's goal, instructions and team settings")
	UpdateBoard   = declare[IDBody[wire.BoardChange], wire.Board]("PATCH /projects/{id}/board", "updateBoard", "Change a project's goal, instructions or team settings")
	ListTasks     = declare[TaskQuery, wire.List[wire.Task]]("GET /projects/{id}/tasks", "listTasks", "List a project's tasks, the most urgent first")
	AddTask       = declare[IDBody[wire.NewTask], wire.Task]("POST /projects/{id}/tasks", "addTask", "Add a task").answers(http.StatusCreated)
	GetTask       = declare[ID, wire.Task]("GET /tasks/{id}", "getTask", "Get a task")
	UpdateTask    = declare[IDBody[wire.TaskChange], wire.Task]("PATCH /tasks/{id}", "updateTask", "Edit, claim, accept, send back or cancel a task")
	DeleteTask    = declare[ID, None]("DELETE /tasks/{id}", "deleteTask", "Delete a task")
	ListNotes     = declare[NoteQuery, wire.List[wire.Note]]("GET /projects/{id}/notes", "listNotes", "List a project's notes, oldest first")
	AddNote       = declare[IDBody[wire.NewNote], wire.Note]("POST /projects/{id}/notes", "addNote", "Add a note").answers(http.StatusCreated)
	GetNote       = declare[ID, wire.Note]("GET /notes/{id}", "getNote", "Get a note")
	UpdateNote    = declare[IDBody[wire.NoteChange], wire.Note]("PATCH /notes/{id}", "updateNote", "Edit, answer, resolve or reopen a note, or advance a deployment")
	DeleteNote    = declare[ID, None]("DELETE /notes/{id}", "deleteNote", "Delete a note")
	ListWorkers   = declare[ID, wire.List[wire.Presence]]("GET /projects/{id}/workers", "listWorkers", "List who is at work in a project, and what they hold")
	DismissWorker = declare[ID, wire.Departure]("DELETE /workers/{id}", "dismissWorker", "End a worker's work session, which releases its tasks and claims")
	ListClaims    = declare[ID, wire.List[wire.Claim]]("GET /projects/{id}/claims", "listClaims", "List a project's claimed files")
	ClaimFiles    = declare[IDBody[wire.NewClaims], wire.List[wire.Claim]]("POST /projects/{id}/claims", "claimFiles", "Claim files for the user, all or none, and list what the user holds").answers(http.StatusCreated)
	ReleaseClaim  = declare[ID, None]("DELETE /claims/{id}", "releaseClaim", "End a claim, whoever holds it")

	GetQueue    = declare[ID, wire.Queue]("GET /projects/{id}/queue", "getQueue", "Get a project's queue: its settings, and where each task stands")
	UpdateQueue = declare[IDBody[wire.QueueChange], wire.Queue]("PATCH /projects/{id}/queue", "updateQueue", "Enable, disable or change a project's queue")
	GetReport   = declare[ProjectPeriod, wire.Report]("GET /projects/{id}/report", "getReport", "Say what needs the user, what failed, what landed and what is ready")

	ListHandoffs         = declare[ID, wire.List[wire.Handoff]]("GET /projects/{id}/handoffs", "listHandoffs", "List the current version of each of a project's handoffs")
	GetHandoff           = declare[HandoffVersion, wire.Resumption]("GET /projects/{id}/handoff", "getHandoff", "Get a handoff, with recent progress and how far the repository has moved since")
	SaveHandoff          = declare[HandoffBody[wire.HandoffChange], wire.Handoff]("POST /projects/{id}/handoff", "saveHandoff", "Save a new version of a handoff").answers(http.StatusCreated)
	ListHandoffVersions  = declare[HandoffLog, wire.List[wire.Handoff]]("GET /projects/{id}/handoff/versions", "listHandoffVersions", "List a handoff's versions, newest first")
	GetHandoffScreenshot = declare[HandoffVersion, File]("GET /projects/{id}/handoff/screenshot", "getHandoffScreenshot", "Get the picture of the page that was kept with a handoff, as a PNG")
	RevertHandoff        = declare[HandoffBody[wire.HandoffRevert], wire.Handoff]("POST /projects/{id}/handoff/revert", "revertHandoff", "Add a version that is a copy of an earlier one").answers(http.StatusCreated)
	ListRecords          = declare[RecordQuery, wire.List[wire.Record]]("GET /projects/{id}/records", "listRecords", "List the records that were stored in a project, newest first")
	AddRecord            = declare[IDBody[wire.NewRecord], wire.Record]("POST /projects/{id}/records", "addRecord", "Store a record").answers(http.StatusCreated)
	GetRecord            = declare[ID, wire.Record]("GET /records/{id}", "getRecord", "Get a record")
	DeleteRecord         = declare[ID, None]("DELETE /records/{id}", "deleteRecord", "Delete a record")
)

// TaskQuery selects tasks.
type TaskQuery struct {
	ID     string            `path:"id"`
	Status []wire.TaskStatus `query:"status" doc:"One or more, separated by commas"`
}

// ProjectPeriod is a project from some time on.
type ProjectPeriod struct {
	ID    string    `path:"id"`
	Since time.Time `query:"since" doc:"By default 24 hours ago"`
}

// NoteQuery selects notes.
type NoteQuery struct {
	ID     string        `path:"id"`
	Kind   wire.NoteKind `query:"kind" enum:"decision,blocker,idea,finding,progress,question,request,deployment"`
	Status string        `query:"status" enum:"open,resolved"`
}

// HandoffVersion names a version of a handoff.
type HandoffVersion struct {
	ID      string `path:"id"`
	Branch  string `query:"branch" doc:"Leave it out for the project's own handoff"`
	Version int    `query:"version" minimum:"0" doc:"The current one by default"`
}

// HandoffLog selects versions of a handoff.
type HandoffLog struct {
	ID     string `path:"id"`
	Branch string `query:"branch" doc:"Leave it out for the project's own handoff"`
	From   int    `query:"from" minimum:"0" doc:"The newest version to list"`
	Limit  int    `query:"limit" minimum:"1" maximum:"200" default:"20"`
}

// RecordQuery selects records.
type RecordQuery struct {
	ID      string    `path:"id"`
	AgentID string    `query:"agent_id"`
	Since   time.Time `query:"since"`
	Limit   int       `query:"limit" minimum:"1" maximum:"200" default:"20"`
	Offset  int       `query:"offset" minimum:"0"`
}

// HandoffBody is a request to the handoff of a project, or of one of its branches.
type HandoffBody[T any] struct {
	ID     string `path:"id"`
	Branch string `query:"branch" doc:"Leave it out for the project's own handoff"`
	Body   T
}
