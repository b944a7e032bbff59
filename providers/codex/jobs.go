package codex

import (
	"cmp"
	"maps"
	"path"
	"slices"

	"agentd/providers"
	"agentd/providers/internal/wire"
)

const spawnTool = "spawn_agent"

// subagentID is the id of a sub-agent's tool call and job. It comes from the
// thread alone, since the thread's items can arrive before the call that made it.
func subagentID(threadID string) string { return "agent-" + threadID }

func (m *machine) parentID(threadID string) string {
	if threadID == m.Main {
		return ""
	}
	return subagentID(threadID)
}

func spawnEntry(threadID, task string) providers.Entry {
	return providers.Entry{
		Type: providers.ToolUse, ToolUseID: subagentID(threadID), Tool: spawnTool,
		Action: providers.Delegate, Summary: providers.Summary(task), Input: wire.Encode(object{"task": task}),
	}
}

// spawned returns the threads that an item started, and what they are to do.
func (it item) spawned() (threadIDs []string, task string) {
	switch {
	case it.Type == "subAgentActivity" && it.Kind == "started":
		return []string{it.AgentThreadID}, path.Base(it.AgentPath)
	case it.Type == "collabAgentToolCall" && it.Tool == "spawnAgent":
		return it.ReceiverThreadIDs, it.Prompt
	}
	return nil, ""
}

func (m *machine) subagentActivity(parent *thread, it item) {
	threadIDs, task := it.spawned()
	for _, id := range threadIDs {
		if t := m.thread(id); t.ID != m.Main {
			t.Name, t.Parent, t.Model = providers.Summary(cmp.Or(task, "sub-agent")), parent.ID, cmp.Or(it.Model, parent.Model)
			t.Expected = t.Turn == "" && t.LastTurn == ""
			m.put(parent, spawnEntry(id, task))
			m.listJobs()
		}
	}
	if t := m.Threads[it.AgentThreadID]; t != nil && t.Expected && (it.Kind == "completed" || it.Kind == "interrupted") {
		t.Expected = false
		m.listJobs()
	}
}

func (m *machine) subagentStarted(t *thread) {
	if t.Name == "" {
		main := m.thread(m.Main)
		t.Name, t.Model = "sub-agent", main.Model
		m.put(main, spawnEntry(t.ID, t.Name))
	}
	m.listJobs()
}

// subagentEnded makes the sub-agent's last words the result of its call.
func (m *machine) subagentEnded(t *thread, ended turn) {
	result := providers.Entry{Type: providers.ToolResult, ToolUseID: subagentID(t.ID), Tool: spawnTool}
	for _, it := range ended.Items {
		result.Output = cmp.Or(it.Text, result.Output)
	}
	if outcome := outcomeOf(ended.Status); outcome != providers.Succeeded {
		result.IsError, result.Output = true, cmp.Or(t.Trouble, "The sub-agent was "+ended.Status+".")
	}
	m.put(m.thread(t.Parent), result)
	m.listJobs()
}

// subagents returns those that are at work.
func (m *machine) subagents() (working []*thread) {
	for _, id := range slices.Sorted(maps.Keys(m.Threads)) {
		if t := m.Threads[id]; id != m.Main && t.working() {
			working = append(working, t)
		}
	}
	return working
}

func (m *machine) listJobs() {
	var jobs []providers.Job
	for _, t := range m.subagents() {
		jobs = append(jobs, providers.Job{ID: subagentID(t.ID), Kind: providers.AgentJob, Description: t.Name})
	}
	for _, id := range slices.Sorted(maps.Keys(m.Calls)) {
		if c := m.Calls[id]; c.Background {
			jobs = append(jobs, providers.Job{ID: id, Kind: providers.ShellJob, Description: c.Command})
		}
	}
	m.Emit(providers.JobsChanged{Jobs: jobs})
}

// StopJob implements providers.Machine.
func (m *machine) StopJob(id string) providers.Step {
	if c := m.Calls[id]; c != nil {
		m.stopCommands(c.Thread, id)
	}
	for _, t := range m.subagents() {
		if subagentID(t.ID) == id {
			m.stop(t)
		}
	}
	return m.Flush()
}

// stopCommands stops one job or, with no job, every command of the thread that is not one.
// It asks for the list first, as an approved command starts without a process id.
func (m *machine) stopCommands(threadID, job string) {
	m.request(awaited{Method: "thread/backgroundTerminals/list", Thread: threadID, Job: job}, object{"threadId": threadID})
}

func (m *machine) terminalsListed(asked awaited, f wire.Frame) {
	found := false
	for _, terminal := range wire.Decode[struct {
		Data []struct{ ItemID, ProcessID string }
	}](f.Result).Data {
		c := m.Calls[terminal.ItemID]
		if terminal.ItemID == asked.Job || asked.Job == "" && (c == nil || c.Cut) {
			found = true
			m.request(awaited{Method: "thread/backgroundTerminals/terminate"}, object{"threadId": asked.Thread, "processId": terminal.ProcessID})
		}
	}
	if c := m.Calls[asked.Job]; c != nil && !found { // it ended without a word
		c.Background, c.Cut = false, true
		m.listJobs()
	}
}
