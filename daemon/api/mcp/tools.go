package mcp

import (
	"slices"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// catalogue is built on first use: the keeper is this binary too, and must not pay for it.
// Every turn of every agent pays for these words, so details belong in get_help.
var catalogue = sync.OnceValue(func() []tool {
	return []tool{
		define("start_work_session", writes, startWorkSession,
			"Join a project's team. Returns worker_id, persona, goal, instructions and next_action. Agents not started by agentd pass worker_id to the other tools."),
		define("heartbeat", repeatable, heartbeat, "Say what you are doing, and get notes left for you. Outside agents are dropped after 5 silent minutes."),
		define("list_workers", reads, listWorkers, "Who is present, where, doing what, holding which files."),
		define("end_work_session", writes, endWorkSession, "Release your tasks and claims. Returns a summary with reminders."),

		define("add_task", writes, addTask, "Add a task to the board."),
		define("list_tasks", reads, listTasks, "List tasks, most urgent first; the open ones by default."),
		define("update_task", writes, updateTask, "Change a task. Status in_progress claims it atomically; done finishes it, or accepts another's that is in review."),
		define("add_note", writes, addNote, "Leave a note for the user and other agents."),
		define("resolve_note", writes, resolveNote, "Resolve a note, answer a question, or move a deployment to its next state."),
		define("claim_files", repeatable, claimFiles, "Reserve files before editing them. Advisory, all or none; a refusal names the holder."),
		define("release_files", repeatable, releaseFiles, "Release your claims; all of them without paths."),

		define("session_save_handoff", writes, saveHandoff, "Save what the next agent should know, as a new version. Fields left out are kept."),
		define("session_load_context", reads, loadContext, "Load the handoff, recent progress, and how far the repository has moved since."),
		define("session_store", writes, storeRecord, "Store a text for later agents."),
		define("session_list", reads, listHistory, "List the project's stored texts and conversations, newest first."),
		define("session_get", reads, getHistory, "Read a stored text or a conversation, a page at a time."),
		define("search_history", reads, searchHistory, "Find words in the project's conversations and stored texts."),

		define("get_token_usage", reads, getTokenUsage, "Your tokens and cost by model and tool, and how full your context is."),
		define("get_help", reads, getHelp, "Explain how to use these tools."),
	}
})

// Tools lists the tools with their input schemas. It needs no daemon.
func Tools() (tools []*sdk.Tool) {
	for _, t := range catalogue() {
		tools = append(tools, t.Tool)
	}
	return tools
}

// Repeatable reports whether a call of a tool may be made again when nobody knows if it arrived.
func Repeatable(name string) bool {
	t, ok := toolNamed(name)
	return ok && (t.Annotations.ReadOnlyHint || t.Annotations.IdempotentHint)
}

func toolNamed(name string) (tool, bool) {
	i := slices.IndexFunc(catalogue(), func(t tool) bool { return t.Name == name })
	if i < 0 {
		return tool{}, false
	}
	return catalogue()[i], true
}
