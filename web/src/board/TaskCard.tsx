import {
  Ban,
  Check,
  CircleCheck,
  CircleSlash,
  FileDiff,
  GitBranch,
  GitMerge,
  Pencil,
  RotateCcw,
  Undo2,
} from "lucide-react";
import { Link } from "wouter";
import { navigate } from "wouter/use-browser-location";
import { type Queue, type Task, tasks } from "../api/board";
import { useOverview } from "../api/live";
import { hasFailed } from "../api/needs";
import { usePull } from "../api/pulls";
import { type Landing, landings, type ReportItem } from "../api/report";
import type { Status } from "../api/types";
import { NeedActions } from "../needs/NeedActions";
import { Reason } from "../needs/Reason";
import { PullBadge } from "../pulls/PullBadge";
import { Measures, SessionPlace } from "../report/facts";
import { CancelLanding, LandingMark, LandingProgress, LandingTitle } from "../report/landing";
import { sessionPath } from "../session/sessions";
import { Button } from "../ui/Button";
import { openDialog } from "../ui/Dialog";
import { plural } from "../ui/format";
import { ActionMenu } from "../ui/Menu";
import { StatusIcon } from "../ui/Status";
import { Elapsed } from "../ui/Time";
import { attempt } from "../ui/toast";
import { estimate, isOpen } from "./groups";
import { deletion, Who } from "./parts";
import { TaskForm } from "./TaskForm";

type Row = Queue["tasks"][number];

interface Props {
  task: Task;
  /** What the queue, the report and the landing queue say of it. */
  row?: Row;
  item?: ReportItem;
  landing?: Landing;
  /** It is done, and nothing lands it unless the user asks. */
  ready: boolean;
  /** Has its dependencies pointed out. */
  setLit: (id?: string) => void;
  /** For a task that the overview no longer has, and so cannot report as deleted. */
  refresh: () => void;
}

export function TaskCard({ task, row, item, landing, ready, setLit, refresh }: Props) {
  const { id, project_id, title, status, priority, session_id } = task;
  const into = useOverview(({ queues }) => queues?.[project_id]?.land_into);
  const needed = useOverview(({ needs }) => needs?.[project_id]?.items.find(({ task_id }) => task_id === id));
  // A landing that the user asked for is not the queue's.
  const need =
    task.unapproved && status === "pending"
      ? "approval"
      : (row?.need ?? (status === "done" && !landing ? needed?.need : undefined));
  const pull = usePull(project_id, task.branch);
  const tone = need ? (hasFailed({ need }) ? "failed" : "needed") : "";
  const light = { onPointerEnter: () => setLit(id), onPointerLeave: () => setLit() };

  return (
    <li
      className={`task-card card ${status} ${tone}`}
      aria-label={`${id} ${title}`}
      data-task={id}
      {...light}
    >
      <div className="task-head">
        {landing && !need ? <LandingMark landing={landing} /> : <Mark task={task} row={row} tone={tone} />}
        <button type="button" className="task-title grow" onClick={() => edit(task)}>
          {title}
        </button>
        <TaskMenu task={task} refresh={refresh} />
      </div>
      <div className="facts muted small">
        <span className="figure">{id}</span>
        {priority !== 3 && (
          <span className={priority < 3 && isOpen(task) ? "warn" : undefined}>P{priority}</span>
        )}
        {task.estimate_minutes && isOpen(task) && (
          <span className="figure">{estimate(task.estimate_minutes)}</span>
        )}
        {!landing && <Standing task={task} row={row} />}
        {item && !landing && <Measures item={{ ...item, cost_usd: undefined }} />}
        <SessionPlace id={session_id} />
        {task.issue && (
          <a className="fact-link" href={task.issue.url} target="_blank" rel="noreferrer">
            issue #{task.issue.number}
          </a>
        )}
        {pull && task.started_at && <PullBadge pull={pull} />}
        <Where task={task} />
      </div>
      {landing ? (
        <LandingProgress landing={landing} />
      ) : (
        <Reason text={reasonOf(task, row, need && needed?.reason)} />
      )}
      <div className="work-actions">
        {need === "answer" && status === "in_progress" && session_id ? (
          <Link className="button" href={sessionPath(session_id)}>
            Answer
          </Link>
        ) : (
          need && (
            <NeedActions of={{ need, project_id, task_id: id, session_id, into: needed?.into ?? into }} />
          )
        )}
        {landing && <CancelLanding landing={landing} />}
        {ready && <Button onClick={() => landings.start(project_id, [id])}>Land</Button>}
      </div>
    </li>
  );
}

