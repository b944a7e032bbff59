package api

import (
	"context"

	"agentd/daemon/workspace"
)

type projectInput struct {
	ID string `path:"id"`
}

// NewProject names a repository.
type NewProject struct {
	Path string `json:"path" doc:"Any absolute path inside the repository or one of its worktrees"`
}

type updateProjectInput struct {
	ID   string `path:"id"`
	Body workspace.ProjectChange
}

type pathInput struct {
	Path string `query:"path"`
}

func projectRoutes(r *router) {
	route(r, "POST /projects", "addProject", "Add a repository, or get it if it is known",
		func(ctx context.Context, in *struct{ Body NewProject }) (*reply[workspace.Project], error) {
			project, _, err := r.Workspace.AddProject(ctx, in.Body.Path)
			return respond(project, err)
		})
	route(r, "GET /projects", "listProjects", "List the projects",
		func(ctx context.Context, _ *none) (*reply[List[workspace.Project]], error) {
			return respondList(r.Workspace.Projects(ctx))
		})
	route(r, "GET /projects/{id}", "getProject", "Get a project",
		func(ctx context.Context, in *projectInput) (*reply[workspace.Project], error) {
			return respond(r.Workspace.Project(ctx, in.ID))
		})
	route(r, "PATCH /projects/{id}", "updateProject", "Trust a project, or change its settings",
		func(ctx context.Context, in *updateProjectInput) (*reply[workspace.Project], error) {
			return respond(r.Workspace.UpdateProject(ctx, in.ID, in.Body))
		})
	route(r, "DELETE /projects/{id}", "removeProject", "Forget a project; its files and conversations stay",
		func(ctx context.Context, in *projectInput) (*none, error) {
			return nil, r.Workspace.RemoveProject(ctx, in.ID)
		})
	route(r, "GET /projects/{id}/branches", "listBranches", "List a project's local and remote branches",
		func(ctx context.Context, in *projectInput) (*reply[List[workspace.Branch]], error) {
			return respondList(r.Workspace.Branches(ctx, in.ID))
		})
	route(r, "GET /projects/{id}/commands", "getProjectCommands", "Get what a project asks to have copied and run",
		func(ctx context.Context, in *projectInput) (*reply[workspace.Commands], error) {
			return respond(r.Workspace.Commands(ctx, in.ID))
		})
	route(r, "GET /locate", "locate", "Find the repository, checkout and branch of a path, without adding it",
		func(ctx context.Context, in *pathInput) (*reply[workspace.Location], error) {
			return respond(workspace.Locate(ctx, in.Path))
		})
	route(r, "GET /folders", "listFolders", "Complete the path of a folder",
		func(_ context.Context, in *pathInput) (*reply[List[workspace.Folder]], error) {
			return respondList(workspace.Folders(in.Path))
		})
}
