package export

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"strings"
	"testing"
	"testing/iotest"

	"agentd/daemon/session"
	"agentd/daemon/session/sessiontest"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/worker/workertest"
	"agentd/daemon/workspace"
	"agentd/store"
)

var errBroken = errors.New("broken")

type noProjects struct{}

func (noProjects) Projects(context.Context) ([]workspace.Project, error) { return nil, nil }

func (noProjects) Project(context.Context, string) (p workspace.Project, _ error) {
	return p, problem.UnknownProject.New("none")
}

// failing can read no uncut entry, and fails its second edit.
type failing struct {
	*session.Manager
	edits int
}

func (*failing) Entry(context.Context, string, int) (json.RawMessage, error) { return nil, errBroken }

func (f *failing) Edit(ctx context.Context, id string, change func(session.Draft) error) error {
	f.edits++
	if f.edits == 2 {
		return errBroken
	}
	return f.Manager.Edit(ctx, id, change)
}

func TestFailuresLeaveNoHalfOfAConversation(t *testing.T) {
	rig := workertest.New(t)
	m := sessiontest.New(t, rig)
	long := strings.Repeat("x", batchBytes)
	s := sessiontest.Add(t, m, wire.Session{}, long, long, "end")
	x := &Service{Store: rig.Store, Sessions: m, Workspace: noProjects{}, TempDir: t.TempDir()}
	var whole bytes.Buffer
	rig.Must(x.JSONLines(t.Context(), s, &whole))
	file := whole.String()

	x.Sessions = &failing{Manager: m}
	if err := x.JSONLines(t.Context(), s, io.Discard); !errors.Is(err, errBroken) {
		t.Errorf("an export that cannot read an entry returned %v", err)
	}
	for _, tt := range []struct {
		file io.Reader
		want string
	}{
		{io.MultiReader(strings.NewReader(file), iotest.ErrReader(errors.New("connection lost"))), "connection lost"},
		{strings.NewReader(file[:strings.LastIndex(file, "\n{")]), "the file has 2 entries, and its first line says 3"},
		{strings.NewReader(file), "broken"}, // after its first batch was stored
	} {
		_, err := x.Import(t.Context(), tt.file)
		if err == nil || !strings.Contains(err.Error(), tt.want) {
			t.Errorf("the import returned %v, want %q", err, tt.want)
		}
		sessions, err := m.List(t.Context(), store.SessionFilter{})
		rig.Must(err)
		if files, _ := os.ReadDir(x.TempDir); len(sessions) != 1 || len(files) > 0 {
			t.Errorf("after %q there are %d sessions and the files %v", tt.want, len(sessions), files)
		}
	}
}
