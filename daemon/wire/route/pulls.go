package route

import (
	"net/http"

	"agentd/daemon/wire"
)

// The routes of pull requests and issues.
var (
	GetPullRequest    = declare[PullQuery, wire.PullRequest]("GET /sessions/{id}/pull-request", "getPullRequest", "Get the pull request of a session's branch; 404 if it has none")
	UpdatePullRequest = declare[IDBody[wire.PullChange], wire.PullRequest]("PATCH /sessions/{id}/pull-request", "updatePullRequest", "Have a session's agent follow its pull request, or stop that")
	ListPullComments  = declare[ID, wire.List[wire.PullComment]]("GET /sessions/{id}/pull-request/comments", "listPullComments", "List the comments on a session's pull request, oldest first")
	SendPullComments  = declare[IDBody[wire.SendPullComments], wire.Message]("POST /sessions/{id}/pull-request/comments/send", "sendPullComments", "Pass comments on to the agent, quoted, as one message").answers(http.StatusAccepted)
	ListPullRequests  = declare[PullQuery, wire.PullRequests]("GET /projects/{id}/pull-requests", "listPullRequests", "List a project's pull requests that are open, or have ended within 30 days")
	ForgetPullRequest = declare[ID, None]("DELETE /pull-requests/{id}", "forgetPullRequest", "Drop what agentd knows of a pull request; the forge is not told")
	ImportTasks       = declare[IDBody[wire.ImportRequest], wire.ImportedTasks]("POST /projects/{id}/tasks/import", "importTasks", "Make tasks of issues, once each, that wait for the user's approval")
)

// PullQuery says how fresh pull requests must be.
type PullQuery struct {
	ID      string `path:"id"`
	Refresh bool   `query:"refresh" doc:"Read the forge now, and look there for any that was opened by hand"`
}
