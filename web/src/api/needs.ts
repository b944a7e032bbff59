// What needs the user. The daemon has the rule; this only gathers what it says.
import { useMemo } from "react";
import { type Overview, useOverview } from "./live";
import type { Schemas, Session, Status } from "./types";

export type Need = Schemas["ReportItem"] & { project_id: string };

/** Those of all projects, apart from the requests that sessions wait on. */
export function allNeeds(needs: Overview["needs"] = {}): Need[] {
  return Object.values(needs).flatMap(({ project_id, items }) =>
    items.map((item) => ({ ...item, project_id })),
  );
}

export function useNeeds(): Need[] {
  const needs = useOverview((overview) => overview.needs);
  return useMemo(() => allNeeds(needs), [needs]);
}

/** How many things Home lists under "Needs you", for all projects or one. */
export function useNeedCount(project?: string): number {
  const counts = ({ project_id }: { project_id: string }) => !project || project_id === project;
  return useOverview(({ sessions, needs }) =>
    Object.values(sessions)
      .filter((session) => session.status === "waiting" && counts(session))
      .reduce((sum, { approvals = [] }) => sum + approvals.length, allNeeds(needs).filter(counts).length),
  );
}

export const hasFailed = ({ need }: Pick<Need, "need">) => need === "retry" || need === "landing";

/** A session at rest must not look as if all went well if its last turn failed, or its task did. */
export function useShownStatus({ id, project_id, status, last_outcome }: Session): Status {
  const need = useOverview(({ needs }) =>
    needs?.[project_id]?.items.find(({ session_id }) => session_id === id),
  );
  if (need && status !== "running" && status !== "waiting") return hasFailed(need) ? "error" : "waiting";
  return status === "idle" && last_outcome === "error" ? "error" : status;
}
