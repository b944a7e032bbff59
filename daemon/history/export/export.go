// Package export writes a conversation out, as Markdown for people or as JSON Lines that
// Import reads back equal. A file is read to its end before anything of it is stored.
package export

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"iter"
	"strings"

	"agentd/daemon/session"
	"agentd/daemon/session/view"
	"agentd/daemon/wire"
	"agentd/daemon/workspace"
	"agentd/providers"
	"agentd/store"
)

// format is the version of the JSON Lines format.
const format = 1

// header is the first line of an export. One line for each entry follows.
type header struct {
	Format      int          `json:"agentd_export"`
	ProjectPath string       `json:"project_path,omitempty"`
	Session     wire.Session `json:"session"`
}

// Sessions is what this package needs of a session.Manager.
type Sessions interface {
	Get(ctx context.Context, id string) (wire.Session, error)
	Entry(ctx context.Context, id string, index int) (json.RawMessage, error)
	Entries(ctx context.Context, id string, w view.Window) ([]json.RawMessage, error)
	Import(ctx context.Context, s wire.Session, fill func(session.Draft) error) (string, error)
	Edit(ctx context.Context, id string, change func(session.Draft) error) error
	Delete(ctx context.Context, id string) error
}

// Workspace is what this package needs of a workspace.Service.
type Workspace interface {
	Project(ctx context.Context, id string) (workspace.Project, error)
	Projects(ctx context.Context) ([]workspace.Project, error)
}

// Service exports and imports.
type Service struct {
	Store     *store.Store
	Sessions  Sessions
	Workspace Workspace
	TempDir   string // where an import waits while it is checked
}

// JSONLines writes a session as it was when s was read.
func (x *Service) JSONLines(ctx context.Context, s wire.Session, w io.Writer) error {
	out := bufio.NewWriter(w)
	first := header{Format: format, Session: s}
	if project, err := x.Workspace.Project(ctx, s.ProjectID); err == nil {
		first.ProjectPath = project.Path
	}
	if err := json.NewEncoder(out).Encode(first); err != nil {
		return err
	}
	for entry, err := range x.entries(ctx, s) {
		if err != nil {
			return err
		}
		if _, err := out.Write(append(entry, '\n')); err != nil {
			return err
		}
	}
	return out.Flush()
}

// entries yields every entry uncut, a page at a time.
func (x *Service) entries(ctx context.Context, s wire.Session) iter.Seq2[json.RawMessage, error] {
	const pageSize = 200
	return func(yield func(json.RawMessage, error) bool) {
		for next := 0; next < s.EntryCount; next += pageSize {
			page, err := x.Sessions.Entries(ctx, s.ID, view.Window{After: new(next - 1), Before: &s.EntryCount, Limit: pageSize})
			if err != nil {
				yield(nil, err)
				return
			}
			for i, data := range page {
				var cut struct{ Truncated bool }
				if err = json.Unmarshal(data, &cut); cut.Truncated {
					data, err = x.Sessions.Entry(ctx, s.ID, next+i)
				}
				if !yield(data, err) || err != nil {
					return
				}
			}
		}
	}
}

// settled returns an entry as it would be if its agent ended now.
func settled(e providers.Entry) providers.Entry {
	if grown := strings.Join(e.Chunks, ""); e.Type == providers.ToolResult {
		e.Output += grown
	} else {
		e.Content += grown
	}
	if e.Type == providers.ApprovalRequest && e.Decision == "" {
		e.Decision = providers.Withdrawn
	}
	return e
}
