package client

import (
	"testing"
	"time"

	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
)

func TestTarget(t *testing.T) {
	for want, in := range map[string]any{
		"/a%2F%7Bid%7D%3F":        route.On("a/{id}?"),
		"/s?after=0":              route.EntryQuery{ID: "s", After: route.Int(0)},
		"/p?size=false":           route.WorktreeQuery{ID: "p"},
		"/p?status=done%2Cfailed": route.TaskQuery{ID: "p", Status: []wire.TaskStatus{wire.TaskDone, wire.TaskFailed}},
		"/s?pathspec=a%2Cb&pathspec=c&summary=true": route.DiffQuery{ID: "s", Pathspec: []string{"a,b", "c"}, Summary: true},
		"/p?since=2026-03-01T09%3A00%3A00Z":         route.RecordQuery{ID: "p", Since: time.Date(2026, 3, 1, 9, 0, 0, 0, time.UTC)},
	} {
		if got := target("/{id}", in); got != want {
			t.Errorf("target(%+v) = %s; want %s", in, got, want)
		}
	}
}
