// Package tool declares agentd's MCP tools, with their arguments and results, and its resource and prompt.
//
// The daemon answers them, and `agentd mcp` lists them even while no daemon runs.
package tool

import "agentd/daemon/wire"

// The tools. Every turn of every agent pays for these words, so details belong in get_help.
var (
	StartWorkSession = declare[StartInput, Briefing]("start_work_session", writes,
		"Join a project's team. Returns worker_id, persona, goal, instructions and next_action. Agents not started by agentd pass worker_id to the other tools.")
	Heartbeat      = declare[HeartbeatInput, Status]("heartbeat", repeatable, "Say what you are doing, and get notes left for you. Outside agents are dropped after 5 silent minutes.")
	ListWorkers    = declare[Caller, wire.List[wire.Presence]]("list_workers", reads, "Who is present, where, doing what, holding which files.")
	EndWorkSession = declare[Caller, wire.Departure]("end_work_session", writes, "Release your tasks and claims. Returns a summary with reminders.")

	AddTask      = declare[AddTaskInput, Task]("add_task", writes, "Add a task to the board.")
	ListTasks    = declare[ListTasksInput, Page[Task]]("list_tasks", reads, "List tasks, most urgent first; the open ones by default.")
	UpdateTask   = declare[UpdateTaskInput, Task]("update_task", writes, "Change a task. Status in_progress claims it atomically; done finishes it, or accepts another's that is in review.")
	AddNote      = declare[AddNoteInput, Note]("add_note", writes, "Leave a note for the user and other agents.")
	ResolveNote  = declare[ResolveNoteInput, Note]("resolve_note", writes, "Resolve a note, answer a question, or move a deployment to its next state.")
	ClaimFiles   = declare[ClaimInput, Held]("claim_files", repeatable, "Reserve files before editing them. Advisory, all or none; a refusal names the holder.")
	ReleaseFiles = declare[ReleaseInput, Released]("release_files", repeatable, "Release your claims; all of them without paths.")

	SaveHandoff   = declare[SaveInput, Saved]("session_save_handoff", writes, "Save what the next agent should know, as a new version. Fields left out are kept.")
	LoadContext   = declare[HandoffInput, Context]("session_load_context", reads, "Load the handoff, recent progress, and how far the repository has moved since.")
	StoreRecord   = declare[StoreInput, Record]("session_store", writes, "Store a text for later agents.")
	ListHistory   = declare[ListHistoryInput, Page[Item]]("session_list", reads, "List the project's stored texts and conversations, newest first.")
	GetHistory    = declare[GetHistoryInput, Item]("session_get", reads, "Read a stored text or a conversation, a page at a time.")
	SearchHistory = declare[SearchInput, Found]("search_history", reads, "Find words in the project's conversations and stored texts.")

	GetTokenUsage = declare[Caller, Usage]("get_token_usage", reads, "Your tokens and cost by model and tool, and how full your context is.")
	ReadCheckLog  = declare[CheckLogInput, wire.CheckLog]("read_check_log", reads, "Read the whole output of a check, a page at a time.")
	GetHelp       = declare[HelpInput, Help]("get_help", reads, "Explain how to use these tools.")
)
