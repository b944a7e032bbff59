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
	handle(h, tool.ListWorkers, listWorkers)
	handle(h, tool.EndWorkSession, endWorkSession)
	handle(h, tool.AddTask, addTask)
	handle(h, tool.ListTasks, listTasks)
	handle(h, tool.UpdateTask, updateTask)
	handle(h, tool.AddNote, addNote)
	handle(h, tool.ResolveNote, resolveNote)
	handle(h, tool.ClaimFiles, claimFiles)
	handle(h, tool.ReleaseFiles, releaseFiles)
	handle(h, tool.SaveHandoff, saveHandoff)
	handle(h, tool.LoadContext, loadContext)
	handle(h, tool.StoreRecord, storeRecord)
	handle(h, tool.ListHistory, listHistory)
	handle(h, tool.GetHistory, getHistory)
	handle(h, tool.SearchHistory, searchHistory)
	handle(h, tool.GetTokenUsage, getTokenUsage)
	handle(h, tool.ReadCheckLog, readCheckLog)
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