/** A branch on its way that is no task's. */
export function LandingCard({ landing }: { landing: Landing }) {
  return (
    <li className="task-card card">
      <div className="task-head">
        <LandingMark landing={landing} />
        <span className="task-title grow">
          <LandingTitle landing={landing} />
        </span>
      </div>
      <LandingProgress landing={landing} />
      <div className="work-actions">
        <CancelLanding landing={landing} />
      </div>
    </li>
  );
}

const edit = (task: Task) => openDialog(<TaskForm project={task.project_id} task={task} />);

/** What a pending task waits for is among its facts. */
function reasonOf(task: Task, row?: Row, needed?: string): string | undefined {
  if (row?.state === "proposed" && !row.need) return undefined; // its badge says it
  if (task.status === "done") return needed ?? row?.reason;
  if (task.status === "pending" && task.depends_on.length > 0 && row?.need !== "release") return task.reason;
  return row?.reason || task.reason;
}

const states: Partial<Record<Row["state"], string>> = {
  starting: "starting",
  checking: "being checked",
  reviewing: "being reviewed",
  paused: "paused",
  not_landed: "not landed",
};

function Standing({ task, row }: { task: Task; row?: Row }) {
  const { status, started_at, landed, accepted_by } = task;
  const after = row?.state === "blocked" && task.blocked_by.length === 0 ? task.depends_on : task.blocked_by;
  return (
    <>
      {isOpen(task) && after.length > 0 && <span>after {after.join(", ")}</span>}
      {row?.stuck_behind && <span className="bad">stuck behind {row.stuck_behind}</span>}
      {status === "in_progress" && !row?.need && started_at && <Elapsed since={started_at} />}
      {row && states[row.state] && (
        <span>
          {states[row.state]}
          {row.resume_at && ` until ${new Date(row.resume_at).toLocaleString()}`}
        </span>
      )}
      {row?.failed_checks && <span className="warn">{plural(row.failed_checks, "failed check")}</span>}
      {landed && <span title={landed.commit}>on {landed.into}</span>}
      {accepted_by && (
        <span>
          accepted by <Who actor={accepted_by} />
        </span>
      )}
    </>
  );
}

function Mark({ task: { status, landed }, row, tone }: { task: Task; row?: Row; tone: string }) {
  if (tone || status === "failed") return <StatusIcon status={tone === "needed" ? "waiting" : "error"} />;
  if (status === "cancelled") return <CircleSlash className="status" role="img" aria-label="Cancelled" />;
  if (landed) return <GitMerge className="landed" />;
  if (status === "done") return <CircleCheck className="good" />;
  const shown: Status =
    status === "pending" || row?.state === "paused" || row?.state === "ready" ? "queued" : "running";
  return <StatusIcon status={shown} />;
}

function Where({ task: { branch, session_id, assignee, agent } }: { task: Task }) {
  const name = (
    <>
      <GitBranch />
      <span className="truncate">{branch || "its session"}</span>
    </>
  );
  return (
    <>
      {session_id ? (
        <Link className="row branch" href={sessionPath(session_id)} title="Open its session">
          {name}
        </Link>
      ) : (
        branch && <span className="row branch">{name}</span>
      )}
      {assignee && assignee.kind !== "agentd" ? (
        <span>
          <Who actor={assignee} />
        </span>
      ) : (
        agent && !session_id && <span>{agent}</span>
      )}
    </>
  );
}

function TaskMenu({ task, refresh }: Pick<Props, "task" | "refresh">) {
  const { id, title, status, session_id } = task;
  const move = (status: Task["status"]) => () => attempt(tasks.change(id, { status }));
  const remove = () => tasks.remove(id).then(refresh);
  return (
    <ActionMenu
      label={`Actions for ${id}`}
      actions={[
        { label: "Edit…", icon: Pencil, run: () => edit(task) },
        !!session_id && {
          label: "Show its changes",
          icon: FileDiff,
          run: () => navigate(sessionPath(session_id, "changes")),
        },
        status !== "done" && {
          label: status === "review" ? "Accept" : "Mark as done",
          icon: Check,
          run: move("done"),
        },
        status === "done" &&
          !task.landed && { label: "Put back in review", icon: Undo2, run: move("review") },
        (status === "in_progress" || status === "done" || status === "cancelled") && {
          label: "Put back to pending",
          icon: RotateCcw,
          run: move("pending"),
        },
        status !== "done" &&
          status !== "cancelled" && { label: "Cancel the task", icon: Ban, run: move("cancelled") },
        status !== "in_progress" && deletion(id, title, remove),
      ]}
    />
  );
}
