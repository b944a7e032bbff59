// The runs of a project's commands: set-up, check and the dev server.
import { useEffect, useState } from "react";
import { openSocket } from "./client";
import { useOverview } from "./live";
import type { CommandKind, CommandRun } from "./review";
import { follow } from "./stream";
import type { Session } from "./types";

/** The latest run of a command in the worktree at a path. */
export function useRun(worktree: string, kind: CommandKind): CommandRun | undefined {
  return useOverview(({ commands = {} }) =>
    Object.values(commands).find((run) => run.worktree === worktree && run.kind === kind),
  );
}

/** What runs for a session's merge: its own check, or the set-up or check in the project's worktree for landings. */
export function useMergeRun({ id, project_id, worktree }: Session): CommandRun | undefined {
  return useOverview(({ commands = {}, landings = {} }) => {
    const running = Object.values(commands).filter(({ status }) => status === "running");
    const checking = Object.values(landings).some((l) => l.session_id === id && l.state === "checking");
    return (
      running.find((run) => run.worktree === worktree && run.kind === "check") ??
      running.find((run) => checking && run.project_id === project_id && run.worktree.endsWith("/.landing"))
    );
  });
}

/** The end of a run's output, as it is written. Key the component by the run's start. */
export function useRunOutput({ worktree_id, kind }: CommandRun): string {
  const [output, setOutput] = useState("");
  useEffect(() => {
    let ended = false;
    const source = {
      connect: () => openSocket(`/worktrees/${worktree_id}/commands/${kind}/stream`),
      isGone: async () => ended,
      root: "/output",
    };
    return follow<{ run: CommandRun; output: string[] }>(source, ({ doc }) => {
      if (!doc) return;
      ended = doc.run.status !== "running";
      setOutput(doc.output.join(""));
    });
  }, [worktree_id, kind]);
  return output;
}
