package kubernetes

import (
	"encoding/json"
	"testing"
)

func TestPhase(t *testing.T) {
	agent := func(state string) string { return `"containerStatuses":[{"name":"agent","state":` + state + `}]` }
	for name, tt := range map[string]struct {
		metadata, status string
		phase            phase
		why              string
	}{
		"just made":    {status: `"phase":"Pending"`, phase: starting, why: "not started yet"},
		"being set up": {status: agent(`{"waiting":{"reason":"ContainerCreating"}}`), phase: starting, why: "not started yet"},
		"no room": {
			status: `"conditions":[{"type":"PodScheduled","status":"False","reason":"Unschedulable","message":"Insufficient cpu"}]`,
			phase:  pending, why: "Unschedulable: Insufficient cpu",
		},
		"no image":                 {status: agent(`{"waiting":{"reason":"ErrImagePull","message":"not found"}}`), phase: pending, why: "ErrImagePull: not found"},
		"on a node that is silent": {status: `"phase":"Unknown",` + agent(`{"running":{}}`), phase: running},
		"beside a broken sidecar": {
			status: `"containerStatuses":[{"name":"agent","state":{"running":{}}},{"name":"db","state":{"waiting":{"reason":"ErrImagePull"}}}]`,
			phase:  running,
		},
		"out of memory":       {status: `"phase":"Running",` + agent(`{"terminated":{"reason":"OOMKilled"}}`), phase: over, why: "OOMKilled"},
		"evicted by its node": {status: `"phase":"Failed","reason":"Evicted","message":"low on disk"`, phase: over, why: "Evicted: low on disk"},
		"deleted":             {metadata: `"deletionTimestamp":"2026-01-01T00:00:00Z"`, status: agent(`{"running":{}}`), phase: leaving, why: "deleted"},
	} {
		var p pod
		if err := json.Unmarshal([]byte(`{"metadata":{`+tt.metadata+`},"status":{`+tt.status+`}}`), &p); err != nil {
			t.Fatal(name, err)
		}
		if now, why := p.phase(); now != tt.phase || now != running && why != tt.why {
			t.Errorf("%s: got %d, %q; want %d, %q", name, now, why, tt.phase, tt.why)
		}
	}
}
