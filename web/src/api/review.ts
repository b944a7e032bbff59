// The path from a worktree to a merge.
import { byId, http, items, result, sender } from "./client";
import type { Schemas } from "./types";

export type CommandRun = Schemas["CommandRun"];
export type CommandKind = CommandRun["kind"];
export type Diff = Schemas["Diff"];
export type FileDiff = Schemas["FileDiff"];
export type LineComment = Schemas["LineComment"];
export type Pair = Schemas["BranchPair"];
export type Removal = Schemas["WorktreeRemoval"];
export type Worktree = Schemas["Worktree"];

export const review = {
  diff: (id: string, query: { turn?: number; path?: string; context?: number }) =>
    result(http.GET("/sessions/{id}/diff", { params: { path: { id }, query } })),
  checkpoints: (id: string) => items(http.GET("/sessions/{id}/checkpoints", byId(id))),
  comment: sender("post", "/sessions/{id}/comments"),
  askReviewer: sender("post", "/sessions/{id}/review"),
  fix: sender("post", "/sessions/{id}/fix"),
  rewind: sender("post", "/sessions/{id}/rewind"),
  rewinds: (id: string) => items(http.GET("/sessions/{id}/rewinds", byId(id))),
  undoRewind: (id: string, rewind?: number) =>
    http.POST("/sessions/{id}/rewind/undo", { ...byId(id), body: { id: rewind } }),
  fork: sender("post", "/sessions/{id}/fork"),
  lookForConflicts: (project: string) => result(http.GET("/projects/{id}/conflicts", byId(project))),
  update: sender("post", "/sessions/{id}/update"),
  merge: sender("post", "/sessions/{id}/merge"),
  push: sender("post", "/sessions/{id}/push"),
};

export const worktrees = {
  of: (session: string) => result(http.GET("/sessions/{id}/worktree", byId(session))),
  remake: (session: string) => http.POST("/sessions/{id}/worktree", byId(session)),
  kept: (project: string) => items(http.GET("/projects/{id}/worktrees/kept", byId(project))),
  list: (id: string, size: boolean) =>
    items(http.GET("/projects/{id}/worktrees", { params: { path: { id }, query: { size } } })),
  prune: (project: string, dry_run: boolean) =>
    result(http.POST("/projects/{id}/worktrees/prune", { ...byId(project), body: { dry_run } })),
  remove: (id: string, force: boolean) =>
    result(http.DELETE("/worktrees/{id}", { params: { path: { id }, query: { force } } })),
  start: (id: string, kind: CommandKind) =>
    http.POST("/worktrees/{id}/commands/{kind}", { params: { path: { id, kind } } }),
  stop: (id: string, kind: CommandKind) =>
    http.DELETE("/worktrees/{id}/commands/{kind}", { params: { path: { id, kind } } }),
};
