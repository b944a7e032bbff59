import { CircleAlert, CircleCheck, CircleX, GitMerge, type LucideIcon, Signpost } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useOverview } from "../api/live";
import { type Landing, landings, type ReportItem, useReport } from "../api/report";
import type { Project } from "../api/types";
import { Button } from "../ui/Button";
import { cost } from "../ui/format";
import { Notice } from "../ui/Notice";
import { Section } from "../ui/Page";
import { attempt, messageOf } from "../ui/toast";
import { ItemRow, LandingRow } from "./rows";

const isLive = ({ state }: Landing) => state === "queued" || state === "checking" || state === "fixing";

export function ProjectReport({ project, named }: { project: Project; named: boolean }) {
  const { data: report, error, refresh } = useReport(project.id);
  const live = Object.values(useOverview((overview) => overview.landings) ?? {}).filter(
    (landing) => landing.project_id === project.id && isLive(landing),
  );
  const title = named ? `Report: ${project.name}` : "Report";
  if (!report) return error && <Notice tone="bad">{`${title}: ${messageOf(error)}`}</Notice>;

  // Home shows approvals and notes in sections of their own.
  const needsYou = report.needs_you.filter(({ kind }) => kind !== "approval" && kind !== "note");
  const idle = (item: ReportItem) => !live.some(({ session_id }) => session_id === item.session_id);
  const [failed, ready] = [report.failed.filter(idle), report.ready.filter(idle)];
  const lists = [needsYou, failed, ready, live, report.landed, report.decided];
  if (lists.every(({ length }) => length === 0)) return null;

  const land = async (items: ReportItem[]) => {
    const ids = items.flatMap(({ task_id, session_id }) => task_id ?? session_id ?? []);
    if (await attempt(landings.start(project.id, ids))) await refresh();
  };
  const rows = (
    items: ReportItem[],
    icon: LucideIcon,
    tone: string,
    action?: (item: ReportItem) => ReactNode,
  ) =>
    items.map((item) => (
      <ItemRow
        key={`${item.task_id} ${item.session_id} ${item.commit ?? item.next}`}
        {...{ item, icon, tone }}
        project={project.id}
      >
        {action?.(item)}
      </ItemRow>
    ));
  const landOne = (label: string, item: ReportItem) => <Button onClick={() => land([item])}>{label}</Button>;
  const landAll = ready.length > 1 && (
    <Button variant="primary" icon={GitMerge} onClick={() => land(ready)}>
      Land all
    </Button>
  );

  return (
    <Section title={title}>
      <div className="card report">
        <List title="Waiting for you" rows={rows(needsYou, CircleAlert, "warn")} />
        <List
          title="Failed"
          rows={rows(
            failed,
            CircleX,
            "bad",
            (item) => item.kind === "landing" && landOne("Land again", item),
          )}
        />
        <List
          title="Ready"
          rows={rows(ready, CircleCheck, "good", (item) => landOne("Land", item))}
          action={landAll}
        />
        <List
          title="Landing"
          rows={live.map((landing) => <LandingRow key={landing.id} landing={landing} />)}
        />
        <List title="Landed" rows={rows(report.landed, GitMerge, "muted")} shown={3} />
        <List title="Decided" rows={rows(report.decided, Signpost, "muted")} shown={3} />
        <p className="muted small">Spent in the last 24 hours: {cost(report.usage.cost_usd)}</p>
      </div>
    </Section>
  );
}

interface ListProps {
  title: string;
  rows: ReactNode[];
  action?: ReactNode;
  /** How many rows it begins with. */
  shown?: number;
}

function List({ title, rows, action, shown = 8 }: ListProps) {
  const [whole, setWhole] = useState(false);
  if (rows.length === 0) return null;
  return (
    <div>
      <div className="row report-head">
        <h3>{title}</h3>
        <span className="badge">{rows.length}</span>
        <span className="grow" />
        {rows.length > shown && (
          <Button variant="quiet" onClick={() => setWhole(!whole)}>
            {whole ? "Show fewer" : "Show all"}
          </Button>
        )}
        {action}
      </div>
      <ul aria-label={title}>{whole ? rows : rows.slice(0, shown)}</ul>
    </div>
  );
}
