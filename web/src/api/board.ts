// What a project's agents and its user know together.
import { useMemo } from "react";
import { byId, http, items, result, sender } from "./client";
import { type Overview, useOverview } from "./live";
import type { Body, Schemas } from "./types";

export type Actor = Schemas["Actor"];
export type Board = Schemas["Board"];
export type Claim = Schemas["Claim"];
export type Handoff = Schemas["Handoff"];
export type Note = Schemas["Note"];
export type Queue = Schemas["Queue"];
export type Task = Schemas["Task"];
export type Worker = Member<"workers">;

export const board = {
  change: sender("patch", "/projects/{id}/board"),
  dismiss: (worker: string) => http.DELETE("/workers/{id}", byId(worker)),
  claim: (project: string, paths: string[]) =>
    http.POST("/projects/{id}/claims", { ...byId(project), body: { paths } }),
  release: (claim: string) => http.DELETE("/claims/{id}", byId(claim)),
};

export const tasks = {
  list: (project: string) => items(http.GET("/projects/{id}/tasks", byId(project))),
  add: sender("post", "/projects/{id}/tasks"),
  change: sender("patch", "/tasks/{id}"),
  remove: (id: string) => http.DELETE("/tasks/{id}", byId(id)),
};

export const queue = {
  get: (project: string) => result(http.GET("/projects/{id}/queue", byId(project))),
  change: sender("patch", "/projects/{id}/queue"),
};

export const notes = {
  list: (project: string) => items(http.GET("/projects/{id}/notes", byId(project))),
  add: sender("post", "/projects/{id}/notes"),
  change: sender("patch", "/notes/{id}"),
  remove: (id: string) => http.DELETE("/notes/{id}", byId(id)),
};

const versionOf = ({ project_id: id, branch, version }: Handoff) => ({
  params: { path: { id }, query: { branch, version } },
});

export const handoffs = {
  /** A version, with how far the repository has moved since. */
  get: (handoff: Handoff) => result(http.GET("/projects/{id}/handoff", versionOf(handoff))),
  screenshot: (handoff: Handoff) =>
    result(http.GET("/projects/{id}/handoff/screenshot", { ...versionOf(handoff), parseAs: "blob" })),
  save: (project: string, branch: string, body: Body<"/projects/{id}/handoff", "post">) =>
    http.POST("/projects/{id}/handoff", { params: { path: { id: project }, query: { branch } }, body }),
  revert: ({ project_id: id, branch, version }: Handoff) =>
    http.POST("/projects/{id}/handoff/revert", {
      params: { path: { id }, query: { branch } },
      body: { version },
    }),
};

type Collection = "tasks" | "notes" | "workers" | "claims" | "handoffs" | "landings";
type Member<C extends Collection> = NonNullable<Overview[C]>[string];

/** A project's part of one of the overview's collections, in the order of their ids. */
export function useBoard<C extends Collection>(collection: C, project: string): Member<C>[] {
  const all = useOverview((overview) => overview[collection]);
  return useMemo(
    () =>
      (Object.values(all ?? {}) as Member<C>[])
        .filter(({ project_id }) => project_id === project)
        .sort(byNumber),
    [all, project],
  );
}

const collator = new Intl.Collator("en", { numeric: true });

/** t9 comes before t10. */
export const byNumber = (a: { id: string }, b: { id: string }) => collator.compare(a.id, b.id);
