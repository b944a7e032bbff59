package claude

import (
	"slices"
	"strings"

	"agentd/providers"
)

type task struct {
	TaskID       string `json:"task_id"`
	TaskType     string `json:"task_type"`
	Description  string `json:"description"`
	Backgrounded *bool  `json:"is_backgrounded"`
}

func (t task) job() providers.Job {
	kind := providers.ShellJob
	if strings.HasSuffix(t.TaskType, "_agent") || strings.HasSuffix(t.TaskType, "_workflow") {
		kind = providers.AgentJob
	}
	return providers.Job{ID: t.TaskID, Kind: kind, Description: t.Description}
}

// background follows the work that goes on outside turns.
type background struct {
	List      []providers.Job `json:"list,omitempty"`
	Snapshots bool            `json:"snapshots,omitempty"` // the CLI sends whole lists
	Busy      bool            `json:"busy,omitempty"`      // the CLI says that it is not idle
	Stopped   bool            `json:"stopped,omitempty"`   // an interrupt ended sub-agents, and the CLI will start a turn about it
	Unsent    bool            `json:"unsent,omitempty"`    // List has changed since it was published
}

func (b *background) hasAgent() bool {
	return slices.ContainsFunc(b.List, func(job providers.Job) bool { return job.Kind == providers.AgentJob })
}

func (b *background) follow(step *providers.Step, l *line, inTurn bool) {
	next := slices.Clone(b.List)
	switch l.Subtype {
	case "session_state_changed":
		b.Busy = l.State != "idle"
		if !b.Busy {
			b.Stopped = false
			b.publish(step)
		}
	case "background_tasks_changed":
		b.Snapshots, next = true, nil
		for _, t := range l.Tasks {
			next = append(next, t.job())
		}
	case "task_started":
		if !b.Snapshots && (l.Backgrounded == nil || *l.Backgrounded) {
			next = append(next, l.job())
		}
	case "task_notification":
		next = slices.DeleteFunc(next, func(job providers.Job) bool { return job.ID == l.TaskID })
	}
	if slices.Equal(next, b.List) {
		return
	}
	hadAgent := b.hasAgent()
	b.List, b.Unsent = next, true
	// When the last sub-agent ends, the CLI starts a turn to read its report. Publishing
	// waits for that turn, or for the CLI to be idle, so that the session never looks finished between the two.
	if reportFollows := hadAgent && !b.hasAgent() && b.Busy && !inTurn; !reportFollows {
		b.publish(step)
	}
}

func (b *background) publish(step *providers.Step) {
	if b.Unsent {
		b.Unsent = false
		step.Emit(providers.JobsChanged{Jobs: b.List})
	}
}
