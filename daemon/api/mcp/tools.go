package mcp

import (
	"context"
	"encoding/json"

	"agentd/daemon/wire/tool"
)

// handler decodes a call's arguments and runs it.
type handler func(ctx context.Context, c *call, arguments json.RawMessage) (any, error)

// handlers has one for each tool, by its name.
type handlers map[string]handler

func newHandlers() handlers {
	h := handlers{}
	handle(h, tool.StartWorkSession, startWorkSession)
	handle(h, tool.Heartbeat, heartbeat)
	handle(h, tool.ListWorkers, inProject(listWorkers))
	handle(h, tool.EndWorkSession, endWorkSession)
	handle(h, tool.AddTask, inProject(addTask))
	handle(h, tool.ListTasks, inProject(listTasks))
	handle(h, tool.UpdateTask, updateTask)
	handle(h, tool.AddNote, inProject(addNote))
	handle(h, tool.ResolveNote, resolveNote)
	handle(h, tool.ClaimFiles, inProject(claimFiles))
	handle(h, tool.ReleaseFiles, inProject(releaseFiles))
	handle(h, tool.SaveHandoff, saveHandoff)
	handle(h, tool.LoadContext, loadContext)
	handle(h, tool.StoreRecord, inProject(storeRecord))
	handle(h, tool.ListHistory, inProject(listHistory))
	handle(h, tool.GetHistory, getHistory)
	handle(h, tool.SearchHistory, inProject(searchHistory))
	handle(h, tool.GetTokenUsage, getTokenUsage)
	handle(h, tool.ReadCheckLog, inProject(readCheckLog))
	handle(h, tool.GetHelp, getHelp)
	return h
}

func handle[In, Out any](h handlers, t tool.Tool[In, Out], run func(context.Context, *call, In) (Out, error)) {
	h[t.Name] = func(ctx context.Context, c *call, arguments json.RawMessage) (any, error) {
		in, err := t.Decode(arguments)
		if caller, ok := any(in).(interface{ Worker() string }); ok && err == nil {
			err = c.identify(ctx, caller.Worker())
		}
		if err != nil {
			return nil, err
		}
		return run(ctx, c, in)
	}
}

// inProject gives a tool the id of its caller's project.
func inProject[In, Out any](run func(context.Context, *call, string, In) (Out, error)) func(context.Context, *call, In) (Out, error) {
	return func(ctx context.Context, c *call, in In) (none Out, _ error) {
		projectID, err := c.project(ctx, "")
		if err != nil {
			return none, err
		}
		return run(ctx, c, projectID, in)
	}
}
