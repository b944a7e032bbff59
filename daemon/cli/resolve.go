package cli

import (
	"context"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"agentd/daemon/cli/client"
	"agentd/daemon/config"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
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
	return client.Get[wire.Location](ctx, a.daemon, "/locate"+client.Query("path", path))
}

// project returns the project of the current folder, and adds it if it is new.
func (a *app) project(ctx context.Context) (project, error) { return a.addProject(ctx, "") }

func (a *app) addProject(ctx context.Context, path string) (project, error) {
	path, err := a.absolute(path)
	if err != nil {
		return project{}, err
	}
	return client.Post[project](ctx, a.daemon, "/projects", map[string]string{"path": path})
}

// knownProject returns the project of the current folder, or the zero one if agentd has none there.
func (a *app) knownProject(ctx context.Context) (project, error) {
	here, err := a.locate(ctx, "")
	if status := client.Status(err); status >= http.StatusBadRequest && status < http.StatusInternalServerError {
		return project{}, nil // not a repository
	} else if err != nil {
		return project{}, err
	}
	return a.projectAt(ctx, here)
}

func (a *app) projectAt(ctx context.Context, here wire.Location) (project, error) {
	projects, err := client.List[project](ctx, a.daemon, "/projects")
	for _, p := range projects {
		if p.Path == here.ProjectPath {
			return p, nil
		}
	}
	return project{}, err
}

func (a *app) sessions(ctx context.Context, query ...any) ([]wire.Session, error) {
	return client.List[wire.Session](ctx, a.daemon, "/sessions"+client.Query(query...))
}

// session resolves an id, a branch of the current repository, or a unique prefix of an id, in that order.
func (a *app) session(ctx context.Context, name string) (wire.Session, error) {
	if name == "" {
		return wire.Session{}, usagef("SESSION is empty")
	}
	if !strings.ContainsAny(name, "/.") {
		found, err := client.Get[wire.Session](ctx, a.daemon, client.Path("/sessions/%s", name))
		if client.Status(err) != http.StatusNotFound {
			return found, err
		}
	}
	here, err := a.knownProject(ctx)
	if err != nil {
		return wire.Session{}, err
	}
	if here.ID != "" {
		found, err := a.sessions(ctx, "project_id", here.ID, "branch", name, "limit", maxSessionsPage)
		if err != nil || len(found) > 0 {
			return currentOf(found), err
		}
	}
	return a.sessionByPrefix(ctx, name)
}

// currentOf picks the session that `run` would continue, or failing that the nearest thing to it.
func currentOf(newestFirst []wire.Session) wire.Session {
	for _, fits := range []func(wire.Session) bool{
		func(s wire.Session) bool {
			return !s.Archived && !s.Ephemeral && s.ReviewOf == "" && s.Source == wire.FromAgentd
		},
		func(s wire.Session) bool { return !s.Archived },
		func(wire.Session) bool { return true },
	} {
		if i := slices.IndexFunc(newestFirst, fits); i >= 0 {
			return newestFirst[i]
		}
	}
	return wire.Session{}
}

func (a *app) sessionByPrefix(ctx context.Context, prefix string) (wire.Session, error) {
	found, err := a.sessions(ctx, "prefix", prefix)
	if err != nil {
		return wire.Session{}, err
	}
	switch len(found) {
	case 0:
		return wire.Session{}, problem.UnknownSession.New(
			"no session has the id %q, or that branch in this repository; `agentd ls` lists them", prefix)
	case 1:
		return found[0], nil
	}
	var choices strings.Builder
	for _, s := range found {
		fmt.Fprintf(&choices, "\n  %s  %s", s.ID, oneLine(s.Title))
	}
	return wire.Session{}, fmt.Errorf("%q starts the id of several sessions; give more of it:%s", prefix, &choices)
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
	recent, _ := a.sessions(ctx, "archived", false, "order", "updated", "limit", maxSessionsPage)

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
