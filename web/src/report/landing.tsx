// A landing that is under way, as Home and the board show it.
import { Link } from "wouter";
import { useOverview } from "../api/live";
import { type Landing, landings } from "../api/report";
import type { CommandRun } from "../api/review";
import { useRunOutput } from "../api/runs";
import { Reason } from "../needs/Reason";
import { sessionPath } from "../session/sessions";
import { ansiSpans, outputLines } from "../text/ansi";
import { Button } from "../ui/Button";
import { Dialog, openDialog } from "../ui/Dialog";
import { plural } from "../ui/format";
import { StatusIcon } from "../ui/Status";
import { Elapsed } from "../ui/Time";
import { RunOutput } from "../worktrees/RunOutput";

const doing: Partial<Record<Landing["state"], string>> = {
  queued: "Waiting to land on",
  checking: "Being checked for",
  fixing: "Its agent is mending it for",
};

export function LandingMark({ landing }: { landing: Landing }) {
  return <StatusIcon status={landing.state === "queued" ? "queued" : "running"} />;
}

export function LandingTitle({ landing: { task_id = "", session_id, branch } }: { landing: Landing }) {
  const title = useOverview(({ tasks, sessions }) => tasks?.[task_id]?.title ?? sessions[session_id]?.title);
  return <Link href={sessionPath(session_id)}>{title || branch}</Link>;
}

/** What a landing is doing, with the last line of its check as that is written. */
export function LandingProgress({ landing }: { landing: Landing }) {
  const { state, into, fixes, reason, created_at } = landing;
  const run = useLandingRun(landing);
  return (
    <>
      <div className="facts muted small">
        <span>{`${doing[state]} ${into}`}</span>
        <Elapsed since={created_at} />
        {fixes && <span className="warn">sent back {plural(fixes, "time")}</span>}
      </div>
      <Reason text={reason} />
      {run && <LastLine key={run.started_at} run={run} />}
    </>
  );
}

export function CancelLanding({ landing: { id } }: { landing: Landing }) {
  return <Button onClick={() => landings.cancel(id)}>Cancel</Button>;
}

export function LandingRow({ landing }: { landing: Landing }) {
  return (
    <li className="work-row">
      <LandingMark landing={landing} />
      <div className="work-text">
        <LandingTitle landing={landing} />
        <LandingProgress landing={landing} />
      </div>
      <div className="work-actions">
        <CancelLanding landing={landing} />
      </div>
    </li>
  );
}

/** A batch has one check: in the project's worktree for landings, or in that of one of its branches. */
function useLandingRun({ project_id, state }: Landing): CommandRun | undefined {
  return useOverview(({ commands = {}, landings = {}, sessions }) => {
    if (state !== "checking") return;
    const batch = Object.values(landings).filter((other) => other.state === "checking");
    const own = ({ kind, worktree }: CommandRun) =>
      worktree.endsWith("/.landing") ||
      (kind === "check" && batch.some(({ session_id }) => sessions[session_id]?.worktree === worktree));
    return Object.values(commands).find(
      (run) => run.project_id === project_id && run.status === "running" && own(run),
    );
  });
}

function LastLine({ run }: { run: CommandRun }) {
  const last = outputLines(useRunOutput(run)).findLast((line) => line.trim()) ?? run.command;
  const show = () =>
    openDialog(
      <Dialog title={`The landing's ${run.kind}`} className="wide">
        <RunOutput run={run} preview={30} boxed />
      </Dialog>,
    );
  return (
    <button type="button" className="last-line mono truncate" title="Show its output" onClick={show}>
      {ansiSpans(last).map(({ text }) => text)}
    </button>
  );
}
