package queue

import (
	"fmt"
	"testing"

	"agentd/daemon/wire"
	"agentd/daemon/worker/workertest"
	"agentd/daemon/workspace"
	"agentd/providers"
)

func TestUnattendedNeverMeansTheHost(t *testing.T) {
	on, off := new(true), new(false)
	night := wire.QueueSettings{Unattended: true, Mode: providers.FullMode, Place: "big"}
	for name, tt := range map[string]struct {
		from   wire.QueueSettings
		change wire.QueueChange
		want   string
	}{
		"by itself":               {change: wire.QueueChange{Unattended: on}, want: "full sandbox"},
		"after the host":          {wire.QueueSettings{Place: wire.Host}, wire.QueueChange{Unattended: on}, "full sandbox"},
		"after another place":     {wire.QueueSettings{Place: "big"}, wire.QueueChange{Unattended: on}, "full big"},
		"with the host":           {change: wire.QueueChange{Unattended: on, Place: new(wire.Host)}, want: "refused"},
		"moved to the host":       {night, wire.QueueChange{Place: new(wire.Host)}, "refused"},
		"with its place cleared":  {night, wire.QueueChange{Place: new("")}, "full sandbox"},
		"with another mode":       {night, wire.QueueChange{Mode: new(providers.AskMode)}, "refused"},
		"turned off":              {night, wire.QueueChange{Unattended: off, Place: new(wire.Host)}, "edit host"},
		"turned off, with a mode": {night, wire.QueueChange{Unattended: off, Mode: new(providers.FullMode)}, "full big"},
	} {
		next := changeSettings(tt.from, tt.change)
		got := fmt.Sprint(next.Mode, " ", next.Place)
		if checkAttendance(next) != nil {
			got = "refused"
		}
		if got != tt.want {
			t.Errorf("%s: got %s, want %s", name, got, tt.want)
		}
	}
}

func TestOnlyATasksOwnSessionsAreAnsweredFor(t *testing.T) {
	author, reviewer, other := wire.Session{ID: "a"}, wire.Session{ID: "r", ReviewOf: "a"}, wire.Session{ID: "o"}
	for name, tt := range map[string]struct {
		sess      wire.Session
		status    wire.TaskStatus
		sessionID string
		want      bool
	}{
		"its author":                  {author, wire.TaskInProgress, "a", true},
		"its reviewer":                {reviewer, wire.TaskInReview, "a", true},
		"its author, during a review": {author, wire.TaskInReview, "a", false},
		"another":                     {other, wire.TaskInProgress, "a", false},
		"another, if it was put in review before it had a session": {other, wire.TaskInReview, "", false},
	} {
		task := wire.Task{Status: tt.status, SessionID: tt.sessionID, Assignee: &wire.Actor{Kind: wire.ByAgentd}}
		if got := serves(tt.sess, task); got != tt.want {
			t.Errorf("%s: got %v, want %v", name, got, tt.want)
		}
	}
}

func TestATaskTakesThePlaceOfItsBaseHoweverThatIsSpelt(t *testing.T) {
	rig := workertest.New(t)
	rig.Exec(`INSERT INTO projects (id, name, path, common_dir, trusted, trust_asked, trusted_commands, network, removed, created_at)
		VALUES ('p', 'p', '/p', '/p/.git', 0, 0, '', 0, 0, 0)`)
	rig.Exec(`INSERT INTO branch_places VALUES ('p', 'placed', 'sandbox'), ('p', 'plain', 'host')`)
	s := &Service{Options: Options{Store: rig.Store, Workspace: workspace.New(rig.Store, rig.Feed, workspace.Options{Dir: t.TempDir()})}}
	onHost := &project{id: "p", QueueSettings: wire.QueueSettings{Place: wire.Host}}
	for base, want := range map[string]string{"placed": "sandbox", "refs/heads/placed": "sandbox", "plain": wire.Host, "": wire.Host} {
		if got, err := s.placeFor(t.Context(), onHost, wire.Task{Base: base}, nil); err != nil || got != want {
			t.Errorf("with the base %q: got %q, %v; want %q", base, got, err, want)
		}
	}
}
