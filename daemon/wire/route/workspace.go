package route

import (
	"net/http"

	"agentd/daemon/wire"
)

// The routes of projects, worktrees and terminals.
var (
	LocateProject      = declare[NameQuery, wire.Project]("GET /locate/project", "locateProject", "Find a project by its id, its name or a path in it, without adding it")
	AddProject         = declare[Body[wire.NewProject], wire.Project]("POST /projects", "addProject", "Add a repository, or get it if it is known")
	ListProjects       = declare[None, wire.List[wire.Project]]("GET /projects", "listProjects", "List the projects")
	GetProject         = declare[ID, wire.Project]("GET /projects/{id}", "getProject", "Get a project")
	UpdateProject      = declare[IDBody[wire.ProjectChange], wire.Project]("PATCH /projects/{id}", "updateProject", "Trust a project, or change its settings")
	MoveProject        = declare[IDBody[wire.NewProject], wire.MovedProject]("POST /projects/{id}/move", "moveProject", "Follow a project's repository to where it was moved")
	RemoveProject      = declare[ID, None]("DELETE /projects/{id}", "removeProject", "Forget a project; its files and conversations stay")
	ListBranches       = declare[ID, wire.List[wire.Branch]]("GET /projects/{id}/branches", "listBranches", "List a project's local and remote branches")
	GetProjectCommands = declare[ID, wire.ProjectCommands]("GET /projects/{id}/commands", "getProjectCommands", "Get what a project asks to have copied and run")
	Locate             = declare[PathQuery, wire.Location]("GET /locate", "locate", "Find the repository, checkout and branch of a path, without adding it")
	ListFolders        = declare[PathQuery, wire.List[wire.Folder]]("GET /folders", "listFolders", "Complete the path of a folder")

	ListPlaces = declare[None, wire.List[wire.Place]]("GET /places", "listPlaces", "List the places where a worktree's processes can run, and whether each is ready")
	TestPlace  = declare[ID, wire.PlaceReport]("POST /places/{id}/test", "testPlace", "Check that a place is ready, and list what a sandbox can read, write and reach")
	AllowHost  = declare[IDBody[wire.AllowedHost], wire.AllowedHost]("POST /places/{id}/hosts", "allowHost", "Let a sandbox reach a host, at once and from now on")

	ListWorktrees  = declare[WorktreeQuery, wire.List[wire.Worktree]]("GET /projects/{id}/worktrees", "listWorktrees", "List a project's checkouts")
	PruneWorktrees = declare[IDBody[wire.PruneRequest], wire.PruneResult]("POST /projects/{id}/worktrees/prune", "pruneWorktrees", "Remove the worktrees whose work is all merged")
	RemoveWorktree = declare[RemovalQuery, wire.WorktreeRemoval]("DELETE /worktrees/{id}", "removeWorktree", "Remove a worktree; its branch stays")
	GetWorktree    = declare[ID, wire.Worktree]("GET /sessions/{id}/worktree", "getWorktree", "Get how a session's checkout stands against its base")
	RemakeWorktree = declare[ID, wire.Worktree]("POST /sessions/{id}/worktree", "remakeWorktree", "Make a session's worktree again from its branch, if it is gone")
	ListKeptWork   = declare[ID, wire.List[wire.KeptWork]]("GET /projects/{id}/worktrees/kept", "listKeptWork", "List the work that was kept of removed worktrees")
	FindFiles      = declare[FileQuery, wire.List[string]]("GET /sessions/{id}/files", "findFiles", "Complete the name of a file in the folder that a session works in")
	StartCommand   = declare[CommandPath, wire.CommandRun]("POST /worktrees/{id}/commands/{kind}", "startCommand", "Start one of the project's commands, unless it is running")
	GetCommand     = declare[CommandPath, wire.CommandRun]("GET /worktrees/{id}/commands/{kind}", "getCommand", "Get a command's latest run, with its output")
	StopCommand    = declare[CommandPath, wire.CommandRun]("DELETE /worktrees/{id}/commands/{kind}", "stopCommand", "Stop a command and all that it started")
	StreamCommand  = declare[CommandPath, Socket]("GET /worktrees/{id}/commands/{kind}/stream", "streamCommand", "Follow a command's latest run as JSON Patch on {run, output: [text]}, of which the last 256 KiB stay; it closes when the run ends").answers(http.StatusSwitchingProtocols)

	ListTerminals     = declare[ID, wire.List[wire.Terminal]]("GET /sessions/{id}/terminals", "listTerminals", "List a session's terminals")
	OpenTerminal      = declare[ID, wire.Terminal]("POST /sessions/{id}/terminals", "openTerminal", "Start a shell in a session's folder").answers(http.StatusCreated)
	OpenAgentTerminal = declare[ID, wire.Terminal]("POST /sessions/{id}/takeover/terminal", "openAgentTerminal", "End the agent's process, and start its own interface in a terminal, in the session's place").answers(http.StatusCreated)
	DeleteTerminal    = declare[TerminalPath, None]("DELETE /sessions/{id}/terminals/{terminal_id}", "deleteTerminal", "End a shell and all that it started")
	StreamTerminal    = declare[TerminalPath, Socket]("GET /sessions/{id}/terminals/{terminal_id}/stream", "streamTerminal", "Attach to a terminal").answers(http.StatusSwitchingProtocols)
)

// PathQuery names a path on the daemon's machine.
type PathQuery struct {
	Path string `query:"path"`
}

// WorktreeQuery says how much to find out about each worktree.
type WorktreeQuery struct {
	ID   string `path:"id"`
	Size bool   `query:"size" default:"true" doc:"Measure each worktree, which reads every folder in it"`
}

// RemovalQuery says how to remove a worktree.
type RemovalQuery struct {
	ID    string `path:"id"`
	Force bool   `query:"force" doc:"Keep unmerged and uncommitted work under a ref, instead of refusing"`
}

// CommandPath names one of a project's commands in a worktree.
type CommandPath struct {
	ID   string           `path:"id" doc:"The worktree's id"`
	Kind wire.CommandKind `path:"kind" enum:"setup,teardown,check,dev"`
}

// FileQuery is part of a file's name.
type FileQuery struct {
	ID    string `path:"id"`
	Query string `query:"q" maxLength:"1000"`
}

// TerminalPath names a terminal.
type TerminalPath struct {
	ID         string `path:"id"`
	TerminalID string `path:"terminal_id"`
}

// NameQuery is a name as a user gives it.
type NameQuery struct {
	Name string `query:"name"`
	Path string `query:"path" doc:"An absolute path"`
}
