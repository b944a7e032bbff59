package api

import (
	"context"

	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
	"agentd/daemon/workspace"
	"agentd/daemon/workspace/suggest"
)

func projectRoutes(r *router) {
	handle(r, route.AddProject, func(ctx context.Context, in *route.Body[wire.NewProject]) (wire.Project, error) {
		project, _, err := r.Workspace.AddProject(ctx, in.Body.Path)
		return project.Project, err
	})
	handleList(r, route.ListProjects, bare(r.Workspace.ListProjects))
	handle(r, route.GetProject, func(ctx context.Context, in *route.ID) (wire.Project, error) {
		project, err := r.Workspace.Project(ctx, in.ID)
		return project.Project, err
	})
	handle(r, route.UpdateProject, func(ctx context.Context, in *route.IDBody[wire.ProjectChange]) (wire.Project, error) {
		project, err := r.Workspace.UpdateProject(ctx, in.ID, in.Body)
		return project.Project, err
	})
	handle(r, route.MoveProject, func(ctx context.Context, in *route.IDBody[wire.NewProject]) (wire.MovedProject, error) {
		return r.Sessions.MoveProject(ctx, in.ID, in.Body.Path)
	})
	handleDelete(r, route.RemoveProject, r.Workspace.RemoveProject)
	handleList(r, route.ListBranches, byID(func(ctx context.Context, id string) ([]wire.Branch, error) {
		repo, err := r.Workspace.Repo(ctx, id)
		if err != nil {
			return nil, err
		}
		return suggest.Branches(ctx, repo)
	}))
	handle(r, route.GetProjectCommands, byID(r.Workspace.Commands))
	handle(r, route.Locate, func(ctx context.Context, in *route.PathQuery) (wire.Location, error) {
		at, err := workspace.Locate(ctx, in.Path)
		return at.Location, err
	})
	handle(r, route.LocateProject, func(ctx context.Context, in *route.NameQuery) (wire.Project, error) {
		project, err := r.Workspace.FindProject(ctx, in.Name, in.Path)
		return project.Project, err
	})
	handleList(r, route.ListFolders, func(_ context.Context, in *route.PathQuery) ([]wire.Folder, error) {
		return suggest.Folders(in.Path)
	})
}
