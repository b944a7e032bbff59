import { ArrowRight, CircleCheck, GitMerge, GitPullRequestArrow, Signpost } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import { useBoard } from "../api/board";
import { useOverview } from "../api/live";
import { useNeedCount } from "../api/needs";
import { landings, type ReportItem, useLandings, usePeriod, useReport } from "../api/report";
import type { Project } from "../api/types";
import { Button } from "../ui/Button";
import { cost } from "../ui/format";
import { Notice } from "../ui/Notice";
import { Section } from "../ui/Page";
import { Select } from "../ui/Select";
import { StatusIcon } from "../ui/Status";
import { messageOf } from "../ui/toast";
import { ItemRow, keyOf } from "./ItemRow";
import { LandingRow } from "./landing";

const periods = [
  { value: "12", label: "Last 12 hours" },
  { value: "24", label: "Last 24 hours" },
  { value: "72", label: "Last 3 days" },
  { value: "168", label: "Last 7 days" },
];

/** On the home page: the report of each project that has one. */
export default function HomeReport() {
  const projects = Object.values(useOverview((overview) => overview.projects));
  return projects.map((project) => (
    <ProjectReport key={project.id} project={project} named={projects.length > 1} />
  ));
}

/** What became of a project's work. What needs the user is above it, under "Needs you". */
function ProjectReport({ project: { id, name }, named }: { project: Project; named: boolean }) {
  const { data: report, error, refresh } = useReport(id);
  const { hours } = usePeriod();
  const live = useLandings(id);
  const tasks = useBoard("tasks", id);
  const needed = useNeedCount(id);
  const title = named ? `Report: ${name}` : "Report";
  if (!report) return error && <Notice tone="bad">{`${title}: ${messageOf(error)}`}</Notice>;

  const shown = (item: ReportItem) =>
    !item.need && !live.some(({ session_id }) => session_id === item.session_id);
  const [failed, ready] = [report.failed.filter(shown), report.ready.filter(shown)];
  // With a short period it stays, so that a longer one can be chosen again.
  const lists = [tasks, failed, ready, live, report.proposed, report.landed, report.decided];
  if (hours >= 24 && lists.every(({ length }) => length === 0)) return null;

  const land = (items: ReportItem[]) => {
    const ids = items.flatMap(({ task_id, session_id }) => task_id ?? session_id ?? []);
    return landings.start(id, ids, items[0]?.into).then(refresh);
  };
  const rows = (items: ReportItem[], mark: ReactNode, action?: (item: ReportItem) => ReactNode) =>
    items.map((item) => (
      <ItemRow key={keyOf(item)} {...{ item, mark }} project={id}>
        {action?.(item)}
      </ItemRow>
    ));
  const landOne = (label: string, item: ReportItem) => <Button onClick={() => land([item])}>{label}</Button>;
  const landAll = ready.length > 1 && (
    <Button variant="primary" icon={GitMerge} onClick={() => land(ready)}>
      Land all
    </Button>
  );
  const count = (status: string) => tasks.filter((task) => task.status === status).length;
  const totals = {
    Pending: count("pending"),
    "In progress": count("in_progress"),
    "Need you": needed,
    "To land": ready.length + live.length + report.proposed.length,
    Landed: report.landed.length,
    Spent: report.usage.cost_usd === null ? `${cost(report.usage.priced_usd)}+` : cost(report.usage.cost_usd),
  };

  return (
    <Section title={title}>
      <div className="card report work">
        <div className="report-summary row wrap">
          <dl>
            {Object.entries(totals).map(([label, value]) => (
              <div key={label}>
                <dt className="muted small">{label}</dt>
                <dd className={value ? "figure" : "figure muted"}>{value}</dd>
              </div>
            ))}
          </dl>
          <div className="row">
            <Select
              label="Period"
              options={periods}
              value={String(hours)}
              onChange={(to) => usePeriod.setState({ hours: Number(to) })}
            />
            <Link className="button" href={`/projects/${id}/board`}>
              See the tasks <ArrowRight />
            </Link>
          </div>
        </div>
        <List
          title="Failed"
          rows={rows(
            failed,
            <StatusIcon status="error" />,
            (item) => item.kind === "landing" && landOne("Land again", item),
          )}
        />
        <List
          title="Ready"
          rows={rows(ready, <CircleCheck className="good" />, (item) => landOne("Land", item))}
          action={landAll}
        />
        <List
          title="Landing"
          rows={live.map((landing) => <LandingRow key={landing.id} landing={landing} />)}
        />
        <List title="Pull requests" rows={rows(report.proposed, <GitPullRequestArrow className="muted" />)} />
        <List title="Landed" rows={rows(report.landed, <GitMerge className="landed" />)} shown={3} />
        <List title="Decided" rows={rows(report.decided, <Signpost className="muted" />)} shown={3} />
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
    <div className="report-list">
      <div className="row report-head">
        <h3 className="muted small medium">{title}</h3>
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
