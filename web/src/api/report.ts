// Where a project's work stands, and its way onto the base.
import { stored } from "../ui/stored";
import { useBoard } from "./board";
import { byId, http, items, result } from "./client";
import { useFresh } from "./fresh";
import { type Overview, useLiveOverview, useOverview } from "./live";
import type { Schemas } from "./types";

export type Landing = Schemas["Landing"];
export type ReportItem = Schemas["ReportItem"];

export const landings = {
  start: (project: string, session_ids: string[], into?: string) =>
    items(http.POST("/projects/{id}/landings", { ...byId(project), body: { session_ids, into } })),
  cancel: (id: string) => http.POST("/landings/{id}/cancel", byId(id)),
};

export const checks = {
  get: (id: string) => result(http.GET("/checks/{id}", byId(id))),
  log: (id: string, offset: number) =>
    result(http.GET("/checks/{id}/log", { params: { path: { id }, query: { offset } } })),
};

/** A project's landings that are under way, in the order in which they were asked for. */
export function useLandings(project: string): Landing[] {
  return useBoard("landings", project)
    .filter(({ state }) => ["queued", "checking", "fixing"].includes(state))
    .sort((a, b) => Date.parse(a.created_at) - Date.parse(b.created_at));
}

/** How many hours a report looks back. */
export const usePeriod = stored("report", { hours: 24 });

const SECTIONS = ["needs_you", "failed", "ready", "landing", "proposed", "landed"] as const;

/** A project's report. It takes git to make, so it is asked for again only when something in it may have changed. */
export function useReport(project: string) {
  const { hours } = usePeriod();
  const signal = useOverview((overview) => pulseOf(overview, project));
  const fresh = useFresh(["report", project, hours], () => askReport(project, hours), signal, {
    keepPreviousData: true,
  });
  const items = SECTIONS.flatMap((name) => fresh.data?.[name] ?? []);
  return { ...fresh, find: (match: (item: ReportItem) => boolean) => items.find(match) };
}

/** `tasks` is the board as the report saw it, at the least: of a task that has changed since, it may be wrong. */
async function askReport(project: string, hours: number) {
  const tasks = useLiveOverview.getState().doc?.tasks ?? {};
  const query = { since: new Date(Date.now() - hours * 3_600_000).toISOString() };
  const report = await result(
    http.GET("/projects/{id}/report", { params: { path: { id: project }, query } }),
  );
  return { ...report, tasks };
}

function pulseOf(
  { sessions, tasks = {}, landings = {}, needs = {}, pull_requests = {} }: Overview,
  project: string,
): string {
  const own = <T extends { project_id: string }>(all: Record<string, T>) =>
    Object.values(all).filter(({ project_id }) => project_id === project);
  return JSON.stringify([
    own(sessions).map(({ id, status, archived }) => [id, status, archived]),
    own(tasks).map(({ id, updated_at }) => [id, updated_at]),
    own(landings).map(({ id, state }) => [id, state]),
    own(pull_requests).map(({ updated_at }) => updated_at),
    needs[project]?.items.map(({ need, task_id }) => [need, task_id]),
  ]);
}
