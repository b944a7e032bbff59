package mirror

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/uuid"

	"agentd/daemon/session"
	"agentd/daemon/session/sessiontest"
	"agentd/daemon/system/tail"
	"agentd/daemon/wire"
	"agentd/daemon/worker/workertest"
	"agentd/daemon/workspace"
	"agentd/store"
)

type noProjects struct{ Workspace }

func (noProjects) Projects(context.Context) ([]workspace.Project, error) { return nil, nil }

// failing cannot store the conversation that was held in /bad, while err is set.
type failing struct {
	*session.Manager
	err error
}

func (f *failing) Import(ctx context.Context, s wire.Session, fill func(session.Draft) error) (string, error) {
	if s.Cwd == "/bad" && f.err != nil {
		return "", f.err
	}
	return f.Manager.Import(ctx, s, fill)
}

// scanned returns a mirror whose first import has two conversations to read. Its workers do not run.
func scanned(t *testing.T) (*Service, *failing, *workertest.Rig) {
	rig := workertest.New(t)
	sessions := &failing{Manager: sessiontest.New(t, rig)}
	for _, cwd := range []string{"/bad", "/good"} {
		id, folder := uuid.NewString(), filepath.Join(sessions.Paths.Home, ".claude", "projects", cwd)
		line := fmt.Sprintf(`{"type":"user","uuid":"1","sessionId":%q,"cwd":%q,"message":{"content":"hello"}}`+"\n", id, cwd)
		rig.Must(errors.Join(os.MkdirAll(folder, 0o700), os.WriteFile(filepath.Join(folder, id+".jsonl"), []byte(line), 0o600)))
	}
	watcher, err := tail.NewWatcher()
	rig.Must(err)
	t.Cleanup(func() { rig.Must(watcher.Close()) })
	m, err := New(t.Context(), Options{
		Enabled: true, Log: rig.Log, Store: rig.Store, Feed: rig.Feed, Workers: rig.Group, Watcher: watcher,
		Agents: sessions.Agents, Workspace: noProjects{}, Sessions: sessions,
	})
	rig.Must(err)
	m.scan(t.Context())
	return m, sessions, rig
}

// wantImported checks that the import is over, and that the next daemon knows so.
func wantImported(t *testing.T, m *Service, sessions int) {
	t.Helper()
	err := errors.Join(m.importBacklog(t.Context()), m.expectFirstImport(t.Context()))
	if got, failure := m.Coverage(t.Context()); err != nil || failure != nil || got.Sessions != sessions || got.Import != nil {
		t.Errorf("got %+v, %v, %v; want %d sessions and no import", got, err, failure, sessions)
	}
}

func TestStorageFaultKeepsAConversationForTheRetry(t *testing.T) {
	m, sessions, _ := scanned(t)
	sessions.err = &store.FaultError{Advice: "free some disk space"}
	for range 2 {
		if err := m.importBacklog(t.Context()); !errors.Is(err, sessions.err) {
			t.Fatalf("the import returned %v, want the fault", err)
		}
		if progress := m.Import(); progress == nil || progress.FilesTotal != 2 || progress.FilesDone > 1 {
			t.Fatalf("the progress is %+v, want at most 1 of 2 files", progress)
		}
	}
	sessions.err = nil
	wantImported(t, m, 2)
}

func TestOtherFailureSkipsAConversationUntilTheNextScan(t *testing.T) {
	m, sessions, _ := scanned(t)
	sessions.err = errors.New("a bug")
	wantImported(t, m, 1)
	sessions.err = nil
	m.scan(t.Context())
	wantImported(t, m, 2)
}

func TestEndOfTheFirstImportIsStoredByARetry(t *testing.T) {
	m, _, rig := scanned(t)
	repair := rig.Break("settings")
	if err := m.importBacklog(t.Context()); err == nil {
		t.Fatal("the import returned no error")
	}
	repair()
	wantImported(t, m, 2)
}
