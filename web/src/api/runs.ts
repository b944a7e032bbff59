// The runs of a project's commands: set-up, check and the dev server.
import { useEffect, useState } from "react";
import { openSocket } from "./client";
import { useOverview } from "./live";
import type { CommandKind, CommandRun } from "./review";
import { follow } from "./stream";

/** The latest run of a command in the worktree at a path. */
export function useRun(worktree: string, kind: CommandKind): CommandRun | undefined {
  return useOverview(({ commands = {} }) =>
    Object.values(commands).find((run) => run.worktree === worktree && run.kind === kind),
  );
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
