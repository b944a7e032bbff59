import type { CommandRun } from "../api/review";
import { useRunOutput } from "../api/runs";
import { Output } from "../text/Output";

/** A run's output, live. Key it by the run's start. */
export function RunOutput({ run, ...shown }: { run: CommandRun; preview: number; boxed?: boolean }) {
  const output = useRunOutput(run);
  const silence = run.status === "running" ? `Running ${run.command}…` : "No output.";
  return <Output text={output || silence} {...shown} />;
}
