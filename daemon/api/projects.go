package api

import (
	"context"

	"agentd/daemon/wire"
	"agentd/daemon/workspace"
)

type projectInput struct {
	ID string `path:"id"`
}

type updateProjectInput struct {
	ID   string `path:"id"`
	Body wire.ProjectChange
}

type moveProjectInput struct {
	ID   string `path:"id"`
	Body wire.NewProject
}

type pathInput struct {
	Path string `query:"path"`
}

func projectRoutes(r *router) {
	route(r, "POST /projects", "addProject", "Add a repository, or get it if it is known",
		func(ctx context.Context, in *struct{ Body wire.NewProject }) (*reply[wire.Project], error) {
			project, _, err := r.Workspace.AddProject(ctx, in.Body.Path)
			return respond(project.Project, err)
		})
	route(r, "GET /projects", "listProjects", "List the projects",
		func(ctx context.Context, _ *none) (*reply[wire.List[wire.Project]], error) {
			return respondList(r.Workspace.ListProjects(ctx))
		})
	route(r, "GET /projects/{id}", "getProject", "Get a project",
		func(ctx context.Context, in *projectInput) (*reply[wire.Project], error) {
			project, err := r.Workspace.Project(ctx, in.ID)
			return respond(project.Project, err)
		})
	route(r, "PATCH /projects/{id}", "updateProject", "Trust a project, or change its settings",
		func(ctx context.Context, in *updateProjectInput) (*reply[wire.Project], error) {
			project, err := r.Workspace.UpdateProject(ctx, in.ID, in.Body)
			return respond(project.Project, err)
		})
	route(r, "POST /projects/{id}/move", "moveProject", "Follow a project's repository to where it was moved",
		func(ctx context.Context, in *moveProjectInput) (*reply[wire.MovedProject], error) {
			return respond(r.Sessions.MoveProject(ctx, in.ID, in.Body.Path))
		})
	route(r, "DELETE /projects/{id}", "removeProject", "Forget a project; its files and conversations stay",
		func(ctx context.Context, in *projectInput) (*none, error) {
			return nil, r.Workspace.RemoveProject(ctx, in.ID)
		})
	route(r, "GET /projects/{id}/branches", "listBranches", "List a project's local and remote branches",
		func(ctx context.Context, in *projectInput) (*reply[wire.List[wire.Branch]], error) {
			return respondList(r.Workspace.Branches(ctx, in.ID))
		})
	route(r, "GET /projects/{id}/commands", "getProjectCommands", "Get what a project asks to have copied and run",
		func(ctx context.Context, in *projectInput) (*reply[wire.ProjectCommands], error) {
			return respond(r.Workspace.Commands(ctx, in.ID))
		})
	route(r, "GET /locate", "locate", "Find the repository, checkout and branch of a path, without adding it",
		func(ctx context.Context, in *pathInput) (*reply[wire.Location], error) {
			at, err := workspace.Locate(ctx, in.Path)
			return respond(at.Location, err)
		})
	route(r, "GET /folders", "listFolders", "Complete the path of a folder",
		func(_ context.Context, in *pathInput) (*reply[wire.List[wire.Folder]], error) {
			return respondList(workspace.Folders(in.Path))
		})
}
