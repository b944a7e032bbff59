import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { useOverview } from "../api/live";
import { type Landing, landings, type ReportItem } from "../api/report";
import { sessionPath } from "../session/sessions";
import { Button } from "../ui/Button";
import { cost, plural } from "../ui/format";
import { StatusIcon } from "../ui/Status";
import { attempt } from "../ui/toast";

interface Props {
  item: ReportItem;
  project: string;
  icon: LucideIcon;
  tone: string;
  /** A button that stands for the item's next command. */
  children?: ReactNode;
}

export function ItemRow({ item, project, icon: Icon, tone, children }: Props) {
  const { kind, title, reason, task_id, session_id, into, commit, check, diff, cost_usd, next } = item;
  const href = session_id && kind !== "review" ? sessionPath(session_id) : `/projects/${project}/board`;
  return (
    <li className="report-row">
      <Icon className={tone} />
      <div className="grow">
        <Link href={href}>{title}</Link>
        <div className="report-facts muted small">
          {task_id && <span className="figure">{task_id}</span>}
          {commit && <span>{`on ${into} at ${commit.slice(0, 8)}`}</span>}
          {check && <Check {...check} />}
          {diff && diff.files > 0 && (
            <span className="figure">{`${plural(diff.files, "file")} +${diff.additions} −${diff.deletions}`}</span>
          )}
          {cost_usd !== undefined && <span className="figure">{cost(cost_usd)}</span>}
          {!children && !commit && <code>{next}</code>}
        </div>
        {reason && <p className="report-reason small">{reason}</p>}
      </div>
      {children}
    </li>
  );
}

function Check({ passed, flaky }: NonNullable<ReportItem["check"]>) {
  if (flaky) return <span className="warn">check flaky</span>;
  return passed ? <span>check passed</span> : <span className="bad">check failed</span>;
}

const doing: Partial<Record<Landing["state"], string>> = {
  queued: "Waiting to land on",
  checking: "Being checked for",
  fixing: "Its agent is mending it for",
};

export function LandingRow({
  landing: { id, session_id, task_id, branch, into, state, reason },
}: {
  landing: Landing;
}) {
  const title = useOverview(
    ({ tasks, sessions }) => tasks?.[task_id ?? ""]?.title ?? sessions[session_id]?.title,
  );
  return (
    <li className="report-row">
      <StatusIcon status={state === "queued" ? "queued" : "running"} />
      <div className="grow">
        <Link href={sessionPath(session_id)}>{title || branch}</Link>
        <div className="report-facts muted small">
          {task_id && <span className="figure">{task_id}</span>}
          <span>{`${doing[state]} ${into}`}</span>
        </div>
        {reason && <p className="report-reason small">{reason}</p>}
      </div>
      <Button onClick={() => attempt(landings.cancel(id))}>Cancel</Button>
    </li>
  );
}
