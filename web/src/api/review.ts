// The path from a worktree to a merge.
import { byId, http, items, result } from "./client";
import type { Body, Schemas } from "./types";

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
  comment: (id: string, body: Body<"/sessions/{id}/comments", "post">) =>
    http.POST("/sessions/{id}/comments", { ...byId(id), body }),
  askReviewer: (id: string, body: Body<"/sessions/{id}/review", "post">) =>
    result(http.POST("/sessions/{id}/review", { ...byId(id), body })),
  fix: (id: string, body: Body<"/sessions/{id}/fix", "post">) =>
    http.POST("/sessions/{id}/fix", { ...byId(id), body }),
  rewind: (id: string, body: Body<"/sessions/{id}/rewind", "post">) =>
    result(http.POST("/sessions/{id}/rewind", { ...byId(id), body })),
  rewinds: (id: string) => items(http.GET("/sessions/{id}/rewinds", byId(id))),
  undoRewind: (id: string, rewind?: number) =>
    http.POST("/sessions/{id}/rewind/undo", { ...byId(id), body: { id: rewind } }),
  fork: (id: string, body: Body<"/sessions/{id}/fork", "post">) =>
    result(http.POST("/sessions/{id}/fork", { ...byId(id), body })),
  lookForConflicts: (project: string) => result(http.GET("/projects/{id}/conflicts", byId(project))),
  update: (id: string, body: Body<"/sessions/{id}/update", "post">, signal?: AbortSignal) =>
    result(http.POST("/sessions/{id}/update", { ...byId(id), body, signal })),
  merge: (id: string, body: Body<"/sessions/{id}/merge", "post">, signal: AbortSignal) =>
    result(http.POST("/sessions/{id}/merge", { ...byId(id), body, signal })),
  push: (id: string, body: Body<"/sessions/{id}/push", "post">, signal: AbortSignal) =>
    result(http.POST("/sessions/{id}/push", { ...byId(id), body, signal })),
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
