package cli

import (
	"context"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"agentd/daemon/cli/client"
	"agentd/daemon/config"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/wire/route"
)

const (
	shortIDLength     = 8
	maxSessionsPage   = 200
	completionTimeout = 2 * time.Second
)

// shortID is the prefix by which sessions are shown.
func shortID(id string) string { return id[:min(len(id), shortIDLength)] }

type project = wire.Project

// absolute resolves a path from the command line against -C; "" is the current folder.
// With --host it is a path on that machine, so it is not for files that this process opens.
func (a *app) absolute(path string) (string, error) {
	if a.link != nil {
		return a.onHost(path), nil
	}
	return filepath.Abs(a.local(path))
}

// local resolves the path of a file that this process opens. With --host, -C is about the other machine.
func (a *app) local(path string) string {
	if path = config.ExpandHome(path); a.link != nil || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(config.ExpandHome(a.dir), path)
}

func (a *app) locate(ctx context.Context, path string) (wire.Location, error) {
	path, err := a.absolute(path)
	if err != nil {
		return wire.Location{}, err
	}
	return client.Call(ctx, a.daemon, route.Locate, route.PathQuery{Path: path})
}

// project returns the project of the current folder, and adds it if it is new.
func (a *app) project(ctx context.Context) (project, error) { return a.addProject(ctx, "") }

func (a *app) addProject(ctx context.Context, path string) (project, error) {
	path, err := a.absolute(path)
	if err != nil {
		return project{}, err
	}
	return client.Call(ctx, a.daemon, route.AddProject, route.With(wire.NewProject{Path: path}))
}

// namedProject finds the project that args name, if they do, by its id, its name or a path in it.
func (a *app) namedProject(ctx context.Context, args []string) (project, error) {
	name := strings.Join(args, "")
	path, err := a.absolute(name)
	if err != nil {
		return project{}, err
	}
	return client.Call(ctx, a.daemon, route.LocateProject, route.NameQuery{Name: name, Path: path})
}

// knownProject returns the project of the current folder, or the zero one if agentd has none there.
func (a *app) knownProject(ctx context.Context) (project, error) {
	p, err := a.namedProject(ctx, nil)
	if client.Status(err)/100 == 4 && !problem.Is(err, problem.UnknownRoute) {
		return project{}, nil
	}
	return p, err
}

// ensureProject is namedProject, but adds a repository that is new.
func (a *app) ensureProject(ctx context.Context, args []string) (project, error) {
	p, err := a.namedProject(ctx, args)
	if problem.Is(err, problem.NotAProject) {
		return a.addProject(ctx, strings.Join(args, ""))
	}
	return p, err
}

// session resolves SESSION.
func (a *app) session(ctx context.Context, name string) (wire.Session, error) {
	if name == "" {
		return wire.Session{}, usagef("SESSION is empty")
	}
	here, _ := a.absolute("") // from a folder that is gone, an id still works
	return client.Call(ctx, a.daemon, route.LocateSession, route.NameQuery{Name: name, Path: here})
}

// onSession completes a command whose first argument is SESSION, and by default its only one.
// run gets the arguments after it.
func (a *app) onSession(cmd *cobra.Command, run func(cmd *cobra.Command, s wire.Session, rest []string) error) *cobra.Command {
	if cmd.Args == nil {
		cmd.Args = cobra.ExactArgs(1)
	}
	cmd.ValidArgsFunction = a.completeSession
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		s, err := a.session(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		return run(cmd, s, args[1:])
	}
	return cmd
}

// completeSession offers this repository's branches, and the ids of recent sessions, as the first argument.
func (a *app) completeSession(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	ctx, cancel := context.WithTimeout(cmd.Context(), completionTimeout)
	defer cancel()
	// With no daemon there is nothing to offer, and no place to say why.
	here, _ := a.knownProject(ctx)
	recent, _ := client.List(ctx, a.daemon, route.ListSessions, route.SessionQuery{Archived: "false", Order: "updated", Limit: maxSessionsPage})

	var names []cobra.Completion
	offered := map[string]bool{"": true}
	for _, s := range recent {
		candidates := []string{shortID(s.ID)}
		if s.ProjectID == here.ID {
			candidates = []string{s.Branch, shortID(s.ID)}
		}
		for _, name := range candidates {
			if !offered[name] && strings.HasPrefix(name, typed) {
				offered[name] = true
				names = append(names, cobra.CompletionWithDesc(name, oneLine(s.Title)))
				break
			}
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
}
