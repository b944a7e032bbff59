// Where a project's work stands, and its way onto the base.
import { byId, http, items, result } from "./client";
import { useFresh } from "./fresh";
import { type Overview, useOverview } from "./live";
import type { Schemas } from "./types";

export type Landing = Schemas["Landing"];
export type ReportItem = Schemas["ReportItem"];

export const landings = {
  start: (project: string, session_ids: string[]) =>
    items(http.POST("/projects/{id}/landings", { ...byId(project), body: { session_ids } })),
  cancel: (id: string) => http.POST("/landings/{id}/cancel", byId(id)),
};

/** A project's report. It takes git to make, so it is asked for again only when something in it may have changed. */
export function useReport(project: string) {
  const signal = useOverview((overview) => pulseOf(overview, project));
  return useFresh(
    ["report", project],
    () => result(http.GET("/projects/{id}/report", byId(project))),
    signal,
  );
}

function pulseOf({ sessions, tasks = {}, landings = {}, queues = {} }: Overview, project: string): string {
  const own = <T extends { project_id: string }>(all: Record<string, T>) =>
    Object.values(all).filter(({ project_id }) => project_id === project);
  const queue = queues[project];
  return JSON.stringify([
    own(sessions).map(({ id, status, archived }) => [id, status, archived]),
    own(tasks).map(({ id, updated_at }) => [id, updated_at]),
    own(landings).map(({ id, state }) => [id, state]),
    queue && [queue.held, queue.resting, queue.tasks.map(({ state }) => state)],
  ]);
}
