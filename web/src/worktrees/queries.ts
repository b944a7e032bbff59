import { projects } from "../api/calls";
import { pulseOf, useFresh, usePulse } from "../api/fresh";
import { useOverview } from "../api/live";
import { worktrees } from "../api/review";
import { useRun } from "../api/runs";
import type { Session } from "../api/types";

/** How a session's checkout stands against its base, which any session of the project may move. */
export function useWorktreeQuery(session: Session) {
  const { id, project_id, worktree } = session;
  const signal = [pulseOf(session), usePulse(project_id), useRun(worktree, "setup")?.status].join();
  return useFresh(project_id && ["worktree", id], () => worktrees.of(id), signal);
}

export function useWorktree(session: Session) {
  const { data, error } = useWorktreeQuery(session);
  return error ? undefined : data;
}

/** What the .agentd.toml of a session's project says, which any turn may change. */
export function useCommandsQuery(session: Session) {
  const { project_id: id } = session;
  const trusted = useOverview((overview) => overview.projects[id]?.trusted);
  return useFresh(id && ["commands", id], () => projects.commands(id), `${trusted} ${pulseOf(session)}`);
}

export const useProjectCommands = (session: Session) => useCommandsQuery(session).data;
