package mirror

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/google/uuid"

	"agentd/daemon/session"
	"agentd/daemon/session/sessiontest"
	"agentd/daemon/system/tail"
	"agentd/daemon/wire"
	"agentd/daemon/worker/workertest"
	"agentd/daemon/workspace"
	"agentd/providers"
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

func TestASandboxsFolderSpeaksOnlyForItsWorktree(t *testing.T) {
	m, sessions, rig := scanned(t)
	wantImported(t, m, 2)
	root := filepath.Join(sessions.Paths.Home, ".claude", "projects")
	shared, outside := filepath.Join(root, "boxed"), t.TempDir()
	say := func(path, id, text string) error {
		return os.WriteFile(path, fmt.Appendf(nil, `{"type":"user","uuid":%q,"sessionId":%q,"cwd":"/good","message":{"content":%[1]q}}`+"\n", text, id), 0o600)
	}
	known, err := sessions.List(t.Context(), store.SessionFilter{})
	rig.Must(err)
	stolen, own, linked := known[0].NativeID, uuid.NewString(), uuid.NewString()
	rig.Must(errors.Join(
		os.Mkdir(shared, 0o700), os.WriteFile(shared+providers.SharedSuffix, []byte("/worktree"), 0o600),
		say(filepath.Join(shared, own+".jsonl"), own, "own"), say(filepath.Join(shared, stolen+".jsonl"), stolen, "forged"),
		say(filepath.Join(outside, linked+".jsonl"), linked, "secret"), os.Symlink(outside, filepath.Join(shared, "folder")),
		os.Symlink(filepath.Join(outside, linked+".jsonl"), filepath.Join(shared, linked+".jsonl")),
		syscall.Mkfifo(filepath.Join(shared, uuid.NewString()+".jsonl"), 0o600),
	))
	m.scan(t.Context())
	wantImported(t, m, 3)
	all, err := sessions.List(t.Context(), store.SessionFilter{})
	rig.Must(err)
	for _, s := range all {
		if s.NativeID == own && s.Cwd != "/worktree" || s.NativeID == stolen && s.EntryCount != known[0].EntryCount {
			t.Errorf("the sandbox had its way with %+v", s)
		}
	}
}
