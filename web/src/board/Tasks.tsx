import { ListTodo } from "lucide-react";
import { type ReactNode, useState } from "react";
import { type Task, tasks, useBoard } from "../api/board";
import { useOverview } from "../api/live";
import { landings, useLandings, useReport } from "../api/report";
import { Button } from "../ui/Button";
import { Empty } from "../ui/Page";
import { type Column, columnOf, inOrder, latestFirst } from "./columns";
import { type Link, Links } from "./Links";
import { type BoardProps, useHistory } from "./parts";
import { LandingCard, TaskCard } from "./TaskCard";
import "../report/report.css";
import "./columns.css";

/** A column shows this many tasks at first, and this many more with each click. */
const STEP = 20;

/** A project's tasks, from pending to landed. */
export function Tasks({ project }: BoardProps) {
  const { all, more, refresh } = useHistory(["tasks", project], useBoard("tasks", project), () =>
    tasks.list(project),
  );
  const rows = useOverview(({ queues }) => queues?.[project]?.tasks) ?? [];
  const rowOf = new Map(rows.map((row) => [row.task_id, row]));
  const live = useLandings(project);
  const { data: report, find } = useReport(project);
  const [lit, setLit] = useState<string>();
  const [limits, setLimits] = useState<Partial<Record<Column, number>>>({ Landed: 5, Closed: 3 });

  // Only git knows whether a task that is done has anything to land, so its card waits there for the report.
  const toLand = ({ id, session_id, branch }: Task) => {
    const unmeasured = !report || (report.tasks[id] && report.tasks[id].status !== "done");
    const listed =
      [...rows, ...live].some(({ task_id }) => task_id === id) || find(({ task_id }) => task_id === id);
    return Boolean(session_id && branch && (unmeasured || listed));
  };
  const placed = new Map(all.map((task) => [task.id, columnOf(task, toLand)]));
  const within = (name: Column) => all.filter(({ id }) => placed.get(id) === name);
  const landingOf = ({ id }: Task) => live.find(({ task_id }) => task_id === id);
  const turn = (task: Task) => live.findIndex(({ task_id }) => task_id === task.id) + 1 || live.length + 1;

  const links = all.flatMap(({ id: to, depends_on }) =>
    depends_on.flatMap((from): Link[] => {
      if (lit === from || lit === to) return [{ from, to, tone: "lit" }];
      const behind = rowOf.get(to)?.stuck_behind;
      const stuck = behind && (behind === from || rowOf.get(from)?.stuck_behind);
      const holds =
        placed.get(to) === "Pending" && (stuck || !["Landed", "Closed"].includes(placed.get(from) ?? ""));
      return holds ? [{ from, to, tone: stuck ? "stuck" : "" }] : [];
    }),
  );

  const ready = (report?.ready ?? []).flatMap(({ task_id: id = "" }) =>
    placed.get(id) === "Landing" && ![...live, ...rows].some(({ task_id }) => task_id === id) ? id : [],
  );
  const column = (name: Column, members: Task[], others: ReactNode[] = [], action?: ReactNode) => {
    const limit = limits[name] ?? STEP;
    const count = members.length + others.length;
    return (
      <section className={count ? "column" : "column vacant"} aria-label={name}>
        <div className="column-head row">
          <h2>{name}</h2>
          <span className="muted figure grow">{count}</span>
          {action}
        </div>
        <ul className="stack">
          {others}
          {members.slice(0, limit).map((task) => (
            <TaskCard
              key={task.id}
              {...{ task, refresh, setLit }}
              row={rowOf.get(task.id)}
              item={find(({ task_id }) => task_id === task.id)}
              landing={landingOf(task)}
              ready={ready.includes(task.id)}
            />
          ))}
        </ul>
        {members.length > limit && (
          <Button variant="quiet" onClick={() => setLimits({ ...limits, [name]: limit + STEP })}>
            Show more of the other {members.length - limit}
          </Button>
        )}
      </section>
    );
  };

  if (all.length + live.length === 0) {
    return (
      <>
        <Empty icon={ListTodo} title="No tasks">
          <p>List what needs doing and turn the queue on. Each task gets a branch and an agent.</p>
        </Empty>
        {more}
      </>
    );
  }
  const taskless = live.filter(({ task_id = "" }) => placed.get(task_id) !== "Landing");
  const closed = within("Closed");
  return (
    <>
      <div className="columns">
        <Links links={links} />
        {column("Pending", inOrder(within("Pending")))}
        {column("In progress", within("In progress"))}
        {column("In review", within("In review"))}
        {column(
          "Landing",
          within("Landing").sort((a, b) => turn(a) - turn(b)),
          taskless.map((landing) => <LandingCard key={landing.id} landing={landing} />),
          ready.length > 1 && (
            <Button variant="primary" onClick={() => landings.start(project, ready)}>
              Land all
            </Button>
          ),
        )}
        <div className="stack">
          {column("Landed", latestFirst(within("Landed")))}
          {closed.length > 0 && column("Closed", latestFirst(closed))}
        </div>
      </div>
      {more}
    </>
  );
}
