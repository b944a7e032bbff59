// Pull requests, their comments, and issues.
import { byId, http, items, result, sender } from "./client";
import { useFresh } from "./fresh";
import { useOverview } from "./live";
import type { Schemas } from "./types";

export type Pull = Schemas["PullRequest"];
export type PullComment = Schemas["PullComment"];

export const pulls = {
  get: (id: string, refresh = false) =>
    result(http.GET("/sessions/{id}/pull-request", { params: { path: { id }, query: { refresh } } })),
  follow: (session: string, follow: boolean) =>
    http.PATCH("/sessions/{id}/pull-request", { ...byId(session), body: { follow } }),
  send: sender("post", "/sessions/{id}/pull-request/comments/send"),
  importIssues: sender("post", "/projects/{id}/tasks/import"),
};

/** A branch's latest pull request. */
export function usePull(project?: string, branch?: string): Pull | undefined {
  return useOverview(({ pull_requests = {} }) =>
    Object.values(pull_requests)
      .filter((pull) => pull.project_id === project && pull.branch === branch)
      .sort((a, b) => b.number - a.number)
      .at(0),
  );
}

const none: PullComment[] = [];

/** What others have written on a session's pull request, while that is open. */
export function usePullComments(id: string): PullComment[] {
  const project = useOverview(({ sessions }) => sessions[id]?.project_id);
  const branch = useOverview(({ sessions }) => sessions[id]?.branch);
  const pull = usePull(project, branch);
  const key = pull?.state === "open" && pull.comments > 0 && ["pull comments", pull.id];
  const ask = () => items(http.GET("/sessions/{id}/pull-request/comments", byId(id)));
  return useFresh(key, ask, pull?.updated_at).data ?? none;
}
