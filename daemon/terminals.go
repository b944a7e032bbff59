package daemon

import (
	"context"

	"agentd/daemon/place"
	"agentd/daemon/session"
	"agentd/daemon/system/process"
	"agentd/daemon/workspace"
	"agentd/daemon/workspace/terminal"
	"agentd/store"
)

// buildTerminals gives sessions their shells, which last no longer than the session or the daemon.
func (d *Daemon) buildTerminals(sessions *session.Manager, env process.Env) *terminal.Service {
	terminals := terminal.New(terminal.Options{
		Env: env,
		Folder: func(ctx context.Context, id string) (string, error) {
			s, err := sessions.Get(ctx, id)
			return s.Cwd, err
		},
		SessionEnv: func(ctx context.Context, id string) []string {
			s, _ := sessions.Get(ctx, id) // a shell without ports beats none, and Folder reports the session
			c, err := sessions.Workspace.CheckoutAt(ctx, s.ProjectID, s.Worktree)
			if err != nil {
				return nil
			}
			env, _ := sessions.Workspace.Environment(ctx, c)
			return env
		},
		Runner: func(ctx context.Context, id string) (place.Runner, error) {
			s, err := sessions.Get(ctx, id)
			if err != nil {
				return nil, err
			}
			return sessions.Workspace.RunnerAt(ctx, s.ProjectID, s.Worktree)
		},
	})
	sessions.Workspace.AddTenant(workspace.Tenant{Evict: func(ctx context.Context, projectID, path string) error {
		found, err := sessions.List(ctx, store.SessionFilter{ProjectID: projectID})
		for _, s := range found {
			if s.Worktree == path {
				terminals.DeleteAll(s.ID)
			}
		}
		return err
	}})
	d.onClose(func() error { terminals.Close(); return nil })
	sessions.Follow("terminals", func(_ context.Context, e session.Event) error {
		if e.Kind == session.Deleted {
			terminals.DeleteAll(e.SessionID)
		}
		return nil
	})
	return terminals
}
