package app

import (
	"context"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"agentd/daemon/cli/client"
	"agentd/daemon/cli/render"
	"agentd/daemon/config"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/wire/quote"
	"agentd/daemon/wire/route"
)

// MaxSessionsPage is the most sessions that the daemon lists at once.
const MaxSessionsPage = 200

const completionTimeout = 2 * time.Second

// Absolute resolves a path from the command line against -C; "" is the current folder.
// With --host it is a path on that machine, so it is not for files that this process opens.
func (a *App) Absolute(path string) (string, error) {
	if a.Link != nil {
		return a.onHost(path), nil
	}
	return filepath.Abs(a.Local(path))
}

// Local resolves the path of a file that this process opens. With --host, -C is about the other machine.
func (a *App) Local(path string) string {
	path = config.ExpandHome(path)
	if a.Link != nil || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(config.ExpandHome(a.Dir), path)
}

// Locate finds the repository of a path, without adding it.
func (a *App) Locate(ctx context.Context, path string) (wire.Location, error) {
	path, err := a.Absolute(path)
	if err != nil {
		return wire.Location{}, err
	}
	return client.Call(ctx, a.Daemon, route.Locate, route.PathQuery{Path: path})
}

// Project returns the project of the current folder, and adds it if it is new.
func (a *App) Project(ctx context.Context) (wire.Project, error) { return a.AddProject(ctx, "") }

// AddProject returns the project of a path, and adds it if it is new.
func (a *App) AddProject(ctx context.Context, path string) (wire.Project, error) {
	path, err := a.Absolute(path)
	if err != nil {
		return wire.Project{}, err
	}
	return client.Call(ctx, a.Daemon, route.AddProject, route.With(wire.NewProject{Path: path}))
}

// NamedProject finds the project that args name, if they do, by its id, its name or a path in it.
func (a *App) NamedProject(ctx context.Context, args []string) (wire.Project, error) {
	name := strings.Join(args, "")
	path, err := a.Absolute(name)
	if err != nil {
		return wire.Project{}, err
	}
	return client.Call(ctx, a.Daemon, route.LocateProject, route.NameQuery{Name: name, Path: path})
}

// KnownProject returns the project of the current folder, or the zero one if agentd has none there.
func (a *App) KnownProject(ctx context.Context) (wire.Project, error) {
	p, err := a.NamedProject(ctx, nil)
	if client.Status(err)/100 == 4 && !problem.Is(err, problem.UnknownRoute) {
		return wire.Project{}, nil
	}
	return p, err
}

// EnsureProject is NamedProject, but adds a repository that is new.
func (a *App) EnsureProject(ctx context.Context, args []string) (wire.Project, error) {
	p, err := a.NamedProject(ctx, args)
	if problem.Is(err, problem.NotAProject) {
		return a.AddProject(ctx, strings.Join(args, ""))
	}
	return p, err
}

// Session resolves SESSION.
func (a *App) Session(ctx context.Context, name string) (wire.Session, error) {
	if name == "" {
		return wire.Session{}, Usagef("SESSION is empty")
	}
	here, _ := a.Absolute("") // from a folder that is gone, an id still works
	return client.Call(ctx, a.Daemon, route.LocateSession, route.NameQuery{Name: name, Path: here})
}

// CompleteSession offers this repository's branches, and the ids of recent sessions, as the first argument.
func (a *App) CompleteSession(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	ctx, cancel := context.WithTimeout(cmd.Context(), completionTimeout)
	defer cancel()
	// With no daemon there is nothing to offer, and no place to say why.
	here, _ := a.KnownProject(ctx)
	recent, _ := client.List(ctx, a.Daemon, route.ListSessions, route.SessionQuery{Archived: "false", Order: "updated", Limit: MaxSessionsPage})

	var names []cobra.Completion
	offered := map[string]bool{"": true}
	for _, s := range recent {
		candidates := []string{render.ShortID(s.ID)}
		if s.ProjectID == here.ID {
			candidates = []string{s.Branch, render.ShortID(s.ID)}
		}
		for _, name := range candidates {
			if !offered[name] && strings.HasPrefix(name, typed) {
				offered[name] = true
				names = append(names, cobra.CompletionWithDesc(name, quote.Line(s.Title)))
				break
			}
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
}

// onHost resolves a path on the other machine against -C, and that against the home there.
func (a *App) onHost(name string) string {
	resolved := a.Link.Hello.Dir
	for _, part := range []string{a.Dir, name} {
		switch {
		case part == "~" || strings.HasPrefix(part, "~/"):
			resolved = path.Join(a.Link.Hello.Dir, part[1:])
		case path.IsAbs(part):
			resolved = path.Clean(part)
		default:
			resolved = path.Join(resolved, part)
		}
	}
	return resolved
}
