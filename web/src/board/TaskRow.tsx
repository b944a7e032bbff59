import {
  Ban,
  Check,
  CircleDot,
  CircleSlash,
  FileDiff,
  GitBranch,
  Pencil,
  RotateCcw,
  Trash2,
  Undo2,
} from "lucide-react";
import { Link } from "wouter";
import { navigate } from "wouter/use-browser-location";
import { type Task, tasks } from "../api/board";
import { useOverview } from "../api/live";
import type { Status } from "../api/types";
import { sessionPath } from "../session/sessions";
import { Button } from "../ui/Button";
import { openDialog } from "../ui/Dialog";
import { FormDialog } from "../ui/FormDialog";
import { TextField } from "../ui/fields";
import { plural } from "../ui/format";
import { StatusIcon } from "../ui/Status";
import { Elapsed } from "../ui/Time";
import { attempt, messageOf } from "../ui/toast";
import { estimate, isOpen } from "./groups";
import { Actions, Delete, Who } from "./parts";
import { TaskForm } from "./TaskForm";

const stalled: Record<string, string> = { waiting: "needs you", paused: "paused", not_landed: "not landed" };

/** `refresh` is for a task that the overview no longer has, and so cannot report as deleted. */
export function TaskRow({ task, refresh }: { task: Task; refresh: () => void }) {
  const { id, project_id, title, status, priority, session_id } = task;
  const entry = useOverview(({ queues }) =>
    queues?.[project_id]?.tasks.find(({ task_id }) => task_id === id),
  );
  const running = status === "pending" || entry?.state === status ? undefined : entry; // its group says that much
  const reason = status === "done" ? running?.reason : (status !== "pending" && entry?.reason) || task.reason;
  const move = (status: Task["status"]) => () => attempt(tasks.change(id, { status }));
  const edit = () => openDialog(<TaskForm project={project_id} task={task} />);
  const remove = () => tasks.remove(id).then(refresh);

  return (
    <li className={`task-row ${status}`} aria-label={`${id} ${title}`}>
      <Mark task={task} />
      <div className="grow">
        <button type="button" className="task-title" onClick={edit}>
          {title}
        </button>
        <div className="facts muted small">
          <span className="figure">{id}</span>
          {priority !== 3 && (
            <span className={priority < 3 && isOpen(task) ? "warn" : undefined}>P{priority}</span>
          )}
          {task.estimate_minutes && <span className="figure">{estimate(task.estimate_minutes)}</span>}
          {isOpen(task) && task.blocked_by.length > 0 && <span>after {task.blocked_by.join(", ")}</span>}
          <Where task={task} />
          {status === "in_progress" && task.started_at && <Elapsed since={task.started_at} />}
          {running && running.state !== "working" && (
            <span className={running.state in stalled ? "warn" : undefined}>
              {stalled[running.state] ?? running.state}
              {running.resume_at && ` until ${new Date(running.resume_at).toLocaleString()}`}
            </span>
          )}
          {running?.failed_checks && (
            <span className="warn">{plural(running.failed_checks, "failed check")}</span>
          )}
          {task.landed && <span title={task.landed.commit}>landed on {task.landed.into}</span>}
          {task.accepted_by && (
            <span>
              accepted by <Who actor={task.accepted_by} />
            </span>
          )}
        </div>
        {reason && (
          <p className={`clamp plain-text small ${status === "failed" ? "bad" : "muted"}`}>
            {messageOf(reason)}
          </p>
        )}
      </div>
      {status === "review" && <Button onClick={move("done")}>Accept</Button>}
      {status === "failed" && <Button onClick={move("pending")}>Retry</Button>}
      <Actions
        of={id}
        commands={[
          { label: "Edit…", icon: Pencil, run: edit },
          !!session_id && {
            label: "Show its changes",
            icon: FileDiff,
            run: () => navigate(sessionPath(session_id, "changes")),
          },
          status === "review" && {
            label: "Send back…",
            icon: Undo2,
            run: () => openDialog(<SendBack task={task} />),
          },
          status === "done" &&
            !task.landed && { label: "Put back in review", icon: Undo2, run: move("review") },
          status !== "done" &&
            status !== "review" && { label: "Mark as done", icon: Check, run: move("done") },
          (status === "in_progress" || status === "done" || status === "cancelled") && {
            label: "Put back to pending",
            icon: RotateCcw,
            run: move("pending"),
          },
          status !== "done" &&
            status !== "cancelled" && { label: "Cancel the task", icon: Ban, run: move("cancelled") },
          status !== "in_progress" && {
            label: "Delete…",
            icon: Trash2,
            danger: true,
            run: () => openDialog(<Delete id={id} text={title} remove={remove} />),
          },
        ]}
      />
    </li>
  );
}

const marks: Record<string, Status> = {
  pending: "queued",
  in_progress: "running",
  done: "idle",
  failed: "error",
};

/** A task in progress shows its session's status. Any other's is told by its group. */
function Mark({ task: { status, session_id = "" } }: { task: Task }) {
  const session = useOverview(({ sessions }) => sessions[session_id]?.status);
  if (status === "cancelled") return <CircleSlash className="status" role="img" aria-label="Cancelled" />;
  if (status === "review") return <CircleDot className="status waiting" />;
  if (status === "in_progress" && session && session !== "idle") return <StatusIcon status={session} />;
  return (
    <span aria-hidden>
      <StatusIcon status={marks[status] ?? "dormant"} />
    </span>
  );
}

function Where({ task: { branch, session_id, assignee, agent } }: { task: Task }) {
  const place = (
    <>
      <GitBranch />
      <span className="truncate">{branch || "its session"}</span>
    </>
  );
  return (
    <>
      {session_id ? (
        <Link className="row" href={sessionPath(session_id)} title="Open its session">
          {place}
        </Link>
      ) : (
        branch && <span className="row">{place}</span>
      )}
      {assignee && assignee.kind !== "agentd" ? (
        <span>
          <Who actor={assignee} />
        </span>
      ) : (
        agent && <span>{agent}</span>
      )}
    </>
  );
}

function SendBack({ task }: { task: Task }) {
  return (
    <FormDialog
      title={`Send ${task.id} back`}
      action="Send back"
      submit={(field) => tasks.change(task.id, { status: "pending", reason: field("reason") })}
    >
      <p>{task.title}</p>
      <TextField label="What is still missing" name="reason" required />
    </FormDialog>
  );
}
