package board

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"agentd/daemon/system/git/remote"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/wire/quote"
	"agentd/daemon/workspace"
	"agentd/store"
	"agentd/xslices"
)

// Caller is an MCP client, as far as its token identifies it.
type Caller struct {
	TokenID   string // empty for the user's own token, and for one of agentd's own agents
	ProjectID string // if set, the only project that it may reach
	SessionID string // set for one of agentd's own agents
}

// CallerByKey finds the agent whose living process was given the token with this hash.
func (s *Service) CallerByKey(ctx context.Context, keyHash string) (caller Caller, found bool, err error) {
	id, err := store.Get(ctx, s.Store, func(tx *store.Tx) (string, error) { return tx.WorkerByKey(keyHash) })
	if errors.Is(err, store.ErrNotFound) {
		return caller, false, nil
	} else if err != nil {
		return caller, false, err
	}
	sess, err := s.Sessions.Get(ctx, id)
	if problem.Code(err) != "" {
		return caller, false, nil
	}
	return Caller{ProjectID: sess.ProjectID, SessionID: sess.ID}, err == nil && awake(sess), err
}

// Projects lists those that a caller may reach.
func (s *Service) Projects(ctx context.Context, caller Caller) ([]workspace.Project, error) {
	projects, err := s.Workspace.Projects(ctx)
	return xslices.Filter(projects, func(p workspace.Project) bool { return wire.Actor{ProjectID: caller.ProjectID}.Sees(p.ID) }), err
}

// FindProject resolves an id, a name, a path in any checkout, or a remote's address. No name means the
// token's project. A refusal reads the same whether a project is out of the caller's reach or not there.
func (s *Service) FindProject(ctx context.Context, caller Caller, name string) (workspace.Project, error) {
	name = strings.TrimSpace(name)
	if name == "" || name == "." {
		if caller.ProjectID == "" {
			return workspace.Project{}, problem.ProjectRequired.New(
				"this token is for all projects, so say which: call start_work_session with an absolute path or a git URL as project, and pass on its worker_id")
		}
		return s.Workspace.Project(ctx, caller.ProjectID)
	}
	projects, err := s.Projects(ctx, caller)
	if err != nil {
		return workspace.Project{}, err
	}
	switch found := s.named(ctx, projects, name); len(found) {
	case 0:
		return workspace.Project{}, unknownProject(caller, name)
	case 1:
		return found[0], nil
	default:
		return workspace.Project{}, problem.AmbiguousProject.New("that names both %s and %s; give the path of one", found[0].Path, found[1].Path)
	}
}

func (s *Service) named(ctx context.Context, projects []workspace.Project, name string) []workspace.Project {
	path := strings.TrimPrefix(name, "file://")
	if filepath.IsAbs(path) {
		if at, err := workspace.Locate(ctx, path); err == nil {
			path = at.ProjectPath
		}
	}
	if found := xslices.Filter(projects, func(p workspace.Project) bool { return p.ID == name || p.Name == name || p.Path == path }); len(found) > 0 {
		return found
	}
	sameRemote := func(address string) bool { return remote.CanonicalURL(address) == remote.CanonicalURL(name) }
	return xslices.Filter(projects, func(p workspace.Project) bool {
		repo, err := s.Workspace.Repo(ctx, p.ID)
		return err == nil && slices.ContainsFunc(remote.URLs(ctx, repo), sameRemote)
	})
}

func unknownProject(caller Caller, name string) error {
	shown, add := remote.CanonicalURL(name), "`agentd project add PATH`, where PATH is its clone" // an address may hold a password
	if filepath.IsAbs(name) {
		shown, add = name, "`agentd project add "+shellescape.Quote(name)+"`"
	}
	if caller.ProjectID != "" {
		return problem.UnknownProject.New(
			"%q is not the project that this token is for; leave project out, or ask the user to run %s, and then `agentd token create` there", quote.Excerpt(shown, MaxLine), add)
	}
	return problem.UnknownProject.New("agentd has no project %q; ask the user to run %s", quote.Excerpt(shown, MaxLine), add)
}
