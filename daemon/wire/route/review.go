package route

import (
	"net/http"

	"agentd/daemon/wire"
)

// The routes of review and merge.
var (
	GetDiff         = declare[DiffQuery, wire.Diff]("GET /sessions/{id}/diff", "getDiff", "Compare a session's worktree with its base, or show one turn's changes")
	SendComments    = declare[IDBody[wire.CommentsRequest], wire.Message]("POST /sessions/{id}/comments", "sendComments", "Send comments on lines to the agent as one message").answers(http.StatusAccepted)
	AskReviewer     = declare[IDBody[wire.ReviewerRequest], wire.Session]("POST /sessions/{id}/review", "askReviewer", "Have a second agent review the diff, in a read-only session").answers(http.StatusCreated)
	HandToAgent     = declare[IDBody[wire.FixRequest], wire.Message]("POST /sessions/{id}/fix", "handToAgent", "Hand a conflict, a failed check or a failed set-up to the agent").answers(http.StatusAccepted)
	ListCheckpoints = declare[ID, wire.List[wire.TurnCheckpoint]]("GET /sessions/{id}/checkpoints", "listCheckpoints", "List the checkpoints around each turn")
	Rewind          = declare[IDBody[wire.RewindRequest], wire.RewindResult]("POST /sessions/{id}/rewind", "rewind", "Go back to just before a message")
	UndoRewind      = declare[IDBody[wire.UndoRequest], wire.RewindResult]("POST /sessions/{id}/rewind/undo", "undoRewind", "Put back what a rewind replaced")
	ListRewinds     = declare[ID, wire.List[wire.Rewind]]("GET /sessions/{id}/rewinds", "listRewinds", "List the rewinds that were made")
	ForkSession     = declare[IDBody[wire.ForkRequest], wire.Session]("POST /sessions/{id}/fork", "forkSession", "Start a new branch and session from a point of this one").answers(http.StatusCreated)
	ListConflicts   = declare[ID, wire.Radar]("GET /projects/{id}/conflicts", "listConflicts", "Find the pairs of branches whose work would not merge")
	UpdateBranch    = declare[IDBody[wire.UpdateRequest], wire.UpdateResult]("POST /sessions/{id}/update", "updateBranch", "Bring a session's branch up to date with its base")
	Merge           = declare[IDBody[wire.MergeRequest], wire.MergeResult]("POST /sessions/{id}/merge", "merge", "Commit, check and merge a session's work into its base")
	Push            = declare[IDBody[wire.PushRequest], wire.PushResult]("POST /sessions/{id}/push", "push", "Commit and push a session's branch, and open a pull request")

	Land          = declare[IDBody[wire.LandRequest], wire.List[wire.Landing]]("POST /projects/{id}/landings", "land", "Queue the work of sessions or tasks to be checked together and landed").answers(http.StatusAccepted)
	ListLandings  = declare[ID, wire.List[wire.Landing]]("GET /projects/{id}/landings", "listLandings", "List the landings that are under way, and the newest 200 that have ended")
	GetLanding    = declare[ID, wire.Landing]("GET /landings/{id}", "getLanding", "Get one landing")
	CancelLanding = declare[ID, wire.Landing]("POST /landings/{id}/cancel", "cancelLanding", "Cancel a landing that is under way")
	GetCheck      = declare[ID, wire.Check]("GET /checks/{id}", "getCheck", "Get the stored result of a check")
	ReadCheckLog  = declare[CheckLogQuery, wire.CheckLog]("GET /checks/{id}/log", "readCheckLog", "Read 24 KiB of a check's output")
)

// CheckLogQuery names a part of a check's output.
type CheckLogQuery struct {
	ID     string `path:"id"`
	Offset int64  `query:"offset" minimum:"0" doc:"In bytes"`
}

// DiffQuery says which changes to show.
type DiffQuery struct {
	ID       string      `path:"id"`
	Turn     OptionalInt `query:"turn" minimum:"0" doc:"The index of a turn's user entry, or of any entry of an ended turn: only that turn's changes"`
	Path     string      `query:"path" doc:"One file or folder, with a higher limit on its patch"`
	Pathspec []string    `query:"pathspec,explode" maxItems:"1000" doc:"Only the files that these name, as git takes them at the top of the checkout"`
	Context  int         `query:"context" minimum:"0" maximum:"100000" default:"3" doc:"Lines around each change"`
	Summary  bool        `query:"summary" doc:"Leave the patches out"`
}
