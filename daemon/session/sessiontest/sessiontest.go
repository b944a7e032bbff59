// Package sessiontest gives unit tests real sessions whose agents never run.
package sessiontest

import (
	"testing"

	"agentd/daemon/agents"
	"agentd/daemon/config"
	"agentd/daemon/session"
	"agentd/daemon/wire"
	"agentd/daemon/worker/workertest"
	"agentd/daemon/workspace"
	"agentd/providers"
)

// New returns a manager on the rig's store, which is closed when the test ends. Its home is its agents' HOME too.
func New(t *testing.T, rig *workertest.Rig) *session.Manager {
	home := t.TempDir()
	roster, err := agents.New(agents.Options{Home: home, Executable: "unused", Inherited: []string{"HOME=" + home}})
	rig.Must(err)
	checkouts := workspace.New(rig.Store, rig.Feed, workspace.Options{Dir: config.In(home).Worktrees})
	m := session.New(session.Options{Log: rig.Log, Store: rig.Store, Feed: rig.Feed, Workers: rig.Group, Agents: roster, Workspace: checkouts, Paths: config.In(home)})
	t.Cleanup(m.Close)
	return m
}

// Add stores a dormant session with a reply for each text.
func Add(t *testing.T, m *session.Manager, s wire.Session, texts ...string) wire.Session {
	t.Helper()
	s.Agent, s.Mode = "demo", providers.EditMode
	id, err := m.Import(t.Context(), s, func(d session.Draft) error {
		for _, text := range texts {
			d.Add(providers.Entry{Type: providers.Assistant, Content: text})
		}
		return nil
	})
	if err == nil {
		s, err = m.Get(t.Context(), id)
	}
	if err != nil {
		t.Fatal(err)
	}
	return s
}
